package detect

import (
	"slices"
	"strings"
	"time"

	"tiller/detect/internal/history"
	"tiller/detect/internal/line"
)

const (
	// echoWindow is how long after a key new text may be only its echo, or a completion list.
	echoWindow = 500 * time.Millisecond
	// composerGap is how long a composer may be missing while it is drawn again.
	composerGap = 600 * time.Millisecond
	// toolReach is how near the end of the content a running tool is shown, in rows.
	toolReach = 4
)

// screenReader reads frames, and keeps what the latest says and when things last happened.
type screenReader struct {
	cache   rowCache
	history *history.History
	motion  []motion
	page    page
	held    *Frame // a frame that lacks the composer, set aside in case it is half drawn
	heldAt  time.Duration
	spare   []history.Entry

	input    input
	status   status
	tool     *row // shows a tool running
	dialog   *sighting
	opened   *sighting // the dialog as it first looked
	openedAt time.Duration
	habits

	mode       string // see InputState
	background background
	toolTickAt time.Duration // the running tool's row was last animated

	drawnAt     time.Duration // anything changed
	novelAt     time.Duration // the content said something new
	contentAt   time.Duration // it said something new or grew
	grewAt      time.Duration // it grew, with no status line or new composer to explain it
	unaskedAt   time.Duration // it did either, and not as an echo
	tokensAt    time.Duration // the token count rose
	toolEndedAt time.Duration
	reflowedAt  time.Duration // it was drawn again after a resize
	movingAt    time.Duration // something other than a status line was animated
	burst       int           // frames with unasked content, with no long gap between them
}

// habits is what has been learnt of the program in the foreground.
type habits struct {
	showsWork   bool // it shows a status line when it works, so with none it is not working
	showsInput  bool // it has a prompt or composer, likewise
	hintVaries  bool // its footer has been seen without an offer to interrupt
	keepsCursor bool // its cursor rests in its composer, so elsewhere it means that something else has the keyboard
	vim         Vim
}

// use changes the rules, and with newProgram forgets the habits of the last.
func (s *screenReader) use(p *profile, newProgram bool) {
	if s.history == nil {
		*s = screenReader{
			history: history.New(), cache: rowCache{miner: line.NewMiner()},
			drawnAt: never, novelAt: never, contentAt: never, grewAt: never, unaskedAt: never, tokensAt: never, movingAt: never, toolTickAt: never,
		}
	}
	s.cache.use(p)
	if newProgram {
		s.habits = habits{showsWork: p.agent(), hintVaries: p.agent()}
	}
}

// reread applies new rules to the frame last read.
func (s *screenReader) reread(c *clock, inputAt time.Duration) {
	if f := s.page.Frame; f.Rows != nil && s.held == nil {
		f.Scrolled, f.Lines, f.Resized = nil, 0, true
		habits := s.habits // the frame may be the last program's
		s.read(c.now, s.newPage(f), inputAt)
		s.habits = habits
	}
}

func (s *screenReader) see(c *clock, f Frame, inputAt time.Duration) {
	if len(f.Rows) == 0 {
		return
	}
	p := s.newPage(f)
	if s.input.kind == composerBox && f.Lines == 0 && p.findInput(0).kind == noInput && p.findDialog() == nil {
		if s.held == nil {
			s.heldAt = c.now
		}
		s.held = &f
		return
	}
	s.read(c.now, p, inputAt)
}

func (s *screenReader) releaseHeld(c *clock, inputAt time.Duration) {
	if s.held != nil && !c.within(s.heldAt, composerGap) {
		s.read(c.now, s.newPage(*s.held), inputAt)
	}
}

func (s *screenReader) newPage(f Frame) page {
	p := page{Frame: f, rows: make([]*row, len(f.Rows)), profile: s.cache.profile, prompt: s.page.prompt}
	p.Cursor.Y = max(0, min(f.Cursor.Y, len(f.Rows)-1))
	for i, r := range f.Rows {
		p.rows[i] = s.cache.get(r.Text)
		if !p.rows[i].Blank() {
			p.end = i + 1
		}
	}
	return p
}

func (s *screenReader) read(now time.Duration, p page, inputAt time.Duration) {
	before, tokens := s.page, s.status.tokens
	hadComposer := s.input.kind == composerBox
	s.held = nil
	if !p.Resized && (p.Lines > 0 || !slices.EqualFunc(p.rows, before.rows, sameText)) {
		s.drawnAt = now
	}
	s.motion = p.trackMotion(now, s.motion)
	s.input, s.status = input{}, status{}
	s.dialog = s.unanswered(now, &p, inputAt)
	if s.dialog != nil {
		s.status.at = s.dialog.top
	} else {
		s.input = p.findInput(0)
		s.status = p.findStatus(now, s.input, s.motion, func(from int) bool {
			return len(before.rows) == len(p.rows) && slices.EqualFunc(p.rows[from:], before.rows[from:], sameShape)
		})
	}
	s.mode = s.readMode(&p)
	if s.input.kind == composerBox {
		s.background.read(now, &p, s.input, s.busy() != nil)
	}
	s.learn(now, &p, tokens)
	s.record(now, &p, inputAt)
	if s.busy() != nil || s.input.kind == composerBox && !hadComposer {
		s.burst, s.grewAt = 0, never // new rows that come with a status line or a first composer are no further sign of work
	}
	p.Scrolled = nil
	s.page = p
	hadTool := s.tool != nil
	s.tool = s.runningTool(now)
	if hadTool && s.tool == nil && !p.Resized {
		s.toolEndedAt = now
	}
	if i := slices.Index(p.rows, s.tool); i >= 0 && s.tool.Spins() && s.motion[i].ticks >= minTicks {
		s.toolTickAt = s.motion[i].at
	}
}

