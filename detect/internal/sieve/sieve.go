// Package sieve rules out most texts for a regular expression without running
// it, by the words that any match must contain. Go's engine is some twenty
// times slower than a search for those.
package sieve

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// maxClass is the most characters in a class that are searched for one by one.
const maxClass = 6

// Sieve is a condition on a folded text. The nil Sieve passes everything.
type Sieve struct {
	word  []byte   // the text must contain this, or if it is nil,
	parts []*Sieve // pass all of these
	any   bool     // or one of them
}

// For returns a sieve that passes at least every text that re matches.
func For(re *regexp.Regexp) *Sieve {
	tree, err := syntax.Parse(re.String(), syntax.Perl)
	if err != nil {
		return nil
	}
	return build(tree)
}

func build(re *syntax.Regexp) *Sieve {
	s := &Sieve{any: re.Op != syntax.OpConcat}
	switch re.Op {
	case syntax.OpLiteral:
		s.word = Fold(nil, string(re.Rune))
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= re.Rune[i+1]; r++ {
				s.parts = append(s.parts, &Sieve{word: Fold(nil, string(r))})
				if len(s.parts) > maxClass {
					return nil
				}
			}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpRepeat && re.Min == 0 {
			return nil
		}
		return build(re.Sub[0])
	case syntax.OpConcat, syntax.OpAlternate:
		for _, sub := range re.Sub {
			if part := build(sub); part != nil {
				s.parts = append(s.parts, part)
			} else if s.any {
				return nil
			}
		}
	default:
	}
	if s.word == nil && s.parts == nil {
		return nil
	}
	return s
}

// Passes takes a text as Fold returns it.
func (s *Sieve) Passes(folded []byte) bool {
	if s == nil {
		return true
	}
	if s.word != nil {
		return bytes.Contains(folded, s.word)
	}
	for _, part := range s.parts {
		if part.Passes(folded) == s.any {
			return s.any
		}
	}
	return !s.any
}

// Fold appends text with each character as the lowest of those that (?i) takes for the same.
func Fold(dst []byte, text string) []byte {
	for _, r := range text {
		switch {
		case r >= 'a' && r <= 'z':
			dst = append(dst, byte(r-'a'+'A'))
		case r < utf8.RuneSelf:
			dst = append(dst, byte(r))
		default:
			lowest := r
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				lowest = min(lowest, other)
			}
			dst = utf8.AppendRune(dst, lowest)
		}
	}
	return dst
}
