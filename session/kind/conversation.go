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
	// Left says that the agent has gone on from the one that its command names or copies.
	Left bool `json:"left,omitempty"`
}

// Then returns what is known once the agent is found in a conversation, which has no ID if it is an unknown one.
func (c Conversation) Then(found Conversation) Conversation {
	same := found.ID != "" && found.ID == c.ID
	found.Begun = found.Begun || same && c.Begun
	found.Left = c.Left || found.ID == "" || !same && c.ID != "" && c.Begun
	return found
}

// Outcome says which conversation a command opens.
type Outcome string

// The outcomes. A program that has no conversations has none.
const (
	Same Outcome = "same"
	New  Outcome = "new"
)

// conversations is how an agent is told which one to open.
type conversations struct {
	grammar
	id     string   // a regular expression for an id
	resume []string // the ways to write the argument before an id; tiller uses the first
	assign string   // the option that names a new one
	// fork returns the arguments that open a copy of one. It is nil for an agent that has none.
	fork func(Transcript) []string
	// blank reports whether a screen has its composer and nothing of a conversation. It is nil
	// for an agent that shows the composer only once it has loaded the one that it was given.
	blank func(screen string) bool

	tasks      words // with any of these, it does one task and exits
	none       words // with any of these, or a verb that chooses none, there is none to go on with
	choosing   words // by these the user has chosen one
	forking    words // with any of these, the one that is chosen is only copied
	prompting  words // their values are a part of a first prompt, as bare words are
	branching  words // these make a worktree
	placing    words // these give it another directory
	paths      words // their values may be paths
	bareIsDir  bool  // a bare word is its directory, and no prompt
	bareIsTask bool  // with a bare word it does one task and exits
	tiedToDir  bool  // it finds a conversation only in the directory where that began
}

const uuidPattern = `[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`

// parseConversing is parse for a command that opens a conversation.
func parseConversing(argv []string) (command, arguments, bool) {
	c, ok := parse(argv)
	if !ok || c.conversations == nil {
		return c, nil, false
	}
	f := c.conversations
	list := f.split(c.args)
	return c, list, !f.doesTask(list) && !list.has(f.none) && !list.without(f.choosing).has(f.verbs)
}

// doesTask reports whether the agent does one task and exits.
func (f *conversations) doesTask(list arguments) bool {
	bare := slices.ContainsFunc(list, func(a argument) bool { return a.name == "" })
	return list.has(f.tasks) || f.bareIsTask && bare && !list.has(f.verbs) && !list.has(f.prompting)
}

// Direct reports whether a command starts a known agent in such a way that its arguments can be changed.
func Direct(argv []string) bool {
	_, ok := parse(argv)
	return ok
}

// Conversing returns the kind of agent with which a command opens a conversation, or nil.
func Conversing(argv []string) *Kind {
	if c, _, ok := parseConversing(argv); ok {
		return c.Kind
	}
	return nil
}

// Prompted reports whether a command gives a first prompt to the conversation that it opens, or may.
func Prompted(argv []string) bool {
	c, list, ok := parseConversing(argv)
	return ok && slices.ContainsFunc(list, c.conversations.isPrompt)
}

// NamedIn returns the id of the conversation that a command line opens, if it names one.
func NamedIn(argv []string) string {
	c, list, _ := parseConversing(argv)
	if len(list) == 0 || list.has(c.conversations.forking) {
		return ""
	}
	return c.conversations.chosen(list)
}

// Loading returns a test for the screen of a command that opens a stored conversation, which
// holds until it has done so. A prompt would be lost, or begin another. It is nil if there is no need.
func Loading(argv []string) func(screen string) bool {
	c, list, ok := parseConversing(argv)
	if !ok {
		return nil
	}
	f := c.conversations
	if list.has(f.forking) || f.chosen(list.without(words(f.assign))) != "" {
		return f.blank
	}
	return nil
}

// First returns the command for an agent's first start. Where the agent allows
// it, we name the conversation, so that it is known even without hooks.
func First(argv []string) ([]string, Conversation) {
	c, list, ok := parseConversing(argv)
	if !ok {
		return argv, Conversation{}
	}
	if c.conversations.assign == "" || list.has(c.conversations.choosing) {
		return argv, Conversation{ID: NamedIn(argv)}
	}
	// A bare word may be a later version's verb, which would not take the option.
	if len(c.args) > 0 && !isOption(c.args[0]) && !strings.Contains(c.args[0], " ") {
		return argv, Conversation{}
	}
	id := newUUID()
	return slices.Concat(c.head, []string{c.conversations.assign, id}, c.args), Conversation{ID: id}
}

var safeID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.-]{0,127}$`) })

// ValidID reports whether what a hook gave can be passed as an id, and never as an option.
func ValidID(id string) bool { return safeID().MatchString(id) }

// PrintedID returns the id in the resume command that the agent prints as it exits.
func (k *Kind) PrintedID(screen string) (id string) {
	forms := k.conversations
	printed := regexp.MustCompile(`\b` + k.Name + ` (?:` + strings.Join(forms.resume, "|") + `)[ =]'?(` + forms.id + `)`)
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
