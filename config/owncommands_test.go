package config

import (
	"strings"
	"testing"
)

func TestOwnCommandsAreReadWithTheirDefaults(t *testing.T) {
	s, err := parse("f", []byte("\ufeff[[Command]]\r\nKey = ' g '\r\nrun = ' lazygit '\r\n[[command]]\nrun = 'top'\ntitle = 'Top'\nsize = '100% X 50%'\n[keys]\ndiff = ''\n"))
	if err != nil {
		t.Fatal(err)
	}
	git, top := s.OwnCommandFor(Key{Name: "g"}), s.OwnCommands[1]
	if git == nil || git.Title != "lazygit" || git.Size != (PopupSize{90, 90}) || top.Key != nil || top.Size != (PopupSize{100, 50}) {
		t.Errorf("got %+v", s.OwnCommands)
	}
}

func TestAMistakeInAnOwnCommandIsNamedWithItsLine(t *testing.T) {
	const top = "[[command]]\nrun = 'top'\n"
	for text, want := range map[string]string{
		top + "key = 'g'":                       `f:3: g is already the key of diff; choose another, or free it with diff = ""`,
		top + "key = 'E'\n[keys]\nzoom = 'E'":   "f:3: E is already the key of zoom",
		top + "key = 'E'\n" + top + "key = 'E'": "f:6: E is already the key of the command on line 1",
		top + "key = 'C-q'":                     "f:3: C-q is the prefix",
		top + "key = '3'":                       "f:3: 3 goes to the agent",
		top + "key = 'Esc'":                     "f:3: Escape takes the prefix back",
		top + "key = 'Entr'":                    `f:3: command.key: "Entr" is not a key`,
		top + "size = '80x24'":                  `f:3: command.size: "80x24" is not a share`,
		top + "size = '5%'":                     "from 20% to 100%",
		"[[command]]\nkey = 'E'":                "f:1: this command has no line to run",
		"[command]\nrun = 'top'":                "f:1: write [[command]]",
		"command.run = 'top'":                   "f:1: command.run belongs under a [[command]] line",
	} {
		if _, err := parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
