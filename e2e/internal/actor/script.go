package actor

import (
	"os/exec"
	"strings"
)

// perform works for as long as the script runs, and then says what it printed.
func (a *actor) perform(prompt string) {
	done := make(chan string, 1)
	go func() {
		cmd := exec.Command("sh", a.script)
		cmd.Stdin = strings.NewReader(prompt)
		answer, _ := cmd.CombinedOutput() // a failure shows in the answer
		done <- strings.TrimSpace(string(answer))
	}()
	for len(done) == 0 {
		a.work(frame)
	}
	a.say(strings.Split("● "+strings.ReplaceAll(<-done, "\n", "\n  "), "\n")...)
}
