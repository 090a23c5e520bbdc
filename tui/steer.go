package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
)

const snoozeTime = 10 * time.Minute

func (m *model) inboxKey(press tea.KeyPressMsg) {
	act := m.inbox.Update(press, time.Now())
	e := act.Agent
	switch act.Verb {
	case inbox.Close:
		m.inbox = nil
	case inbox.Jump:
		m.inbox = nil
		m.goTo(e.ID)
	case inbox.Approve:
		m.answer(e, wire.Approve, "", nil)
	case inbox.Deny:
		m.answer(e, wire.Deny, "", nil)
	case inbox.Choose:
		m.answer(e, wire.Choose, act.Option, nil)
	case inbox.Reply:
		m.reply(e)
	case inbox.Interrupt:
		m.interrupt(e)
	case inbox.Snooze:
		handle(m, e, m.client.Ack, wire.Ack{Target: wire.Target{ID: e.ID}, ForMS: snoozeTime.Milliseconds()},
			func(wire.Agent) string { return e.Name + ": snoozed for " + text.Age(snoozeTime) })
	case inbox.Dismiss:
		handle(m, e, m.client.Ack, wire.Ack{Target: wire.Target{ID: e.ID}}, func(wire.Agent) string { return e.Name + ": dismissed" })
	case inbox.Refused:
		m.inform(readOnlyNotice)
	case inbox.None:
	}
}

// handle makes a request about an agent and tells how it went. An open inbox moves on meanwhile.
func handle[Arg, Result any](m *model, e *roster.Entry, call func(context.Context, Arg) (Result, error), arg Arg, say func(Result) string) {
	giveBack := func() {}
	if m.inbox != nil {
		giveBack = m.inbox.Take(e)
	}
	request(m, call, arg, func(result Result, err error) {
		if err != nil {
			giveBack()
			m.complain(err)
			return
		}
		m.inform(say(result))
		m.after(time.Second, giveBack) // by then the roster has caught up
	})
}

// answer is tied to the dialog that was shown.
func (m *model) answer(e *roster.Entry, verdict wire.Verdict, value string, then func()) {
	if e.Dialog == nil {
		m.inform(e.Name + " is not asking anything")
		return
	}
	answer := wire.Answer{Target: wire.Target{ID: e.ID}, Dialog: e.Dialog.ID, Verdict: verdict, Value: value}
	handle(m, e, m.client.Answer, answer, func(result wire.Answered) string {
		if then != nil {
			then()
		}
		return Answered(result, verdict)
	})
}

func (m *model) interrupt(e *roster.Entry) {
	handle(m, e, m.client.Interrupt, wire.Target{ID: e.ID}, Interrupted)
}

// reply answers in words: in the dialog if it takes them, else by denying it and sending a prompt.
func (m *model) reply(e *roster.Entry) {
	d := e.Dialog
	if d == nil {
		m.compose([]*roster.Entry{e}, e.State == wire.Working)
		return
	}
	takesText := len(d.Options) == 0 || slices.ContainsFunc(d.Options, func(o wire.Option) bool { return o.Meaning == "text" })
	composer := &dialog.Composer{Title: "Answer " + e.Name + ": " + d.Question}
	if !takesText {
		composer.Title = "Deny " + e.Name + ", and tell it what to do instead"
	}
	composer.Submit = func(words string) {
		if m.dialog, m.unsent = nil, words; takesText {
			m.answer(e, wire.Write, words, func() { m.unsent = "" })
		} else {
			m.answer(e, wire.Deny, "", func() { m.prompt(e, wire.SendPrompt{Text: words, NoShell: true}) })
		}
	}
	m.dialog = composer.Start(m.takeUnsent())
}

// takeUnsent returns the text of a prompt that was refused, so that it need not be typed again.
func (m *model) takeUnsent() (words string) {
	words, m.unsent = m.unsent, ""
	return words
}

// openComposer writes to the marked agents, or else the focused one.
func (m *model) openComposer(focused *roster.Entry) {
	to := slices.DeleteFunc(slices.Clone(m.roster.All), func(e *roster.Entry) bool { return !m.marked[e.ID] })
	if len(to) == 0 {
		to = append(to, focused)
	}
	m.compose(to, false)
}

func (m *model) compose(to []*roster.Entry, interrupt bool) {
	var names []string
	for _, e := range to {
		names = append(names, e.Name)
	}
	composer := &dialog.Composer{Title: "Send to " + names[0], Interrupt: &interrupt}
	if len(to) > 1 {
		composer.Title = fmt.Sprintf("Send to %d marked: %s", len(to), strings.Join(names, ", "))
	}
	// Only what is written for one pane, with that in sight, may be meant as a command.
	noShell := len(to) > 1 || m.inbox != nil
	composer.Submit = func(words string) {
		m.dialog = nil
		for _, e := range to {
			if m.setMark(e.ID, false); words != "" {
				m.prompt(e, wire.SendPrompt{Text: words, Interrupt: interrupt, NoShell: noShell})
			}
		}
	}
	m.dialog = composer.Start(m.takeUnsent())
}

func (m *model) prompt(e *roster.Entry, p wire.SendPrompt) {
	p.ID, m.unsent = e.ID, ""
	giveBack := func() {}
	if m.inbox != nil {
		giveBack = m.inbox.Take(e)
	}
	request(m, m.client.Prompt, p, func(receipt wire.Prompt, err error) {
		m.after(time.Second, giveBack)
		if err == nil && (receipt.Status == wire.Failed || receipt.Status == wire.Uncertain) {
			err = errors.New(Receipt(receipt))
		}
		if err == nil {
			m.inform(Receipt(receipt))
			return
		}
		m.unsent = p.Text
		m.complain(fmt.Errorf("%w; %s has your text", err, m.keysFor(config.Send)))
	})
}

// setMark counts changes, by which the sidebar knows to draw itself again.
func (m *model) setMark(id string, on bool) {
	if m.marked[id] != on {
		m.marked[id] = on
		m.marks++
	}
}

func (m *model) openQueue() {
	m.hold()
	request(m, m.client.Queue, "", func(prompts []wire.Prompt, err error) {
		if err != nil || len(prompts) == 0 {
			m.dropHeld()
			if m.inform("no prompts are queued"); err != nil {
				m.complain(err)
			}
			return
		}
		var choices []dialog.Choice
		for _, p := range prompts {
			choices = append(choices, dialog.Choice{Name: p.Name, Search: p.Text, Detail: text.Label(p.Text), Pick: func() { m.editPrompt(p) }})
		}
		m.dialog, m.keyboard.holding = dialog.NewPicker("Queued prompts", choices), false
	})
}

func (m *model) editPrompt(p wire.Prompt) {
	composer := &dialog.Composer{Title: "Edit the prompt for " + p.Name + "; empty it to cancel it"}
	composer.Submit = func(words string) {
		m.hold()
		edit := func(ctx context.Context, e wire.EditPrompt) (wire.Prompt, error) {
			return m.client.EditPrompt(ctx, p.AgentID, e)
		}
		request(m, edit, wire.EditPrompt{ID: p.ID, Text: words, Cancel: words == ""}, func(receipt wire.Prompt, err error) {
			if err != nil {
				m.dropHeld()
				composer.Reject(err)
				return
			}
			m.dialog, m.keyboard.holding = nil, false
			m.inform(Receipt(receipt))
		})
	}
	m.dialog = composer.Start(p.Text)
}
