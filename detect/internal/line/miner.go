package line

import (
	"slices"
	"strconv"
	"strings"

	"tiller/detect/internal/recent"
)

const (
	// maxFamilies bounds memory; a loop has far fewer kinds of line.
	maxFamilies = 256
	// minTurns is how often running a number must change direction to count as noise.
	// A counter that starts again changes twice.
	minTurns = 3
	// minSteps is how often a number must rise by one to count as a tally.
	minSteps = 3
	// minNoiseDigits keeps small counts, such as failures, from ever being noise.
	minNoiseDigits = 3
)

// Miner learns which numbers of a template vary without meaning. Lines that
// differ only in numbers form a family, and each position is judged by how it
// moves: one that wanders is a latency or a port, one that rises by one is a
// tally, and any other is progress. Merging lines by similarity instead would make
// "9 failed" and "3 failed" the same.
type Miner struct {
	families *recent.Map[uint64, []slot]
}

type slot struct {
	last, change float64
	turns, steps int
}

// NewMiner returns a Miner that has learnt nothing.
func NewMiner() *Miner { return &Miner{recent.New[uint64, []slot](maxFamilies)} }

// Learn takes in a template and returns it with the learnt positions masked.
// The same numbers are items in work that goes well ("line 7", "order 83721"),
// so nothing is masked unless failed, which is asked only when it matters.
func (m *Miner) Learn(template string, failed func() bool) string {
	if !strings.ContainsAny(template, digits) {
		return template
	}
	words := strings.Split(template, " ")
	family := slices.Clone(words)
	var places []int
	for i, word := range words {
		if isNumber(word) {
			family[i], places = "0", append(places, i)
		}
	}
	if len(places) == 0 || len(words)-len(places) < minContext {
		return template
	}
	key := Hash(strings.Join(family, " "))
	slots, known := m.families.Get(key)
	if !known || len(slots) != len(places) {
		slots, known = make([]slot, len(places)), false
		m.families.Put(key, slots)
	}
	for n, i := range places {
		value, _ := strconv.ParseFloat(words[i], 64) // an IP address reads as a constant 0, and stays
		s := &slots[n]
		if known {
			s.move(value - s.last)
		}
		s.last = value
		if (s.turns >= minTurns && len(words[i]) >= minNoiseDigits || s.steps >= minSteps) && failed() {
			words[i] = mask
		}
	}
	return strings.Join(words, " ")
}

func (s *slot) move(change float64) {
	switch change {
	case 0:
		return
	case 1:
		s.steps++
	default:
		s.steps = 0
	}
	if change*s.change < 0 {
		s.turns++
	} else if s.turns < minTurns {
		s.turns = 0
	}
	s.change = change
}
