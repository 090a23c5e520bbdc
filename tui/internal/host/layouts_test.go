package host

import (
	"testing"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

func TestEachLayoutCoversTheKeyboard(t *testing.T) {
	for _, layout := range append([]string{usShifted}, layouts...) {
		if n := utf8.RuneCountInString(layout); n != len(usKeys) {
			t.Errorf("%q has %d keys, want %d", layout, n, len(usKeys))
		}
	}
}

func TestCtrlWithALetterOfAnotherScriptIsAControlKey(t *testing.T) {
	for want, letters := range map[string]string{"c": "сψבؤㅊ", "d": "вδגيیㅇ", "z": "яζזئㅋ", "s": "ыіσד", "[": "х", "]": "ъї", "é": "é"} {
		for _, letter := range letters {
			key := Key(tea.KeyPressMsg{Code: letter, Mod: tea.ModCtrl})
			if key.Name != want || !key.Ctrl {
				t.Errorf("Ctrl+%c is %+v, want Ctrl+%s", letter, key, want)
			}
		}
	}
	// A phonetic layout has its letters elsewhere, and the terminal knows where.
	if key := Key(tea.KeyPressMsg{Code: 'ц', BaseCode: 'c', Mod: tea.ModCtrl}); key.Name != "c" {
		t.Errorf("the terminal's word was not taken: %+v", key)
	}
}

func TestLettersStayTextForAnAgentAndAreLatinAsCommands(t *testing.T) {
	for text, want := range map[rune]string{'в': "d", 'В': "D", 'Ж': ":", 'ν': "n", 'ט': "y"} {
		press := tea.KeyPressMsg{Code: text, Text: string(text)}
		if key := Key(press); key.Text != string(text) {
			t.Errorf("%c reaches an agent as %+v", text, key)
		}
		if got := Latin(press).String(); got != want {
			t.Errorf("%c is the command %q, want %q", text, got, want)
		}
	}
}
