// Package landing does what the operator decides about an agent's work: hand it back, land it, discard it,
// roll it back, or undo one of those. The keys are the same in the inbox, the review and the comparison.
package landing

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
)

// Verb is something to do with an agent's work.
type Verb int

// The verbs.
const (
	Output Verb = iota
	SendComments
	HandBack
	Land
	Discard
	Rollback
	Undo
)

// VerbOf returns a key's verb. All are capitals, which no answer or move is.
func VerbOf(key string) (Verb, bool) {
	verb, ok := map[string]Verb{"O": Output, "S": SendComments, "H": HandBack, "L": Land, "D": Discard, "R": Rollback, "U": Undo}[key]
	return verb, ok
}

// Work is an agent, and what the operator has on show of its work.
type Work struct {
	*roster.Entry
	Tree    string // of the diff that was read, if any. Nothing else may land.
	Turn    int    // on show, if any
	Changed func() // is called once its comments have been sent; may be nil
}

func (w Work) target() wire.Target { return wire.Target{ID: w.ID} }

// Desk asks for consent, makes the requests, and tells how they went.
type Desk struct {
	Services *service.Services
	Receipt  func(wire.Prompt) string
	Roster   func() *roster.Roster
	Environ  []wire.Bytes // for git and gh on this machine; nil leaves them the agent's

	refusals map[string]string // by agent, why its last land was refused: a notice is too short and too brief for that
	lastID   string            // the agent last acted on, whose host may have the step to undo
}

// readOnly also says so, if the console is.
func (d *Desk) readOnly() bool {
	if d.Services.ReadOnly {
		d.Services.Notices.Inform(service.ReadOnlyNotice)
	}
	return d.Services.ReadOnly
}

// Do does a verb.
func (d *Desk) Do(verb Verb, w Work) {
	if verb != Output && d.readOnly() {
		return
	}
	switch verb {
	case Output:
		d.showReport(w)
	case SendComments:
		prompt(d, w, "comments", fleet.Bind(d.Services.Client, wire.ReqSendComments), wire.SendComments{Target: w.target()})
	case HandBack:
		prompt(d, w, "handed back", fleet.Bind(d.Services.Client, wire.ReqHandBack), wire.HandBack{Target: w.target()})
	case Land:
		FindBusyShells(d.Services, []*roster.Entry{w.Entry}, true, func(busy BusyShells) { d.offerLand(w, busy) })
	case Discard:
		d.OfferDiscard("Discard "+w.Name+"?", []*roster.Entry{w.Entry})
	case Rollback:
		d.offerRollback(w)
	case Undo:
		d.OfferUndo(w.ID)
	}
}

// prompt shows the receipt as it is. Input waits for it, so that a double tap sends nothing twice at once.
func prompt[Arg any](d *Desk, w Work, what string, call func(context.Context, Arg) (wire.Prompt, error), arg Arg) {
	notices := d.Services.Notices
	service.Submit(d.Services, call, arg, notices.Complain, func(receipt wire.Prompt) {
		line := what + " → " + d.Receipt(receipt)
		if receipt.Status == wire.Failed || receipt.Status == wire.Uncertain {
			notices.Complain(errors.New(line))
		} else {
			notices.Inform(line)
		}
		if w.Changed != nil {
			w.Changed()
		}
	})
}

// complain words a cut-off request, whose outcome is unknown, as that.
func (d *Desk) complain(err error) {
	if errors.Is(err, client.ErrInterrupted) {
		err = fmt.Errorf("the server was cut off, so this is either done or not, and never half; %s lists it if it is done", d.Services.KeysFor(config.Undo))
	}
	d.Services.Notices.Complain(err)
}

func (d *Desk) done(what string, notes ...string) {
	undo := what + "; " + d.Services.KeysFor(config.Undo) + " takes that back"
	d.Services.Notices.Inform(strings.Join(append([]string{undo}, notes...), "; "))
}

// OfferDiscard asks once for all of some agents, and discards them one after another.
func (d *Desk) OfferDiscard(title string, agents []*roster.Entry) {
	if !d.readOnly() {
		FindBusyShells(d.Services, agents, true, func(busy BusyShells) { d.confirmDiscard(title, agents, busy) })
	}
}

func (d *Desk) confirmDiscard(title string, agents []*roster.Entry, busy BusyShells) {
	svc, warnings := d.Services, ""
	var names []string
	for _, e := range agents {
		names, warnings = append(names, e.Name), warnings+busy.Warning(e.ID)
	}
	discard := func(ctx context.Context, agents []*roster.Entry) (gone []string, err error) {
		for _, e := range agents {
			_, failure := fleet.Do(ctx, svc.Client, wire.ReqDiscard, busy.Agreed(e.ID))
			if failure == nil {
				gone = append(gone, e.Name)
			}
			err = errors.Join(err, failure)
		}
		return gone, err
	}
	whose := "its"
	if len(agents) > 1 {
		whose = "each one's"
	}
	question := fmt.Sprintf("This ends %s, and puts away %s worktree and branch, with all its work. For 14 days, %s brings those back, but not the agent.",
		strings.Join(names, ", "), whose, svc.KeysFor(config.Undo))
	svc.Overlays.Open(&dialog.Confirm{Title: title, Question: question + warnings, Yes: func() {
		d.lastID = agents[0].ID
		service.Request(svc, discard, agents, func(gone []string, err error) {
			if err != nil {
				d.complain(err)
			} else {
				d.done("discarded " + strings.Join(gone, ", "))
			}
		})
	}})
}
