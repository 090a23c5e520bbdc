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

// NewArea returns a focused field of several lines, in which Enter makes no new one.
func NewArea() textarea.Model {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers, area.MaxHeight, area.MaxWidth = "", false, 0, 0
	plainly := textarea.StyleState{Placeholder: placeholderStyle()}
	area.SetStyles(textarea.Styles{Focused: plainly, Blurred: plainly})
	area.KeyMap.InsertNewline.SetKeys("shift+enter", "alt+enter", "ctrl+j")
	area.Focus()
	return area
}

// Type gives an area a key or a paste, and ignores any other message. A paste that does not fit is refused whole.
func Type(area *textarea.Model, msg tea.Msg) error {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		*area, _ = area.Update(msg)
	case tea.PasteMsg:
		pasted := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(plain.TrimBOM(msg.Content))
		if area.LineCount()+strings.Count(pasted, "\n") > maxLines || len(area.Value())+len(pasted) > wire.MaxPrompt {
			return fmt.Errorf("that was not pasted, as the text would be over %d lines or %d MiB; put it in a file, and give its path", maxLines, wire.MaxPrompt>>20)
		}
		*area, _ = area.Update(tea.PasteMsg{Content: pasted})
	}
	return nil
}

// ViewArea fits an area to the room that there is, with its cursor in sight.
func ViewArea(area *textarea.Model, width, height int) []string {
	if area.Width() != width || area.Height() != height {
		area.SetWidth(width)
		area.View() // it scrolls only within what it has drawn
		area.SetHeight(height)
	}
	return strings.Split(area.View(), "\n")
}
