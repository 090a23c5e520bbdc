// Package playback reads recordings: the screen at a moment, the lines that were
// ever shown, and the events in a form to export.
package playback

import (
	"bytes"
	"strings"
	"time"

	"tiller/ptyio/screen"
	"tiller/session/record"
)

// erasures are the sequences that take a whole screen out of sight.
var erasures = [][]byte{[]byte("\x1b[2J"), []byte("\x1b[H\x1b[J"), []byte("\x1b[?1049"), []byte("\x1b[?1047"), []byte("\x1b[?47"), []byte("\x1bc")}

// untilErasure returns how much output comes before the next erasure, other than one that it begins with.
func untilErasure(p []byte) int {
	for at := 1; at < len(p); at++ {
		next := bytes.IndexByte(p[at:], 0x1b)
		if next < 0 {
			break
		}
		if at += next; isErasure(p[at:]) {
			return at
		}
	}
	return len(p)
}

func isErasure(p []byte) bool {
	for _, e := range erasures {
		if bytes.HasPrefix(p, e) {
			return true
		}
	}
	return false
}

// shownLines returns the text on a screen, with wrapped rows joined. The first continues head.
func shownLines(s *screen.Screen, head string) (lines []string) {
	v := s.View()
	if v.Alt {
		head = ""
	}
	for y, l := range v.Lines {
		if head += l.Text; l.Wrapped && y < len(v.Lines)-1 && joins(head) {
			continue
		}
		if line := strings.TrimSpace(head); line != "" {
			lines = append(lines, line)
		}
		head = ""
	}
	return lines
}

// maxLine is the most bytes of wrapped rows that count as one line.
const maxLine = 16 << 10

// joins is false for a row that was padded out to the edge, and only seems to wrap.
func joins(text string) bool { return len(text) < maxLine && !strings.HasSuffix(text, "  ") }

// Moment is a screen of the past, and the times of its neighbours.
type Moment struct {
	Screen        *screen.Screen // nil if nothing can be read
	Before, After *time.Time
}

// At plays a recording up to a time. With a line, the last output is played only until that shows.
func At(r record.Recording, at time.Time, line string) (m Moment) {
	for e := range r.From(at) {
		switch {
		case e.Kind == record.Keyframe && (m.Screen == nil || !e.Time.After(at)):
			m.Screen, _ = screen.Restore(screen.Options{}, e.Data) // then the next one is tried
		case m.Screen == nil, e.Kind != record.Output && e.Kind != record.Resize:
			continue
		case e.Time.After(at):
			m.After = &e.Time
			return m
		case e.Kind == record.Resize:
			m.Screen.Resize(e.Size())
		case line != "" && e.Time.Equal(at):
			writeUntil(m.Screen, e.Data, line)
		default:
			_ = m.Screen.Write(e.Data) // it recovers, as it did then
		}
		if e.Time.After(r.Segments[0].Start) {
			m.Before = new(e.Time.Add(-time.Microsecond))
		}
	}
	return m
}

// writeUntil stops once a line has shown and half a screen has followed it, or before it would go.
func writeUntil(s *screen.Screen, p []byte, line string) {
	_, rows := s.Size()
	for found, left := false, rows/2; len(p) > 0 && left > 0; {
		n := len(p)
		if end := bytes.IndexByte(p, '\n'); end >= 0 {
			n = end + 1
		}
		n = untilErasure(p[:n])
		if found && isErasure(p) {
			return
		}
		_ = s.Write(p[:n])
		if p = p[n:]; found {
			left--
		} else {
			found = strings.Contains(strings.Join(shownLines(s, ""), "\n"), line)
		}
	}
}
