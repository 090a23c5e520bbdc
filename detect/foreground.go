package detect

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"tiller/detect/internal/command"
)

// Program is what a command line runs in the end. Its Name is that of a profile.
type Program = command.Program

// Recognise finds the program in argv by the commands of the built-in profiles.
// A user's own commands only choose a profile: they may be scripts that take other arguments.
func Recognise(argv []string) Program { return builtinCommands().Find(argv) }

// builtinCommands leaves the rules uncompiled, since that is most of the cost of loading them.
var builtinCommands = sync.OnceValue(func() (table command.Table) {
	for _, file := range builtinFiles() {
		spec, _, _ := decodeRules(file.Data) // LoadRules reports any error
		table = withCommands(table, spec.Profile, spec.Commands)
	}
	return table
})

// withCommands puts a profile's commands before those already there.
func withCommands(table command.Table, profile string, patterns []string) command.Table {
	var added command.Table
	for _, pattern := range slices.Backward(patterns) {
		added = append(added, command.Entry{Pattern: pattern, Name: profile})
	}
	return append(added, table...)
}

// IsAgent reports whether the pinned profile, or else that of the program that argv runs, is an agent's.
func (r *Rules) IsAgent(pinned string, argv []string) bool { return r.choose(pinned, argv).agent() }

// choose returns the pinned profile, or else that of the program that argv runs.
func (r *Rules) choose(pinned string, argv []string) *profile {
	name := cmp.Or(strings.ToLower(pinned), r.commands.Find(argv).Name)
	return cmp.Or(r.profiles[name], r.profiles[genericProfile])
}
