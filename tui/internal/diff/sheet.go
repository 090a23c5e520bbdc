package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tiller/session/wire"
	"tiller/tui/internal/text"
)

type rowKind uint8

const (
	blankRow rowKind = iota
	warningRow
	listRow // a file, in the list at the top
	fileRow
	lineRow
	commentRow
)

// row is a row of the sheet.
type row struct {
	kind    rowKind
	file    *file
	line    int           // its place in the file's lines
	comment *wire.Comment // of which text is a row
	text    string
}

// code returns the row's line if it is one of a file's, or nil.
func (r row) code() *Line {
	if r.kind == lineRow && r.file.lines[r.line].isCode() {
		return &r.file.lines[r.line]
	}
	return nil
}

// searched is the text that a search looks at.
func (r row) searched() string {
	switch r.kind {
	case fileRow:
		return r.file.path
	case lineRow:
		return r.file.lines[r.line].text
	}
	return r.text
}

// sheet is a diff and its comments as rows, with a cursor.
type sheet struct {
	files    []*file
	warnings []string
	comments []wire.Comment
	width    int  // that comments are wrapped to
	listed   bool // the files are listed at the top

	rows        []row
	cursor, top int
	height      int
	from        int // the other end of the selection; -1 if there is none
}

// lay makes the rows again. The cursor stays on its line.
func (s *sheet) lay() {
	old, oldCursor := s.here(), s.cursor
	lines := 0
	for _, f := range s.files {
		lines += len(f.lines)
	}
	s.rows, s.from = slices.Grow(s.rows[:0], lines+3*len(s.files)), -1 // a file also has a heading, a gap and a place in the list
	for _, w := range s.warnings {
		s.wrap(row{kind: warningRow}, w)
	}
	placed := s.placeComments()
	s.addComments(placed[spot{}], row{})
	if s.listed && len(s.files) > 1 {
		for _, f := range s.files {
			s.rows = append(s.rows, row{kind: listRow, file: f})
		}
	}
	for _, f := range s.files {
		if len(s.rows) > 0 {
			s.rows = append(s.rows, row{file: f})
		}
		s.rows = append(s.rows, row{kind: fileRow, file: f})
		s.addComments(placed[spot{f, -1}], row{file: f, line: -1})
		for i := range f.lines {
			s.rows = append(s.rows, row{kind: lineRow, file: f, line: i})
			s.addComments(placed[spot{f, i}], row{file: f, line: i})
		}
	}
	if old.kind == commentRow {
		old = row{kind: lineRow, file: old.file, line: old.line}
	}
	if at := slices.Index(s.rows, old); at >= 0 && old.kind != blankRow {
		s.top, s.cursor = s.top+at-oldCursor, at
	}
	s.moveTo(s.cursor)
}

func (s *sheet) wrap(r row, words string) {
	for paragraph := range strings.SplitSeq(words, "\n") {
		for r.text = range strings.SplitSeq(ansi.Wrap(text.Label(paragraph), max(1, s.width), ""), "\n") {
			s.rows = append(s.rows, r)
		}
	}
}

func (s *sheet) addComments(comments []*wire.Comment, r row) {
	for _, c := range comments {
		r.kind, r.comment = commentRow, c
		status := cmp.Or(string(c.Status), "not sent")
		if c.Reason != "" {
			status += ": " + c.Reason
		}
		s.wrap(r, "["+status+"] "+c.Place()+"\n"+c.Text)
	}
}

// spot is what a comment stands under: a line, a file's heading if line is -1, or with no file the top.
type spot struct {
	file *file
	line int
}

// placeComments leaves out only those that were delivered, and whose lines have changed since.
func (s *sheet) placeComments() map[spot][]*wire.Comment {
	placed := map[spot][]*wire.Comment{}
	for i := range s.comments {
		c, at := &s.comments[i], spot{}
		if n := slices.IndexFunc(s.files, func(f *file) bool { return f.path == c.Path }); n >= 0 {
			at = spot{s.files[n], s.files[n].find(c.Anchor)}
		}
		lost := c.Line > 0 && (at.file == nil || at.line < 0)
		if !lost || c.Status != wire.Delivered {
			placed[at] = append(placed[at], c)
		}
	}
	return placed
}

