package detect

import (
	"cmp"
	"slices"
	"time"
)

const (
	// claimGrace is how long the screen may take to catch up with a signal.
	claimGrace = 2 * time.Second
	// dialogLead is how long after its signal a dialog may be drawn.
	dialogLead = 700 * time.Millisecond
	// loadGrace is how long a hook's word that a turn has begun is believed
	// before the status line first shows, in an agent that may still be loading.
	loadGrace = 15 * time.Second
	// statusGrace is how long OSC 7501 is believed against a composer, in a
	// program whose screen has never been seen to show work at all.
	statusGrace = 30 * time.Second
)

// weighClaims returns the screen's reading, or the best claim that the screen
// has not overruled. With a claim of Waiting comes the dialog that it tells of.
// The reading is empty while that dialog is still expected on the screen.
func (d *Detector) weighClaims(screen reading) (reading, *Dialog) {
	var best *claim
	var from Source
	for i := range slices.Backward(d.signals.claims[:]) {
		c := &d.signals.claims[i]
		if c.State != "" && d.overrules(screen, Source(i), c) {
			c.State = ""
		}
		// A script's report does not hide a question that was asked after it.
		outdated := Source(i) == FromReport && best != nil && best.State == Waiting && c.At < best.At
		if c.State != "" && !outdated {
			best, from = c, Source(i)
		}
	}
	switch {
	case best == nil:
		return screen, nil
	case from == FromTitle && screen.shape, best.State == Working && screen.state == Working && screen.shape:
		return screen, nil
	case best.State == Waiting && from != FromReport && d.screen.busy() != nil && d.screen.drawnAt > best.At:
		return screen, nil // another hook or a policy may have answered before any dialog was drawn
	case (best.State == Idle || best.State == Done) && d.screen.busy() != nil && d.within(d.screen.drawnAt, quietSettle):
		return screen, nil // an agent says that it has stopped a moment before it does
	}
	// A signal comes a moment before its dialog, which says more and should be the only one.
	lead := dialogLead
	if d.screen.input.kind == composerBox && d.screen.busy() != nil {
		lead = claimGrace // an agent may hold its dialog back, so that a key meant for the composer does not answer it
	}
	if best.State == Waiting && from != FromReport && d.screen.showsWork && d.within(best.At, lead) {
		return reading{}, nil
	}
	r := reading{best.State, sources[from].phrase + " says " + string(best.State), true}
	if best.Message != "" {
		r.why += ": " + quote(best.Message)
	}
	if best.State == Done {
		// The claim becomes Idle, or the agent would be Done again after the operator has seen it.
		best.State, d.turn.worked, d.turn.unseen = Idle, true, true
	} else if best.State == Idle && from == FromReport && !d.turn.unseen {
		d.turn.worked = false
	}
	if r.state != Waiting {
		return r, nil
	}
	kind := best.Kind
	if !slices.Contains(dialogKinds, kind) {
		kind = KindQuestion
	}
	return r, &Dialog{Kind: kind, Question: cmp.Or(best.Message, "It needs you"), Subject: best.Subject}
}

// overrules reports whether the screen has contradicted a claim for long
// enough. Signals go stale: no hook runs when the operator denies or interrupts.
func (d *Detector) overrules(screen reading, from Source, c *claim) bool {
	s := &d.screen
	// What is drawn along with a call for the operator is its question.
	movedOn := s.drawnAt > c.At && (c.State != Waiting || d.inputAt > c.At || s.drawnAt > c.At+dialogLead)
	// A script's report may be about what the screen cannot show, so the screen must at least have moved on.
	ready := screen.state == Idle && (movedOn || screen.shape && from != FromReport)
	active := max(s.contentAt, s.movingAt)
	if s.busy() != nil {
		active = s.drawnAt
	}
	switch c.State {
	case Working:
		grace := claimGrace
		if from == FromStatus && !s.showsWork {
			grace = statusGrace
		} else if from == FromHook && s.showsWork && d.turn.busyAt < d.turn.start && d.inputAt <= c.At {
			grace = loadGrace
		}
		return ready && !d.within(max(c.At, d.turn.busyAt, s.contentAt), grace)
	case Waiting:
		if c.Kind == KindAuth && s.input.kind == composerBox {
			return true // it takes a new prompt as well as a new key
		}
		answered := d.inputAt > c.At && active >= d.inputAt && screen.state == Working
		workedOn := screen.state == Working && active > c.At+claimGrace
		return answered || ready && !d.within(c.At, claimGrace) || workedOn
	default:
		return screen.state == Working && (active > c.At+claimGrace || d.inputAt > c.At && active >= d.inputAt)
	}
}

// vouched reports whether anything besides the screen says that the program waits for an answer.
func (d *Detector) vouched() bool {
	return d.foreground.Reading && !d.screen.showsWork || d.now-d.signals.bellAt < claimGrace ||
		slices.ContainsFunc(d.signals.claims[:], func(c claim) bool { return c.State == Waiting })
}

// dropWaiting is for when a dialog closes, which few programs announce.
func (s *signals) dropWaiting() {
	for i := range s.claims {
		if s.claims[i].State == Waiting {
			s.claims[i].State = ""
		}
	}
}
