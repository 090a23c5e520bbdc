package kind

import (
	"slices"

	"tiller/detect"
)

// Of returns the name of the kind that a command starts, or "".
func Of(argv []string) string {
	if c, ok := parse(argv); ok {
		return c.Name
	}
	return ""
}

// IsShell reports whether a command opens a shell that reads its terminal, and not one that runs a script.
func IsShell(argv []string) bool {
	p := detect.Recognise(argv)
	return p.Name == string(detect.RoleShell) && p.Args > 0 && !slices.ContainsFunc(argv[p.Args:], func(arg string) bool { return !isOption(arg) })
}
