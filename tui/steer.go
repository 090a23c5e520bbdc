package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
)

const snoozeTime = 10 * time.Minute

// steering answers, prompts and interrupts agents.
type steering struct {
	svc    *service.Services
	unsent string // a text that was refused, so that it need not be typed again
}

// hider takes an agent off a list while a request about it is under way.
type hider func(*roster.Entry) (giveBack func())

func hideNothing(*roster.Entry) func() { return func() {} }

func openInbox(s *steering, work *reviewing, r *roster.Roster, goTo func(id string), read func(*roster.Entry), preview func(*roster.Entry, layout.Rect) []string) {
	list := &inbox.Model{ReadOnly: s.svc.ReadOnly, Preview: preview, Work: work.press}
	list.LastTurn = func(e *roster.Entry, then func(wire.Turn)) { fetchLastTurn(s.svc, e, then) }
	list.Act = func(action inbox.Action, e *roster.Entry) {
		switch action.Verb {
		case inbox.Jump:
			goTo(e.ID)
		case inbox.Read:
			read(e)
		case inbox.Nudge:
			s.nudge(e, list.Take)
		case inbox.Interrupt:
			s.interrupt(e, list.Take)
		case inbox.Snooze:
			s.ack(e, list.Take, snoozeTime, "snoozed for "+text.Age(snoozeTime))
		case inbox.Dismiss:
			s.ack(e, list.Take, 0, "dismissed")
		default:
			s.respond(action, e, list.Take, list.Await)
		}
	}
	list.Update(r)
	s.svc.Overlays.Open(list)
}

// respond answers or replies, for the inbox and the reader. After await the agent may ask more.
func (s *steering) respond(action inbox.Action, e *roster.Entry, take, await hider) {
	switch action.Verb {
	case inbox.Approve:
		s.answer(e, take, wire.Answer{Verdict: wire.Approve, Unseen: action.Unseen}, nil)
	case inbox.Deny:
		s.answer(e, take, wire.Answer{Verdict: wire.Deny}, nil)
	case inbox.Choose:
		s.answer(e, await, wire.Answer{Verdict: wire.Choose, Value: action.Option, Unseen: action.Unseen}, nil)
	case inbox.Reply:
		s.reply(e, await)
	case inbox.Refused:
		s.svc.Notices.Inform(service.ReadOnlyNotice)
	}
}

// handle makes a request about a hidden agent, and tells how it went.
func handle[Arg, Result any](svc *service.Services, giveBack func(), call func(context.Context, Arg) (Result, error), arg Arg, say func(Result) string) {
	service.Request(svc, call, arg, func(result Result, err error) {
		if err != nil {
			giveBack()
			svc.Notices.Complain(err)
			return
		}
		svc.Notices.Inform(say(result))
		svc.After(time.Second, giveBack) // by then the roster has caught up
	})
}

func (s *steering) ack(e *roster.Entry, hide hider, span time.Duration, outcome string) {
	ack := wire.Ack{Target: wire.Target{ID: e.ID}, ForMS: span.Milliseconds()}
	handle(s.svc, hide(e), fleet.Bind(s.svc.Client, wire.ReqAck), ack, func(wire.Agent) string { return e.Name + ": " + outcome })
}

// answer is tied to the dialog that was shown.
func (s *steering) answer(e *roster.Entry, hide hider, answer wire.Answer, then func()) {
	if e.Dialog == nil {
		s.svc.Notices.Inform(e.Name + " is not asking anything")
		return
	}
	answer.ID, answer.Dialog = e.ID, e.Dialog.ID
	handle(s.svc, hide(e), fleet.Bind(s.svc.Client, wire.ReqAnswer), answer, func(result wire.Answered) string {
		if then != nil {
			then()
		}
		return Answered(result, answer.Verdict)
	})
}

func (s *steering) interrupt(e *roster.Entry, hide hider) {
	handle(s.svc, hide(e), fleet.Bind(s.svc.Client, wire.ReqInterrupt), wire.Target{ID: e.ID}, Interrupted)
}

// reply answers in words: in the dialog if it takes them, else by denying it and sending a prompt.
// It is written with the pane out of sight, so it is never meant as a shell's command.
func (s *steering) reply(e *roster.Entry, hide hider) {
	d := e.Dialog
	if d == nil {
		interrupt := e.State == wire.Working
		s.compose("Send to "+e.Name, &interrupt, func(words string) {
			s.prompt(e, hide, wire.SendPrompt{Text: words, Interrupt: interrupt, NoShell: true})
		})
		return
	}
	if takesWords(d) {
		s.compose("Answer "+e.Name+": "+d.Question, nil, func(words string) {
			s.unsent = words
			s.answer(e, hide, wire.Answer{Verdict: wire.Write, Value: words}, func() { s.unsent = "" })
		})
		return
	}
	s.compose("Deny "+e.Name+", and tell it what to do instead", nil, func(words string) {
		s.unsent = words
		s.answer(e, hide, wire.Answer{Verdict: wire.Deny}, func() { s.prompt(e, hide, wire.SendPrompt{Text: words, NoShell: true}) })
	})
}

