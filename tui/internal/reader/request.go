package reader

import (
	"slices"
	"strconv"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
)

// request is a dialog as it is shown. An answer goes to this dialog, whatever the agent has asked since.
type request struct {
	agent *roster.Entry
	call  *wire.Call // the whole of what it asks for; nil if only the screen tells

	shownAt time.Time // zero while it is out of sight
	seen    int       // rows from the first that have been on show
	read    bool      // all have
	held    *inbox.Action
}

// deny is not n, as in the inbox, since here that goes to the next match.
var verbs = map[string]inbox.Verb{"y": inbox.Approve, "d": inbox.Deny, "s": inbox.Reply}

func dialogID(e *roster.Entry) int {
	if e.Dialog == nil {
		return -1
	}
	return e.Dialog.ID
}

func (r *request) source() string {
	if r.call != nil {
		return r.call.Input
	}
	return roster.Asked(*r.agent.Dialog) + "\n" + r.agent.Dialog.Excerpt
}

func (r *request) draw(l look) []string {
	rows := []string{l.theme.Mark(roster.Waiting, " "+text.Cut(text.Label(r.agent.Name), l.width-7)+" asks")}
	agent, dialog := *r.agent, *r.agent.Dialog
	if r.call != nil {
		rows = slices.Concat(rows, inputRows(r.call, l), []string{""})
		dialog.Truncated, dialog.Excerpt = false, ""
		if r.call.Class == "command" {
			dialog.Subject = nil
		}
	}
	agent.Dialog = &dialog
	return append(rows, inbox.WholeDetail(&agent, l.theme, l.width)...)
}

// noteSight takes the rows of its block that are on show, from top up to end. Rows that were jumped over are not seen.
func (r *request) noteSight(top, end, all int, now time.Time) {
	if r.shownAt.IsZero() {
		r.shownAt = now
	}
	if top <= r.seen {
		r.seen = max(r.seen, end)
	}
	r.read = r.read || r.seen >= all
}

// grantsUnread reports whether an action says yes to something that the operator has not had before them.
func (r *request) grantsUnread(action inbox.Action) bool {
	d := r.agent.Dialog
	return slices.ContainsFunc(d.Options, func(o wire.Option) bool {
		chosen := action.Verb == inbox.Approve && o.Meaning == "yes" || action.Option == strconv.Itoa(o.N)
		refuses := o.Meaning == "no" || o.Meaning == "text"
		cutOff := r.call == nil && d.GrantsUnseen(o)
		return chosen && !refuses && (!r.read || cutOff)
	})
}

// dropOldRequest takes a dialog away at once when it has closed. The next comes with its call.
func (m *Model) dropOldRequest() {
	if m.request != nil && dialogID(m.request.agent) != dialogID(m.agent) {
		m.setRequest(nil)
	}
}

// updateRequest shows the agent's dialog with the call that it is about.
func (m *Model) updateRequest(call *wire.Call) {
	if m.agent.Dialog == nil {
		return
	}
	// A question is whole in its dialog, and what a subagent asks for is not its parent's call.
	if call != nil && (call.Input == "" || call.Class == "question" || call.Class == "delegate") {
		call = nil
	}
	if m.agent.Dialog.Kind == "plan" && (call == nil || call.Class != "plan") {
		call = m.earlierPlan()
	}
	next := &request{agent: m.agent, call: call}
	if old := m.request; old == nil || old.source() != next.source() || (old.call == nil) != (call == nil) {
		m.setRequest(next)
	} else if old.agent != m.agent { // its ticks may have changed
		old.agent = m.agent
		m.port.blocks[len(m.port.blocks)-1].rows = nil
	}
}

func (m *Model) setRequest(r *request) {
	p, entries := &m.port, m.entries()
	atEnd := p.following || m.request != nil && p.top.block >= len(entries)
	p.blocks, m.request, p.following = entries, r, atEnd
	if r == nil {
		return
	}
	p.blocks = append(p.blocks, &block{request: r})
	if atEnd {
		p.show(place{len(entries), 0})
	}
}

// earlierPlan finds the plan of an agent that gives it before the dialog: as its last words, or in a file.
func (m *Model) earlierPlan() *wire.Call {
	entries := m.entries()
	for i, b := range slices.Backward(entries) {
		switch part := b.part; {
		case part.Kind == wire.PartPrompt:
			return nil
		case part.Kind == wire.PartText && i == len(entries)-1:
			return &wire.Call{Class: "plan", Input: part.Text}
		case part.Call != nil && part.Call.Class == "edit":
			return part.Call
		}
	}
	return nil
}

// answer takes a key that answers or replies, and reports whether it was one.
func (m *Model) answer(name string, now time.Time) bool {
	r := m.request
	var held *inbox.Action
	if r != nil {
		held, r.held = r.held, nil
	}
	verb, isVerb := verbs[name]
	action := inbox.Action{Verb: verb}
	switch {
	case held != nil && name == inbox.ConfirmKey:
		m.opt.Act(*held, r.agent)
		return true
	case len(name) == 1 && name >= "1" && name <= "9":
		action = inbox.Action{Verb: inbox.Choose, Option: name}
	case !isVerb:
		return false
	}
	switch {
	case m.opt.ReadOnly:
		m.opt.Act(inbox.Action{Verb: inbox.Refused}, m.agent)
	case r == nil && verb == inbox.Reply && m.agent.Dialog == nil:
		m.opt.Act(action, m.agent)
	case r == nil:
		m.note = "there is no dialog to answer"
	case r.shownAt.IsZero():
		m.port.show(place{len(m.port.blocks) - 1, 0})
		m.note = "not answered: this is what it asks"
	case now.Sub(r.shownAt) < inbox.ReadingTime:
		r.shownAt = now // a key that is held down never gets through
	case r.grantsUnread(action):
		action.Unseen = true
		r.held = &action
	default:
		action.Unseen = r.call != nil && r.read // what its screen cuts off has been read here
		r.shownAt = now
		m.opt.Act(action, r.agent)
	}
	return true
}
