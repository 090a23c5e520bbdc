// Package diff is the review of an agent's changes: its patch, parted into files, with the operator's comments among the lines.
package diff

import (
	"fmt"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/syntax"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	fileStart = "diff --git "
	maxLine   = 4096 // bytes that the console shows of a line
	// colourRun is how many lines are coloured at once. A comment or a string that began before them is not known as one.
	colourRun = 120
)

type kind uint8

const (
	unchanged kind = iota
	header
	hunk
	added
	removed
	remark // such as "\ No newline at end of file"
)

// Line is a line of a diff, as it came.
type Line struct {
	text     string
	kind     kind
	old, new int           // its number on each side; 0 where it has none
	spans    []syntax.Span // nil until it has been in sight
}

// Lines parts a patch. A removed "-- comment" looks like a header but for where it stands.
func Lines(patch wire.Bytes) []Line {
	lines := make([]Line, 0, strings.Count(string(patch), "\n")+1)
	inHunk, before, after := false, 0, 0
	for raw := range strings.Lines(string(patch)) {
		l := Line{text: strings.TrimSuffix(raw, "\n")}
		inHunk = inHunk && !strings.HasPrefix(raw, fileStart)
		switch {
		case strings.HasPrefix(raw, "@@"):
			l.kind, inHunk = hunk, true
			before, after = firstNumber(raw, " -"), firstNumber(raw, " +")
		case !inHunk:
			l.kind = header
		case raw[0] == '+':
			l.kind, l.new = added, after
			after++
		case raw[0] == '-':
			l.kind, l.old = removed, before
			before++
		case raw[0] == '\\':
			l.kind = remark
		default:
			l.old, l.new = before, after
			before, after = before+1, after+1
		}
		lines = append(lines, l)
	}
	return lines
}

// firstNumber reads one side of "@@ -3,7 +3,9 @@".
func firstNumber(heading, sign string) (n int) {
	_, rest, _ := strings.Cut(heading, sign)
	_, _ = fmt.Sscanf(rest, "%d", &n) // if there is none, the lines count from 0
	return n
}

func (l *Line) isCode() bool { return l.kind == unchanged || l.kind == added || l.kind == removed }

// code is the line as the file has it.
func (l *Line) code() string { return l.text[min(1, len(l.text)):] }

func (l *Line) style(t *theme.Theme) lipgloss.Style {
	return [...]lipgloss.Style{header: t.Bold, hunk: t.Accent, added: t.Of(roster.Working), removed: t.Of(roster.Failed), remark: t.Muted}[l.kind]
}

func inert(s string) string { return text.Clean(strings.ReplaceAll(s, "\t", "    ")) }

// shown is text as the console draws it.
func shown(s string) string {
	if len(s) > maxLine {
		s = s[:maxLine] + "…"
	}
	return text.Even(inert(s))
}

// Render returns the line in its colour, with no control character of its own.
func (l *Line) Render(t *theme.Theme) string { return l.style(t).Render(inert(l.text)) }

// Brief is Render for the console, in at most so many columns.
func (l *Line) Brief(t *theme.Theme, width int) string {
	return l.style(t).Render(text.Cut(shown(l.text), width))
}

// Warnings words what should be known before reading a diff.
func Warnings(d wire.Diff) (warnings []string) {
	for _, o := range d.Overlaps {
		warnings = append(warnings, roster.Overlap(o))
	}
	if d.Truncated {
		warnings = append(warnings, "the diff is too long, and is cut short; use git in "+d.Root)
	}
	return warnings
}

// file is one file's part of a patch.
type file struct {
	path           string
	notes          []string // what its header says, such as "new file mode 100644"
	lines          []Line   // from its first hunk on
	added, removed int
	lastNumber     int // of any line
}

func parse(patch wire.Bytes) (files []*file) {
	lines := Lines(patch)
	for i, l := range lines {
		if l.kind == header && strings.HasPrefix(l.text, fileStart) {
			// The two names are the same, and so of one length, unless a later line tells of a rename.
			names := l.text[len(fileStart):]
			files = append(files, &file{path: strings.TrimPrefix(unquote(names[min(len(names)/2+1, len(names)):]), "b/")})
			continue
		}
		if len(files) == 0 {
			continue
		}
		f := files[len(files)-1]
		switch l.kind {
		case header:
			f.readHeader(l.text)
			continue
		case added:
			f.added++
		case removed:
			f.removed++
		}
		f.lines, f.lastNumber = lines[i-len(f.lines):i+1], max(f.lastNumber, l.old, l.new)
	}
	return files
}

func (f *file) readHeader(line string) {
	switch word, _, _ := strings.Cut(line, " "); {
	case strings.HasPrefix(line, "rename to "):
		f.path = unquote(strings.TrimPrefix(line, "rename to "))
	case word == "Binary":
		f.notes = append(f.notes, "binary")
	case word != "index" && word != "---" && word != "+++" && word != "similarity":
		f.notes = append(f.notes, strings.TrimSuffix(line, " mode 100644"))
	}
}

// unquote reads a name, which git quotes as C does if it has odd characters.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// Summary is a patch with one line in place of each file's header, for a narrow column.
func Summary(patch wire.Bytes) (lines []Line) {
	for _, f := range parse(patch) {
		lines = append(lines, Line{kind: header, text: strings.Join(append([]string{f.path}, f.notes...), ", ")})
		lines = append(lines, f.lines...)
	}
	return lines
}

// spansOf colours the run of lines around one of the new side, within its hunk, if that has not been done.
func (f *file) spansOf(at int) []syntax.Span {
	if f.lines[at].spans != nil || f.lines[at].code() == "" {
		return f.lines[at].spans
	}
	first := at
	for first%colourRun != 0 && f.lines[first].kind != hunk {
		first--
	}
	var run []*Line
	var source []string
	for i := first; i < len(f.lines); i++ {
		l := &f.lines[i]
		if i > at && (l.kind == hunk || i%colourRun == 0) {
			break
		}
		if l.kind == added || l.kind == unchanged {
			run, source = append(run, l), append(source, shown(l.code()))
		}
	}
	for i, spans := range syntax.OfFile(f.path).Split(source) {
		run[i].spans = spans
	}
	return f.lines[at].spans
}
