package detect

import (
	"slices"
	"strings"
	"unicode/utf8"

	"tiller/config/plain"
	"tiller/detect/internal/line"
	"tiller/detect/internal/menu"
)

// The words for pages that have none of their own on show.
const (
	reviewQuestion = "Submit these answers?"
	hiddenQuestion = "It needs you"
	submitLabel    = "Submit"
)

// isForm reports whether a dialog is a page of the questions that a model puts, whose words may be any at all.
func (s *sighting) isForm(p *profile, lines []*row) bool {
	isFormOption := func(o Option) bool { return o.Tickable || p.means(ruleDialog, o.Label) == KindQuestion }
	return anyIs(ruleHeader, lines) || slices.ContainsFunc(s.Options, isFormOption) || s.MoreOptions
}

// readFormPage takes all that stands between a page's header and its options for the question.
func (p *page) readFormPage(s *sighting, block []*row) {
	headed := false
	for i, r := range slices.Backward(block) {
		if r.is(ruleHeader) {
			block, headed = block[i+1:], true
			break
		}
	}
	gap := anyIs(ruleGap, block)
	block = slices.DeleteFunc(slices.Clone(block), func(r *row) bool { return r.is(ruleGap) || r.is(ruleReview) })
	if len(s.Options) > 0 && s.Options[0].Meaning == MeaningSubmit {
		s.Question, s.Excerpt = reviewQuestion, plain.Spaced(strings.Join(textsOf(p.unwrap(block)), "\n"))
		return
	}
	text := ""
	for _, words := range textsOf(block) {
		text = line.Join(text, words)
	}
	s.Question = line.Clean(text, maxQuestion)
	if utf8.RuneCountInString(text) > maxQuestion {
		s.Excerpt = plain.Spaced(text)
	}
	s.Truncated = gap || text == "" || !headed && p.topIsOff(s.top) || p.says(ruleFold, s.top, p.end)
	if text == "" {
		s.Question = hiddenQuestion
	}
}

// addSubmit gives a checklist the option that hands it in, where no row on show does that.
// With no key, it is a row further down the list.
func (p *page) addSubmit(s *sighting, m *menu.Menu) {
	if !m.Checklist() || s.offers(MeaningSubmit) {
		return
	}
	submit := Option{N: s.Options[len(s.Options)-1].N + 1, Label: submitLabel, Meaning: MeaningSubmit}
	switch {
	case p.says(ruleNextPage, m.Last+1, p.end):
		submit.Key = "tab"
	case m.Scrolls:
	case s.MoreOptions:
		return // the way to hand it in is off the screen too
	default:
		submit.Key = "enter"
	}
	s.Options = append(s.Options, submit)
}

// findPageInBox finds a dialog with no menu on show, in a box at the bottom: the review
// of a form, a field for text such as an API key, or one that is taller than the pane.
func (p *page) findPageInBox() *sighting {
	last := p.end - 1
	for last >= 0 && p.rows[last].Text == "" {
		last--
	}
	if last < 0 || p.rows[last].Depth == 0 {
		return nil
	}
	s := &sighting{firm: true}
	s.top, _ = p.dialogTop(last)
	box, footer := p.rows[s.top:last+1], last
	for footer > s.top && p.rows[footer-1].Text != "" {
		footer--
	}
	keys := p.says(ruleHint, footer, p.end) || p.says(ruleForm, footer, p.end)
	tooTall := p.runsOffTheBottom(s.top)
	switch {
	case anyIs(ruleReview, box) && (keys || tooTall && anyIs(ruleHeader, box)):
		s.Kind, s.Layout = KindQuestion, LayoutKeys
		s.Options = []Option{{N: 1, Label: submitLabel, Meaning: MeaningSubmit, Key: "enter"}}
		if !keys {
			footer = last + 1
		}
		p.readFormPage(s, p.rows[s.top:footer])
	case p.isRule(p.end-1) && p.says(ruleForm, footer, p.end):
		i := slices.IndexFunc(box, func(r *row) bool { return r.Text != "" })
		s.Question = line.Clean(box[i].Body, maxQuestion)
		s.classify(p.profile, s.Question)
	case tooTall && (anyIs(ruleOpening, box) || anyIs(ruleHeader, box)):
		s.MoreOptions = true
		p.readBlock(s, len(p.rows))
		s.Truncated = !s.File
	case p.profile.agent() && p.isRule(p.end-1) && p.topIsOff(s.top) && p.hinted(s.top):
		// Only its keys and its small print are left on the screen.
		s.Question, s.Truncated, s.MoreOptions = hiddenQuestion, true, true
		s.classify(p.profile, strings.Join(textsOf(p.unwrap(box)), "\n"))
	default:
		return nil
	}
	return s
}
