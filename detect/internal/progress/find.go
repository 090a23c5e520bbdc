package progress

import (
	"slices"
	"time"
)

const (
	// window is the steps within which a failure must keep coming. One that comes
	// back more rarely is a known fault beside work that goes on.
	window = 50
	// minSpan is the least that a loop without a failure lasts. No model is quicker, so less is a batch.
	minSpan = 3 * time.Second
	// pollPeriod is the gap from which repeats that do not fail are a poll, and never a loop.
	pollPeriod = time.Minute
	// waitPatience multiplies the tries needed, if the agent says that it waits for something.
	waitPatience = 3
	// rewordings is how many more tries are needed when each is another call, which might have been the one to work.
	rewordings = 3
	// recovery is how many new results end a loop in which nothing was being changed.
	recovery = 3
)

// Pattern is a way of getting the same result.
type Pattern uint8

// The patterns.
const (
	Repeat   Pattern = iota + 1 // one call, with nothing new between
	Thrash                      // one failure, whatever is edited or read between
	Relapse                     // a few failures in turn, as when an edit is made and undone
	BadEdits                    // edits that are refused, or break the code
	Reworded                    // one refusal, of different calls
)

// Limits say how patient to be.
type Limits struct {
	Tries int           // with the same result
	Wait  time.Duration // for which a running command may be asked for news in vain
}

// Loop is a result that keeps coming.
type Loop struct {
	Pattern Pattern
	Tries   []Step   // oldest first
	Edits   int      // that were made between them
	Undone  bool     // most of those had been made before
	Files   []string // that they changed, as far as is known
	Other   string   // the title of a call that takes turns with a Repeat
}

// Last returns the latest try.
func (o *Loop) Last() Step { return o.Tries[len(o.Tries)-1] }

// Took is the time from the first try to the last.
func (o *Loop) Took() time.Duration { return o.Last().At - o.Tries[0].At }

// TakesTurnsWith reports whether two loops are different calls of one cycle.
func (o *Loop) TakesTurnsWith(other *Loop) bool {
	return o.Other != "" && other.Other != "" && o.Last().Result != other.Last().Result
}

// Find returns the loop that the latest step is a part of, or nil.
func (l *Ledger) Find(limits Limits) *Loop {
	steps := l.after(l.cut)
	if len(steps) == 0 {
		return nil
	}
	recent := steps[max(0, len(steps)-window):]
	if o := repeat(steps, limits); o != nil {
		return o
	}
	if o := badEdits(recent, limits); o != nil {
		return o
	}
	if o := thrash(recent, limits); o != nil {
		return o
	}
	if o := relapse(recent, limits); o != nil {
		return o
	}
	return reworded(recent, limits)
}

func repeat(steps []Step, limits Limits) *Loop {
	last := steps[len(steps)-1]
	start := len(steps)
	for start > 0 && !steps[start-1].fresh {
		start--
	}
	run, same := steps[start:], func(s Step) bool { return s.Result == last.Result }
	if len(run) == 0 {
		return nil
	}
	// The time at which the result was new counts too, unless that was long before.
	from := start
	for i := start - 1; i >= max(0, start-window); i-- {
		if same(steps[i]) {
			from = i
			break
		}
	}
	o := gather(Repeat, steps[from:], same)
	o.countEdits(run)
	need, span := limits.Tries, minSpan
	if last.Errs {
		need, span = max(2, need-1), 0
	}
	if o.Edits == 0 && slices.ContainsFunc(run, func(s Step) bool { return s.Waits }) {
		need *= waitPatience
		if !last.failed() {
			span = limits.Wait
		}
	}
	polls := !last.Errs && o.Took() >= pollPeriod*time.Duration(len(o.Tries)-1)
	if len(o.Tries) < need || o.Took() < span || polls {
		return nil
	}
	if i := slices.IndexFunc(run, func(s Step) bool { return s.Title != last.Title && !s.Edit && count(run, s.Result) > 1 }); i >= 0 {
		o.Other = run[i].Title
	}
	return o
}

func count(steps []Step, result uint64) (n int) {
	for _, s := range steps {
		if s.Result == result {
			n++
		}
	}
	return n
}

// badEdits lets each edit that works make up for one that did not, so a slip that is put right never adds up.
func badEdits(steps []Step, limits Limits) *Loop {
	last := steps[len(steps)-1]
	refused := last.Edit && last.failed()
	if !refused && !last.Failure.Syntax {
		return nil
	}
	o := &Loop{Pattern: BadEdits}
	for _, s := range steps {
		switch {
		case s.Edit && s.failed(), s.broke:
			o.try(s)
		case s.changes() && len(o.Tries) > 0:
			o.Tries = o.Tries[:len(o.Tries)-1]
		}
	}
	if len(o.Tries) < limits.Tries {
		return nil
	}
	for _, s := range o.Tries {
		o.noteFile(s)
	}
	return o
}

