package detect

import (
	"fmt"
	"strings"
	"time"

	"tiller/config/plain"
)

// Verdict is what is known of an agent. Nothing that it points to changes later.
type Verdict struct {
	State   State
	Since   time.Duration
	Why     string // the evidence for State
	Profile string
	Role    Role
	Stuck   *Stuck
	Dialog  *Dialog  // set exactly while State is Waiting
	Signals []string // which of screen, osc7501 and hooks are live
	// Ended is a loop that the end of the turn cleared. It is kept until the next turn.
	Ended *Stuck
	// WantsHooks says that the profile has hooks and a turn has run without any.
	WantsHooks bool
}

// State is what an agent is doing.
type State string

// The states.
const (
	Starting State = "starting"
	Working  State = "working"
	Waiting  State = "waiting" // a dialog needs the operator
	Idle     State = "idle"
	Done     State = "done" // idle after work, and not yet looked at
	Exited   State = "exited"
	Unknown  State = "unknown"
)

// Stuck says why an agent is going nowhere. It is separate from State: after a
// final 401 an agent is idle and still stuck.
type Stuck struct {
	Reason     Reason
	Class      Class // empty if there is no error to classify
	Since      time.Duration
	DetectedAt time.Duration
	Evidence   string
	Resets     string // when a rate limit ends, as the agent put it
	Wasted     Wasted `json:",omitzero"`
}

// Reason is the way in which an agent is stuck.
type Reason string

// The reasons.
const (
	ErrorLoop   Reason = "error_loop"
	ToolLoop    Reason = "tool_loop"
	OutputLoop  Reason = "output_loop"
	Stalled     Reason = "stalled"
	APIRetry    Reason = "api_retry"
	RateLimit   Reason = "rate_limit"
	Auth        Reason = "auth"
	OutputFlood Reason = "output_flood"
)

// Class is a kind of error.
type Class string

// The classes.
const (
	ClassRateLimit   Class = "rate_limit"
	ClassAuth        Class = "auth"
	ClassOverload    Class = "overload"
	ClassServer      Class = "server"
	ClassNetwork     Class = "network"
	ClassContextFull Class = "context_full"
	ClassTest        Class = "test_failure"
	ClassBuild       Class = "build_failure"
	ClassPermission  Class = "permission"
	ClassNotFound    Class = "not_found"
	ClassResource    Class = "resource"
	ClassTimeout     Class = "timeout"
	ClassOther       Class = "other"
)

// Dialog is a question that an agent has put to the operator.
type Dialog struct {
	ID       int    // counts occurrences, so the same question asked twice has two
	Kind     string // one of the Kind constants
	Question string
	Subject  string // the command or file; one that spans rows keeps their line breaks
	File     bool   // the subject is a file, not a command
	FromHook bool   // the screen does not show all of the subject, and a hook has told it
	// Excerpt is more to judge it by: some lines of a file's change, the answers on a review page, or all of a long question.
	Excerpt string
	// Truncated says that a part of what it asks is not known: it is off the screen, and no hook has told it.
	Truncated bool
	// MoreOptions says that it has options, or may have, which are not on the screen.
	MoreOptions bool
	Layout      Layout
	Options     []Option
}

// The kinds of Dialog.
const (
	KindPermission = "permission" // may a tool run?
	KindTrust      = "trust"
	KindPlan       = "plan"
	KindAuth       = "auth"
	KindConfirm    = "confirm"  // any other yes or no
	KindQuestion   = "question" // anything else
)

// Layout is how a dialog is drawn, which decides the keys that answer it.
type Layout string

// The layouts. A dialog that only a signal has told of has none.
const (
	LayoutNumbered Layout = "numbered" // a digit, or Up and Down and Enter
	LayoutList     Layout = "list"     // Up and Down, then Enter
	LayoutButtons  Layout = "buttons"  // Left and Right, then Enter
	LayoutKeys     Layout = "keys"     // an option's Key alone
	LayoutLine     Layout = "line"     // an option's Key, then Enter
)

// Option is one answer to a Dialog.
type Option struct {
	N        int
	Label    string
	Meaning  Meaning
	Selected bool
	Key      string // the key that the dialog names for it, such as "y" or "esc"; often empty
	Tickable bool   // it has a tick box, and choosing it leaves the dialog open
	Ticked   bool

	Description string
}

// Meaning is what choosing an Option does.
type Meaning string

// The meanings.
const (
	MeaningYes    Meaning = "yes"    // this once
	MeaningAlways Meaning = "always" // yes, and more than was asked: from now on, or a change of mode
	MeaningNo     Meaning = "no"
	MeaningText   Meaning = "text"   // an answer in the operator's own words
	MeaningSubmit Meaning = "submit" // hand in a checklist or a form
	MeaningOther  Meaning = "other"
)

var (
	reportable  = []State{Working, Waiting, Idle, Done}
	reasons     = []Reason{ErrorLoop, ToolLoop, OutputLoop, Stalled, APIRetry, RateLimit, Auth, OutputFlood}
	meanings    = []Meaning{MeaningYes, MeaningAlways, MeaningNo, MeaningText, MeaningSubmit, MeaningOther}
	dialogKinds = []string{KindPermission, KindTrust, KindPlan, KindAuth, KindConfirm, KindQuestion}
	classes     = []Class{
		ClassRateLimit, ClassAuth, ClassOverload, ClassServer, ClassNetwork, ClassContextFull,
		ClassTest, ClassBuild, ClassPermission, ClassNotFound, ClassResource, ClassTimeout, ClassOther,
	}
)

// ParseState reads a state that a program may report. It takes "blocked", as
// OSC 7501 says it, for Waiting, and "clear" for no state.
func ParseState(s string) (State, error) {
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "blocked":
		return Waiting, nil
	case "clear":
		return "", nil
	}
	return oneOf("state", s, reportable)
}

// ParseClass reads an error class. The empty string is no class.
func ParseClass(s string) (Class, error) {
	if s == "" {
		return "", nil
	}
	return oneOf("error class", s, classes)
}

// oneOf finds word among valid, or says what it is nearest to.
func oneOf[T ~string](what, word string, valid []T) (T, error) {
	want := plainWord(word)
	names := make([]string, len(valid))
	for i, v := range valid {
		names[i] = string(v)
		if strings.ReplaceAll(names[i], "-", "_") == want {
			return v, nil
		}
	}
	return "", fmt.Errorf("unknown %s %q%s", what, word, plain.Suggest(want, names, "use one of "+strings.Join(names, ", ")))
}

// plainWord evens out the ways of writing one word.
func plainWord(word string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "-", "_")
}
