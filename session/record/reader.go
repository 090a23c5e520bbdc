package record

import (
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Segment is one file of a recording.
type Segment struct {
	Path  string
	Start time.Time

	// Set by measure.
	footprint int64
	written   time.Time
}

// Sidecar is where something derived from the segment may be kept. It goes with the segment.
func (s Segment) Sidecar() string { return s.Path + ".text" }

func (s *Segment) measure() int64 {
	for _, path := range []string{s.Sidecar(), s.Path} {
		if info, err := os.Stat(path); err == nil {
			s.footprint, s.written = s.footprint+info.Size(), info.ModTime()
		}
	}
	return s.footprint
}

func segmentsIn(dir string) (segments []Segment) {
	entries, _ := os.ReadDir(dir) // with no folder there are none
	for _, e := range entries {
		name, ok := strings.CutSuffix(e.Name(), segmentSuffix)
		if start, err := strconv.ParseInt(name, 10, 64); ok && err == nil {
			segments = append(segments, Segment{Path: filepath.Join(dir, e.Name()), Start: time.UnixMicro(start).UTC()})
		}
	}
	return segments
}

// block is a block whose payload is read only if it is wanted.
type block struct {
	header
	file io.ReaderAt
	at   int64 // of the payload
}

func (b block) entries() ([]Entry, error) {
	payload := make([]byte, b.Length)
	if _, err := b.file.ReadAt(payload, b.at); err != nil {
		return nil, err
	}
	return unseal(b.header, payload)
}

// blocks yields the whole blocks of a file. One that the budget has just taken has none.
func blocks(path string) iter.Seq[block] {
	return func(yield func(block) bool) {
		f, err := os.Open(path)
		if err != nil {
			return
		}
		defer f.Close()
		buf := make([]byte, headerSize)
		size, _ := f.Seek(0, io.SeekEnd)
		if _, err := f.ReadAt(buf[:len(magic)], 0); err != nil || string(buf[:len(magic)]) != magic {
			return
		}
		for at := int64(len(magic)); ; {
			_, err := f.ReadAt(buf, at)
			h, ok := decodeHeader(buf)
			b := block{h, f, at + int64(headerSize)}
			if at = b.at + int64(h.Length); err != nil || !ok || at > size || !yield(b) {
				return
			}
		}
	}
}

// Recording is an agent's segments as they were when it was opened, oldest first.
type Recording struct {
	Meta     Meta // set by Store.List
	Segments []Segment
}

// Open finds the segments in some folders.
func Open(dirs ...string) (r Recording) {
	for _, dir := range dirs {
		r.Segments = append(r.Segments, segmentsIn(dir)...)
	}
	slices.SortFunc(r.Segments, func(a, b Segment) int { return a.Start.Compare(b.Start) })
	return r
}

// From yields the entries from the last keyframe at or before a time, or from the first.
func (r Recording) From(t time.Time) iter.Seq[Entry] {
	return r.from(func(h header) bool { return h.Time <= t.UnixMicro() })
}

// FromOffset is From for a place in the agent's output.
func (r Recording) FromOffset(offset int64) iter.Seq[Entry] {
	return r.from(func(h header) bool { return h.Offset <= offset })
}

func (r Recording) from(early func(header) bool) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		first, skip := r.seek(early)
		for _, s := range r.Segments[first:] {
			for b := range blocks(s.Path) {
				if b.at < skip {
					continue
				}
				entries, err := b.entries()
				if err != nil {
					break
				}
				for _, e := range entries {
					if !yield(e) {
						return
					}
				}
			}
			skip = 0
		}
	}
}

// seek finds the last keyframe that is early enough.
func (r Recording) seek(early func(header) bool) (segment int, at int64) {
	for i, s := range slices.Backward(r.Segments) {
		for b := range blocks(s.Path) {
			if !early(b.header) {
				break
			}
			if b.Kind == Keyframe {
				at = b.at
			}
		}
		if at > 0 {
			return i, at
		}
	}
	return 0, 0
}

// Outline returns the marks, and the time of the last entry.
func (r Recording) Outline() (marks []Entry, end time.Time) {
	for _, s := range r.Segments {
		for b := range blocks(s.Path) {
			if end = time.UnixMicro(b.Time + b.Span).UTC(); b.Kind == Mark {
				entries, _ := b.entries() // a damaged mark is only one stop fewer
				marks = append(marks, entries...)
			}
		}
	}
	return marks, end
}

// LastCheckpoint returns the checkpoint in a journal's folder.
func LastCheckpoint(journal string) (Entry, bool) {
	for b := range blocks(filepath.Join(journal, checkpointName)) {
		if entries, err := b.entries(); err == nil && len(entries) == 1 {
			return entries[0], true
		}
	}
	return Entry{}, false
}
