// Package menu finds a set of choices on a screen by its shape, whatever the
// words: a numbered list, a list with a pointer, or a row of buttons or of keys.
package menu

import (
	"slices"
	"strconv"
	"strings"

	"tiller/detect/internal/line"
)

const (
	// maxBelow is how many rows of text may follow the last choice: its description, hints, a legal note.
	maxBelow = 10
	// maxBetween is how many rows of description may part two choices.
	maxBetween = 6
	// maxButton is the longest label of a button, in bytes; longer is a column of a table.
	maxButton = 28

	pointers = ">❯›»➜▶►▸→●◉"
	radios   = "○◯◻☐"
)

// Shape is how the choices are laid out, which decides the keys that pick one.
type Shape uint8

// The shapes.
const (
	Numbered Shape = iota
	List
	Buttons
	Keys
)

// Menu is a set of choices on the rows First to Last.
type Menu struct {
	Shape       Shape
	Choices     []Choice
	First, Last int
	Radio       bool // the other choices are drawn as empty radio buttons
}

// Choice is one entry of a Menu.
type Choice struct {
	N       int
	Label   string
	Row     int
	Pointed bool
	Key     string // in a row of Keys
}

// Pointed reports whether exactly one choice has the pointer; a bulleted list has it on all.
func (m *Menu) Pointed() bool {
	n := 0
	for _, c := range m.Choices {
		if c.Pointed {
			n++
		}
	}
	return n == 1
}

// Screen is what Find needs to know besides the rows.
type Screen struct {
	Cols   int
	IsHint func(text string) bool // it tells which keys work a menu
}

// Find returns the candidates near the bottom of rows, the most telling shape
// first. Whether one is live is for the caller to judge.
func Find(rows []*line.Line, s Screen) []Menu {
	top := len(rows)
	for n := 0; top > 0 && n <= maxBelow; top-- {
		if rows[top-1].Text != "" {
			n++
		}
	}
	var found []Menu
	for _, find := range []func([]*line.Line, int, Screen) (Menu, bool){numbered, keys, list, buttons} {
		for i := len(rows) - 1; i >= top; i-- {
			if m, ok := find(rows, i, s); ok {
				found = append(found, m)
				break
			}
		}
	}
	return found
}

// number splits "2. Label", "2) Label" and "[2] Label".
func number(l *line.Line) (n int, label string) {
	head, label, _ := strings.Cut(l.Body, " ")
	if len(head) < 2 || len(head) > len("[10]") || !strings.ContainsAny(head[len(head)-1:], ".)]") {
		return 0, ""
	}
	n, _ = strconv.Atoi(strings.TrimLeft(head[:len(head)-1], "[("))
	return n, strings.TrimSpace(label)
}

func pointed(l *line.Line) bool { return strings.ContainsRune(pointers, l.Lead) }

func numbered(rows []*line.Line, last int, s Screen) (Menu, bool) {
	want, _ := number(rows[last])
	if want < 2 {
		return Menu{}, false
	}
	m, next := Menu{Shape: Numbered}, len(rows)
	for i := last; i >= 0 && want > 0 && (i == last || next-i <= maxBetween); i-- {
		n, label := number(rows[i])
		if n != want || label == "" {
			continue
		}
		end := i
		for end+1 < next && rows[end+1].Text != "" && rows[end+1].Indent > rows[i].BodyCol {
			end++
			if wraps(rows[end-1], rows[end], s.Cols) {
				label += " " + rows[end].Text
			}
		}
		label, _, _ = strings.Cut(label, "  ") // a description in a second column
		m.Choices = append(m.Choices, Choice{N: n, Label: label, Row: i, Pointed: pointed(rows[i])})
		m.First, m.Last, next, want = i, max(m.Last, end), i, want-1
	}
	slices.Reverse(m.Choices)
	return m, len(m.Choices) >= 2
}

// wraps tells the rest of a label from a description under it: its first word would not have fitted above.
func wraps(above, below *line.Line, cols int) bool {
	const margin = 8
	word, _, _ := strings.Cut(below.Text, " ")
	return above.Indent+len([]rune(above.Text+" "+word)) > cols-margin
}

func list(rows []*line.Line, at int, s Screen) (Menu, bool) {
	if !pointed(rows[at]) || rows[at].Body == "" {
		return Menu{}, false
	}
	sibling := func(i int) bool {
		if i < 0 || i >= len(rows) || rows[i].Body == "" || rows[i].BodyCol != rows[at].BodyCol {
			return false
		}
		return (rows[i].Lead == 0 || strings.ContainsRune(radios, rows[i].Lead)) && !strings.HasSuffix(rows[i].Body, "?") && !s.IsHint(rows[i].Text)
	}
	m := Menu{Shape: List, First: at, Last: at}
	for sibling(m.First-1) && !strings.HasSuffix(rows[m.First-1].Body, ":") {
		m.First--
	}
	for sibling(m.Last + 1) {
		m.Last++
	}
	for i := m.First; i <= m.Last; i++ {
		label, _, _ := strings.Cut(rows[i].Body, "  ")
		m.Choices = append(m.Choices, Choice{N: len(m.Choices) + 1, Label: label, Row: i, Pointed: i == at})
		m.Radio = m.Radio || i != at && rows[i].Lead != 0
	}
	return m, len(m.Choices) >= 2
}

func buttons(rows []*line.Line, at int, s Screen) (Menu, bool) {
	m := Menu{Shape: Buttons, First: at, Last: at}
	text := rows[at].Text
	m.Radio = strings.ContainsAny(text, radios)
	if m.Radio {
		text = strings.ReplaceAll(text, " / ", "  ")
	}
	if !strings.Contains(text, "  ") && !strings.Contains(text, "] [") {
		return m, false
	}
	for cell := range strings.SplitSeq(strings.ReplaceAll(text, "] [", "]  ["), "  ") {
		label := strings.Trim(cell, " []<"+pointers+radios)
		if label == "" {
			continue
		}
		if len(label) > maxButton || label[0] < 'A' || label[0] > 'Z' || s.IsHint(label) {
			break
		}
		m.Choices = append(m.Choices, Choice{N: len(m.Choices) + 1, Label: label, Row: at, Pointed: strings.ContainsAny(cell, "❯›▶●◉")})
	}
	return m, len(m.Choices) >= 2
}

// keys reads a row such as "[y] Approve   [n] Deny".
func keys(rows []*line.Line, at int, _ Screen) (Menu, bool) {
	m := Menu{Shape: Keys, First: at, Last: at}
	text, ok := strings.CutPrefix(rows[at].Text, "[")
	if !ok {
		return m, false
	}
	for cell := range strings.SplitSeq(text, " [") {
		key, label, _ := strings.Cut(cell, "] ")
		label = strings.Trim(label, " ·•|,")
		isKey := len(key) == 1 && key >= "a" && key <= "z" && key != "x" // an x between brackets is a tick
		if !isKey || label == "" || len(label) > maxButton {
			return m, false
		}
		m.Choices = append(m.Choices, Choice{N: len(m.Choices) + 1, Label: label, Row: at, Key: key})
	}
	return m, len(m.Choices) >= 2
}
