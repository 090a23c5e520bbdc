package dialog

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"tiller/tui/internal/overlay"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// Choice is a row of a picker.
type Choice struct {
	Name   string // what the filter matches first
	Search string // and then
	Detail string // styled
	Pick   func()
}

// Picker chooses from a list that typing narrows.
type Picker struct {
	Shape overlay.Shape
	Stays bool // open, under what a choice opens

	title    string
	field    textinput.Model
	all      []Choice
	shown    []Choice
	selected int
}

// NewPicker returns a picker with its first choice selected.
func NewPicker(title string, choices []Choice) *Picker {
	p := &Picker{title: title, field: NewField("› "), all: choices, shown: choices}
	p.field.Placeholder = "type to filter"
	return p
}

// Traits implements overlay.Overlay.
func (p *Picker) Traits() overlay.Traits { return overlay.Traits{Shape: p.Shape} }

// step moves a selection round a list by an arrow key, and reports whether msg was one.
func step(selected *int, count int, msg tea.Msg) bool {
	by := map[string]int{"up": -1, "ctrl+p": -1, "down": 1, "ctrl+n": 1}[keyOf(msg)]
	if by != 0 && count > 0 {
		*selected = (*selected + by + count) % count
	}
	return by != 0
}

// Update implements overlay.Overlay.
func (p *Picker) Update(msg tea.Msg) bool {
	switch {
	case keyOf(msg) == "enter" && len(p.shown) > 0:
		p.shown[p.selected].Pick()
		return !p.Stays
	case !step(&p.selected, len(p.shown), msg):
		before := p.field.Value()
		p.field, _ = p.field.Update(msg)
		if p.field.Value() != before {
			p.filter(strings.TrimSpace(p.field.Value()))
		}
	}
	return cancels(msg)
}

// filter lists the names that match, best first, then what matches otherwise.
func (p *Picker) filter(query string) {
	var names []string
	var order []int
	for _, c := range p.all {
		names = append(names, c.Name)
	}
	for _, match := range fuzzy.Find(query, names) {
		order = append(order, match.Index)
	}
	for i, c := range p.all {
		if !slices.Contains(order, i) && strings.Contains(strings.ToLower(c.Search), strings.ToLower(query)) {
			order = append(order, i)
		}
	}
	p.shown, p.selected = nil, 0
	for _, i := range order {
		p.shown = append(p.shown, p.all[i])
	}
}

// Content implements overlay.Overlay.
func (p *Picker) Content(t *theme.Theme, width, height int) overlay.Content {
	c := overlay.Content{Title: p.title, Keys: "↑↓ move · Enter choose · Esc cancel", Rows: []string{ViewField(&p.field, width)}}
	nameWidth := 0
	for _, choice := range p.all {
		nameWidth = min(max(nameWidth, text.Width(choice.Name)), width/2)
	}
	room := max(1, min(height-1, len(p.all)))
	top := max(0, p.selected-room+1)
	for i := top; i < min(top+room, len(p.shown)); i++ {
		c.Rows = append(c.Rows, Option(t, text.Fit(text.Label(p.shown[i].Name), nameWidth), i == p.selected)+"  "+p.shown[i].Detail)
	}
	if len(p.shown) == 0 {
		c.Rows = append(c.Rows, t.Muted.Render("  nothing matches"))
	}
	for len(c.Rows) <= room { // the box keeps its size while the list narrows
		c.Rows = append(c.Rows, "")
	}
	return c
}

// Option draws a row of a list, with a mark if it is the selected one.
func Option(t *theme.Theme, label string, selected bool) string {
	if selected {
		return t.Accent.Render("▸ " + label)
	}
	return "  " + label
}
