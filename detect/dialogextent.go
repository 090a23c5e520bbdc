package detect

import (
	"slices"
	"strings"

	"tiller/detect/internal/line"
)

// dialogTop finds the first row of the dialog whose choices start at first, and whether a border marks it.
func (p *page) dialogTop(first int) (top int, framed bool) {
	if depth := p.rows[min(first, len(p.rows)-1)].Depth; depth > 0 {
		for top = first; top > 0 && p.rows[top-1].Depth >= depth; {
			top--
		}
		// A bar may hang from the question itself.
		if top > 0 && top == first && p.rows[top-1].Text != "" {
			top--
		}
		return top, true
	}
	if top = p.questionOverCommand(first); top >= 0 {
		return top, false
	}
	top, framed = p.looseTop(first)
	if !framed {
		top = p.lineStart(top)
	}
	return top, framed
}

// lineStart returns the row on which the line that row i is a part of begins.
func (p *page) lineStart(i int) int {
	for i > 0 && p.rows[i].Lead == 0 && line.Wraps(&p.rows[i-1].Line, &p.rows[i].Line, p.Cols) {
		i--
	}
	return i
}

// startsContent reports whether a row begins an entry of the conversation, which no dialog reaches above.
func (r *row) startsContent() bool {
	return r.Indent == 0 && r.Lead != 0 && !strings.ContainsRune("$?", r.Lead)
}

// questionOverCommand finds an agent's own opening of a dialog that has no border, however
// long the rest is. It takes the highest, since a command can hold any words. It returns -1 for none.
func (p *page) questionOverCommand(first int) int {
	top := -1
	for i := first - 1; i >= 0 && !p.rows[i].startsContent() && (p.rows[i].Rule == 0 || p.rows[i].Indent > 0); i-- {
		if p.rows[i].is(ruleOpening) {
			top = i
		}
	}
	return top
}

// looseTop is dialogTop for a dialog with no bar at its side, and no opening that a rule knows.
func (p *page) looseTop(first int) (top int, framed bool) {
	top, fenced, asked := -1, false, false
	for i, n := first-1, 0; i >= 0; i-- {
		switch r := p.rows[i]; {
		case r.Rule == '╌':
			fenced, n = !fenced, 0
		case fenced:
		case r.Rule != 0 && p.text(i, first) > 0:
			return i, true
		case r.Text == "":
		case r.startsContent() && top >= 0, n > questionReach:
			return top, false // the content
		default:
			// Without a border the dialog starts at its question, or else at the paragraph above the choices.
			question := line.ThroughQuestion(r.Body) != "" && r.Lead != '$'
			n++
			opens := question && (!asked || p.profile.means(ruleDialog, p.unwrap(p.rows[p.lineStart(i) : i+1])[0].Text) == KindPermission)
			if opens || !asked && (top < 0 || top == i+1) {
				top, asked = i, question
			}
		}
	}
	if fenced {
		return 0, true
	}
	return max(top, 0), false
}

// hidesPart reports whether a dialog says that a part of it is hidden, or its shape shows that.
func (p *page) hidesPart(s *sighting, first int) bool {
	// clippedHeight is the height from which a box that clips without a sign may be full.
	const clippedHeight = 13
	switch {
	case p.says(ruleFold, s.top, p.end):
		return true
	case s.File:
		return false // its path is whole, and the rest is only an excerpt
	case slices.ContainsFunc(p.rows[s.top:first], func(r *row) bool { return r.is(ruleGap) }):
		return true
	case p.says(ruleCrops, s.top, first) && slices.ContainsFunc(indentedRows(p.rows[s.top:first]), p.nearsEdge):
		return true
	case p.says(ruleClips, first, p.end):
		return p.end-s.top >= clippedHeight
	}
	lines := slices.DeleteFunc(p.unwrap(p.rows[s.top:first]), func(r *row) bool { return r.Text == "" })
	if s.Subject != "" && len(lines) > 0 && (line.Asks(lines[0].Text) || lines[0].Lead == '$') {
		return false // it opens with its question or its command
	}
	if p.profile.agent() && s.Subject == "" && s.asksLeave() {
		// Whatever stands above the question may be the end of a command, unless something marks a start.
		mark := slices.IndexFunc(p.rows[:first], func(r *row) bool {
			return r.Rule != 0 && r.Rule != '╌' || r.startsContent() || r.is(ruleOpening)
		})
		return p.reachesBottom() && (mark < 0 || p.rows[mark].ClosesBox())
	}
	return p.topIsOff(s.top)
}

func (p *page) nearsEdge(r *row) bool { return r.NearsEdge(p.Cols) }

// asksLeave reports whether a yes lets something be done.
func (d *Dialog) asksLeave() bool { return d.Kind == KindPermission || d.Kind == KindConfirm }

// reachesBottom reports whether the screen is full, so that rows may have left its top.
func (p *page) reachesBottom() bool {
	// maxBlankBelow is how many rows a program leaves free under a dialog.
	const maxBlankBelow = 2
	return p.end >= len(p.rows)-maxBlankBelow
}

// topIsOff reports whether a dialog that starts on row top fills the screen, with nothing to show that it starts there.
func (p *page) topIsOff(top int) bool {
	startSeen := p.isRule(top) || p.isRule(top-1) || p.text(0, top) > 0 || top > 0 && p.rows[top].Depth > 0
	return !startSeen && p.reachesBottom() && p.end-top > len(p.rows)/2
}
