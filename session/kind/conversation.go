package kind

import (
	"crypto/rand"
	"fmt"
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

// conversations is how an agent is told which one to open.
type conversations struct {
	id        string   // a regular expression for an id
	resume    []string // the ways to write the argument before an id; tiller uses the first
	latest    []string // the arguments that open the latest in the directory
	assign    string   // the option that names a new one
	none      []string // with any of these, there is none to go on with
	choosing  []string // options by which the user has chosen one
	forking   []string // with any of these, the one that is chosen is only copied
	prompting []string // options whose value is a first prompt
	switches  []string // options that take no value, so that a word after one is a prompt
}

const uuidPattern = `[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`

// parseConversing is parse for a command that opens a conversation.
func parseConversing(argv []string) (command, bool) {
	c, ok := parse(argv)
	return c, ok && c.conversations != nil && !c.has(c.conversations.none)
}

// Conversing returns the kind of agent with which a command opens a conversation, or nil.
func Conversing(argv []string) *Kind {
	if c, ok := parseConversing(argv); ok {
		return c.Kind
	}
	return nil
}

// First returns the command for an agent's first start. Where the agent allows
// it, we name the conversation, so that it is known even without hooks.
func First(argv []string) ([]string, Conversation) {
	c, ok := parseConversing(argv)
	if !ok || c.conversations.assign == "" || c.has(c.conversations.choosing) {
		return argv, Conversation{}
	}
	// A bare word may be a subcommand, which would not take the option.
	if len(c.args) > 0 && !isOption(c.args[0]) && !strings.Contains(c.args[0], " ") {
		return argv, Conversation{}
	}
	id := newUUID()
	return slices.Concat(c.head, []string{c.conversations.assign, id}, c.args), Conversation{ID: id}
}

// Fresh returns the command for a new conversation, whichever the user's own had chosen.
func Fresh(argv []string) ([]string, Conversation, Outcome) {
	c, ok := parseConversing(argv)
	if !ok {
		return argv, Conversation{}, ""
	}
	argv, opened := First(slices.Concat(c.head, c.conversations.without(c.args, c.conversations.choosing)))
	return argv, opened, New
}

// Again returns the command that goes on with a conversation. Without its id,
// the latest in the directory will do only if no other agent can have had it.
func Again(argv []string, last Conversation, alone bool) ([]string, Conversation, Outcome) {
	c, ok := parseConversing(argv)
	if !ok {
		return argv, last, ""
	}
	forms := c.conversations
	chosen := c.has(forms.choosing)
	option, outcome := []string{forms.resume[0], last.ID}, Same
	switch {
	case last.ID != "":
	case chosen && slices.ContainsFunc(c.args, regexp.MustCompile(forms.id+`$`).MatchString):
		return argv, last, Same
	case alone && (last.Begun || chosen):
		option, outcome = forms.latest, Latest
	default:
		return Fresh(argv)
	}
	args := forms.withoutPrompt(forms.without(c.args, slices.Concat(forms.choosing, forms.prompting)))
	if isOption(option[0]) {
		return slices.Concat(c.head, option, args), last, outcome
	}
	return slices.Concat(c.head, args, option), last, outcome
}

// takesValue reports whether the word after an argument may be its value.
func (f *conversations) takesValue(arg string) bool {
	return !strings.Contains(arg, "=") && !slices.Contains(f.switches, arg)
}

// without removes options, each with its value.
func (f *conversations) without(args, options []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case !slices.Contains(options, optionName(arg)):
			kept = append(kept, arg)
		case f.takesValue(arg) && i+1 < len(args) && !isOption(args[i+1]):
			i++
		}
	}
	return kept
}

// withoutPrompt removes a first prompt, which the agent would be given again.
func (f *conversations) withoutPrompt(args []string) []string {
	if end := slices.Index(args, "--"); end >= 0 {
		return args[:end]
	}
	var kept []string
	for i, arg := range args {
		value := i > 0 && isOption(args[i-1]) && f.takesValue(args[i-1])
		// A single word may be a directory, or one more value of a list; so may a tool's pattern.
		sentence := strings.ContainsAny(arg, " \n") && !strings.HasSuffix(arg, ")")
		prompt := sentence || i == 0 && f.prompting == nil
		if value || isOption(arg) || !prompt {
			kept = append(kept, arg)
		}
	}
	return kept
}

var safeID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.-]{0,127}$`) })

// ValidID reports whether what a hook gave can be passed as an id, and never as an option.
func ValidID(id string) bool { return safeID().MatchString(id) }

// PrintedID returns the id in the resume command that the agent prints as it exits.
func (k *Kind) PrintedID(screen string) (id string) {
	forms := k.conversations
	printed := regexp.MustCompile(`\b` + k.Name + ` (?:` + strings.Join(forms.resume, "|") + `) '?(` + forms.id + `)`)
	for _, m := range printed.FindAllStringSubmatch(screen, -1) {
		id = m[1]
	}
	return id
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
