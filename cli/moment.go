package cli

import (
	"errors"
	"strings"
	"time"
)

const (
	timeLayout = "Jan 02 15:04:05"
	// exactLayout is fine enough to come back to one piece of output.
	exactLayout = "2006-01-02T15:04:05.000000"
)

// moment is a flag's value: a date and time, the last time that the clock showed one, or how long ago.
type moment time.Time

func (m *moment) Type() string { return "TIME" }

func (m *moment) String() string { return "" }

func (m *moment) Set(text string) error {
	text, now := strings.TrimSpace(text), time.Now()
	var ago duration
	if ago.Set(strings.TrimPrefix(text, "-")) == nil {
		*m = moment(now.Add(-time.Duration(ago)))
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, time.TimeOnly, "15:04"} {
		t, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1), time.Local)
		if err != nil {
			continue
		}
		if t.Year() == 0 {
			t = time.Date(now.Year(), now.Month(), now.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.Local)
			if t.After(now) {
				t = t.AddDate(0, 0, -1)
			}
		}
		*m = moment(t)
		return nil
	}
	return errors.New("write a time such as 14:05 or 2026-03-01T14:05:30, or how long ago, such as 10m")
}
