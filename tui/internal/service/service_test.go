package service

import (
	"context"
	"testing"

	"tiller/tui/internal/input"
)

func TestWhatLoadsLateTakesNoKeysFromAnOperatorWhoHasGoneOn(t *testing.T) {
	echo := func(_ context.Context, n int) (int, error) { return n, nil }
	for _, c := range []struct {
		name        string
		request     func(*Services, func(context.Context, int) (int, error), int, func(error), func(int))
		typed, want bool
	}{
		{"a fetch that was waited for", Await[int, int], false, true},
		{"a fetch that was overtaken", Await[int, int], true, false},
		{"a change that was overtaken", Submit[int, int], true, true},
	} {
		keys, used := &input.Model{}, false
		s := &Services{Input: keys, Notices: &Notices{}}
		c.request(s, echo, 1, func(err error) { t.Error(err) }, func(int) { used = true })
		if c.typed {
			keys.Deliver()
		}
		s.Flush()().(Continuation)()
		if used != c.want || keys.Holding() {
			t.Errorf("%s: used %t, still holding %t", c.name, used, keys.Holding())
		}
	}
}
