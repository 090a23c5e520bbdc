// Package kind holds what tiller knows of each agent program: how it is
// started, resumed and given one task, and what its hooks are called and say.
// Each program has a file that registers its Kind, and a profile of the same
// name in detect/profiles that lists its commands and the words on its screen.
//
// It is a part of the tiller application, not an API.
package kind

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tiller/config"
	"tiller/detect"
	"tiller/session/hooks"
)

// Kind is one agent program. Only its Name is required.
type Kind struct {
	Name  string // of its usual command, and of its profile if it has one
	alias string // what a workflow may call it

	// markers are the variables by which a program tells that it runs inside
	// this agent. A trailing * stands for any ending.
	markers []string

	oneShot       *oneShot
	conversations *conversations
	transcripts   *transcripts
	hooks         *hooks.Agent // where `tiller hook install` puts them
	vocabulary    vocabulary   // of its hooks' payloads
	// daemon reports whether these are the arguments of a process that all its sessions share.
	daemon func(args []string) bool
	// launch returns the arguments with which it starts.
	launch func(c command, site Site) []string
}

// kinds is in the order of the files' names, which is the order in which they are offered.
var kinds []*Kind

func register(k Kind) {
	if k.hooks != nil {
		k.hooks.Name = k.Name
	}
	kinds = append(kinds, &k)
}

// Names returns the usual command of every kind.
func Names() (names []string) {
	for _, k := range kinds {
		names = append(names, k.Name)
	}
	return names
}

// WithHooks returns the agents in whose settings hooks can be installed.
func WithHooks() (agents []hooks.Agent) {
	for _, k := range kinds {
		if k.hooks != nil {
			agents = append(agents, *k.hooks)
		}
	}
	return agents
}

// Markers returns the variables that agents set for what they run. A trailing * stands for any ending.
func Markers() (names []string) {
	for _, k := range kinds {
		names = append(names, k.markers...)
	}
	return names
}

// Command returns the usual command for a name that a workflow gives an agent.
func Command(name string) string {
	for _, k := range kinds {
		if k.alias != "" && k.alias == name {
			return k.Name
		}
	}
	return name
}

// command is a command line that starts a known agent.
type command struct {
	*Kind
	head      []string // its wrappers, and the program itself
	args      []string
	elsewhere bool // a wrapper gives it another directory or user
}

// parse fails for an agent whose arguments cannot be changed, as in `sh -c claude`.
func parse(argv []string) (command, bool) {
	p := detect.Recognise(argv)
	i := slices.IndexFunc(kinds, func(k *Kind) bool { return k.Name == cmp.Or(p.Name, p.File) })
	if i < 0 || p.Args == 0 {
		return command{}, false
	}
	return command{kinds[i], argv[:p.Args], argv[p.Args:], p.Elsewhere}, true
}

// has reports whether any of these options or words is among the arguments.
func (c command) has(options []string) bool {
	return slices.ContainsFunc(c.args, func(arg string) bool { return slices.Contains(options, optionName(arg)) })
}

func optionName(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	return name
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

// Site is where and how an agent is launched.
type Site struct {
	config.Launch
	Dir     string
	Private string // a folder for what must stay off the command line
}

// Launch returns the command line that really runs.
func Launch(argv []string, site Site) []string {
	c, ok := parse(argv)
	if !ok || c.launch == nil {
		return argv
	}
	return slices.Concat(c.head, c.launch(c, site))
}

// inHome gives a relative path if there is no home, which hooks refuses to use.
func inHome(name string) string { return filepath.Join(os.Getenv("HOME"), name) }
