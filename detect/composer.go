package detect

import (
	"strings"
	"unicode/utf8"
)

const (
	// maxFooter is how many rows of text may stand under a composer.
	maxFooter = 8
	// maxDraft is how many rows a composer may have.
	maxDraft = 16
)

// inputKind is how sure the shape of an input area makes us that it is one.
type inputKind uint8

const (
	noInput     inputKind = iota
	openLine              // the cursor rests after "Name: ", which unfinished output can do too
	linePrompt            // the cursor rests after "$ " or ">>> "
	composerBox           // an agent's input area, which stays while it works
)

// input is the place where a program takes text, on the rows top to bottom.
type input struct {
	kind        inputKind
	top, bottom int
}

// page is a frame's rows, with what is needed to read their shape.
type page struct {
	Frame
	rows    []*row
	end     int // one past the last row that is not blank
	profile *profile
	prompt  string // the line prompt last seen, by which it is known once a draft follows it
}

// text counts the rows with text in [from, to).
func (p *page) text(from, to int) int {
	n := 0
	for _, r := range p.rows[min(from, to):to] {
		if r.Text != "" {
			n++
		}
	}
	return n
}

// typedAtPrompt reports whether a row is the last line prompt with text after it.
func (p *page) typedAtPrompt(r *row) bool {
	return p.prompt != "" && strings.HasPrefix(r.Text, p.prompt+" ")
}

func (p *page) isRule(i int) bool { return i >= 0 && i < len(p.rows) && p.rows[i].Rule != 0 }

// findInput returns the lowest input area that starts at or under the row from.
func (p *page) findInput(from int) input {
	y := p.Cursor.Y
	if y >= from && y == p.end-1 && !p.isRule(y-1) {
		if kind := p.promptAtCursor(); kind != noInput {
			return input{kind, y, y}
		}
	}
	for i, below := max(p.end-1, y), 0; i >= from && below <= maxFooter+maxDraft; i-- {
		if in, ok := p.composerAt(i); ok && p.footerFits(in) {
			if p.isRule(in.top - 1) {
				in.top--
			}
			return in
		}
		below += p.text(i, i+1)
	}
	return input{}
}

// footerFits reports whether little stands under an input area. A long status line
// or list may stand under one that a rule knows, if the cursor vouches for it.
func (p *page) footerFits(in input) bool {
	vouched := in.top <= p.Cursor.Y && p.Cursor.Y <= in.bottom && p.rows[in.top].is(ruleComposer)
	return vouched || p.text(in.bottom+1, p.end) <= maxFooter
}

func (p *page) promptAtCursor() inputKind {
	r := p.rows[p.Cursor.Y]
	after := p.Cursor.X > r.Indent+utf8.RuneCountInString(r.Text)
	bottomBar := p.Rows[p.Cursor.Y].Highlight == r.Raw && p.Cursor.Y == len(p.rows)-1
	switch {
	case r.Text == "" || r.Depth > 0:
	case r.is(rulePrompt) && p.Cursor.X > 0, r.Prompts() && p.Cursor.X > 0, p.typedAtPrompt(r):
		return linePrompt
	case after && r.Text == "...", bottomBar && p.Cursor.X > 0 && r.Lead == 0:
		return linePrompt // a REPL wants more, or a pager names its file
	case after && strings.ContainsAny(r.Text[len(r.Text)-1:], ":?"):
		return openLine
	}
	return noInput
}

func (p *page) composerAt(i int) (input, bool) {
	r, y := p.rows[i], p.Cursor.Y
	in := input{composerBox, i, i}
	closing := i + 1
	for closing < min(p.end, i+maxDraft) && !p.isRule(closing) {
		closing++
	}
	ruled := p.isRule(i-1) && p.isRule(closing)
	switch {
	case ruled && (r.Prompts() || p.betweenRules(i, closing)):
		in.bottom = closing
	case r.is(ruleComposer), i == y && r.Depth > 0 && p.Cursor.Visible && p.Alt:
		// A block with a bar at its side.
		bordered := r.Depth > 0 || r.Rule != 0
		for bordered && in.top > 0 && p.rows[in.top-1].Depth > 0 && i-in.top < maxDraft {
			in.top--
		}
		for r.Depth > 0 && in.bottom+1 < p.end && (p.rows[in.bottom+1].Depth > 0 || p.isRule(in.bottom+1)) {
			in.bottom++
		}
		if r.Prompts() && p.draftReaches(i, y) {
			in.bottom = max(in.bottom, y)
		}
	case r.Prompts() && p.profile.hasBareComposer(): // the glyph is a part of a draft, or of another field
		return in, false
	case r.Prompts() && p.draftReaches(i, y) && p.Cursor.X > 0:
		in.bottom = y
	case r.Prompts() && p.onlyHints(i+1) && (r.Body == "" || p.text(i+1, p.end) > 0):
	default:
		return in, false
	}
	return in, true
}

// betweenRules reports whether rows with no prompt glyph are a composer all the
// same. A report may be ruled off too, but the cursor then shows, and is under it.
func (p *page) betweenRules(i, closing int) bool {
	const maxPlaceholder = 2
	inside := i <= p.Cursor.Y && p.Cursor.Y < closing
	thin := strings.ContainsRune("─━", p.rows[i-1].Rule) && p.rows[i-1].Rule == p.rows[closing].Rule
	drawnCursor := p.rows[i].Depth > 0 && strings.ContainsAny(p.rows[i].Text, "▋▊▉") && !p.Cursor.Visible
	placeholder := thin && !p.Cursor.Visible && closing-i <= maxPlaceholder && p.rows[i].Rule == 0
	return inside || drawnCursor || placeholder
}

// draftReaches reports whether row y belongs to a draft that starts on row i.
func (p *page) draftReaches(i, y int) bool {
	if y < i || y-i >= maxDraft {
		return false
	}
	for _, r := range p.rows[i+1 : y+1] {
		if r.Rule != 0 || r.Text != "" && r.Indent < p.rows[i].BodyCol {
			return false
		}
	}
	// Output under an echoed prompt leaves the cursor at the bottom; a draft has a footer.
	return y == i || y < p.end-1
}

// onlyHints reports whether nothing but help for keys stands from row i down.
func (p *page) onlyHints(i int) bool {
	for _, r := range p.rows[min(i, p.end):p.end] {
		if r.Text != "" && !r.is(ruleIgnore) && !r.is(ruleInterrupt) {
			return false
		}
	}
	return true
}
