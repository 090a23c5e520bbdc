package sieve

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestASieveNeverRulesOutAMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int, pieces ...string) (text string) {
		for range 1 + random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	matched, ruledOut := 0, 0
	for range 20_000 {
		re, err := regexp.Compile(some(7, "a", "k", "sK", "é", "\ufffd", "(?i)", "(", ")", "(?:a|s)", "|", "?", "*", "+", "{0,2}", "{2}", "[ak]", "[^a]", ".", "^", "$", `\b`))
		if err != nil {
			continue
		}
		s := For(re)
		for range 10 {
			text := some(5, "a", "A", "k", "K", "\u212a", "s", "ſ", "é", "É", " ", "\xff")
			switch passes := s.Passes(Fold(nil, text)); {
			case re.MatchString(text) && !passes:
				t.Fatalf("%+q matches %+q, which its sieve rules out", re, text)
			case re.MatchString(text):
				matched++
			case !passes:
				ruledOut++
			}
		}
	}
	if matched == 0 || ruledOut == 0 {
		t.Errorf("%d texts matched and %d were ruled out; want some of each", matched, ruledOut)
	}
}
