package cast

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	header = `{"version": 2, "width": 80, "height": 24, "duration": 9.5}` + "\n"
	sample = header + `[1.5, "o", "hi\r\n"]` + "\n" + `[1.25, "i", "y"]` + "\n" + `[2, "r", "100x30"]` + "\n"
)

func readAll(text string) (Header, []Event, error) {
	r, err := NewReader(strings.NewReader(text))
	if err != nil {
		return Header{}, nil, err
	}
	var events []Event
	for {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			return r.Header, events, nil
		} else if err != nil {
			return r.Header, events, err
		}
		events = append(events, e)
	}
}

func zipped(t *testing.T, text string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	if _, err := io.WriteString(z, text); err != nil || z.Close() != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestEveryFormOfARecordingReadsTheSame(t *testing.T) {
	const early = 1500 * time.Millisecond
	want := []Event{{early, Output, "hi\r\n", 0, 0}, {early, Input, "y", 0, 0}, {2 * time.Second, Resize, "100x30", 100, 30}}
	for label, text := range map[string]string{
		"plain":            sample,
		"gzip":             zipped(t, sample),
		"Windows":          "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"blank lines":      "\n" + strings.ReplaceAll(sample, "\n", "\n \n"),
		"no final newline": strings.TrimSpace(sample),
	} {
		h, got, err := readAll(text)
		if err != nil || !slices.Equal(got, want) || h != (Header{Cols: 80, Rows: 24, Duration: 9500 * time.Millisecond}) {
			t.Errorf("%s: %+v, %+v, %v", label, h, got, err)
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	whole := zipped(t, sample)
	for text, want := range map[string]string{
		"":                                      "the recording is empty",
		"hello":                                 "line 1: want a header",
		"\xff\xfe{\x00":                         "line 1: not UTF-8",
		`{"version": 3}`:                        "line 1: asciicast version 3",
		`{"version": 2, "width": 80}`:           "line 1: size 80x0",
		header + "\n" + `[1, "o"]`:              "line 3: want an event",
		header + `["1", "o", "x"]`:              "line 2: want an event",
		header + `[null, "o", "x"]`:             "line 2: want an event",
		header + `[1, "o", "cut`:                "line 2: want an event",
		header + `[1e30, "o", "x"]`:             "line 2: time 1e+30",
		header + `[1, "r", "99999x9"]`:          `line 2: resize to "99999x9"`,
		header + strings.Repeat("x", maxLine+1): "line 2: longer than the limit of 16 MiB",
		whole[:len(whole)-4]:                    "line 5: unexpected EOF",
	} {
		if _, _, err := readAll(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", text, err, want)
		}
	}
}