// unanswered returns the page's dialog, unless a script has left it on the screen and printed on below it.
func (s *screenReader) unanswered(now time.Duration, p *page, inputAt time.Duration) *sighting {
	found := p.findDialog()
	switch {
	case found == nil || s.opened == nil || identity(found) != identity(s.opened) || found.trailer < s.opened.trailer:
		s.opened, s.openedAt = found, now
	case found.trailer > s.opened.trailer && inputAt >= s.openedAt && (!p.Resized || s.dialog == nil):
		return nil
	}
	return found
}

func sameText(a, b *row) bool  { return a.Raw == b.Raw }
func sameShape(a, b *row) bool { return a.shape == b.shape }

func (s *screenReader) learn(now time.Duration, p *page, tokens float64) {
	if s.input.kind == linePrompt && p.rows[s.input.top].is(rulePrompt) && !p.typedAtPrompt(p.rows[s.input.top]) {
		p.prompt = p.rows[s.input.top].Text
	}
	s.showsInput = s.showsInput || (s.input.kind >= linePrompt || s.dialog != nil) && p.profile.name != shellProfile
	s.hintVaries = s.hintVaries || s.input.kind == composerBox && s.status.hint == nil
	s.showsWork = s.showsWork || s.busy() != nil && (s.showsInput || s.busy().is(ruleInterrupt))
	if s.status.tokens > tokens {
		s.tokensAt = now
	}
	if s.status.moving != nil {
		s.movingAt = now
	}
}

// record adds the frame's content to the history.
func (s *screenReader) record(now time.Duration, p *page, inputAt time.Duration) {
	text := paragraphs{cache: &s.cache, agent: s.showsWork, entries: s.spare[:0]}
	motion := history.Redrawn
	switch {
	case p.Resized:
		motion, s.reflowedAt = history.Reflowed, now
	case p.Lines > 0 && !p.Cleared && !p.Alt:
		motion = history.Scrolled
		for _, r := range p.Scrolled {
			text.add(s.cache.get(r.Text), false)
		}
	}
	offScreen := len(text.entries)
	for i, r := range p.rows[:s.status.at] {
		if side := p.Rows[i].Side; side > 0 && (p.Alt || s.input.kind == composerBox) {
			r = s.cache.get(r.Raw[:len(r.Raw)-side])
		}
		text.add(r, p.Rows[i].Red)
	}
	// A plain program may show its progress beside its spinner; an agent shows random verbs there.
	if r := s.status.row; r != nil && !s.showsWork && strings.ContainsAny(line.Template(r.Body), "0123456789/.") {
		text.add(r, false)
	}
	change := s.history.Update(now, text.entries, len(text.entries)-offScreen, motion)
	s.spare = text.entries
	if change.Novel {
		s.novelAt = now
	}
	if change.Grew {
		s.grewAt = now
	}
	if !change.Novel && !change.Grew {
		return
	}
	s.contentAt = now
	if now-inputAt <= echoWindow {
		return
	}
	if now-s.unaskedAt > burstGap {
		s.burst = 0
	}
	// An agent's logo or notice may change in place; its work makes the content longer.
	s.unaskedAt = now
	if change.Grew || s.input.kind != composerBox && !s.showsWork {
		s.burst++
	}
}

// bareComposer reports whether a program on the main screen has said nothing above its composer.
func (s *screenReader) bareComposer() bool {
	return s.input.kind == composerBox && !s.page.Alt &&
		!slices.ContainsFunc(s.page.rows[:s.input.top], func(r *row) bool { return r.Text != "" && !r.is(ruleIgnore) })
}

// busy returns the row that says the program is working, or nil.
func (s *screenReader) busy() *row {
	// What Esc cancels in a field such as a search is no turn.
	if s.status.row == nil && s.hintVaries && s.mode != modeAway {
		return s.status.hint
	}
	return s.status.row
}

// runningTool returns the row that shows an agent's tool running, or nil.
func (s *screenReader) runningTool(now time.Duration) *row {
	if !s.showsWork {
		return nil
	}
	rows, n := s.page.rows, 0
	for i := s.page.end - 1; i >= 0; i-- {
		r := rows[i]
		if i < s.status.at && r.Text != "" {
			n++
		}
		if r == s.status.row {
			// Its first words may be a random verb: "Running in circles…".
			if _, details, ok := strings.Cut(r.Text, "("); ok && s.cache.profile.matches(ruleRunning, "("+details) {
				return r
			}
			continue
		}
		// A spinner marks a call as running however much output follows it.
		if (n <= toolReach || r.Spins()) && r.is(ruleRunning) && !r.Sentence() {
			return r
		}
		// So does a timer of its own, apart from the status line's.
		if i < s.status.at && s.busy() != nil && s.motion[i].isTimer(now) && !r.is(ruleThinking) {
			return r
		}
	}
	return nil
}
