package actor

import (
	"bufio"
	"fmt"
	"os"
	"time"
)

// count is a plain program that prints numbered lines: without end, or a burst for each line that it reads.
func (a *actor) count(endless bool) {
	const burst = 60
	for n, in := 0, bufio.NewScanner(os.Stdin); endless || in.Scan(); {
		if !endless {
			a.note("prompt", in.Text())
		}
		for range burst {
			n++
			fmt.Printf("line %d ü\n", n)
			time.Sleep(5 * time.Millisecond)
		}
	}
}
