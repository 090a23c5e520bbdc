// Package dialog holds the overlays that ask the operator something. Each
// calls back, within Update, when it has an answer.
package dialog

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	maxWidth = 78
	padding  = 4     // a border and a blank on each side
	grey     = "244" // reads on light and dark
)

// Dialog is an overlay.
type Dialog interface {
	// Update takes a key or a paste, and reports whether the dialog is over.
	Update(msg tea.Msg) (done bool)
	// Content returns what to show in at most this much room.
	Content(t *theme.Theme, width, height int) Content
}

// Wide is a Dialog that takes the whole width.
type Wide interface{ Wide() }

// Bare is a Dialog that fills the whole area with its Rows, and has no box.
type Bare interface{ Bare() }

// Content is the inside of a dialog's box.
type Content struct {
	Title, Keys string
	Rows        []string
}

// View draws a dialog in a box that fits an area of this size.
func View(d Dialog, t *theme.Theme, width, height int) []string {
	if _, bare := d.(Bare); bare {
		return d.Content(t, width, height).Rows
	}
	if _, wide := d.(Wide); !wide {
		width = min(width, maxWidth)
	}
	c := d.Content(t, width-padding, height-2)
	lines := lipgloss.DoubleBorder()
	edge := func(left, label, right string) string {
		label = " " + text.Cut(label, width-padding) + " "
		return t.Accent.Render(left) + label + t.Accent.Render(strings.Repeat(lines.Top, width-2-text.Width(label))+right)
	}
	rows, side := []string{edge(lines.TopLeft, t.Bold.Render(text.Label(c.Title)), lines.TopRight)}, t.Accent.Render(lines.Left)
	for _, row := range c.Rows[:min(len(c.Rows), height-2)] {
		rows = append(rows, side+" "+text.Fit(text.Even(row), width-padding)+" "+side)
	}
	return append(rows, edge(lines.BottomLeft, t.Muted.Render(text.CutKeys(c.Keys, width-padding)), lines.BottomRight))
}

// NewField returns a focused text field with a cursor that needs no timer.
func NewField(prompt string) textinput.Model {
	field := textinput.New()
	field.Prompt = prompt
	faint := textinput.StyleState{Placeholder: lipgloss.NewStyle().Faint(true).Foreground(lipgloss.Color(grey))}
	field.SetStyles(textinput.Styles{Focused: faint, Blurred: faint})
	field.Focus()
	return field
}

// viewField fits a field to the room that there is.
func viewField(field *textinput.Model, width int) string {
	field.SetWidth(max(1, width-text.Width(field.Prompt)-1))
	field.SetCursor(field.Position()) // scrolls it to the new width
	return field.View()
}

func keyOf(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return key.String()
	}
	return ""
}

func cancels(msg tea.Msg) bool { return keyOf(msg) == "esc" || keyOf(msg) == "ctrl+c" }

// Wrap breaks untrusted text into rows of one style.
func Wrap(s string, style lipgloss.Style, width int) []string {
	rows := strings.Split(ansi.Wrap(text.Label(s), width, ""), "\n")
	for i, row := range rows {
		rows[i] = style.Render(row)
	}
	return rows
}

// Confirm asks before something destructive. Only y says yes, so that a stray
// Enter destroys nothing.
type Confirm struct {
	Title, Question string
	Yes             func()
}

// Update implements Dialog.
func (c *Confirm) Update(msg tea.Msg) bool {
	key := strings.ToLower(keyOf(msg))
	if key == "y" {
		c.Yes()
	}
	return key == "y" || key == "n" || cancels(msg)
}

// Content implements Dialog.
func (c *Confirm) Content(_ *theme.Theme, width, _ int) Content {
	return Content{Title: c.Title, Keys: "y yes · n no", Rows: Wrap(c.Question, lipgloss.NewStyle(), width)}
}

// Prompt asks for a line of text.
type Prompt struct {
	title   string
	field   textinput.Model
	submit  func(string)
	problem string
	note    string
}

// NewPrompt returns a prompt. It stays open after submitting, until it is
// closed or Reject tells it what was wrong.
func NewPrompt(title, placeholder string, submit func(string)) *Prompt {
	p := &Prompt{title: title, field: NewField("› "), submit: submit}
	p.field.Placeholder = placeholder
	return p
}

// Reject shows why the answer was not taken.
func (p *Prompt) Reject(err error) { p.problem, p.note = err.Error(), "" }

// Note says that the answer is being worked on.
func (p *Prompt) Note(note string) { p.problem, p.note = "", note }

// Update implements Dialog.
func (p *Prompt) Update(msg tea.Msg) bool {
	if keyOf(msg) != "enter" {
		p.field, _ = p.field.Update(msg)
		return cancels(msg)
	}
	answer := strings.TrimSpace(p.field.Value())
	if answer != "" {
		p.submit(answer)
	}
	return answer == ""
}

// Content implements Dialog.
func (p *Prompt) Content(t *theme.Theme, width, _ int) Content {
	c := Content{Title: p.title, Keys: "Enter ok · Esc cancel", Rows: []string{viewField(&p.field, width)}}
	if p.problem != "" {
		c.Rows = append(c.Rows, Wrap(p.problem, t.Error, width)...)
	} else if p.note != "" {
		c.Rows = append(c.Rows, t.Muted.Render(p.note))
	}
	return c
}
