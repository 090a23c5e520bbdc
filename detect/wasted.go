package detect

import (
	"slices"
	"time"
)

const (
	// maxSpends is how many requests are remembered, which is more than a loop takes to be found.
	maxSpends = 256
	// wasteTick is how often the time in Wasted is brought up to date. Each change is published.
	wasteTick = 10 * time.Second
)

// Spend says that a request to the model has used this much more. It is also a sign of life.
type Spend struct {
	Tokens int64   `json:"tokens,omitempty"`
	Cost   float64 `json:"cost,omitempty"` // in dollars; 0 if it is not known
}

// Wasted is what has been spent since the last progress.
type Wasted struct {
	Time time.Duration
	Spend
	// Counted and Priced say whether Tokens and Cost are known.
	Counted, Priced bool
}

// spending is the latest requests to the model.
type spending struct {
	spends          []spendAt
	counted, priced bool
	unbilled        Spend  // since the alert was last brought up to date
	evidence        string // of the alert when its time last was, so that the two agree
}

type spendAt struct {
	Spend
	at time.Duration
}

func (s Spend) plus(more Spend) Spend { return Spend{s.Tokens + more.Tokens, s.Cost + more.Cost} }

func (s Spend) tell(d *Detector) {
	t := &d.spending
	if len(t.spends) == maxSpends {
		t.spends = slices.Delete(t.spends, 0, 1)
	}
	t.spends, t.unbilled = append(t.spends, spendAt{s, d.now}), t.unbilled.plus(s)
	t.counted, t.priced = t.counted || s.Tokens > 0, t.priced || s.Cost > 0
	d.signals.progressAt = d.now
}

func (t *spending) since(then time.Duration) (sum Spend) {
	for _, s := range t.spends {
		if s.at > then {
			sum = sum.plus(s.Spend)
		}
	}
	return sum
}

// countWaste keeps the running total in the alert itself, so that it outlasts a crash with it.
func (d *Detector) countWaste() {
	t, old := &d.spending, d.alert.stuck
	unbilled := t.unbilled
	t.unbilled = Spend{}
	if old == nil {
		return
	}
	w, elapsed := old.Wasted, max(1, d.now-old.Since)
	if w.Time == 0 {
		w.Time, w.Spend = elapsed, t.since(old.Since)
	} else {
		w.Spend = w.plus(unbilled)
	}
	w.Counted, w.Priced = w.Counted || t.counted, w.Priced || t.priced
	// An agent at rest spends nothing, and must need no timer.
	if d.state == Working && (old.Evidence != t.evidence || !d.within(old.Since+w.Time, wasteTick)) {
		w.Time, t.evidence = elapsed, old.Evidence
		d.within(d.now, wasteTick)
	}
	if w != old.Wasted {
		s := *old
		s.Wasted = w
		d.alert.stuck = &s
	}
}
