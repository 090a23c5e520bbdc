package detect

import (
	"slices"
	"time"

	"tiller/detect/internal/history"
)

const (
	// bannerReach is how many different lines a server may print after it has named its address.
	bannerReach = 6
	// logReach is how many lines those may be, with their repeats.
	logReach = 256
	// serverLull is how long a server must be quiet for its alert to end.
	serverLull = 15 * time.Second
)

// serving is asked of a program that has gone quiet. A server or a watcher that
// does so has not hung, then or after the requests that it logs later.
func (d *Detector) serving() bool {
	t, s := &d.turn, &d.screen
	if s.showsWork || s.showsInput {
		return false // an agent may only be showing what a tool printed
	}
	t.serves = t.serves || slices.ContainsFunc(lastDistinct(s.history.Tail(logReach), bannerReach), func(e history.Entry) bool {
		return e.At >= t.start && d.profile.matches(ruleServing, e.Text)
	})
	return t.serves
}

// lastDistinct returns the last n entries that differ from each other.
func lastDistinct(entries []history.Entry, n int) (last []history.Entry) {
	for _, e := range slices.Backward(entries) {
		known := slices.ContainsFunc(last, func(other history.Entry) bool { return other.Key == e.Key })
		if !known {
			last = append(last, e)
		}
		if len(last) == n {
			break
		}
	}
	return last
}

// checkServer ends the loop of a server that has gone quiet. Its errors came with
// requests, and no progress will ever show that they are over.
func (d *Detector) checkServer() {
	a := &d.alert
	if a.cause != byLoop && a.cause != byMemory || !d.turn.serves {
		return
	}
	if !d.within(max(d.screen.contentAt, d.screen.drawnAt), max(serverLull, 2*a.loop.anchor.Period())) {
		a.clear(d.now, a.cause)
	}
}
