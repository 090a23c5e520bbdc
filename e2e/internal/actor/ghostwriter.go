package actor

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
)

// Ghostwrite keeps the transcript of one of the Scribes for a program that draws its own
// screen. It begins with so many turns, and each call of the result adds one.
func Ghostwrite(name string, turns int) (addTurn func()) {
	s, n := &scribe{name: name, dir: must(os.Getwd())}, 0
	s.open("")
	addTurn = func() {
		n++
		s.write(promptRecords[name], rand.Text(), fmt.Sprint("Go on with step ", n))
		s.reply(fmt.Sprint("Step ", n, " is done.", strings.Repeat(" And here is how.", 60)))
	}
	for range turns {
		addTurn()
	}
	return addTurn
}
