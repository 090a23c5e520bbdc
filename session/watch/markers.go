package watch

import (
	"strings"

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
	shown    map[string]int // in the last frame
	scrolled map[string]int // since then
}

func countMarkers(counts map[string]int, text string) map[string]int {
	for {
		_, rest, found := strings.Cut(text, markerPrefix)
		if !found {
			return counts
		}
		text = strings.TrimLeftFunc(rest, func(r rune) bool {
			return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r == '-'
		})
		id := rest[:len(rest)-len(text)]
		if strings.HasPrefix(text, ">") { // the next marker's arrow
			id = strings.TrimSuffix(id, "-")
			text = rest[len(id):]
		}
		if counts == nil {
			counts = map[string]int{}
		}
		if id != "" && len(id) <= maxMarkerID && len(counts) < maxMarkers {
			counts[strings.Clone(id)]++
		}
	}
}

func (m *markers) scroll(line string) {
	if m.found != nil && len(line) > len(markerPrefix) {
		m.scrolled = countMarkers(m.scrolled, line)
	}
}

func (m *markers) see(f detect.Frame) {
	if m.found == nil {
		return
	}
	var shown map[string]int
	for _, row := range f.Rows {
		shown = countMarkers(shown, row.Text)
	}
	all := m.scrolled
	if all == nil {
		all = shown
	} else {
		for id, n := range shown {
			all[id] += n
		}
	}
	for id, n := range all {
		if n > m.shown[id] {
			m.found(id)
		}
	}
	m.shown, m.scrolled = shown, nil
}
