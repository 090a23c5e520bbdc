package plain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxSuggested spares us comparing a pasted paragraph with every known word.
const maxSuggested = 128

// Suggest returns the tail of an error about a wrong word: the known word that
// is nearest, or the advice if none is near.
func Suggest(word string, known []string, advice string) string {
	best, limit := "", max(2, len(word)/3)+1
	word = strings.ToLower(word[:min(len(word), maxSuggested)])
	for _, k := range slices.Sorted(slices.Values(known)) {
		lower := strings.ToLower(k)
		d := levenshtein.ComputeDistance(word, lower)
		if len(word) > 3 && len(lower) > 3 && (strings.Contains(lower, word) || strings.Contains(word, lower)) {
			d = min(d, 2)
		}
		if d < limit && d < len(k) {
			best, limit = k, d
		}
	}
	if best == "" {
		return "; " + advice
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
