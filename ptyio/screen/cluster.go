package screen

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"github.com/clipperhouse/uax29/v2/graphemes"
)

const (
	zeroWidthJoiner = '\u200d'

	// maxCluster is in bytes. The longest emoji has 35; more marks are dropped.
	maxCluster = 64
)

// standsAlone is a shortcut for common characters that neither extend the
// cluster before them (a joiner aside) nor capture the one after.
func standsAlone(r rune) bool {
	switch {
	case r < 0x300: // Latin
		return true
	case r < 0x2100:
		return r >= 0x370 && r <= 0x482 || r >= 0x2010 && r <= 0x2027 // Greek, Cyrillic, punctuation
	default:
		return r <= 0x2bff || r >= 0x30a0 && r <= 0xa4ff // arrows, boxes, symbols; CJK
	}
}

// fuses reports whether the two clusters that meet at text[at] read as one.
func fuses(text []byte, at int) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	if standsAlone(before) && standsAlone(after) {
		return false
	}
	return len(graphemes.FromBytes(text).First()) > at
}

// firstCluster splits a cell off the text of a run.
func firstCluster(text string) (cluster string, width int) {
	if text[0] < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf) {
		return text[:1], 1
	}
	cluster = graphemes.FromString(text).First()
	return cluster, clusterWidth(cluster)
}

// clusterWidth uses the same tables as Bubble Tea's renderer, so that the
// console and the emulator agree.
func clusterWidth(cluster string) int { return clamp(displaywidth.String(cluster), 1, 2) }

// runeWidth is 0 for a character that takes no cell of its own.
func runeWidth(r rune) int {
	if standsAlone(r) {
		return displaywidth.Rune(r)
	}
	return min(displaywidth.String(string(r)), 2)
}

// asciiPrefix returns how many bytes at the start of text are printable ASCII.
func asciiPrefix(text []byte) int {
	const ones = 0x0101010101010101
	n := 0
	for ; n+8 <= len(text); n += 8 {
		// A byte's top bit ends up set if it is below a space, DEL, or not ASCII.
		w := binary.LittleEndian.Uint64(text[n:])
		if odd := (w | (w - ' '*ones) | (w + ones)) & (0x80 * ones); odd != 0 {
			return n + bits.TrailingZeros64(odd)/8
		}
	}
	for n < len(text) && text[n]-' ' < del-' ' {
		n++
	}
	return n
}

// asciiCells returns how many bytes at the start of a run's text are a cell each.
func asciiCells(text string) int {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return max(0, i-1) // the one before may be the start of a cluster
		}
	}
	return len(text)
}
