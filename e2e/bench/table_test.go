package main

import (
	"testing"
)

func TestTheMedianOfAnEvenCountIsBetweenTheMiddleTwo(t *testing.T) {
	if got := quantile([]float64{9, 1, 4, 2}, 0.5); got != 3 {
		t.Errorf("got %v, want 3", got)
	}
}
