package detect

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"tiller/detect/internal/line"
	"tiller/detect/internal/menu"
)

// maxTrailer is how many rows that are not key hints may follow a dialog's choices outside a box.
const maxTrailer = 2

// maxUnderKeys is how many may follow a row of keys, which takes the composer's place above an agent's footer.
const maxUnderKeys = 4

// sighting is a dialog as one frame shows it.
type sighting struct {
	Dialog
	top     int    // its first row
	heading string // what it says besides questions and choices
	trailer int    // how much stands after it; more than at first means that it was answered
	plain   bool   // it is known by a program's waiting, not by its words
	firm    bool   // it is not the sort of thing that output passes through
}

// findDialog looks for a dialog that is live: one with no composer under it.
func (p *page) findDialog() *sighting {
	if s := p.findQuestionAtCursor(); s != nil || p.profile.name == shellProfile {
		return s
	}
	if s := p.findMenu(); s != nil {
		return s
	}
	if s := p.findPageInBox(); s != nil {
		return s
	}
	if box, top := p.modal(); box != nil {
		if s := box.findMenu(); s != nil {
			s.top = top
			return s
		}
	}
	return nil
}

func (p *page) findMenu() *sighting {
	lines := make([]*line.Line, p.end)
	for i := range lines {
		lines[i] = &p.rows[i].Line
	}
	screen := menu.Screen{
		Cols:     p.Cols,
		IsHint:   func(text string) bool { return p.profile.matches(ruleHint, text) },
		IsSubmit: func(text string) bool { return Meaning(p.profile.means(ruleOption, text)) == MeaningSubmit },
	}
	for _, m := range menu.Find(lines, screen) {
		if s := p.liveMenu(&m); s != nil {
			return s
		}
	}
	return nil
}

func (p *page) hinted(from int) bool {
	return p.says(ruleHint, from, p.end)
}

// trailerOf counts the lines under a menu that are no part of it. It is false if one says that the program works.
func (p *page) trailerOf(m *menu.Menu) (trailer int, resting bool) {
	boxed := p.rows[m.First].Depth > 0
	for _, r := range p.unwrap(p.rows[m.Last+1 : p.end]) {
		inBox := boxed && r.Depth > 0
		if r.Text == "" || inBox || slices.ContainsFunc([]ruleKind{ruleHint, ruleTrailer, ruleFold, ruleMore}, r.is) {
			continue
		}
		trailer++
		if r.is(ruleWorking) {
			return trailer, false
		}
	}
	return trailer, true
}

// underComposer reports whether a row is in the footer of a ruled composer, where an agent lists its subagents.
func (p *page) underComposer(first int) bool {
	const maxStatus = 4 // rows between the two
	closing := first - 1
	for closing >= 0 && !p.isRule(closing) {
		closing--
	}
	if closing < 0 || p.rows[closing].Rule != '─' || p.text(closing, first) > maxStatus {
		return false
	}
	for i := closing - 1; i > 0 && closing-i <= maxDraft && !p.isRule(i); i-- {
		if p.isRule(i - 1) {
			return p.rows[i].Prompts()
		}
	}
	return false
}

// runsOffTheBottom reports whether row i is in a full-screen program's box that is too tall to show its end.
func (p *page) runsOffTheBottom(i int) bool {
	return p.Alt && !slices.ContainsFunc(p.rows[i:], func(r *row) bool { return r.Depth == 0 }) && !p.hinted(i)
}

// liveMenu tells a live menu from a list in an answer, a draft, or a menu already answered.
func (p *page) liveMenu(m *menu.Menu) *sighting {
	in := p.findInput(m.Last + 1)
	asks := m.Shape == menu.Numbered && in.kind != noInput && p.text(m.Last+1, in.top) == 0 && p.rows[in.top].asksForChoice()
	field := p.isFieldOf(m, in)
	if in.kind != noInput && !asks && !field {
		return nil
	}
	trailer, resting := p.trailerOf(m)
	if field {
		trailer = 0
	}
	if !resting || m.Shape == menu.List && p.underComposer(m.First) {
		return nil
	}
	boxed := p.rows[m.First].Depth > 0
	hints := p.hinted(m.Last) || m.First > 0 && p.rows[m.First-1].is(ruleHint)
	// Without key hints, only a prompt for a number or a box with a pointer excuses text under the choices.
	followed := trailer > 0 && !asks && (!boxed || !m.Pointed())
	if len(m.Choices) == 1 && p.couldBeDraft(m) {
		return nil
	}
	if m.Shape == menu.Keys && trailer <= maxUnderKeys && !p.Cursor.Visible {
		hints = true
	} else if trailer > maxTrailer || !hints && (followed || p.couldBeDraft(m)) {
		return nil
	}
	s := p.describe(m)
	s.trailer, s.firm = trailer, hints || !p.Cursor.Visible
	if m.Shape == menu.Numbered && p.runsOffTheBottom(m.First) && slices.ContainsFunc(s.Options, func(o Option) bool { return o.Selected }) {
		hints, s.MoreOptions = true, true // its hints are under the screen's edge
	}
	if !s.isLive(m, hints, asks) {
		return nil
	}
	p.addSubmit(s, m)
	if asks {
		s.Layout, s.Question = LayoutLine, cmp.Or(s.Question, line.Clean(p.rows[in.top].Text, maxQuestion))
	}
	return s
}

