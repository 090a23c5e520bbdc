package detect

import (
	"cmp"
	"strings"
	"time"

	"tiller/detect/internal/history"
	"tiller/detect/internal/line"
)

// hookTracker keeps the tool calls that hooks have told of.
type hookTracker struct {
	live    bool
	steps   *history.History
	at      time.Duration // of the last step
	running string        // the tool that has started and not ended
}

func (h Hook) tell(d *Detector) {
	t, c := &d.hooks, claim{state: Working, at: d.now}
	t.live = true
	subject := line.Clean(cmp.Or(h.Subject, h.Tool), maxQuote)
	switch h.Event {
	case HookPrompt:
		t.running = ""
		d.startTurn()
	case HookToolStart:
		t.running, c.message = subject, subject
		d.signals.progressAt = d.now
	case HookToolEnd:
		t.running = ""
		d.signals.progressAt = d.now
		if !d.turn.open {
			d.startTurn()
		}
		e := history.Entry{Key: line.Hash(h.Step), Kind: history.Action, Subject: subject, Text: h.Message, Failed: h.Failed, Starts: true}
		if tool := strings.ToLower(h.Tool); !containsAny(tool, "bash", "shell", "exec") && h.Subject != "" {
			e.Subject = line.Clean(h.Tool+" "+h.Subject, maxQuote)
			if !h.Failed {
				e.Text = "" // a file that was read may speak of errors
			}
		}
		if h.Edit {
			e.Kind = history.Diff
		}
		t.add(d.now, e)
	case HookPermission, HookQuestion:
		c.state, c.kind, c.subject = Waiting, KindPermission, h.Subject
		if h.Event == HookQuestion {
			c.kind = KindQuestion
		}
		if c.message = line.Clean(h.Message, maxQuestion); h.Tool != "" && h.Event == HookPermission {
			c.message = "Allow " + line.Clean(h.Tool, maxQuote) + "?"
		}
		// The reminder that follows a request says less than the request did.
		if h.Tool == "" && d.signals.claims[fromHook].state == Waiting {
			return
		}
	case HookFailure:
		d.api.stated(d.now, cmp.Or(d.profile.classify(strings.ReplaceAll(h.Message, "_", " ")), ClassOther), h.Message, false)
		fallthrough
	case HookStop:
		t.running, c.state = "", Idle
	default:
		return
	}
	d.signals.claims[fromHook] = c
}

// reported counts an error that a script has reported as a failed step.
func (t *hookTracker) reported(now time.Duration, class Class, message string) {
	subject := cmp.Or(message, string(class))
	t.add(now, history.Entry{Key: line.Hash(line.Template(subject)), Kind: history.Action, Subject: line.Clean(subject, maxQuote), Text: reportedPrefix + string(class), Failed: true, Starts: true})
}

// add gives each step its own time, after the start of the turn, so that their order is never in doubt.
func (t *hookTracker) add(now time.Duration, e history.Entry) {
	t.at = max(now, t.at) + 1
	t.steps.Append(t.at, e)
}
