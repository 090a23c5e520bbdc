package detect

import (
	"cmp"
	"strconv"
	"strings"

	"tiller/config/plain"
	"tiller/detect/internal/line"
	"tiller/detect/internal/outcome"
)

const (
	// maxSubject is the most runes of a command that a Step carries.
	maxSubject = 4096
	// maxExcerpt is the most runes of a failure that are kept to classify it.
	maxExcerpt = 1500
)

// StepEvent is a moment in an agent's turn.
type StepEvent string

// The events. Each agent has its own names for them.
const (
	StepSession    StepEvent = "session"
	StepPrompt     StepEvent = "prompt"
	StepToolStart  StepEvent = "tool_start"
	StepToolEnd    StepEvent = "tool_end"
	StepPermission StepEvent = "permission"
	StepQuestion   StepEvent = "question"
	StepStop       StepEvent = "stop"
	StepFailure    StepEvent = "failure" // the turn ended on an API error
	StepOther      StepEvent = "other"
)

// Step is what an agent has told of its turn, in the same form for every agent and source.
type Step struct {
	Source  Source    `json:"source"`
	Event   StepEvent `json:"event"`
	Agent   string    `json:"agent,omitempty"` // the subagent that did it, if one did
	Reply   string    `json:"reply,omitempty"` // equal for calls that the model asked for at once, if that is known
	Tool    string    `json:"tool,omitempty"`
	Subject string    `json:"subject,omitempty"` // the command, file or pattern
	Call    string    `json:"call,omitempty"`    // a digest of the call alone
	Digest  string    `json:"digest,omitempty"`  // of the call and its result
	Shell   bool      `json:"shell,omitempty"`   // the tool ran a command
	Edit    bool      `json:"edit,omitempty"`    // it changed a file or, if it Failed, was to
	Failed  bool      `json:"failed,omitempty"`
	Message string    `json:"message,omitempty"` // a notification, or the ends of a result
	Excerpt string    `json:"excerpt,omitempty"` // the start of what a permission would let it write
	// Failure is set if it Failed, or is a command whose output says that it did.
	Failure outcome.Failure `json:"failure,omitzero"`
	// Late says that it was read after the fact, and so tells nothing of the state now.
	Late bool `json:"late,omitempty"`
	// Writes and Waits stand in for the words of a Step that has lost them.
	Writes bool `json:"writes,omitempty"`
	Waits  bool `json:"waits,omitempty"`
}

// NewStep returns a Step whose texts are safe to show, and a few kilobytes at most.
func NewStep(from Source, event StepEvent, tool, subject, message string) Step {
	if runes := []rune(subject); len(runes) > maxSubject {
		subject = string(runes[:maxSubject]) + "…"
	}
	return Step{Source: from, Event: event, Tool: line.Clean(tool, maxQuote), Subject: plain.Spaced(subject), Message: line.Clean(message, maxQuestion)}
}

// SetResult keeps the ends of a result's lines, and the digests by which steps
// are compared. Shell and Failed must be set first.
func (s *Step) SetResult(call string, result []string) {
	key := line.Hash(call)
	s.Call, s.Digest = strconv.FormatUint(key, 36), strconv.FormatUint(key^outcome.Digest(result), 36)
	// A pipe hides the exit status of all but its last command.
	if s.Failed || s.Shell && outcome.Declares(result) {
		s.Failure = outcome.Describe(call, result)
	}

	excerpt := strings.Join(result, "\n")
	if runes := []rune(excerpt); len(runes) > maxExcerpt {
		excerpt = string(runes[:maxExcerpt/2]) + "\n" + string(runes[len(runes)-maxExcerpt/2:])
	}
	s.Message = plain.Spaced(excerpt)
}

// WithoutWords returns the step with none of the agent's texts, for where they must not be stored.
func (s Step) WithoutWords() Step {
	e := builtinRules().choose(genericProfile, nil).entryOf(s)
	s.Writes, s.Waits = e.Writes, e.Waits
	s.Subject, s.Message, s.Failure.Headline = "", "", ""
	return s
}

func (s Step) tell(d *Detector) {
	c := claim{State: Working, At: d.now}
	d.signals.heard[s.Source] = true
	if s.Late {
		s.tellLate(d)
		return
	}
	d.requests.follow(s)
	switch s.Event {
	case StepPrompt:
		d.calls.running = ""
		d.startTurn()
	case StepToolStart:
		d.calls.running, c.Message = s.title(), s.title()
		d.calls.worker(s).begin()
		d.signals.progressAt = d.now
	case StepToolEnd:
		d.calls.running = ""
		d.signals.progressAt = d.now
		if !d.turn.open {
			d.startTurn()
		}
		d.addStep(s)
	case StepPermission, StepQuestion:
		// The reminder that follows a request says less than the request did.
		if s.Tool == "" && s.Subject == "" && d.signals.claims[s.Source].State == Waiting {
			return
		}
		c.State, c.Kind, c.Subject, c.Message = Waiting, KindPermission, s.Subject, line.Clean(s.Message, maxQuestion)
		if s.Event == StepQuestion {
			c.Kind = KindQuestion
		} else if s.Tool != "" {
			c.Message = "Allow " + line.Clean(s.Tool, maxQuote) + "?"
		}
	case StepFailure:
		d.api.stated(d.now, cmp.Or(d.profile.classify(strings.ReplaceAll(s.Message, "_", " ")), ClassOther), s.Message, false)
		fallthrough
	case StepStop:
		d.calls.running, c.State = "", Idle
	default:
		return
	}
	d.signals.claims[s.Source] = c
}

// tellLate neither begins nor ends a turn: by now the screen may be in another.
func (s Step) tellLate(d *Detector) {
	d.calls.running = ""
	if s.Event == StepFailure {
		d.api.failure = &statement{at: d.now, message: s.Message}
	}
	if !d.turn.open {
		return
	}
	d.signals.progressAt = d.now
	switch s.Event {
	case StepPrompt:
		d.calls.cut(nil) // it may have been typed into the turn
	case StepToolStart:
		d.calls.running = s.title()
		d.calls.worker(s).begin()
	case StepToolEnd:
		d.addStep(s)
	default:
	}
}

func (s Step) title() string { return line.Clean(cmp.Or(s.Subject, s.Tool), maxQuote) }
