package dialog

import (
	"cmp"
	"strings"

	tea "charm.land/bubbletea/v2"

	"tiller/tui/internal/overlay"
	"tiller/tui/internal/theme"
)

const composerRows = 6

// Composer writes a prompt of several lines.
type Composer struct {
	Shape     overlay.Shape
	Rows      int // for the text, if not the usual few
	Title     string
	Advice    string // shown under the text
	Verb      string // what Enter does, if not "send"
	Interrupt *bool  // nil if it is not on offer
	// Submit gets the text, which is empty only if there was some to begin with.
	Submit func(text string)

	area    Area
	initial string
	problem string
}

// Start gives the composer its first text, and returns it. It stays open after
// submitting, like a Prompt.
func (c *Composer) Start(text string) *Composer {
	c.area = NewArea()
	c.area.SetValue(text)
	c.initial = c.Text()
	return c
}

// Text returns what is in the composer now.
func (c *Composer) Text() string { return c.area.Value() }

// Edited reports whether that is not what it began with.
func (c *Composer) Edited() bool { return c.Text() != c.initial }

// ToTop puts the cursor before the text.
func (c *Composer) ToTop() { c.area.MoveToBegin() }

// Traits implements overlay.Overlay.
func (c *Composer) Traits() overlay.Traits { return overlay.Traits{Shape: c.Shape} }

// Reject shows why the text was not taken.
func (c *Composer) Reject(err error) { c.problem = err.Error() }

// Update implements overlay.Overlay.
func (c *Composer) Update(msg tea.Msg) bool {
	switch key := keyOf(msg); {
	case key == "enter":
		text := c.area.Value()
		if strings.TrimSpace(text) == "" {
			text = ""
		}
		if text == "" && c.initial == "" {
			return true
		}
		c.Submit(text)
	case key == "tab" && c.Interrupt != nil:
		*c.Interrupt = !*c.Interrupt
	default:
		if err := c.area.Type(msg); err != nil {
			c.Reject(err)
		}
	}
	return cancels(msg)
}

// Content implements overlay.Overlay.
func (c *Composer) Content(t *theme.Theme, width, height int) overlay.Content {
	var notes []string
	if c.problem != "" {
		notes = Wrap(c.problem, t.Error, width)
	} else if c.Advice != "" {
		notes = Wrap(c.Advice, t.Accent, width)
	}
	keys := "Enter " + cmp.Or(c.Verb, "send") + " · C-j new line · Esc cancel"
	if c.Interrupt != nil {
		when := t.Muted.Render("[ ] interrupt first; it is typed when the agent is idle")
		keys = "Tab interrupt · " + keys
		if *c.Interrupt {
			when = t.Error.Render("[x] interrupt first")
		}
		notes = append(notes, when)
	}
	rows := c.area.Rows(width, max(1, min(cmp.Or(c.Rows, composerRows), height-len(notes))))
	return overlay.Content{Title: c.Title, Keys: keys, Rows: append(rows, notes...)}
}
