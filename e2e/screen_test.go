package e2e

import (
	"bytes"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"tiller/e2e/internal/rig"
	"tiller/ptyio/screen"
)

func TestHalfAFrameIsNotShownUntilItsTimeIsUp(t *testing.T) {
	r := start(t)
	p, term := attached(r, "")
	p.Show("\x1b[?2026h\x1b[2J\x1b[Hhalf")
	p.Print("\x1b[Hwhole frame\x1b[?2026l")
	term.Expect("whole frame")
	if bytes.Contains(term.Output(), []byte("half")) {
		t.Error("the console drew an open frame")
	}
	p.Print("\x1b[?2026h\r\nnever closed")
	term.Expect("never closed")
}

func historyOf(r *rig.Rig, name string) string {
	return strings.TrimSpace(r.Must("read", name, "--history"))
}

func TestLinesLeavingATopRegionAreInTheHistory(t *testing.T) {
	r := start(t)
	lines := numberedLines(300, "")
	r.Puppet("rec", "\x1b[1;10r\x1b[10;1H"+lines+"\x1b[r\x1b[?1049h"+lines+"\x1b[?1049l")
	if got := historyOf(r, "rec"); got != strings.TrimSpace(strings.ReplaceAll(lines, "\r", "")) {
		t.Errorf("the history is:\n%s", got)
	}
}

func TestScrollbackKeepsTenThousandLinesByDefault(t *testing.T) {
	r := start(t)
	r.Must("new", "seq", "--size", "80x24", "--", "seq", "20000")
	r.Wait("seq", "--for", "exited")
	if lines := strings.Split(historyOf(r, "seq"), "\n"); len(lines) != 10_023 || lines[len(lines)-1] != "20000" {
		t.Errorf("%d lines, from %s to %s", len(lines), lines[0], lines[len(lines)-1])
	}
}

func TestZoomingWrapsTheHistoryAnew(t *testing.T) {
	r := start(t)
	lines := numberedLines(200, strings.Repeat("-long", 20))
	r.Puppet("rec", lines)
	r.Puppet("other", "")
	term := r.Console(160, 30)
	want := strings.TrimSpace(strings.ReplaceAll(lines, "\r", ""))
	r.Until("the narrow history", func() (string, bool) {
		got := historyOf(r, "rec")
		return got, strings.Count(got, "\n") == 399 && strings.ReplaceAll(got, "\n", "") == strings.ReplaceAll(want, "\n", "")
	})
	term.Type(prefix + "z")
	r.Until("the wide history", func() (string, bool) { return historyOf(r, "rec"), historyOf(r, "rec") == want })
}

func TestBordersStayStraightOnAnyHost(t *testing.T) {
	// A host that answers has mode 2027. One that does not counts by code point.
	for name, mute := range map[string]bool{"clusters": false, "code points": true} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			p := r.Puppet("日本語", "")
			term := r.Open(rig.Host{Cols: 100, Rows: 20, Mute: mute})
			term.Expect("┏ 1 日本語")
			for _, c := range []string{"⚠\ufe0f", "👨‍👩‍👧", "漢", "🇯🇵", "e\u0301", "\x1b[1m🇯\x1b[m\x1b[K🇵"} {
				p.Print(c + "\x1b[999C")
				for i := range len(c) {
					p.Print(c[i : i+1])
				}
				p.Print("\r\n")
			}
			p.Show("end")
			term.Expect("end")
			for y, row := range term.Rows()[:19] {
				if ansi.StringWidth(row) != 100 || mute && ansi.StringWidthWc(row) != 100 || !strings.ContainsAny(row[len(row)-3:], "┓┃┛") {
					t.Errorf("row %d is crooked: %q", y, row)
				}
			}
			if whole := strings.Contains(term.Text(), "👨‍👩‍👧"); whole == mute || strings.Count(term.Text(), "漢") != 2 {
				t.Errorf("text was lost, or a cluster is drawn whole on the wrong host:\n%s", term.Text())
			}
		})
	}
}

func TestQueriesAreAnsweredWhileDetached(t *testing.T) {
	r := start(t)
	p := r.Puppet("rec", "")
	p.Print("\x1b[3;4H\x1b[6n\x1b[c\x1b[?u\x1b]1")
	p.Expect("\x1b[3;4R\x1b[?62;22;52c\x1b[?0u")
	p.Print("0;?\x1b\\\x1b]11;?\a")
	p.Expect("\x1b]10;rgb:e5e5/e5e5/e5e5\x1b\\\x1b]11;rgb:0000/0000/0000\a")
}

func TestStylesLinksAndTheCursorReachTheHost(t *testing.T) {
	r := start(t)
	const styled = "\x1b[2;3;9;4:3;38;2;1;2;3;41m\x1b]8;;https://example.org\x1b\\styled\x1b]8;;\x1b\\\x1b[m "
	_, term := attached(r, styled+"\x1b[6 q")
	direct := screen.New(screen.Options{Cols: 20, Rows: 1})
	if err := direct.Write([]byte(styled)); err != nil {
		t.Fatal(err)
	}
	x, y := term.Find("styled")
	var got screen.Style
	for text, style := range term.View().Lines[y].Spans() {
		if text == "styled" {
			got = style
		}
	}
	if want := direct.View().Lines[0].Runs[0].Style; got != want {
		t.Errorf("the style is %+v, want %+v", got, want)
	}
	r.Until("the cursor", func() (string, bool) {
		return term.Text(), term.View().Cursor == screen.Cursor{X: x + len("styled ready"), Y: y, Visible: true, Shape: 6}
	})
	if read := r.Must("read", "rec", "--ansi"); !strings.Contains(read, "38;2;1;2;3") || strings.Contains(r.Must("read", "rec"), "\x1b") {
		t.Errorf("--ansi gives %q", read)
	}
}

func TestTextFromAnAgentStaysText(t *testing.T) {
	r := start(t)
	const hostile = "\x1b]2;pwned\a\u009b31m"
	r.Write("d"+hostile+"/.git/HEAD", "ref: refs/heads/b"+hostile)
	r.Must("new", "rec", "--cwd", "d"+hostile, "--", "sh", "-c", `printf '%s\033]8;;x\302\234\033\\link' "$0"; cat`, hostile)
	term := r.Console(200, 30)
	term.Expect("link")
	term.Type(prefix + "w")
	term.Expect("Go to agent")
	for what, output := range map[string]string{
		"the console": string(term.Output()), "ls": r.Must("ls"), "ls --json": r.Must("ls", "--json"),
		"read --ansi": r.Must("read", "rec", "--ansi"), "an error": r.Run("new", "--", hostile).Stderr,
	} {
		if strings.Contains(output, "\x1b]2;pwned") || strings.ContainsAny(output, "\u009b\u009c") {
			t.Errorf("%s passes on a control sequence: %q", what, output)
		}
	}
}

func TestRandomBytesHarmNobody(t *testing.T) {
	r := start(t)
	calm := r.Puppet("calm", "")
	r.Shell("noise", `stty raw -echo; head -c 2000000 /dev/urandom; printf '\030\033csurvived'`)
	term := r.Console(160, 30)
	term.Type("typed")
	calm.Expect("typed")
	term.Expect("survived", "exited (0)")
}