func thrash(steps []Step, limits Limits) *Loop {
	last := steps[len(steps)-1]
	if !last.complains() || last.Edit {
		return nil
	}
	same := func(s Step) bool { return s.Failure.Same == last.Failure.Same }
	steps = unresolved(steps, same)
	o := &Loop{Pattern: Thrash}
	changed, waits := false, false
	for _, s := range steps {
		changed, waits = changed || s.changes(), waits || s.Waits
		// Another call with nothing changed is only another look at the same failure.
		again := func(try Step) bool { return try.Call == s.Call }
		if same(s) && (len(o.Tries) == 0 || changed && s.Shell || slices.ContainsFunc(o.Tries, again)) {
			o.try(s)
			changed = false
		}
	}
	o.countEdits(steps[1:])
	need := limits.Tries
	if waits && o.Edits == 0 {
		need *= waitPatience
	}
	if len(o.Tries) < need || !o.checksWork() {
		return nil
	}
	return o
}

// checksWork tells a check of the agent's changes, which is run again or comes with them, from a slip in calls that have nothing in common.
func (o *Loop) checksWork() bool {
	for i, try := range o.Tries {
		if try.Writes || slices.ContainsFunc(o.Tries[:i], func(earlier Step) bool { return earlier.Call == try.Call }) {
			return true
		}
	}
	return false
}

// relapse looks for changes each of which brings back some earlier failure, with no new one between.
func relapse(steps []Step, limits Limits) *Loop {
	last := steps[len(steps)-1]
	if !last.complains() || !last.Shell || last.fresh {
		return nil
	}
	o := &Loop{Pattern: Relapse}
	start, changed := 0, false
	for i, s := range steps {
		changed = changed || s.changes()
		tried := slices.ContainsFunc(o.Tries, func(try Step) bool { return try.Call == s.Call })
		switch {
		case !s.Shell:
		case !s.failed() && tried:
			o.Tries = nil
		case !s.complains() || !changed:
		case s.fresh || len(o.Tries) == 0:
			o.Tries, start, changed = []Step{s}, i, false
		default:
			o.try(s)
			changed = false
		}
	}
	if len(o.Tries) < limits.Tries || o.Last().n != last.n || !o.checksWork() {
		return nil
	}
	o.countEdits(steps[start+1:])
	return o
}

func reworded(steps []Step, limits Limits) *Loop {
	last := steps[len(steps)-1]
	if last.Failure.Like == 0 || last.Edit {
		return nil
	}
	need := limits.Tries + rewordings
	if last.Waits {
		need *= waitPatience
	}
	// A mistake that is made now and then, between calls that work, is only a habit.
	like := func(s Step) bool { return s.Failure.Like == last.Failure.Like }
	steps = unresolved(steps[max(0, len(steps)-2*need):], like)
	o := gather(Reworded, steps, like)
	if len(o.Tries) < need {
		return nil
	}
	o.countEdits(steps[1:])
	return o
}

// unresolved returns the steps from a failure's first appearance since a call that had it last went well.
func unresolved(steps []Step, same func(Step) bool) []Step {
	start := 0
	for i, s := range steps {
		hadIt := func(old Step) bool { return old.Call == s.Call && same(old) }
		if !s.failed() && slices.ContainsFunc(steps[start:i], hadIt) {
			start = i
		}
	}
	return steps[start+slices.IndexFunc(steps[start:], same):]
}

func gather(p Pattern, steps []Step, same func(Step) bool) *Loop {
	o := &Loop{Pattern: p}
	for _, s := range steps {
		if same(s) {
			o.try(s)
		}
	}
	return o
}

func (o *Loop) try(s Step) {
	if len(o.Tries) > 0 && o.Last().Batch == s.Batch {
		o.Tries = o.Tries[:len(o.Tries)-1]
	}
	o.Tries = append(o.Tries, s)
}

func (o *Loop) countEdits(steps []Step) {
	old := 0
	for i, s := range steps {
		if !s.changes() {
			continue
		}
		o.Edits++
		o.noteFile(s)
		if slices.ContainsFunc(steps[:i], func(earlier Step) bool { return earlier.Call == s.Call }) {
			old++
		}
	}
	o.Undone = old > 0 && 2*old >= o.Edits
}

func (o *Loop) noteFile(s Step) {
	if !slices.Contains(o.Files, s.File) {
		o.Files = append(o.Files, s.File)
	}
}

// Aimless reports whether the agent changes nothing in the loop, so that any change is a way out of it.
func (o *Loop) Aimless() bool { return o.Pattern == Repeat || o.Pattern != BadEdits && o.Edits == 0 }

// Over reports whether the steps since a loop's last try are real progress.
func (l *Ledger) Over(o *Loop) bool {
	last, news := o.Last(), 0
	since := l.after(last.n)
	for _, s := range since {
		tried := slices.ContainsFunc(o.Tries, func(try Step) bool { return try.Call == s.Call })
		switch {
		case o.Pattern == BadEdits:
			// An edit that went in may yet prove to have broken the code.
			if s.changes() && !s.broke && (!last.broke || s.n < l.added) {
				return true
			}
		case tried && last.failed() && !s.failed(), tried && s.fresh && !o.Aimless():
			return true
		case s.fresh && o.Aimless():
			news++
			if s.changes() || news >= recovery {
				return true
			}
		}
	}
	return len(since) >= window/2
}
