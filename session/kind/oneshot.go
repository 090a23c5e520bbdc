package kind

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// maxArgument is the longest task that is passed as an argument. Linux allows 128 KiB.
const maxArgument = 120 << 10

// oneShot is how an agent does one task and exits.
type oneShot struct {
	before []string // the arguments before the task; nil if it always goes on standard input
	piped  []string // those for a task on standard input; nil if it cannot go there
}

// OneShot returns the command line and input with which argv does one task and
// exits. An unknown program gets the task last. No option that skips an agent's
// permission checks is added: that is for the user to say.
func OneShot(argv []string, task string) (oneShotArgv []string, input string, err error) {
	task = strings.ReplaceAll(task, "\x00", "")
	argument := task
	if isOption(task) {
		argument = " " + task
	}
	c, ok := parse(argv)
	known, long := ok && c.oneShot != nil && !c.spellsOutOneShot(), len(task) > maxArgument
	switch {
	case long && (!known || c.oneShot.piped == nil):
		return nil, "", fmt.Errorf("the task is over the limit of %d KiB for an argument of %s; pass the path of a file instead", maxArgument>>10, argv[0])
	case !known:
		return slices.Concat(argv, []string{argument}), "", nil
	case long || c.oneShot.before == nil:
		return slices.Concat(c.head, c.oneShot.piped, c.args), task, nil
	}
	// The options come last, as some take every word after them.
	return slices.Concat(c.head, c.oneShot.before, []string{argument}, c.args), "", nil
}

// IsOneShot reports whether a command line is a known agent's, in a form that does one task and exits.
func IsOneShot(argv []string) bool {
	c, ok := parse(argv)
	switch {
	case !ok || c.oneShot == nil:
		return false
	case c.conversations == nil:
		return c.has(c.oneShot.before[:1])
	}
	return c.conversations.doesTask(c.conversations.split(c.args))
}

// spellsOutOneShot holds for a command such as `npx @openai/codex exec`, which only lacks the task.
func (c command) spellsOutOneShot() bool {
	if len(c.head) == 1 && filepath.Base(c.head[0]) == c.Name {
		return false
	}
	return c.has(slices.Concat(c.oneShot.before, c.oneShot.piped)) || IsOneShot(slices.Concat(c.head, c.args))
}
