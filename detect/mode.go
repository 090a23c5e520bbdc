package detect

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// What is said of a mode that no rule names.
const (
	modeUnknown = "an input that is not known to take prompts"
	modeAway    = "a view or field outside its composer"
	modeVim     = "vim's normal mode"
)

const (
	// needsCursor is the means of a ready rule that holds only while the cursor is in the composer.
	needsCursor = "cursor"
	// needsBare is for a composer with no glyph to know it by. It must also be ruled off, and have no field of its own.
	needsBare = "bare"
	// panelReach is how many rows of text above a composer may belong to a panel that it has opened.
	panelReach = 5
)

// Vim is the mode of a composer that has vim keys. It is empty for any other.
type Vim string

// The modes. Visual and the rest count as normal: letters are commands in all of them.
const (
	VimInsert Vim = "insert"
	VimNormal Vim = "normal"
)

// inputView is an input area as the rules about modes see it.
type inputView struct {
	text         string // its rows that have any, one to a line
	glyph        string // what opens the first of them
	above, below []*row // the rows near it
	cursorIn     bool   // the cursor rests in it
	cursorShown  bool   // and can be seen there, be it the terminal's or a drawn one
	bare         bool   // it is ruled off above and below, and the cursor is not at the start of a field that has a glyph
	atStart      bool   // and stands where a draft would begin, so that any words are a placeholder
}

func (p *page) viewInput(in input) inputView {
	top := in.top
	for n := 0; top > 0 && n < panelReach; top-- {
		n += p.text(top-1, top)
	}
	v := inputView{above: p.rows[top:in.top], below: p.rows[min(in.bottom+1, p.end):p.end]}
	var lines []string
	head := in.top
	for i := in.top; i <= in.bottom; i++ {
		if p.rows[i].Text == "" {
			continue
		}
		if lines == nil {
			head = i
		}
		lines = append(lines, p.rows[i].Text)
	}
	v.text = strings.Join(lines, "\n")
	first, cursor := p.rows[head], p.Cursor
	if first.Lead != 0 {
		v.glyph = string(first.Lead)
	}
	// An agent that draws its own cursor parks the hidden one there, for input methods.
	// In a box with no glyph, a hidden cursor may just be where drawing ended.
	onItsRows := in.top <= cursor.Y && cursor.Y <= in.bottom && !p.isRule(cursor.Y)
	if first.is(rulePlaceholder) {
		onItsRows = cursor.Y == head // a field in the footer may look like a later row of a draft
	}
	drawn := utf8.RuneCountInString(p.Rows[cursor.Y].Highlight) == 1
	v.cursorIn = onItsRows && (cursor.Visible || drawn || v.glyph != "" && cursor.X > first.Indent)
	v.cursorShown = v.cursorIn && (cursor.Visible || drawn)
	v.atStart = v.cursorIn && cursor.Y == head && cursor.X <= first.Indent+len("> ")
	inField := p.rows[cursor.Y].Prompts() && cursor.X <= p.rows[cursor.Y].Indent+len("> ")
	v.bare = p.isRule(in.top) && p.isRule(in.bottom) && !inField
	return v
}

// withoutDraft returns what the agent itself has drawn in its input area, as far as that can be told.
func (v inputView) withoutDraft() string {
	if v.glyph == "" || v.atStart {
		return v.text
	}
	return v.glyph
}

// readMode returns InputState.Mode for a page, and learns the habits that this takes.
func (s *screenReader) readMode(p *page) string {
	if s.input.kind != composerBox && s.vim == VimInsert {
		s.vim = "" // a page of settings may switch vim keys off
	}
	if s.input.kind == noInput {
		return ""
	}
	v := p.viewInput(s.input)
	if s.input.kind == composerBox {
		s.vim = nextVim(s.vim, p.profile, v)
		s.keepsCursor = s.keepsCursor || v.cursorShown && v.atStart && len(v.below) > 0
		if name := p.profile.means(ruleMode, v.text); name != "" {
			return name
		}
	}
	if !p.profile.knowsComposer() {
		return ""
	}
	// Hints and marks come and go while text is typed, and a draft holds the queue by itself.
	drafting := v.cursorIn && !v.atStart && v.glyph != ""
	if name := v.namedNearby(p.profile); name != "" && !drafting {
		return name
	}
	ready := p.profile.find(ruleReady, v.withoutDraft())
	switch {
	case ready == nil, ready.means == needsBare && !v.bare:
		return modeUnknown
	case !v.cursorIn && (s.keepsCursor || ready.means != ""):
		return modeAway
	case s.vim == VimNormal && !drafting:
		return modeVim
	}
	return ""
}

// namedNearby returns the mode that a row under or above the input tells of, or "".
func (v inputView) namedNearby(p *profile) string {
	if name := meansOfAny(p, ruleModeBelow, v.below); name != "" {
		return name
	}
	return meansOfAny(p, ruleModeAbove, v.above)
}

func meansOfAny(p *profile, kind ruleKind, rows []*row) string {
	for _, r := range rows {
		if r.is(kind) {
			return p.means(kind, r.Text)
		}
	}
	return ""
}

// nextVim follows the marks of vim keys. Like vim itself, an agent may mark only insert mode.
func nextVim(before Vim, p *profile, v inputView) Vim {
	// A slash command may switch vim keys off. If it does not, the mark is seen again.
	draft := strings.TrimSpace(strings.TrimPrefix(v.text, v.glyph))
	if strings.HasPrefix(draft, "/") {
		return ""
	}
	if marked := meansOfAny(p, ruleVim, v.below); marked != "" {
		return Vim(marked)
	}
	if marked := p.means(ruleVim, v.text); marked != "" && v.atStart {
		return Vim(marked)
	}
	// An i that shows as a letter proves that they are off.
	if before == "" || before == VimNormal && draft == "i" {
		return ""
	}
	return VimNormal
}

// knowsComposer reports whether the profile says what its agent's own composer looks like.
func (p *profile) knowsComposer() bool {
	return p.agent() && slices.ContainsFunc(p.own, func(r *rule) bool { return r.kind == ruleReady })
}

func (p *profile) hasBareComposer() bool {
	return slices.ContainsFunc(p.byKind[ruleReady], func(r *rule) bool { return r.means == needsBare })
}
