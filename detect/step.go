package detect

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"tiller/config/plain"
	"tiller/detect/internal/history"
	"tiller/detect/internal/line"
)

const (
	// maxSubject is the most runes of a command that a Step carries.
	maxSubject = 4096
	// maskedLines is how many lines at each end of a result are masked, so that a long one is quick to read.
	maskedLines = 500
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
	Tool    string    `json:"tool,omitempty"`
	Subject string    `json:"subject,omitempty"` // the command, file or pattern
	Digest  string    `json:"digest,omitempty"`  // of the call and its result
	Shell   bool      `json:"shell,omitempty"`   // the tool ran a command
	Edit    bool      `json:"edit,omitempty"`    // it changed a file
	Failed  bool      `json:"failed,omitempty"`
	Message string    `json:"message,omitempty"` // a notification, or the ends of a result
	Excerpt string    `json:"excerpt,omitempty"` // the start of what a permission would let it write
	// Late says that it was read after the fact, and so tells nothing of the state now.
	Late bool `json:"late,omitempty"`
	// Repeat says that another source counts this call.
	Repeat bool `json:"repeat,omitempty"`
}

// NewStep returns a Step whose texts are safe to show, and a few kilobytes at most.
func NewStep(from Source, event StepEvent, tool, subject, message string) Step {
	if runes := []rune(subject); len(runes) > maxSubject {
		subject = string(runes[:maxSubject]) + "…"
	}
	return Step{Source: from, Event: event, Tool: line.Clean(tool, maxQuote), Subject: plain.Spaced(subject), Message: line.Clean(message, maxQuestion)}
}

// SetResult keeps the ends of a result's lines, and a digest that is equal for
// two calls which did the same and got the same, apart from times and ids.
func (s *Step) SetResult(call string, result []string) {
	var masked strings.Builder
	masked.WriteString(call)
	for i, text := range result {
		if min(i, len(result)-i) < maskedLines {
			text = line.Template(text)
		}
		masked.WriteString("\n" + text)
	}
	s.Digest = strconv.FormatUint(line.Hash(masked.String()), 36)

	excerpt := strings.Join(result, "\n")
	if runes := []rune(excerpt); len(runes) > maxExcerpt {
		excerpt = string(runes[:maxExcerpt/2]) + "\n" + string(runes[len(runes)-maxExcerpt/2:])
	}
	s.Message = plain.Spaced(excerpt)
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
		d.signals.progressAt = d.now
	case StepToolEnd:
		d.calls.running = ""
		d.signals.progressAt = d.now
		if !d.turn.open {
			d.startTurn()
		}
		s.count(d)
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
	if !d.turn.open {
		return
	}
	d.signals.progressAt = d.now
	switch s.Event {
	case StepToolStart:
		d.calls.running = s.title()
	case StepToolEnd:
		s.count(d)
	default:
	}
}

func (s Step) count(d *Detector) {
	if !s.Repeat {
		d.calls.add(d.now, s.entry())
	}
}

func (s Step) title() string { return line.Clean(cmp.Or(s.Subject, s.Tool), maxQuote) }

// entry returns a finished call as a line of history.
func (s Step) entry() history.Entry {
	e := history.Entry{Key: line.Hash(s.Digest), Kind: history.Action, Subject: s.title(), Text: s.Message, Failed: s.Failed, Starts: true}
	if !s.Shell && s.Subject != "" {
		e.Subject = line.Clean(s.Tool+" "+s.Subject, maxQuote)
		if !s.Failed {
			e.Text = "" // a file that was read may speak of errors
		}
	}
	if s.Edit {
		e.Kind = history.Diff
	}
	return e
}

// callTracker keeps the tool calls that steps have told of.
type callTracker struct {
	history *history.History
	at      time.Duration // of the last call
	running string        // the tool that has started and not ended
}

// reported counts an error that a script has reported as a failed call.
func (t *callTracker) reported(now time.Duration, class Class, message string) {
	subject := cmp.Or(message, string(class))
	t.add(now, history.Entry{Key: line.Hash(line.Template(subject)), Kind: history.Action, Subject: line.Clean(subject, maxQuote), Text: reportedPrefix + string(class), Failed: true, Starts: true})
}

// add gives each call its own time, after the start of the turn, so that their order is never in doubt.
func (t *callTracker) add(now time.Duration, e history.Entry) {
	t.at = max(now, t.at) + 1
	t.history.Append(t.at, e)
}
