package watch

import (
	"slices"
	"strings"
	"unicode/utf8"

	"tiller/detect"
)

const (
	markerPrefix = "->relay-file:"
	// The limits of a marker's id, in bytes, and of the markers followed at once.
	maxMarkerID = 128
	maxMarkers  = 1024
)

// markers finds the outbox markers that are new on the screen. It counts each
// one's occurrences, so a repaint adds none and a second printing does.
type markers struct {
	found    func(id string)
	shown    []string // in the last frame
	scrolled []string // since then
}

func appendMarkers(ids []string, text string) []string {
	for {
		_, rest, found := strings.Cut(text, markerPrefix)
		if !found {
			return ids
		}
		text = strings.TrimLeftFunc(rest, func(r rune) bool {
			return r < utf8.RuneSelf && isWord(r) || r == '_' || r == '-'
		})
		id := rest[:len(rest)-len(text)]
		if strings.HasPrefix(text, ">") { // the next marker's arrow
			id = strings.TrimSuffix(id, "-")
			text = rest[len(id):]
		}
		if id != "" && len(id) <= maxMarkerID && len(ids) < maxMarkers {
			ids = append(ids, strings.Clone(id))
		}
	}
}

func (m *markers) scroll(line string) {
	if m.found != nil && len(line) > len(markerPrefix) {
		m.scrolled = appendMarkers(m.scrolled, line)
	}
}

func (m *markers) see(f detect.Frame) {
	if m.found == nil {
		return
	}
	var shown []string
	for _, row := range f.Rows {
		shown = appendMarkers(shown, row.Text)
	}
	// In the order of the screen, as a letter may be to a helper that the one before spawns.
	old := m.shown
	for _, id := range slices.Concat(m.scrolled, shown) {
		if at := slices.Index(old, id); at >= 0 {
			old = slices.Delete(old, at, at+1)
		} else {
			m.found(id)
		}
	}
	m.shown, m.scrolled = shown, nil
}
