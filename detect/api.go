package detect

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tiller/detect/internal/history"
	"tiller/detect/internal/line"
)

const (
	// retryPatience lets the first quick retries pass, since they mostly succeed.
	retryPatience = 6 * time.Second
	// recoverySettle is how long new content must stand to be an answer, and not the final error.
	recoverySettle = 2 * time.Second
	// errorReach is how far from the end of the transcript the error that ended a turn may start, in rows.
	errorReach = 10
	// retryReach is the same for a retry that a program prints instead of showing it in a status line.
	retryReach = 3
)

// apiTracker follows trouble between an agent and its model.
type apiTracker struct {
	retrying   bool
	retrySince time.Duration
	retryAt    time.Duration // a retry was last on the screen
	final      bool          // the alert is for an error that ended the turn
	judged     time.Duration // transcript up to this time has been searched for such an error

	statement *statement
	reported  bool // the alert is a script's, and ends when it says so
	withdrawn bool
}

// statement is an error that a signal has told of.
type statement struct {
	at       time.Duration
	class    Class // empty if the signal gave none
	message  string
	reported bool
}

func (t *apiTracker) stated(now time.Duration, class Class, message string, reported bool) {
	t.statement, t.withdrawn = &statement{now, class, message, reported}, false
}

func (t *apiTracker) withdraw() { t.withdrawn = t.reported }

func (d *Detector) checkAPI() {
	t, s := &d.api, &d.screen
	retry := d.retryText()
	switch {
	case retry != "" && !t.retrying:
		// A gap with nothing achieved in it is just the next attempt.
		if t.retrying = true; t.retrySince < d.turn.start || t.retrySince == 0 || s.history.Progress(t.retryAt, d.now-recoverySettle).Any || d.now-t.retryAt > time.Minute {
			t.retrySince = d.now
		}
	case retry == "" && t.retrying:
		t.retrying, t.retryAt = false, d.now
	}
	if d.failedTurn() {
		return
	}
	if t.retrying && !d.within(t.retrySince, retryPatience) {
		t.final = false
		d.raiseAPI(t.retrySince, d.profile.classify(retry), "retrying for "+brief(d.now-t.retrySince)+": ", retry)
	}
	if d.alert.cause == byAPI && d.recovered() {
		t.final, t.reported, t.withdrawn, t.retrySince = false, false, false, 0
		d.alert.clear(d.now, byAPI)
	}
}

// retryText returns the words of a retry under way. In a transcript they must
// name an API error: a script that retries anything else is in a loop.
func (d *Detector) retryText() string {
	s := &d.screen
	if d.state != Working || s.status.retry != "" || s.input.kind == composerBox {
		return s.status.retry
	}
	tail := s.history.Tail(retryReach)
	if s.contentAt != d.now && !d.api.retrying || !slices.ContainsFunc(tail, func(e history.Entry) bool { return d.profile.matches(ruleRetry, e.Text) }) {
		return ""
	}
	if text := joinText(tail); d.profile.classify(text).stopsAgent() && (s.showsWork || d.profile.matches(ruleError, tail[len(tail)-1].Text) && strings.Contains(text, "API") || tail[len(tail)-1].First < d.now || d.api.retrying) {
		return text
	}
	return ""
}

// failedTurn raises an error that has ended a turn, as a signal or the transcript tells it.
func (d *Detector) failedTurn() bool {
	t, s := &d.api, &d.screen
	told := t.statement
	if told != nil && told.reported {
		t.statement, t.reported, t.final = nil, true, true
		d.raiseAPI(told.at, told.class, "it reported ", told.message)
		return true
	}
	if told != nil && d.now-told.at > burstGap {
		t.statement, told = nil, nil
	}
	if d.state == Working || d.state == Starting || told == nil && (d.state == Waiting || s.contentAt <= t.judged || !s.showsWork && !(d.alert.cause == byAPI)) {
		return false
	}
	text, at := d.lastError(told != nil)
	t.judged = s.contentAt
	class := d.profile.classify(text)
	if told != nil && !class.stopsAgent() {
		text, at = cmp.Or(told.message, text), told.at
		class = cmp.Or(told.class, d.profile.classify(text))
	}
	api := class.stopsAgent() || told != nil && told.class != "" || text != "" && (d.alert.cause == byAPI || class != "" && s.showsWork && class != ClassTest && strings.Contains(text, "API"))
	if !api || d.turn.start == 0 && d.inputAt == never && told == nil {
		return false
	}
	t.final, t.statement = true, nil
	d.raiseAPI(at, class, "the turn ended with ", text)
	return true
}

// lastError returns the error message that ends the transcript, if it is new.
// It must be drawn as one, or be vouched for: an answer may speak of errors too.
func (d *Detector) lastError(vouched bool) (string, time.Duration) {
	tail := d.screen.history.Tail(errorReach)
	end := len(tail)
	for i, e := range slices.Backward(tail) {
		if e.At < max(d.turn.start-burstGap, d.inputAt-burstGap, 0) && !e.Marked && e.Starts && end-i > 1 {
			break
		}
		if !e.Starts {
			continue
		}
		l, text := line.Parse(e.Text), joinText(tail[i:end])
		marked := d.profile.matches(ruleError, e.Text) || e.Marked && e.Kind == history.Output
		fresh := e.At > d.api.judged || vouched && e.At >= d.turn.start
		switch {
		case marked && fresh, vouched && fresh && !e.Speaks && d.profile.classify(text).stopsAgent():
			return text, e.At
		case marked, e.Prose, e.Speaks && l.Lead != 0, l.Prompts(), e.Kind != history.Output:
			return "", 0
		}
		end = i
	}
	return "", 0
}

func joinText(entries []history.Entry) string {
	var words []string
	for _, e := range entries {
		words = append(words, line.Parse(e.Text).Body)
	}
	return strings.Join(words, " ")
}

func (d *Detector) raiseAPI(since time.Duration, class Class, lead, text string) {
	// Some attempts of one episode show the cause and some do not.
	if old := d.alert.stuck; d.alert.cause == byAPI && old.Class != "" && (class == "" || old.Reason != APIRetry && class.reason() == APIRetry) {
		class = old.Class
	}
	s := Stuck{Reason: class.reason(), Class: class, Since: since, Evidence: lead + quote(text)}
	if class == ClassRateLimit {
		s.Resets = line.Clean(d.profile.capture(ruleResets, text), maxQuote)
	}
	d.alert.raise(d.now, byAPI, s)
}

// recovered reports whether an API episode is over.
func (d *Detector) recovered() bool {
	t, s := &d.api, &d.screen
	switch {
	case t.reported:
		return t.withdrawn || d.state == Working && s.novelAt > d.alert.stuck.DetectedAt+claimGrace
	case t.retrying:
		return false
	case t.final:
		return d.state == Working && d.turn.worked && d.turn.start > d.alert.stuck.DetectedAt && d.turn.start > t.judged-burstGap
	case d.state != Working:
		// The turn is over; its error, if there is one, is about to be drawn.
		return !d.within(t.retryAt, recoverySettle)
	}
	if d.within(s.novelAt, recoverySettle) && d.now-t.retryAt < recoverySettle {
		return false
	}
	return s.tokensAt > t.retryAt+recoverySettle || d.signals.progressAt > t.retryAt || s.history.Progress(t.retryAt-1, d.now-recoverySettle).Any
}
