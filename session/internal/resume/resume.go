// Package resume knows how each agent is told which conversation to go on with.
package resume

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Conversation is what is known of an agent's.
type Conversation struct {
	ID string `json:"id,omitempty"`
	// Begun says that something was said in it. An agent cannot resume one that is empty.
	Begun bool `json:"begun,omitempty"`
}

// Outcome says which conversation a command opens.
type Outcome string

// The outcomes. A program that has no conversations has none.
const (
	Same   Outcome = "same"
	Latest Outcome = "latest"
	New    Outcome = "new"
)

type agent struct {
	names          []string // of the program, and of its package
	resume, latest []string // the arguments before an id, and in place of one
	assign         string   // the option that names a new conversation
	oneShot        []string // with any of these it is not interactive
	choosing       []string // options by which the user has chosen a conversation
	prompting      []string // options whose value is a first prompt
	switches       []string // options that take no value, so that a word after one is a prompt
}

var agents = []agent{
	{
		names: []string{"claude", "claude-code"}, resume: []string{"--resume"}, latest: []string{"--continue"}, assign: "--session-id",
		oneShot:  []string{"-p", "--print", "-h", "--help", "-v", "--version", "--no-session-persistence"},
		choosing: []string{"--resume", "-r", "--continue", "-c", "--session-id", "--fork-session", "--from-pr", "--teleport"},
		switches: []string{"--continue", "-c", "--fork-session", "--verbose", "--dangerously-skip-permissions", "--ide", "--bare", "--chrome"},
	},
	{
		names: []string{"codex"}, resume: []string{"resume"}, latest: []string{"resume", "--last"},
		oneShot: []string{"exec", "e", "review"}, choosing: []string{"resume", "fork", "--last"},
		switches: []string{"--last", "--full-auto", "--yolo", "--search", "--oss", "--no-alt-screen", "--no-daemon", "--dangerously-bypass-approvals-and-sandbox"},
	},
	{
		names: []string{"gemini", "gemini-cli"}, resume: []string{"--resume"}, latest: []string{"--resume", "latest"}, assign: "--session-id",
		oneShot: []string{"-p", "--prompt"}, choosing: []string{"--resume", "-r", "--session-id"},
		prompting: []string{"-i", "--prompt-interactive"}, switches: []string{"-y", "--yolo", "-s", "--sandbox", "-d", "--debug", "--skip-trust"},
	},
	{
		names: []string{"opencode", "opencode-ai"}, resume: []string{"--session"}, latest: []string{"--continue"},
		oneShot: []string{"run", "serve", "web"}, choosing: []string{"--session", "-s", "--continue", "-c", "--fork"},
		prompting: []string{"--prompt"}, switches: []string{"--continue", "-c", "--fork"},
	},
}

// runners start the program that one of their arguments names.
var runners = []string{"npx", "bunx", "pnpx", "env", "node", "nice"}

func optionName(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	return name
}

func hasAny(args, options []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(options, optionName(arg)) })
}

// find returns the interactive agent that a command starts, and where its arguments begin.
func find(argv []string) (a agent, at int, ok bool) {
	for i, word := range argv {
		name, _, _ := strings.Cut(filepath.Base(word), "@")
		if n := slices.IndexFunc(agents, func(a agent) bool { return slices.Contains(a.names, name) }); n >= 0 {
			return agents[n], i + 1, !hasAny(argv[i+1:], agents[n].oneShot)
		}
		if !slices.Contains(runners, filepath.Base(argv[0])) {
			break
		}
	}
	return a, 0, false
}

// Kind returns the agent that a command starts, or "" if it has no conversations.
func Kind(argv []string) string {
	if a, _, ok := find(argv); ok {
		return a.names[0]
	}
	return ""
}

// First returns the command for an agent's first start. Where the agent allows
// it, we name the conversation, so that it is known even without hooks.
func First(argv []string) ([]string, Conversation) {
	a, at, ok := find(argv)
	if !ok || a.assign == "" {
		return argv, Conversation{}
	}
	args := argv[at:]
	// A bare word may be a subcommand, which would not take the option.
	if hasAny(args, a.choosing) || len(args) > 0 && !strings.HasPrefix(args[0], "-") && !strings.Contains(args[0], " ") {
		return argv, Conversation{}
	}
	id := newUUID()
	return slices.Concat(argv[:at], []string{a.assign, id}, args), Conversation{ID: id}
}

// Fresh returns the command for a new conversation, whichever the user's own had chosen.
func Fresh(argv []string) ([]string, Conversation, Outcome) {
	a, at, ok := find(argv)
	if !ok {
		return argv, Conversation{}, ""
	}
	argv, c := First(slices.Concat(argv[:at], a.without(argv[at:], a.choosing)))
	return argv, c, New
}

// Again returns the command that goes on with a conversation. Without its id,
// the latest in the directory will do only if no other agent can have had it.
func Again(argv []string, c Conversation, alone bool) ([]string, Conversation, Outcome) {
	a, at, ok := find(argv)
	if !ok {
		return argv, c, ""
	}
	option, outcome := append(slices.Clone(a.resume), c.ID), Same
	switch {
	case c.ID != "":
	case hasAny(argv[at:], a.choosing) && slices.ContainsFunc(argv[at:], ids().MatchString):
		return argv, c, Same
	case alone && (c.Begun || hasAny(argv[at:], a.choosing)):
		option, outcome = a.latest, Latest
	default:
		return Fresh(argv)
	}
	args := a.withoutPrompt(a.without(argv[at:], slices.Concat(a.choosing, a.prompting)))
	if strings.HasPrefix(option[0], "-") {
		return slices.Concat(argv[:at], option, args), c, outcome
	}
	return slices.Concat(argv[:at], args, option), c, outcome
}

// without removes options, each with its value.
func (a agent) without(args, options []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case !slices.Contains(options, optionName(arg)):
			kept = append(kept, arg)
		case !strings.Contains(arg, "=") && !slices.Contains(a.switches, arg) && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-"):
			i++
		}
	}
	return kept
}

// withoutPrompt removes a first prompt, which the agent would be given again.
func (a agent) withoutPrompt(args []string) []string {
	if end := slices.Index(args, "--"); end >= 0 {
		return args[:end]
	}
	var kept []string
	for i, arg := range args {
		value := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && !slices.Contains(a.switches, args[i-1])
		// A single word may be a directory, or one more value of a list; so may a tool's pattern.
		prompt := strings.ContainsAny(arg, " \n") && !strings.HasSuffix(arg, ")") || i == 0 && a.prompting == nil
		if value || strings.HasPrefix(arg, "-") || !prompt {
			kept = append(kept, arg)
		}
	}
	return kept
}

const idPattern = `(?:[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|ses_\w{8,64})`

var (
	ids      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(idPattern + `$`) })
	safeID   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.-]{0,127}$`) })
	farewell = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(claude|codex|gemini|opencode) (?:--resume|resume|--session|-s) '?(` + idPattern + `)`)
	})
)

// ValidID reports whether what a hook gave can be passed as an id, and never as an option.
func ValidID(id string) bool { return safeID().MatchString(id) }

// Printed returns the id in the resume command that an agent prints as it exits.
func Printed(kind, screen string) (id string) {
	for _, m := range farewell().FindAllStringSubmatch(screen, -1) {
		if m[1] == kind {
			id = m[2]
		}
	}
	return id
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
