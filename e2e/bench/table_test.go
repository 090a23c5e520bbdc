package main

import (
	"math"
	"testing"
)

func TestAFloorIsMetOnlyByAFigureOnItsSide(t *testing.T) {
	for _, c := range []struct {
		floor      floor
		ours, tmux float64
		want       string
	}{
		{timesTmuxOrMore(1.5), 30, 20, "yes"},
		{timesTmuxOrMore(1.5), 29, 20, "**no**"},
		{timesTmuxOrLess(0.5), 10, 20, "yes"},
		{timesTmuxOrLess(0.5), 11, 20, "**no**"},
		{timesTmuxOrLess(0.5), 1, math.NaN(), ""},
		{atMost(12), 13, math.NaN(), "**no**"},
		{atMost(12), math.NaN(), 1, ""},
		{floor{}, 1, 1, ""},
	} {
		if got := c.floor.verdict(c.ours, c.tmux); got != c.want {
			t.Errorf("%v against %v with floor %q: got %q, want %q", c.ours, c.tmux, c.floor, got, c.want)
		}
	}
}

func TestTheMedianOfAnEvenCountIsBetweenTheMiddleTwo(t *testing.T) {
	if got := quantile([]float64{9, 1, 4, 2}, 0.5); got != 3 {
		t.Errorf("got %v, want 3", got)
	}
}
