package policy

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // an agent may name a zone that the machine has no file for
)

// maxReset is the longest limit that is believed. Weekly ones are the longest in use.
const maxReset = 8 * 24 * time.Hour

var resetPatterns = sync.OnceValue(func() (p struct{ span, clock, date, zone *regexp.Regexp }) {
	p.span = regexp.MustCompile(`(\d+(?:\.\d+)?) ?(ms|d|h|m|s)`)
	p.clock = regexp.MustCompile(`\b(\d{1,2})(?::(\d\d))?(?::\d\d)? ?([ap]m)\b|\b(\d{1,2}):(\d\d)`)
	p.date = regexp.MustCompile(`\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* (\d{1,2})(?:st|nd|rd|th)?\b`)
	p.zone = regexp.MustCompile(`\(([\w/+-]+)\)|\b(UTC|GMT)\b`)
	return p
})

var units = map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}

// parseReset reads when a limit lifts, as agents put it: "in 2h 5m", "at 3:45
// PM", "3pm (Europe/Berlin)" or "on Jan 2nd, 2027 9:00 AM".
func parseReset(stated string, now time.Time) (time.Time, bool) {
	p, text := resetPatterns(), strings.ToLower(stated)
	clock := p.clock.FindStringSubmatch(text)
	if clock == nil {
		var span time.Duration
		for _, part := range p.span.FindAllStringSubmatch(text, -1) {
			n, _ := strconv.ParseFloat(part[1], 64)
			span += time.Duration(min(n*float64(units[part[2]]), 2*float64(maxReset)))
		}
		return now.Add(span), span > 0 && span <= maxReset
	}

	if zone := p.zone.FindStringSubmatch(stated); zone != nil {
		if location, err := time.LoadLocation(zone[1] + zone[2]); err == nil {
			now = now.In(location)
		}
	}
	hour, _ := strconv.Atoi(clock[1] + clock[4])
	minute, _ := strconv.Atoi(clock[2] + clock[5])
	if clock[3] != "" {
		hour %= 12
	}
	if clock[3] == "pm" {
		hour += 12
	}
	year, month, day := now.Date()
	next := func(t time.Time) time.Time { return t.AddDate(0, 0, 1) }
	if date := p.date.FindStringSubmatch(text); date != nil {
		parsed, _ := time.Parse("Jan 2", date[1]+" "+date[2])
		month, day = parsed.Month(), parsed.Day()
		next = func(t time.Time) time.Time { return t.AddDate(1, 0, 0) }
	}
	// A time just past was rounded down, or the message is a few minutes old.
	const justPast = 10 * time.Minute
	at := time.Date(year, month, day, hour, minute, 0, 0, now.Location())
	if now.Sub(at) > justPast {
		at = next(at)
	}
	return at, hour < 24 && minute < 60 && at.Sub(now) <= maxReset
}

// LiftsAt returns when it is safe to go on after a limit that was stated at some time.
func LiftsAt(stated string, then time.Time) (time.Time, bool) {
	at, ok := parseReset(stated, then)
	return at.Add(resetMargin), ok
}
