package screen

import (
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestKeysFollowTheLiveModes(t *testing.T) {
	modes := [...]string{"", "\x1b[?1h", "\x1b[>4;1m", "\x1b[>4;2m", "\x1b[>5u", "\x1b[>25u"}
	for key, want := range map[Key][len(modes)]string{
		{"a", 0, "a"}:           {"a", "a", "a", "a", "a", "\x1b[97;1;97u"},
		{"a", Shift, "A"}:       {"A", "A", "A", "A", "A", "\x1b[97;2;65u"},
		{"", 0, "👍🏽"}:           {"👍🏽", "👍🏽", "👍🏽", "👍🏽", "👍🏽", "👍🏽"},
		{"enter", 0, ""}:        {"\r", "\r", "\r", "\r", "\r", "\x1b[13u"},
		{"enter", Shift, ""}:    {"\r", "\r", "\x1b[27;2;13~", "\x1b[27;2;13~", "\x1b[13;2u", "\x1b[13;2u"},
		{"enter", Alt, ""}:      {"\x1b\r", "\x1b\r", "\x1b\r", "\x1b[27;3;13~", "\x1b[13;3u", "\x1b[13;3u"},
		{"esc", 0, ""}:          {"\x1b", "\x1b", "\x1b", "\x1b", "\x1b[27u", "\x1b[27u"},
		{"tab", Shift, ""}:      {"\x1b[Z", "\x1b[Z", "\x1b[Z", "\x1b[Z", "\x1b[9;2u", "\x1b[9;2u"},
		{"c", Ctrl, ""}:         {"\x03", "\x03", "\x03", "\x1b[27;5;99~", "\x1b[99;5u", "\x1b[99;5u"},
		{"space", Ctrl, ""}:     {"\x00", "\x00", "\x00", "\x1b[27;5;32~", "\x1b[32;5u", "\x1b[32;5u"},
		{"b", Alt | Shift, ""}:  {"\x1bB", "\x1bB", "\x1bB", "\x1b[27;4;66~", "\x1b[98:66;4u", "\x1b[98;4u"},
		{"k", Super, ""}:        {"", "", "\x1b[27;9;107~", "\x1b[27;9;107~", "\x1b[107;9u", "\x1b[107;9u"},
		{"backspace", Ctrl, ""}: {"\b", "\b", "\b", "\x1b[27;5;127~", "\x1b[127;5u", "\x1b[127;5u"},
		{"up", 0, ""}:           {"\x1b[A", "\x1bOA", "\x1b[A", "\x1b[A", "\x1b[A", "\x1b[A"},
		{"delete", Ctrl, ""}:    {"\x1b[3;5~", "\x1b[3;5~", "\x1b[3;5~", "\x1b[3;5~", "\x1b[3;5~", "\x1b[3;5~"},
		{"f3", 0, ""}:           {"\x1bOR", "\x1bOR", "\x1bOR", "\x1bOR", "\x1b[13~", "\x1b[13~"},
		{"nonsense", 0, "\x1b"}: {},
	} {
		for i, mode := range modes {
			if got := string(newTerm(t, 10, 2, mode).EncodeKey(key)); got != want[i] {
				t.Errorf("%+v after %q is %q, want %q", key, mode, got, want[i])
			}
		}
	}
}

func TestKittyFlagsAreAStackPerScreen(t *testing.T) {
	x := newTerm(t, 10, 2)
	for _, step := range []struct {
		output string
		want   int
	}{
		{"\x1b[>1u\x1b[>5u", 5}, {"\x1b[=8;2u", 13}, {"\x1b[=4;3u", 9}, {"\x1b[?1049h", 0},
		{"\x1b[>8u\x1b[?1049l", 9}, {"\x1b[<u", 1}, {"\x1b[<99u", 0},
	} {
		if x.feed(t, step.output); x.kittyFlags() != step.want {
			t.Fatalf("after %q the flags are %d, want %d", step.output, x.kittyFlags(), step.want)
		}
	}
}

func TestMouseFollowsTheLiveModes(t *testing.T) {
	click := Mouse{X: 2, Y: 1, Button: ansi.MouseLeft}
	release := Mouse{X: 2, Y: 1, Button: ansi.MouseLeft, Action: Release}
	drag := Mouse{X: 99, Y: -3, Button: ansi.MouseLeft, Action: Motion}
	hover, wheel := Mouse{Action: Motion}, Mouse{Button: ansi.MouseWheelUp}
	for _, c := range []struct {
		modes string
		mouse Mouse
		want  string
	}{
		{"", click, ""},
		{"", wheel, ""},
		{"\x1b[?1049h\x1b[?1h", wheel, "\x1bOA\x1bOA\x1bOA"},
		{"\x1b[?1049h\x1b[?1007l", wheel, ""},
		{"\x1b[?1000h", click, "\x1b[M #\""},
		{"\x1b[?1000h", release, "\x1b[M##\""},
		{"\x1b[?9h", release, ""},
		{"\x1b[?1000;1006h", release, "\x1b[<0;3;2m"},
		{"\x1b[?1000;1006h", wheel, "\x1b[<64;1;1M"},
		{"\x1b[?1000;1006h", drag, ""},
		{"\x1b[?1002;1006h", drag, "\x1b[<32;10;1M"},
		{"\x1b[?1002;1006h", hover, ""},
		{"\x1b[?1003;1006h", hover, "\x1b[<35;1;1M"},
	} {
		if got := string(newTerm(t, 10, 4, c.modes).EncodeMouse(c.mouse)); got != c.want {
			t.Errorf("%+v after %q is %q, want %q", c.mouse, c.modes, got, c.want)
		}
	}
}

func TestAPasteCannotCloseItself(t *testing.T) {
	const text = "a\x1b[20\x1b[201~1~\rb"
	if got := string(newTerm(t, 10, 2, "\x1b[?2004h").EncodePaste(text)); got != "\x1b[200~a\rb\x1b[201~" {
		t.Errorf("with brackets: %q", got)
	}
	if got := string(newTerm(t, 10, 2).EncodePaste(text)); got != "a\rb" {
		t.Errorf("without: %q", got)
	}
}
