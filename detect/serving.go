package detect

import (
	"slices"

	"tiller/detect/internal/history"
)

// bannerReach is how many lines a server may print after it has named its address.
const bannerReach = 6

// serving is asked of a program that has gone quiet. A server or a watcher that
// does so has not hung, then or after the requests that it logs later.
func (d *Detector) serving() bool {
	t, s := &d.turn, &d.screen
	if s.showsWork || s.showsInput {
		return false // an agent may only be showing what a tool printed
	}
	t.serves = t.serves || slices.ContainsFunc(s.history.Tail(bannerReach), func(e history.Entry) bool {
		return e.At >= t.start && d.profile.matches(ruleServing, e.Text)
	})
	return t.serves
}