func (l *Line) number(old bool) int {
	if old {
		return l.old
	}
	return l.new
}

// find returns the place of an anchor's last line, or -1. Lines that have moved are known by their text: the nearest such is taken.
func (f *file) find(a wire.Anchor) int {
	quote, _, _ := strings.Cut(a.Quote, "\n")
	quote, cut := strings.CutSuffix(strings.TrimSpace(quote), "…")
	matches := func(l *Line) bool {
		if quote == "" {
			return l.number(a.Old) == a.Line
		}
		code := strings.TrimSpace(l.code())
		return code == quote || cut && strings.HasPrefix(code, quote)
	}
	distance := func(i int) int {
		d := f.lines[i].number(a.Old) - a.Line
		return max(d, -d)
	}
	best := -1
	for i := range f.lines {
		if l := &f.lines[i]; l.number(a.Old) > 0 && matches(l) && (best < 0 || distance(i) < distance(best)) {
			best = i
		}
	}
	if best < 0 {
		return -1
	}
	end := f.lines[best].number(a.Old) + max(0, a.EndLine-a.Line)
	for i := best; i < len(f.lines) && f.lines[i].number(a.Old) <= end; i++ {
		if f.lines[i].number(a.Old) > 0 {
			best = i
		}
	}
	return best
}

func (s *sheet) here() row {
	if s.cursor < len(s.rows) {
		return s.rows[s.cursor]
	}
	return row{}
}

// moveTo puts the cursor on a row, and scrolls no more than it must.
func (s *sheet) moveTo(at int) {
	s.cursor = max(0, min(at, len(s.rows)-1))
	s.top = max(0, min(s.top, s.cursor, len(s.rows)-s.height), s.cursor-max(1, s.height)+1)
}

func (s *sheet) scroll(by int) {
	s.top += by
	s.moveTo(s.cursor + by)
}

// seek goes to the next row of some sort in a direction, round the end if need be, and shows what follows it.
func (s *sheet) seek(direction int, wanted func(row) bool) bool {
	n := len(s.rows)
	for i := 1; i <= n; i++ {
		at := (s.cursor + i*direction + n) % n
		if !wanted(s.rows[at]) {
			continue
		}
		if s.rows[at].kind == fileRow {
			s.top = at
		} else if at < s.top || at >= s.top+s.height {
			s.top = at - s.height/3
		}
		s.moveTo(at)
		return true
	}
	return false
}

func (s *sheet) goToFile(f *file) {
	s.seek(1, func(r row) bool { return r.kind == fileRow && r.file == f })
}

// span returns the first and the last row of the selection, which is the cursor's row if there is none.
func (s *sheet) span() (first, last int) {
	if s.from < 0 {
		return s.cursor, s.cursor
	}
	return min(s.from, s.cursor), max(s.from, s.cursor)
}

// selected returns the selection's lines of the new side, or of the old if it has only removed ones. Across files, ok is false.
func (s *sheet) selected() (a wire.Anchor, ok bool) {
	if len(s.rows) == 0 {
		return a, true
	}
	first, last := s.span()
	rows, f := s.rows[first:last+1], s.rows[first].file
	if slices.ContainsFunc(rows, func(r row) bool { return r.file != f }) {
		return a, false
	}
	if f != nil {
		a.Path = f.path
	}
	for _, old := range []bool{false, true} {
		var quote []string
		for _, r := range rows {
			if l := r.code(); l != nil && l.number(old) > 0 {
				a.Line, a.EndLine, a.Old = cmp.Or(a.Line, l.number(old)), l.number(old), old
				quote = append(quote, l.code())
			}
		}
		if quote != nil {
			a.Quote = strings.Join(quote, "\n")
			break
		}
	}
	if a.EndLine == a.Line {
		a.EndLine = 0
	}
	return a, true
}
