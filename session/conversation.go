package session

import (
	"slices"
	"strings"
	"time"

	"tiller/detect"
	"tiller/session/internal/store"
	"tiller/session/kind"
)

// refusalTime is how soon an agent exits that was asked to resume an empty conversation.
const refusalTime = 20 * time.Second

// noteConversation follows the agent from one conversation to the next. It needs a.mu.
func (a *Agent) noteConversation(h kind.Hook) {
	c := a.conversation
	// In a turn, another conversation is that of an agent which this one has started.
	nested := c.ID != "" && c.Begun && a.run.verdict.State == detect.Working && a.run.turn.hooked
	if h.Session != c.ID && kind.ValidID(h.Session) && !nested && (h.Step.Event == detect.StepSession || h.Step.Event == detect.StepPrompt || c.ID == "") {
		c = kind.Conversation{ID: h.Session}
	}
	if c.Begun = c.Begun || h.Step.Event != detect.StepSession && h.Step.Event != detect.StepOther; c != a.conversation {
		a.conversation = c
		a.file.SaveSoon()
	}
}

// closeConversation reads an agent's last words, and reports whether it has
// refused to resume. It needs a.mu.
func (a *Agent) closeConversation(r *run) (refused bool) {
	program := kind.Conversing(a.argv())
	if program == nil {
		return false
	}
	var text strings.Builder
	for _, l := range r.watch.Screen().View().Lines {
		if text.WriteString(l.Text); !l.Wrapped {
			text.WriteByte('\n')
		}
	}
	if id := program.PrintedID(text.String()); id != "" {
		a.conversation = kind.Conversation{ID: id, Begun: true}
	}
	failed := r.exit.Code != nil && *r.exit.Code != 0
	if refused = r.doubtful && failed && !r.ended && !a.conversation.Begun && r.now() < refusalTime; refused {
		a.restarting.Store(true)
	}
	return refused
}

// startOver gives a new conversation to an agent that had none to resume.
func (a *Agent) startOver() {
	defer a.restarting.Store(false)
	_ = a.Audited(Actor{By: "tiller", Why: "its conversation could not be resumed"}, "restart", "", a.RestartFresh)
}

// planAgain chooses the command for a later run. Others are the dormant agents
// that may share its directory.
func (a *Agent) planAgain(o *opening, fresh bool, others []store.Agent) {
	if fresh {
		o.argv, o.conversation, o.outcome = kind.Fresh(a.argv())
		return
	}
	a.mu.Lock()
	conversation := a.conversation
	a.mu.Unlock()
	for _, b := range a.ws.Agents() {
		others = append(others, store.Agent{ID: b.id, Spec: b.spec})
	}
	program := kind.Conversing(a.argv())
	alone := !slices.ContainsFunc(others, func(s store.Agent) bool {
		return s.ID != a.id && s.Spec.Cwd == a.spec.Cwd && kind.Conversing(argvOf(s.Spec)) == program
	})
	o.argv, o.conversation, o.outcome = kind.Again(a.argv(), conversation, alone)
}
