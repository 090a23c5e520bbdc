// Package handoff gives one agent's answer, or a summary of its work, to another agent or to a new one.
package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/kind"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const composerRows = 30

// Desk asks what to hand to whom, and sends it. Its exported fields are set once.
type Desk struct {
	Services *service.Services
	Environ  []wire.Bytes
	Place    func(ctx context.Context, host string, read wire.ReadPlace) (wire.Place, error)
	Receipt  func(wire.Prompt) string
	Roster   func() *roster.Roster
	Size     func() (cols, rows int) // of the next pane
	Started  func(id string)         // gives an agent the keyboard

	last *letter // until it is sent, so that no edit is lost with its composer
}

// letter is a text that is being edited.
type letter struct {
	from     string // an agent's id
	original string
	composer *dialog.Composer
}

// material is all that the pickers need.
type material struct {
	work
	programs []string // the agents that are installed on its host
}

// Open begins with what to hand over.
func (d *Desk) Open(t *theme.Theme, from *roster.Entry) {
	svc := d.Services
	service.Await(svc, d.gather, from.Agent, svc.Notices.Complain, func(m material) {
		var choices []dialog.Choice
		offer := func(name, detail, body string) {
			choices = append(choices, dialog.Choice{Name: name, Detail: t.Muted.Render(detail), Pick: func() { d.chooseReader(t, m, body) }})
		}
		if l := d.last; l != nil && l.from == from.ID && l.composer.Text() != l.original {
			offer("your edit", "which was not sent", l.composer.Text())
		}
		offer("summary", "task, changes, check, answer", m.summary())
		if m.hasAnswer() {
			offer("answer", text.Label(strings.TrimSpace(m.answer.Text)), m.quoted())
		}
		svc.Overlays.Open(dialog.NewPicker("Hand off what of "+from.Name+"?", choices))
	})
}

// gather runs off the main loop.
func (d *Desk) gather(ctx context.Context, from wire.Agent) (m material, err error) {
	f, target := d.Services.Client, wire.Target{ID: from.ID}
	m.agent = from
	var (
		turns               wire.Turns
		place               wire.Place
		answerErr, placeErr error
		group               sync.WaitGroup
	)
	group.Go(func() { m.answer, answerErr = fleet.Do(ctx, f, wire.ReqLastAnswer, target) })
	group.Go(func() {
		place, placeErr = d.Place(ctx, fleet.HostOf(from.ID), wire.ReadPlace{Dir: wire.Bytes(from.Dir())})
	})
	// An agent outside a repository has no diff or review, and one with no transcript may have no turns.
	group.Go(func() { m.diff, _ = fleet.Do(ctx, f, wire.ReqDiff, wire.ReadDiff{Target: target}) })
	group.Go(func() { m.review, _ = fleet.Do(ctx, f, wire.ReqReview, target) })
	group.Go(func() { turns, _ = fleet.Do(ctx, f, wire.ReqTurns, wire.ReadTurns{Target: target}) })
	group.Wait()
	m.turns, m.programs = slices.DeleteFunc(turns.Turns, func(t wire.Turn) bool { return t.Prompt == "" }), place.Programs
	return m, cmp.Or(answerErr, placeErr)
}

// readers returns the agents that could be given prose, those of the same project first.
func readers(r *roster.Roster, from wire.Agent) []*roster.Entry {
	var near, far []*roster.Entry
	for _, e := range r.All {
		switch {
		case e.ID == from.ID, !e.TakesProse(), e.State == wire.Exited, e.StaleSince != nil:
		case e.Project != nil && from.Project != nil && *e.Project == *from.Project:
			near = append(near, e)
		default:
			far = append(far, e)
		}
	}
	return append(near, far...)
}

// kinds puts the agent's own last.
func kinds(programs []string, from wire.Agent) []string {
	others := slices.DeleteFunc(slices.Clone(programs), func(name string) bool { return name == from.Profile })
	if len(others) < len(programs) {
		return append(others, from.Profile)
	}
	return others
}

