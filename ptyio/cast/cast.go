// Package cast reads terminal recordings in asciicast v2 format, plain or
// gzipped: a JSON header, then one JSON array of time, kind and data per line.
//
// It is a part of the tiller application, not an API.
package cast

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"tiller/config/plain"
)

const (
	// maxLine bounds memory. Recorders write one PTY read per line, which is far less.
	maxLine = 16 << 20
	// maxSide is the most columns or rows, so that a wrong size cannot allocate gigabytes.
	maxSide = 2000
	// maxSeconds is a year: longer than any session, and far from overflowing a Duration.
	maxSeconds = 365 * 24 * 3600
)

// Header describes a recording.
type Header struct {
	Cols, Rows int
	Duration   time.Duration // zero if not stated
	Command    string
}

// Kind says what an event is. A recording may hold kinds not named here.
type Kind string

// The kinds of asciicast v2.
const (
	Output Kind = "o"
	Input  Kind = "i"
	Marker Kind = "m"
	Resize Kind = "r"

	// Observation is tiller's own: what its detector was told. Players pass over it.
	Observation Kind = "d"
)

// Event is one line of a recording.
type Event struct {
	Time       time.Duration // never earlier than the event before
	Kind       Kind
	Data       string
	Cols, Rows int // of a Resize
}

// Reader reads a recording as a stream.
type Reader struct {
	Header Header

	lines *bufio.Scanner
	line  int
	last  time.Duration
}

// NewReader reads the header.
func NewReader(src io.Reader) (*Reader, error) {
	buffered := bufio.NewReader(src)
	src = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("damaged gzip file: %w", err)
		}
		src = unzipped
	}
	r := &Reader{lines: bufio.NewScanner(src)}
	r.lines.Buffer(nil, maxLine)
	text, err := r.nextLine()
	if errors.Is(err, io.EOF) {
		return nil, errors.New("the recording is empty")
	} else if err != nil {
		return nil, err
	}
	if r.Header, err = parseHeader(text); err != nil {
		return nil, fmt.Errorf("line %d: %w", r.line, err)
	}
	return r, nil
}

// Next returns the next event, or io.EOF after the last.
func (r *Reader) Next() (Event, error) {
	text, err := r.nextLine()
	if err != nil {
		return Event{}, err
	}
	e, err := parseEvent(text)
	if err != nil {
		return Event{}, fmt.Errorf("line %d: %w", r.line, errors.Join(r.lines.Err(), err))
	}
	// Recorders that stamp input and output on two threads step back a little.
	r.last = max(r.last, e.Time)
	e.Time = r.last
	return e, nil
}

func (r *Reader) nextLine() ([]byte, error) {
	for r.lines.Scan() {
		r.line++
		if text := bytes.TrimSpace(plain.TrimBOM(r.lines.Bytes())); len(text) > 0 {
			return text, nil
		}
	}
	switch err := r.lines.Err(); {
	case err == nil:
		return nil, io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d: longer than the limit of %d MiB", r.line+1, maxLine>>20)
	default:
		return nil, fmt.Errorf("line %d: %w", r.line+1, err)
	}
}

func parseHeader(text []byte) (Header, error) {
	var h struct {
		Version, Width, Height int
		Duration               float64
		Command                string
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return Header{}, errors.New("not UTF-8 text; if the file is UTF-16, save it as UTF-8")
	}
	if err := json.Unmarshal(text, &h); err != nil {
		return Header{}, fmt.Errorf(`want a header on one line, like {"version": 2, "width": 80, "height": 24}: %w`, err)
	}
	if h.Version != 2 {
		return Header{}, fmt.Errorf("asciicast version %d; only version 2 is read (asciinema convert -f asciicast-v2)", h.Version)
	}
	duration, err := seconds(h.Duration)
	return Header{h.Width, h.Height, duration, h.Command}, errors.Join(err, checkSize(h.Width, h.Height))
}

func parseEvent(text []byte) (e Event, err error) {
	const want = `want an event like [1.5, "o", "text"]`
	var at float64
	fields := []any{&at, &e.Kind, &e.Data}
	if err := json.Unmarshal(text, &fields); err != nil {
		return e, fmt.Errorf("%s: %w", want, err)
	}
	if len(fields) != 3 || fields[0] == nil || fields[1] == nil || fields[2] == nil {
		return e, errors.New(want)
	}
	if e.Time, err = seconds(at); err != nil || e.Kind != Resize {
		return e, err
	}
	cols, rows, _ := strings.Cut(e.Data, "x")
	e.Cols, _ = strconv.Atoi(cols)
	e.Rows, _ = strconv.Atoi(rows)
	if err := checkSize(e.Cols, e.Rows); err != nil {
		return e, fmt.Errorf("resize to %q: %w", e.Data, err)
	}
	return e, nil
}

func seconds(s float64) (time.Duration, error) {
	if s < 0 || s > maxSeconds {
		return 0, fmt.Errorf("time %v is not between 0 and a year, in seconds from the start", s)
	}
	return time.Duration(s * float64(time.Second)), nil
}

func checkSize(cols, rows int) error {
	if min(cols, rows) < 1 || max(cols, rows) > maxSide {
		return fmt.Errorf("size %dx%d: width and height must be 1 to %d", cols, rows, maxSide)
	}
	return nil
}
