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
	// maxRetryGap is the longest that one attempt may take for the next to belong to the same trouble.
	maxRetryGap = time.Minute
	// statementLife is how long an error that a signal has told of waits for its turn to end.
	statementLife = 5 * time.Second
	// errorReach is how far from the end of the content the error that ended a turn may start, in rows.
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
	judged     time.Duration // content up to this time has been searched for such an error

	printed   string // the retry at the end of the content, as of printedAt
	printedAt time.Duration

	statement *statement
	failure   *statement // the latest in the transcript
	reported  bool       // the alert is a script's, and ends when it says so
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
	t := &d.api
	retry := d.retryText()
	switch {
	case retry != "" && !t.retrying:
		// A gap with nothing achieved in it is just the next attempt.
		t.retrying = true
		if t.retryAt <= d.turn.start || d.screen.history.Progress(t.retryAt-1, d.now-rowSettle).Any || d.now-t.retryAt > maxRetryGap {
			t.retrySince = d.now
		}
	case retry == "" && t.retrying:
		t.retrying, t.retryAt = false, d.now
	}
	switch {
	case d.failedTurn():
	case t.retrying && !d.within(t.retrySince, retryPatience):
		class := d.profile.classify(retry)
		if class == "" {
			// Some agents print the error, and show only the countdown in their status line.
			text, _ := d.lastError(d.turn.start, false)
			class = d.profile.classify(text)
		}
		t.final = false
		d.raiseAPI(t.retrySince, class, "retrying for "+brief(d.now-t.retrySince)+": ", retry)
	case d.alert.cause == byAPI && d.recovered():
		t.final, t.reported, t.withdrawn = false, false, false
		d.alert.clear(d.now, byAPI)
	}
}

// retryText returns the words of a retry under way. In the content they must
// name an API error, since a script that retries anything else is in a loop,
// and must not be mere interruptions of work that goes on.
func (d *Detector) retryText() string {
	t, s := &d.api, &d.screen
	if d.state != Working || s.status.retry != "" {
		return s.status.retry
	}
	if d.retriesUnseen() {
		return t.failure.message
	}
	if t.printedAt != s.contentAt {
		t.printed, t.printedAt = "", s.contentAt
		tail := s.history.Tail(retryReach)
		if s.input.kind == composerBox {
			tail = d.profile.noticeIn(s.history.Tail(errorReach))
		}
		text := joinText(tail)
		ofAPI := d.profile.matches(ruleRetry, text) && (d.profile.classify(text).stopsAgent() || d.profile.matches(ruleAPIRetry, text))
		if ofAPI && s.history.Progress(d.now-retryPatience, d.now).Moments < recoveryMoments {
			t.printed = text
		}
	}
	return t.printed
}

// retriesUnseen reports whether an agent has worked on, with nothing to show for it, since its transcript told of an error in this turn.
func (d *Detector) retriesUnseen() bool {
	f, s := d.api.failure, &d.screen
	return f != nil && f.at > d.turn.start && s.busy() != nil && max(s.novelAt, s.tokensAt, d.signals.progressAt) <= f.at
}

// noticeIn returns the agent's own latest notice of a retry, if no more than
// its present step has been drawn since. Answers and tools speak of retries too, but do not open with it.
func (p *profile) noticeIn(tail []history.Entry) []history.Entry {
	for i, e := range slices.Backward(tail) {
		if l := line.Parse(e.Text); !e.Boxed && !strings.ContainsRune("⎿└-", l.Lead) && p.matches(ruleRetryNotice, l.Body) {
			end := i + 1
			for end < len(tail) && !tail[end].Starts && !p.matches(ruleRetryNotice, tail[end].Text) {
				end++
			}
			if slices.ContainsFunc(tail[end:], func(later history.Entry) bool { return later.First > e.At }) {
				return nil
			}
			return tail[i:end]
		}
	}
	return nil
}

// failedTurn raises an error that has ended a turn, as a signal or the content tells it.
func (d *Detector) failedTurn() bool {
	t, s := &d.api, &d.screen
	if t.statement != nil && d.now-t.statement.at > statementLife {
		t.statement = nil
	}
	told, retried := t.statement, d.alert.cause == byAPI
	// Rows drawn during a resize are dated as old. If the turn ended then, its error may be among them.
	hidden := d.turn.finished && d.turn.endedAt > t.judged && s.reflowedAt > d.turn.start
	switch {
	case told != nil && told.reported:
		t.statement, t.reported, t.final = nil, true, true
		d.raiseAPI(told.at, told.class, "it reported ", told.message)
		return true
	case d.state == Working, d.state == Starting:
		return false
	case told != nil:
	case d.state == Waiting, s.contentAt <= t.judged && !hidden, !s.showsWork && !retried:
		return false
	case !d.turn.finished && d.inputAt == never:
		return false // a resumed conversation shows its old errors
	}
	text, at := d.lastError(t.judged, told != nil)
	t.judged = max(t.judged, s.contentAt)
	if hidden {
		t.judged = max(t.judged, d.turn.endedAt)
		if text == "" {
			text, _ = d.lastError(history.Old-1, false)
			at = d.turn.endedAt
		}
	}
	class := d.profile.classify(text)
	if told != nil && !class.stopsAgent() {
		text, at = cmp.Or(told.message, text), told.at
		class = cmp.Or(told.class, d.profile.classify(text))
	}
	// A script may end on any error; of an agent's, only those of its connection to the model count.
	connection := s.showsWork && (class == ClassNetwork || d.profile.matches(ruleAPIError, text))
	stated, lastAttempt := told != nil && told.class != "", retried && text != ""
	if !stated && !class.stopsAgent() && !connection && !lastAttempt {
		return false
	}
	t.final, t.statement = true, nil
	d.raiseAPI(at, class, "the turn ended with ", text)
	return true
}

// lastError returns the error message that ends the content, if it came after since.
// It must be drawn as one, or be vouched for: an answer may speak of errors too.
func (d *Detector) lastError(since time.Duration, vouched bool) (string, time.Duration) {
	tail := d.screen.history.Tail(errorReach)
	end := len(tail)
	for i, e := range slices.Backward(tail) {
		if !e.Starts {
			continue
		}
		l, text := line.Parse(e.Text), joinText(tail[i:end])
		marked := d.profile.matches(ruleError, e.Text) || e.Marked && e.Kind == history.Output
		fresh := e.At > since || vouched && e.At >= d.turn.start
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
	if old := d.alert.stuck; d.alert.cause == byAPI && old.Class != "" {
		if class == "" || old.Reason != APIRetry && class.reason() == APIRetry {
			class = old.Class
		}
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
		return d.state == Working && d.turn.worked && d.turn.start > d.alert.stuck.DetectedAt
	case d.state != Working:
		// The turn is over; its error, if there is one, is about to be drawn.
		return !d.within(max(t.retryAt, d.turn.endedAt), recoverySettle)
	}
	if d.within(s.novelAt, recoverySettle) && d.now-t.retryAt < recoverySettle {
		return false
	}
	return s.tokensAt > t.retryAt+recoverySettle || d.signals.progressAt > t.retryAt || s.history.Progress(t.retryAt-1, d.now-recoverySettle).Any
}
