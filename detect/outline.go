package detect

import (
	"path"
	"strings"
)

// omitted stands for the arguments that an outline leaves out. Without it a
// shell that runs a script would pass for one at its prompt.
const omitted = "..."

// Outline returns a command line that gets the same profile as argv, and has
// none of its arguments, which may hold secrets.
func (r *Rules) Outline(argv []string) []string {
	program := r.commands.Find(argv)
	if program.Name != "" {
		candidates := []string{program.File}
		for _, e := range r.commands {
			candidates = append(candidates, e.Pattern)
		}
		for _, name := range candidates {
			if r.commands.Find([]string{name}).Name == program.Name {
				return []string{name}
			}
		}
	}
	if len(argv) == 0 {
		return nil
	}
	// A process that renames itself may put its whole command line in one word.
	first, _, renamed := strings.Cut(argv[0], " ")
	if len(argv) == 1 && !renamed {
		return []string{path.Base(first)}
	}
	return []string{path.Base(first), omitted}
}
