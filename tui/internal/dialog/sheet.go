package dialog

import (
	"strings"

	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"

	"tiller/tui/internal/overlay"
	"tiller/tui/internal/theme"
)

// Sheet is text to read, which scrolls if it is long.
type Sheet struct {
	inBox
	title string
	rows  func(t *theme.Theme, width int) []string
	port  viewport.Model

	// An optional key, what it says of itself, and what it does.
	key, hint string
	action    func()
}

// NewSheet returns a sheet of the rows that a function draws for a width.
func NewSheet(title string, rows func(t *theme.Theme, width int) []string) *Sheet {
	return &Sheet{title: title, rows: rows, port: viewport.New()}
}

// Offer adds a key that does something and closes the sheet.
func (s *Sheet) Offer(key, hint string, action func()) { s.key, s.hint, s.action = key, hint, action }

// Update implements overlay.Overlay.
func (s *Sheet) Update(msg tea.Msg) bool {
	key := keyOf(msg)
	if key == "" {
		return false
	}
	if s.action != nil && key == s.key {
		s.action()
		return true
	}
	s.port, _ = s.port.Update(msg)
	return cancels(msg) || key == "q" || key == "enter" || key == "?"
}

// Content implements overlay.Overlay.
func (s *Sheet) Content(t *theme.Theme, width, height int) overlay.Content {
	rows := s.rows(t, width)
	s.port.SetWidth(width)
	s.port.SetHeight(min(height, len(rows)))
	s.port.SetContentLines(rows)
	c := overlay.Content{Title: s.title, Keys: "Esc close", Rows: strings.Split(s.port.View(), "\n")}
	if len(rows) > height {
		c.Keys = "↑↓ more · " + c.Keys
	}
	if s.action != nil {
		c.Keys = s.key + " " + s.hint + " · " + c.Keys
	}
	return c
}
