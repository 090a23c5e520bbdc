package detect

import (
	"strconv"
	"strings"
	"time"

	"tiller/detect/internal/line"
)

const (
	// statusReach is how far a to-do list or queued input may push the status line up, in rows of text.
	statusReach = 16
	// tickGap is the longest time between two frames of a spinner or timer.
	tickGap = 2500 * time.Millisecond
	// maxFlourish is how long a logo may move above a composer without being taken for work.
	maxFlourish = 4 * time.Second
	// minTicks tells an animation from a row that was corrected once.
	minTicks = 2
)

// status is what the live area says of work under way.
type status struct {
	row    *row   // the status line, if there is one
	at     int    // where the live area starts: at the status line, or else at the input area
	hint   *row   // a footer that offers to interrupt
	moving *row   // any other row that is animated
	retry  string // the text of a retry under way
	tokens float64
}

// motion is the animation of one row: its text changes and its shape does not.
type motion struct {
	row       *row
	ticks     int
	since, at time.Duration // the first and the last tick
	counts    bool          // its words changed, as a timer's do, and not just its glyph
}

func (m motion) couldBeLogo(now time.Duration) bool {
	return !line.HasWords(m.row.Text) || !m.row.Spins() && now-m.since <= maxFlourish
}

// isTimer reports whether the row's words are still counting.
func (m motion) isTimer(now time.Duration) bool {
	return m.counts && m.ticks >= minTicks && now-m.at < tickGap
}

// trackMotion compares the page with the one before, row by row.
func (p *page) trackMotion(now time.Duration, before []motion) []motion {
	after := make([]motion, len(p.rows))
	for i, r := range p.rows {
		after[i] = motion{row: r, at: never}
		if i >= len(before) || p.Resized {
			continue
		}
		switch b := before[i]; {
		case b.row.shape != r.shape || r.Text == "":
		case b.row.Text == r.Text:
			after[i] = b
		case p.Lines > 0:
			// A log whose lines differ only in their time is scrolling, not spinning.
		case now-b.at > tickGap:
			after[i] = motion{r, 1, now, now, b.row.Body != r.Body}
		default:
			after[i] = motion{r, b.ticks + 1, b.since, now, b.row.Body != r.Body}
		}
	}
	return after
}

// findStatus looks above and below the input area. Words alone do not make a
// status line, because an answer may quote one: it must be animated, or be the
// last thing said. calm says that the content under it has not changed.
func (p *page) findStatus(now time.Duration, in input, moves []motion, calm func(from int) bool) status {
	s := status{at: p.end}
	if in.kind != noInput {
		s.at = in.top
	}
	if p.profile.name == shellProfile {
		return s
	}
	last := true
	for i, n := s.at-1, 0; i >= 0 && n < statusReach && s.row == nil; i-- {
		r, m := p.rows[i], moves[i]
		if r.Text == "" {
			continue
		}
		n++
		animated := m.ticks > 0 && (m.at == now || calm(i+1))
		plainBullet := strings.ContainsRune("*-·|", r.Lead) && !strings.Contains(r.Text, "(")
		retries := animated && r.Depth == 0 && in.kind == composerBox && r.is(ruleRetry)
		switch {
		case (animated || last && !plainBullet) && r.is(ruleWorking), retries:
			s.row, s.at = r, i
		case m.ticks >= minTicks && m.at == now && s.moving == nil && (in.kind == noInput || !m.couldBeLogo(now)):
			s.moving = r
		}
		last = last && (r.Indent > p.Cols/2 || r.is(ruleIgnore) && !r.is(ruleWorking))
	}
	if in.kind == composerBox {
		if title := p.rows[in.top].titleRow(); s.row == nil && title.is(ruleWorking) {
			s.row = title
		}
		for i := in.bottom + 1; i < p.end; i++ {
			switch r := p.rows[i]; {
			case r.is(ruleWorking) || r.is(ruleRetry):
				s.row = r
			case r.is(ruleInterrupt):
				s.hint = r
			}
		}
	}
	if s.row != nil {
		p.readStatus(&s, in)
	}
	return s
}

// readStatus takes the details from the status line and the rows that go with it.
func (p *page) readStatus(s *status, in input) {
	if m := p.profile.groups(ruleTokens, s.row.Text); m != nil {
		s.tokens, _ = strconv.ParseFloat(strings.ReplaceAll(m[1], ",", ""), 64)
		if m[2] != "" {
			s.tokens *= 1000
		}
	}
	if !s.row.is(ruleRetry) {
		return
	}
	const maxDetail = 3
	s.retry = p.profile.without(ruleRetryNoise, s.row.Body)
	for i := s.at; i < p.end; i++ {
		if p.rows[i] != s.row {
			continue
		}
		for j := i + 1; j < min(p.end, i+1+maxDetail); j++ {
			if p.rows[j].Text == "" || p.rows[j].is(ruleIgnore) || in.kind != noInput && j == in.top {
				break
			}
			s.retry += " " + p.rows[j].Body
		}
	}
}
