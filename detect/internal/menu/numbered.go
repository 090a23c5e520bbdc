package menu

import (
	"slices"
	"strconv"
	"strings"

	"tiller/detect/internal/line"
)

// number splits "2. Label", "2) Label" and "[2] Label".
func number(l *line.Line) (n int, label string) {
	head, label, _ := strings.Cut(l.Body, " ")
	if len(head) < 2 || len(head) > len("[10]") || !strings.ContainsAny(head[len(head)-1:], ".)]") {
		return 0, ""
	}
	n, _ = strconv.Atoi(strings.TrimLeft(head[:len(head)-1], "[("))
	return n, strings.TrimSpace(label)
}

// numbered reads the list that ends with the choice on row last. A list that scrolls may show any part of itself.
func numbered(rows []*line.Line, last int, s Screen) (Menu, bool) {
	want, lastLabel := number(rows[last])
	if want < 1 || lastLabel == "" {
		return Menu{}, false
	}
	m, next := Menu{Shape: Numbered}, len(rows)
	for i, between := last, 0; i >= 0 && want > 0 && between < maxBetween; i-- {
		n, label := number(rows[i])
		if n != want || label == "" {
			// A description is as long as a narrow pane makes it.
			if rows[i].Text == "" || rows[i].Indent <= rows[next].BodyCol {
				between++
			}
			continue
		}
		c := Choice{N: n, Row: i, Pointed: pointed(rows[i])}
		end := c.read(label, rows[i:next], s)
		m.Choices = append(m.Choices, c)
		m.First, m.Last, next, want, between = i, max(m.Last, i+end), i, want-1, 0
		m.Scrolls = m.Scrolls || strings.ContainsRune("↑↓", rows[i].Lead)
	}
	slices.Reverse(m.Choices)
	m.readSubmit(rows, s)
	m.readScrollMarks(rows)
	endOfList := last == 0 && m.Scrolls // the rest has left the top of the screen
	return m, len(m.Choices) >= 2 || m.Pointed() || endOfList
}

// read takes a choice's label and description from its rows, and returns the index of the last.
func (c *Choice) read(label string, rows []*line.Line, s Screen) (end int) {
	c.Box, label = cutBox(label)
	c.Label, c.Description, _ = strings.Cut(label, "  ") // a description in a second column
	c.Description = strings.TrimSpace(c.Description)
	for _, r := range rows[1:] {
		isSubmit := c.Box != NoBox && s.IsSubmit(r.Body)
		if r.Text == "" || r.Indent <= rows[0].BodyCol || isSubmit {
			break
		}
		if c.Description == "" && line.Wraps(rows[end], r, s.Cols) && !s.IsHint(r.Text) {
			c.Label = line.Join(c.Label, r.Text)
		} else {
			c.Description = line.Join(c.Description, r.Text)
		}
		end++
	}
	return end
}

// cutBox splits "[x] Label".
func cutBox(label string) (Box, string) {
	mark, rest, closed := strings.Cut(label, "] ")
	switch {
	case !closed:
	case mark == "[ ":
		return Unticked, strings.TrimSpace(rest)
	case slices.Contains([]string{"[x", "[X", "[✓", "[✔", "[*"}, mark):
		return Ticked, strings.TrimSpace(rest)
	}
	return NoBox, label
}

// readSubmit adds the row without a number that ends a checklist.
func (m *Menu) readSubmit(rows []*line.Line, s Screen) {
	at := m.Last + 1
	if !m.Checklist() || at == len(rows) || !s.IsSubmit(rows[at].Body) {
		return
	}
	c := Choice{N: m.Choices[len(m.Choices)-1].N + 1, Label: rows[at].Body, Row: at, Pointed: pointed(rows[at])}
	m.Choices, m.Last = append(m.Choices, c), at
	for m.Last+1 < len(rows) && rows[m.Last+1].Text != "" && rows[m.Last+1].Indent >= rows[at].BodyCol {
		m.Last++
	}
}

// readScrollMarks takes in the arrows over and under a list that scrolls.
func (m *Menu) readScrollMarks(rows []*line.Line) {
	if m.First > 0 && rows[m.First-1].Text == "▲" {
		m.First, m.Scrolls = m.First-1, true
	}
	if m.Last+1 < len(rows) && rows[m.Last+1].Text == "▼" {
		m.Last, m.Scrolls = m.Last+1, true
	}
	m.Scrolls = m.Scrolls || m.Choices[0].N > 1
}
