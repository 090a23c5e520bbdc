package history

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"tiller/detect/internal/line"
)

func entry(text string) Entry {
	return Entry{Shape: line.Hash(text), Key: line.Hash(text), Text: text, Starts: true}
}

// A window slides over a growing transcript, with a row at its end that comes
// and goes. The history must be the transcript, even when that repeats.
func TestEveryRowIsCountedOnceHoweverItIsDrawn(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		height, period := 12+rng.IntN(20), []int{4, 5, 7, 1000}[rng.IntN(4)]
		h := New()
		var transcript []Entry
		for step := range 60 {
			for range rng.IntN(4) {
				transcript = append(transcript, entry(strconv.Itoa(len(transcript)%period)))
			}
			shown := slices.Clone(transcript)
			if step < 59 && rng.IntN(2) == 0 {
				shown = append(shown, entry("running"))
			}
			shown = shown[max(0, len(shown)-height):]
			h.Update(time.Duration(step), shown, len(shown), Redrawn)
		}
		if !slices.EqualFunc(h.entries, transcript, func(a, b Entry) bool { return a.Text == b.Text }) {
			t.Fatalf("seed %d: %d entries for %d rows of period %d", seed, len(h.entries), len(transcript), period)
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	h := New()
	for i := range 10 * maxEntries {
		h.Append(time.Duration(i), entry(strconv.Itoa(i)))
	}
	if len(h.entries) > 2*maxEntries || h.Len() != 10*maxEntries {
		t.Errorf("%d kept of %d", len(h.entries), h.Len())
	}
	if !h.Append(time.Hour, entry("0")).Novel {
		t.Error("the first line is still remembered")
	}
}
