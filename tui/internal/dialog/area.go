package dialog

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"tiller/config/plain"
	"tiller/session/wire"
)

// maxLines is all that a textarea holds. It drops any more without a word.
const maxLines = 10000

// A textarea turns a tab into spaces, which would spoil a patch or a Makefile.
// So it is given a noncharacter in its place, and that is drawn as an arrow.
const heldTab, shownTab = "\uFDD0", "→"

func holdTabs(s string) string { return strings.NewReplacer("\t", heldTab, heldTab, "").Replace(s) }

// Area is a field of several lines.
type Area struct{ textarea.Model }

// NewArea returns a focused area, in which Enter makes no new line.
func NewArea() Area {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers, area.MaxHeight, area.MaxWidth = "", false, 0, 0
	plainly := textarea.StyleState{Placeholder: placeholderStyle()}
	area.SetStyles(textarea.Styles{Focused: plainly, Blurred: plainly})
	area.KeyMap.InsertNewline.SetKeys("shift+enter", "alt+enter", "ctrl+j")
	area.Focus()
	return Area{area}
}

// Value returns the text.
func (a *Area) Value() string { return strings.ReplaceAll(a.Model.Value(), heldTab, "\t") }

// SetValue replaces the text.
func (a *Area) SetValue(text string) { a.Model.SetValue(holdTabs(text)) }

// Type takes a key or a paste, and ignores any other message. A paste that does not fit is refused whole.
func (a *Area) Type(msg tea.Msg) error {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		a.Model, _ = a.Update(msg)
	case tea.PasteMsg:
		pasted := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(plain.TrimBOM(msg.Content))
		if a.LineCount()+strings.Count(pasted, "\n") > maxLines || len(a.Value())+len(pasted) > wire.MaxPrompt {
			return fmt.Errorf("that was not pasted, as the text would be over %d lines or %d MiB; put it in a file, and give its path", maxLines, wire.MaxPrompt>>20)
		}
		a.Model, _ = a.Update(tea.PasteMsg{Content: holdTabs(pasted)})
	}
	return nil
}

// Rows fits the area to the room that there is, with its cursor in sight.
func (a *Area) Rows(width, height int) []string {
	if a.Width() != width || a.Height() != height {
		a.SetWidth(width)
		a.View() // it scrolls only within what it has drawn
		a.SetHeight(height)
	}
	return strings.Split(strings.ReplaceAll(a.View(), heldTab, shownTab), "\n")
}
