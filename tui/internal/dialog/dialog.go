// Package dialog holds the overlays that ask the operator something. Each
// calls back, within Update, when it has an answer.
package dialog

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/tui/internal/host"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const grey = "243" // reads on light and dark, also in 16 colours

// inBox gives a dialog the plain traits.
type inBox struct{}

// Traits implements overlay.Overlay.
func (inBox) Traits() overlay.Traits { return overlay.Traits{} }

func placeholderStyle() lipgloss.Style { return lipgloss.NewStyle().Foreground(lipgloss.Color(grey)) }

// NewField returns a focused text field with a cursor that needs no timer.
func NewField(prompt string) textinput.Model {
	field := textinput.New()
	field.Prompt = prompt
	faint := textinput.StyleState{Placeholder: placeholderStyle()}
	field.SetStyles(textinput.Styles{Focused: faint, Blurred: faint})
	field.Focus()
	return field
}

// ViewField fits a field to the room that there is.
func ViewField(field *textinput.Model, width int) string {
	field.SetWidth(max(1, width-text.Width(field.Prompt)-1))
	field.SetCursor(field.Position()) // scrolls it to the new width
	return field.View()
}

func keyOf(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return host.Latin(key).String()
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
	inBox
	Title, Question string
	Yes             func()
}

// Update implements overlay.Overlay.
func (c *Confirm) Update(msg tea.Msg) bool {
	key := strings.ToLower(keyOf(msg))
	if key == "y" {
		c.Yes()
	}
	return key == "y" || key == "n" || cancels(msg)
}

// Content implements overlay.Overlay.
func (c *Confirm) Content(_ *theme.Theme, width, _ int) overlay.Content {
	return overlay.Content{Title: c.Title, Keys: "y yes · n no", Rows: Wrap(c.Question, lipgloss.NewStyle(), width)}
}

// Prompt asks for a line of text.
type Prompt struct {
	inBox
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

// Update implements overlay.Overlay.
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

// Content implements overlay.Overlay.
func (p *Prompt) Content(t *theme.Theme, width, _ int) overlay.Content {
	c := overlay.Content{Title: p.title, Keys: "Enter ok · Esc cancel", Rows: []string{ViewField(&p.field, width)}}
	if p.problem != "" {
		c.Rows = append(c.Rows, Wrap(p.problem, t.Error, width)...)
	} else if p.note != "" {
		c.Rows = append(c.Rows, t.Muted.Render(p.note))
	}
	return c
}
