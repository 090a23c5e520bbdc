// Package command finds the program that a command line runs in the end,
// behind wrappers such as env, npx or a shell's -c.
package command

import (
	"path"
	"slices"
	"strings"
)

// Shell is the name under which a Table lists shells.
const Shell = "shell"

// Entry names the programs that match a pattern: a file name or, if it has a slash, a part of a path.
type Entry struct{ Pattern, Name string }

// Table lists the known programs. The first entry that matches counts.
type Table []Entry

// Program is what a command line runs.
type Program struct {
	Name string // from the Table; empty if the program is not in it
	File string // its file's or package's name, without folder, version or script extension
	// Args is the index in argv of its first argument. It is 0 if arguments
	// cannot be added there, as when the command is one word of a shell's -c.
	Args int
	// Elsewhere says that a wrapper gives it another directory or user.
	Elsewhere bool
}

// Find follows argv from wrapper to wrapper, until it comes to a program that
// is in the table or is no wrapper. A shell counts only if it is interactive.
func (t Table) Find(argv []string) Program {
	editable, elsewhere := true, false
	if isRenamed(argv) {
		argv, editable = strings.Fields(argv[0]), false
	}
	for at := 0; at < len(argv); {
		p := Program{Name: t.name(argv[at]), File: fileName(argv[at]), Elsewhere: elsewhere}
		args := argv[at+1:]
		if editable {
			p.Args = at + 1
		}
		w, wraps := wrapperOf(p.File, args)
		if p.Name == Shell {
			w = shell
		} else if p.Name != "" || !wraps {
			return p
		}
		own := args[:w.ownArgs(args)]
		at += 1 + len(own)
		if at == len(argv) {
			return p
		}
		elsewhere = elsewhere || w.changesUser || w.changesDir(own)
		if w.takesLaterOptions && !slices.Contains(own, "--") {
			editable = false
		}
		if p.Name == Shell && slices.ContainsFunc(own, isScriptOption) {
			argv, at, editable = simpleCommand(argv[at]), 0, false
		}
	}
	return Program{}
}

// isRenamed holds for a process that has put its whole command line in one word, as npm does.
func isRenamed(argv []string) bool {
	if len(argv) != 1 {
		return false
	}
	first, _, spaced := strings.Cut(argv[0], " ")
	return spaced && !strings.Contains(first, "/")
}

// isScriptOption accepts a shell's -c, also among other letters.
func isScriptOption(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
}

// simpleCommand returns the words of a script that is one command, or else nil.
func simpleCommand(script string) []string {
	if strings.ContainsAny(script, ";&|\n") {
		return nil
	}
	return append([]string{"env"}, strings.Fields(script)...) // env passes over assignments, as the shell does
}

func (t Table) name(word string) string {
	file := fileName(word)
	// The last slash lets "@scope/name/" match that package, and not "@scope/name-sdk".
	whole := withoutVersion(word) + "/"
	for _, e := range t {
		inPath := strings.Contains(e.Pattern, "/") && (strings.Contains(whole, e.Pattern) || strings.Contains(word, e.Pattern))
		if inPath || e.Pattern == file {
			return e.Name
		}
	}
	return ""
}

func fileName(word string) string {
	name := strings.TrimPrefix(path.Base(withoutVersion(word)), "-") // a login shell starts with a dash
	if slices.Contains([]string{".js", ".mjs", ".cjs", ".exe"}, path.Ext(name)) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// withoutVersion cuts "@latest" from a package's name.
func withoutVersion(word string) string {
	if at := strings.LastIndex(word, "@"); at > strings.LastIndex(word, "/")+1 {
		return word[:at]
	}
	return word
}