func (d *Desk) chooseReader(t *theme.Theme, m material, body string) {
	var choices []dialog.Choice
	for _, program := range kinds(m.programs, m.agent) {
		choices = append(choices, dialog.Choice{Name: "new " + program, Detail: t.Muted.Render("in the same checkout"), Pick: func() {
			d.compose(m.agent, "a new "+program, body, func(l *letter, words string) { d.start(l, m.agent, program, words) })
		}})
	}
	for _, e := range readers(d.Roster(), m.agent) {
		status, _ := e.Status()
		detail := t.Mark(e.Rank(), " "+text.Label(status)) + t.Muted.Render(text.Label(" · "+e.Profile+" · "+text.Place(e.Dir())))
		choices = append(choices, dialog.Choice{Name: e.Name, Search: e.Profile, Detail: detail, Pick: func() {
			d.compose(m.agent, e.Name, body, func(l *letter, words string) { d.send(l, e.ID, words) })
		}})
	}
	if len(choices) == 0 {
		d.Services.Overlays.Open(dialog.NewSheet("Nobody to hand off to", func(t *theme.Theme, width int) []string {
			return dialog.Wrap("No other agent is running, and none is found on PATH. "+d.Services.KeysFor(config.New)+" starts one.", t.Bold, width)
		}))
		return
	}
	d.Services.Overlays.Open(dialog.NewPicker("Hand off to", choices))
}

// compose puts the cursor above the text, where the operator says what to do with it.
func (d *Desk) compose(from wire.Agent, to, body string, submit func(l *letter, words string)) {
	l := &letter{from: from.ID, composer: &dialog.Composer{
		Title: from.Name + " → " + to, Advice: "At the top, say what to do with this.", Rows: composerRows, Shape: overlay.Wide,
	}}
	if d.last != nil && d.last.composer.Text() == body {
		l.original = d.last.original
		l.composer.Start(body)
	} else {
		l.original = l.composer.Start("\n\n" + body).Text()
	}
	l.composer.ToTop()
	l.composer.Submit = func(words string) {
		if words == "" {
			d.done(l)
			return
		}
		// The text is another agent's, so even at its very start it is no command.
		submit(l, kind.Prose(strings.TrimSpace(words), false))
	}
	d.last = l
	d.Services.Overlays.Open(l.composer)
}

func (d *Desk) done(l *letter) {
	d.Services.Overlays.Close(l.composer)
	if d.last == l {
		d.last = nil
	}
}

// reject also tells an operator who has closed the composer since.
func (d *Desk) reject(l *letter) func(error) {
	return func(err error) {
		l.composer.Reject(err)
		if svc := d.Services; svc.Overlays.Top() != l.composer {
			svc.Notices.Complain(fmt.Errorf("%w; %s has your text", err, svc.KeysFor(config.HandOff)))
		}
	}
}

func (d *Desk) send(l *letter, to, words string) {
	svc := d.Services
	prompt := wire.SendPrompt{Target: wire.Target{ID: to}, Text: words, NoShell: true, AgentOnly: true}
	queue := func(ctx context.Context, p wire.SendPrompt) (wire.Prompt, error) {
		receipt, err := svc.Client.Prompt(ctx, p)
		if err == nil && (receipt.Status == wire.Failed || receipt.Status == wire.Uncertain) {
			err = errors.New(d.Receipt(receipt))
		}
		return receipt, err
	}
	service.Submit(svc, queue, prompt, d.reject(l), func(receipt wire.Prompt) {
		d.done(l)
		svc.Notices.Inform("handed off → " + d.Receipt(receipt))
	})
}

// start puts the new agent in the first one's checkout, where it sees that one's work.
func (d *Desk) start(l *letter, from wire.Agent, program, words string) {
	svc := d.Services
	spec := wire.Spec{CLI: wire.Bytes(program), Cwd: wire.Bytes(from.Dir()), Prompt: words, Role: wire.RoleAgent, Environ: d.Environ}
	spec.Cols, spec.Rows = d.Size()
	if host := fleet.HostOf(from.ID); host != "" {
		spec.Name = host + "/"
	}
	if from.Project != nil {
		spec.Project = *from.Project
	}
	service.Submit(svc, svc.Client.Spawn, spec, d.reject(l), func(a wire.Agent) {
		awaited := svc.Overlays.Top() == l.composer
		d.done(l)
		if awaited {
			d.Started(a.ID)
		}
	})
}
