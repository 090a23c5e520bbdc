// Package progress keeps the latest steps of one agent, and finds where they go nowhere.
//
// Progress is a result that is new. Another edit or another wording is not, so a
// loop is one result that the agent keeps getting. How often it must come depends
// only on how much a repeat proves, which is what a Pattern says. Calls that were
// asked for together are one try, since the model saw none of their results.
package progress

import (
	"slices"
	"time"

	"tiller/detect/internal/outcome"
)

// capacity is the steps that are remembered: five rounds of a long cycle.
const capacity = 128

// Step is a call and its result.
type Step struct {
	At      time.Duration
	Batch   int    // equal for calls that were asked for together
	Call    uint64 // equal for calls that do the same
	Result  uint64 // equal if their results are the same too
	Failure outcome.Failure
	Title   string
	File    string // that it changes, if that is known
	Text    string // what it printed, to classify an error by

	Shell  bool // it runs a command
	Edit   bool // it only changes files, so a failure is a refusal
	Writes bool // a command that changes files, and may do more
	Errs   bool // it has failed, or its words suggest so
	Waits  bool // it says that it is waiting for something

	n     int  // counts steps
	fresh bool // its result was new
	broke bool // an edit after which the code did not parse
}

func (s *Step) failed() bool  { return s.Failure.Same != 0 }
func (s *Step) changes() bool { return s.Writes || s.Edit && !s.failed() }

// complains is false for a failure without a word, which may be the answer that was hoped for, as from grep.
func (s *Step) complains() bool { return s.failed() && !s.Failure.Mute }

// Ledger is the end of one agent's turn. Its zero value is empty.
type Ledger struct {
	steps []Step
	added int
	cut   int // steps up to this one belong to an episode that is over
	// unparsed is the call that found a syntax error before anything was edited, until it no longer does.
	unparsed uint64
}

// Add takes the next step.
func (l *Ledger) Add(s Step) {
	l.added++
	s.n = l.added
	s.fresh = !slices.ContainsFunc(l.steps, func(old Step) bool {
		return old.Result == s.Result || s.failed() && old.Failure.Same == s.Failure.Same
	})
	l.blameEdit(&s)
	if len(l.steps) == capacity {
		l.steps = slices.Delete(l.steps, 0, 1)
	}
	l.steps = append(l.steps, s)
}

// blameEdit marks the last edit if s finds a syntax error that the agent did not inherit.
func (l *Ledger) blameEdit(s *Step) {
	if !s.Failure.Syntax {
		if s.Call == l.unparsed {
			l.unparsed = 0
		}
		return
	}
	if l.unparsed != 0 || s.Edit {
		return
	}
	for i := range slices.Backward(l.steps) {
		if edit := &l.steps[i]; edit.changes() {
			edit.broke, edit.Failure.Headline = true, s.Failure.Headline
			return
		}
	}
	l.unparsed = s.Call
}

// Cut makes every count start again. What has been seen stays old.
func (l *Ledger) Cut() { l.cut = l.added }

// LastAt returns the time of the latest step, if there is one.
func (l *Ledger) LastAt() (time.Duration, bool) {
	if len(l.steps) == 0 {
		return 0, false
	}
	return l.steps[len(l.steps)-1].At, true
}

// after returns the steps that came after the nth.
func (l *Ledger) after(n int) []Step { return l.steps[max(0, len(l.steps)-(l.added-n)):] }
