package kind

import "slices"

// Blank returns the command for a twin of an agent that was started in a directory. It has neither
// that one's conversation nor its first prompt, and it stays in the directory where it is started.
func Blank(argv []string, from string) []string {
	c, list, ok := parseConversing(argv)
	if !ok {
		return argv
	}
	f := c.conversations
	head, list := c.relocate(slices.DeleteFunc(list.without(f.choosing), f.isPrompt), from)
	return slices.Concat(head, list.flat())
}
