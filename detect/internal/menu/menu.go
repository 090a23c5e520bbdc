// Package menu finds a set of choices on a screen by its shape, whatever the
// words: a numbered list, a list with a pointer, or a row of buttons or of keys.
package menu

import (
	"slices"
	"strings"

	"tiller/detect/internal/line"
)

const (
	// maxBelow is how many rows of text may follow the last choice: its description, hints, a legal note.
	maxBelow = 16
	// maxBetween is how many rows, other than a description, may part two choices.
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
	Scrolls     bool // it has more choices than these
}

// Choice is one entry of a Menu.
type Choice struct {
	N       int
	Label   string
	Row     int
	Pointed bool
	Key     string // in a row of Keys
	Box     Box

	Description string
}

// Box is the state of a choice's tick box.
type Box uint8

// The states.
const (
	NoBox Box = iota
	Unticked
	Ticked
)

// Checklist reports whether the choices have tick boxes.
func (m *Menu) Checklist() bool {
	return slices.ContainsFunc(m.Choices, func(c Choice) bool { return c.Box != NoBox })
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
	Cols     int
	IsHint   func(text string) bool // it tells which keys work a menu
	IsSubmit func(text string) bool // it is the label that ends a checklist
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

func pointed(l *line.Line) bool { return strings.ContainsRune(pointers, l.Lead) }

func list(rows []*line.Line, at int, s Screen) (Menu, bool) {
	if !pointed(rows[at]) || rows[at].Body == "" {
		return Menu{}, false
	}
	sibling := func(i int) bool {
		if i < 0 || i >= len(rows) || rows[i].Body == "" || rows[i].BodyCol != rows[at].BodyCol {
			return false
		}
		return (rows[i].Lead == 0 || strings.ContainsRune(radios, rows[i].Lead)) && !line.Asks(rows[i].Body) && !s.IsHint(rows[i].Text)
	}
	// A label that is too long may go on under the pointer's column.
	spills := func(i int) bool {
		if i <= 0 || i >= len(rows) || rows[i].Lead != 0 || rows[i].Indent != rows[at].Indent || s.IsHint(rows[i].Text) {
			return false
		}
		return rows[i-1].BodyCol == rows[at].BodyCol && line.Wraps(rows[i-1], rows[i], s.Cols)
	}
	m := Menu{Shape: List, First: at, Last: at}
	for sibling(m.First-1) && !strings.HasSuffix(rows[m.First-1].Body, ":") || spills(m.First-1) && sibling(m.First-2) {
		m.First--
	}
	for sibling(m.Last+1) || spills(m.Last+1) && sibling(m.Last+2) {
		m.Last++
	}
	for i := m.First; i <= m.Last; i++ {
		if last := len(m.Choices) - 1; last >= 0 && spills(i) {
			m.Choices[last].Label = line.Join(m.Choices[last].Label, rows[i].Text)
			continue
		}
		c := Choice{N: len(m.Choices) + 1, Row: i, Pointed: i == at}
		c.read(rows[i].Body, rows[i:i+1], s)
		m.Choices = append(m.Choices, c)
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