// isFieldOf reports whether an input area is where the selected option takes its words: under the menu's keys, with no footer.
func (p *page) isFieldOf(m *menu.Menu, in input) bool {
	last := m.Choices[len(m.Choices)-1]
	wantsWords := last.Pointed && Meaning(p.profile.means(ruleOption, last.Label)) == MeaningText
	return wantsWords && in.kind == composerBox && in.bottom == p.end-1 && p.isRule(in.top-1) && p.says(ruleHint, m.Last+1, in.top)
}

// couldBeDraft reports whether the choices may be a list that is being typed in a composer.
func (p *page) couldBeDraft(m *menu.Menu) bool {
	ruled := p.isRule(m.First-1) && p.isRule(m.Last+1)
	holdsCursor := p.Cursor.Visible && m.First <= p.Cursor.Y && p.Cursor.Y <= m.Last
	return ruled || holdsCursor && p.rows[m.First].Prompts() && p.Cursor.Y < p.end-1
}

// isLive says whether a menu shows enough for its shape. With asks, a prompt under it wants a number.
func (s *sighting) isLive(m *menu.Menu, hints, asks bool) bool {
	question := line.Asks(s.Question)
	switch m.Shape {
	case menu.Numbered:
		if len(m.Choices) == 1 {
			return hints
		}
		return hints || asks || m.Pointed()
	case menu.List:
		asked := question && (s.firm || s.offers(MeaningNo))
		return hints || m.Radio || asked
	case menu.Keys:
		return question && s.offers(MeaningYes) && s.offers(MeaningNo)
	case menu.Buttons:
		refusable := s.offers(MeaningNo) && (hints || question && s.offers(MeaningYes))
		return refusable || m.Radio && m.Pointed() && question
	}
	return false
}

func (r *row) asksForChoice() bool { return r.is(ruleChoice) && !r.Prompts() }

func (d *Dialog) offers(m Meaning) bool {
	return slices.ContainsFunc(d.Options, func(o Option) bool { return o.Meaning == m })
}

// findQuestionAtCursor finds "Continue? [y/N]" where the answer would be typed.
func (p *page) findQuestionAtCursor() *sighting {
	at := p.end - 1
	if at < 0 || p.Cursor.Y < at || p.Cursor.Y > at+2 {
		return nil
	}
	r := p.rows[at]
	if r.Depth > 0 || r.Prompts() || !r.is(ruleAsk) || p.typedAtPrompt(r) {
		return nil
	}
	// With the cursor under it, a row that lists no answers may be a sentence of the output.
	if (p.Cursor.Y > at+1 || p.Cursor.Y > at && strings.HasSuffix(r.Text, "?")) && !answers().MatchString(r.Text) {
		return nil
	}
	s := &sighting{top: at, trailer: p.Cursor.Y - at, firm: p.Cursor.Y == at}
	p.describeLine(s, at)
	return s
}

// modal returns the inside of a box that floats over a full-screen program, and its first row.
func (p *page) modal() (*page, int) {
	const minMargin = 4 // a box nearer the edge is part of the content
	if !p.Alt {
		return nil, 0
	}
	for top, r := range p.rows {
		before, rest, _ := strings.Cut(r.Raw, "╭─")
		edge, _, closed := strings.Cut(rest, "╮")
		left := utf8.RuneCountInString(before)
		if !closed || left < minMargin {
			continue
		}
		right := left + utf8.RuneCountInString(edge) + len("+-+")
		box := &page{Frame: Frame{Cols: right - left, Alt: true}, profile: p.profile}
		for i := top; i < p.end; i++ {
			cells := []rune(p.rows[i].Raw)
			text := string(cells[min(left, len(cells)):min(right, len(cells))])
			box.rows = append(box.rows, &row{Line: line.Parse(text), profile: p.profile})
			box.Rows = append(box.Rows, p.Rows[i])
			box.end = len(box.rows)
			if strings.HasPrefix(text, "╰") {
				if box.hinted(0) {
					return box, top
				}
				break
			}
		}
	}
	return nil, 0
}
