package detect

import (
	"slices"

	"tiller/detect/internal/line"
)

// says reports whether a rule matches one of the rows in [from, to), or a line that they are parts of.
func (p *page) says(kind ruleKind, from, to int) bool {
	rows := p.rows[min(from, to):to]
	return anyIs(kind, rows) || anyIs(kind, p.unwrap(rows))
}

func anyIs(kind ruleKind, rows []*row) bool {
	return slices.ContainsFunc(rows, func(r *row) bool { return r.is(kind) })
}

// unwrap joins the rows that a program has wrapped, so that what they say does not depend on the width.
func (p *page) unwrap(rows []*row) (lines []*row) {
	for i, r := range rows {
		if i == 0 || !line.Wraps(&rows[i-1].Line, &r.Line, p.Cols) {
			lines = append(lines, r)
			continue
		}
		joined := &row{Line: lines[len(lines)-1].Line, profile: p.profile}
		joined.Text, joined.Body = line.Join(joined.Text, r.Text), line.Join(joined.Body, r.Text)
		lines[len(lines)-1] = joined
	}
	return lines
}