// nudge offers a prompt that states the evidence, to be edited or sent as it is.
func (s *steering) nudge(e *roster.Entry, hide hider) {
	interrupt, unsent := e.State == wire.Working, s.unsent
	s.unsent = inbox.NudgeFor(e)
	s.compose("Nudge "+e.Name, &interrupt, func(words string) {
		s.prompt(e, hide, wire.SendPrompt{Text: words, Interrupt: interrupt, NoShell: true, AgentOnly: true})
	})
	s.unsent = unsent
}

// takesWords reports whether a dialog has a field for them, on show or further down its list.
func takesWords(d *wire.Dialog) bool {
	if len(d.Options) == 0 {
		return d.Kind != "permission" && !d.MoreOptions
	}
	return d.Kind == "question" && d.MoreOptions || slices.ContainsFunc(d.Options, func(o wire.Option) bool { return o.Meaning == "text" })
}

// send writes one prompt to some agents.
func (s *steering) send(to []*roster.Entry, unmark func(id string)) {
	var names []string
	for _, e := range to {
		names = append(names, e.Name)
	}
	title, interrupt := "Send to "+names[0], false
	if len(to) > 1 {
		title = fmt.Sprintf("Send to %d marked: %s", len(to), strings.Join(names, ", "))
	}
	s.compose(title, &interrupt, func(words string) {
		for _, e := range to {
			unmark(e.ID)
			// Only what is written for one pane may be meant as a command.
			s.prompt(e, hideNothing, wire.SendPrompt{Text: words, Interrupt: interrupt, NoShell: len(to) > 1, AgentOnly: len(to) > 1})
		}
	})
}

func (s *steering) compose(title string, interrupt *bool, submit func(words string)) {
	composer := &dialog.Composer{Title: title, Interrupt: interrupt}
	composer.Submit = func(words string) {
		s.svc.Overlays.Close(composer)
		submit(words)
	}
	s.svc.Overlays.Open(composer.Start(s.unsent))
	s.unsent = ""
}

func (s *steering) prompt(e *roster.Entry, hide hider, p wire.SendPrompt) {
	if p.Text == "" {
		return
	}
	p.ID, s.unsent = e.ID, ""
	giveBack := hide(e)
	service.Request(s.svc, s.svc.Client.Prompt, p, func(receipt wire.Prompt, err error) {
		s.svc.After(time.Second, giveBack)
		if err == nil && (receipt.Status == wire.Failed || receipt.Status == wire.Uncertain) {
			err = errors.New(Receipt(receipt))
		}
		if err == nil {
			s.svc.Notices.Inform(Receipt(receipt))
			return
		}
		s.unsent = p.Text
		s.svc.Notices.Complain(fmt.Errorf("%w; %s has your text", err, s.svc.KeysFor(config.Send)))
	})
}

func openQueue(svc *service.Services) {
	service.Await(svc, svc.Client.Queue, "", svc.Notices.Complain, func(prompts []wire.Prompt) {
		if len(prompts) == 0 {
			svc.NothingToOpen("no prompts are queued")
			return
		}
		var choices []dialog.Choice
		for _, p := range prompts {
			choices = append(choices, dialog.Choice{Name: p.Name, Search: p.Text, Detail: text.Label(p.Text), Pick: func() { editPrompt(svc, p) }})
		}
		svc.Overlays.Open(dialog.NewPicker("Queued prompts", choices))
	})
}

func editPrompt(svc *service.Services, p wire.Prompt) {
	edit := func(ctx context.Context, e wire.EditPrompt) (wire.Prompt, error) {
		return svc.Client.EditPrompt(ctx, p.AgentID, e)
	}
	composer := &dialog.Composer{Title: "Edit the prompt for " + p.Name + "; empty it to cancel it"}
	composer.Submit = func(words string) {
		service.Submit(svc, edit, wire.EditPrompt{ID: p.ID, Text: words, Cancel: words == ""}, composer.Reject, func(receipt wire.Prompt) {
			svc.Overlays.Close(composer)
			svc.Notices.Inform(Receipt(receipt))
		})
	}
	svc.Overlays.Open(composer.Start(p.Text))
}
