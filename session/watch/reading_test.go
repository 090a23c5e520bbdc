package watch_test

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tiller/detect"
	"tiller/ptyio/cast"
	"tiller/ptyio/screen"
	"tiller/session/watch"
)

func TestAnErrorThatEndsATurnDuringARepaintIsStillRaised(t *testing.T) {
	said := []string{"> go on"}
	p := newPane(t, "new-agent").draw(nil, ready("")...).wait(5 * second).observe(detect.Input{})
	p.work(&said, 3*second, "● Let me see.")
	p.watch.Resize(p.now, 70, 24)
	p.draw(append(said, "", "■ You've hit your usage limit. Try again in 3h."), ready("")...).wait(5 * second)
	p.wantAlert(detect.RateLimit, "usage limit")
}

func TestGhostTextIsNoDraft(t *testing.T) {
	const rule = "────────────────────"
	for row, want := range map[string]string{
		"❯ ":                               "",
		"❯ \x1b[2mTry this\x1b[m":          "",
		"❯ \x1b[90mTry this\x1b[m":         "",
		"❯ \x1b[7mT\x1b[0;2mry this\x1b[m": "",
		"❯ \x1b[7m \x1b[m":                 "",
		"❯ fix\x1b[2m the tests\x1b[m":     "fix",
		"\x1b[2m❯\x1b[m half":              "half",
		"❯ \x1b[7mx\x1b[m":                 "x",
	} {
		p := newPane(t, "new-agent").draw(nil, rule, row, rule).wait(second)
		if got := p.watch.Draft(); got != want || !p.watch.InputState().Composer {
			t.Errorf("%q has the draft %q, want %q", row, got, want)
		}
	}
}

func TestAnAnswerWithNoBulletFollowsTheLastCall(t *testing.T) {
	answer := []string{"     Run this:", "     $ go test ./cart", "", "     │ as the guide says", "", "     → then you are done."}
	for _, call := range [][]string{
		{"  ┃", "  ┃  $ cat notes", "  ┃", "  ┃  first", "  ┃    indented", "  ┃"},
		{"     → Read docs/notes.md"},
	} {
		turn := slices.Concat([]string{"  ┃  What now?", "", "     Let me look.", ""}, call, []string{""}, answer)
		p := newPane(t, "opencode").draw(turn, "  ┃", "  ┃  Build · large", "  ╹▀▀▀▀▀▀▀▀").wait(second)
		if got, _ := p.watch.Answer("What now?", -1); !strings.HasPrefix(got, "Run this:\n$ go test ./cart\n") || !strings.HasSuffix(got, "done.") {
			t.Errorf("after %q the answer is %q", call, got)
		}
	}
}

// In the recordings, a prompt is typed and then submitted by an Enter of its own.
func TestDraftsAndAnswersAreReadFromRealAgents(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/recordings/*.cast.gz")
	if len(paths) == 0 || testing.Short() {
		paths, _ = filepath.Glob("testdata/*.cast.gz")
	}
	for _, path := range paths {
		name := filepath.Base(path)
		if !strings.Contains(name, "-healthy") && !strings.Contains(name, "-prose") && !strings.Contains(name, "-permission") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			recording := openCast(t, path)
			profile, _, _ := strings.Cut(name, "-")
			checkReading(t, recording, watch.New(watch.Options{
				Screen: screen.Options{Cols: recording.Header.Cols, Rows: recording.Header.Rows, Scrollback: 1000},
				Detect: detect.Options{Profile: profile},
			}))
		})
	}
}

func checkReading(t *testing.T, recording *cast.Reader, w *watch.Watch) {
	var typed, prompt string
	drafts := 0
	for idle := false; ; {
		e, err := recording.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		w.Advance(e.Time)
		switch {
		case e.Kind == cast.Output:
			_ = w.Output(e.Time, []byte(e.Data)) // a failure shows as a wrong reading
		case e.Kind == cast.Marker && strings.HasPrefix(e.Data, "state:"):
			idle = e.Data == "state:idle"
		case e.Kind != cast.Input || e.Data[0] == 0x1b || e.Data[0] < ' ' && e.Data != "\r":
		case e.Data == "\r" && typed != "":
			w.AdvanceNow(e.Time)
			if draft := w.Draft(); draft == "" {
				t.Errorf("at %v, no draft is seen of %q", e.Time, typed)
			}
			prompt, typed, drafts = typed, "", drafts+1
		case idle && e.Data != "\r":
			if w.AdvanceNow(e.Time); typed == "" && w.Draft() != "" {
				t.Errorf("at %v, the empty composer has the draft %q", e.Time, w.Draft())
			}
			typed += e.Data
		}
	}
	w.AdvanceNow(recording.Header.Duration + time.Second)
	answer, _ := w.Answer(prompt, -1)
	if drafts == 0 || answer == "" || strings.Contains(answer, prompt) || strings.Contains(answer, "for shortcuts") {
		t.Errorf("after %d prompts, the answer to %q is %q", drafts, prompt, answer)
	}
}

func TestALongAnswerReadsTheSameAfterTheProgramHasGoneOn(t *testing.T) {
	p := &pane{TB: t, watch: watch.New(watch.Options{Screen: screen.Options{Cols: 80, Rows: 24, Scrollback: 1000}})}
	from := p.print("before\n$ make").watch.Row()
	if read, _ := p.print("\n").watch.LongAnswer(from); read != nil {
		t.Fatal("an empty answer counts as long")
	}
	var want []string
	for i := range 900 {
		want = append(want, name(i))
		p.print("%s\n", name(i))
	}
	read, _ := p.wait(second).watch.LongAnswer(from)
	p.print("%s", strings.Repeat("later\n", 3000))
	if got := read(); got != strings.Join(want, "\n") {
		t.Errorf("got %d bytes: %.200q", len(got), got)
	}
}

func TestAnAnswerLeavesOutASidebarButNoColumnOfATable(t *testing.T) {
	row := func(left, right string) string { return fmt.Sprintf("%-55s%s", left, right) }
	answer := func(rows ...string) string {
		text, _ := newPane(t, "new-agent").draw(append([]string{"> sum"}, rows...), ready()...).wait(second).watch.Answer("sum", -1)
		return text
	}
	if got := answer(row("", "Files"), row("It is 42.", "cart.go"), row("", "Tools"), row("", "none")); got != "It is 42." {
		t.Errorf("beside a sidebar it is %q", got)
	}
	if got := answer(row("tax", "1"), row("tip", "2"), row("sum", "3")); !strings.HasSuffix(got, "3") {
		t.Errorf("a table is %q", got)
	}
}

func TestAnAnswerHasNoFootersAndSaysWhenItsStartIsOutOfSight(t *testing.T) {
	atRight := func(text string) string { return fmt.Sprintf("%78s", text) }
	for _, c := range []struct {
		agent   string
		rows    []string
		partial bool
	}{
		{"codex", []string{"› sum", "", "• It is 42.", "", "  Worked for <1s • 00:28"}, false},
		{"codex", []string{"› sum", "", "• It is 42.", "  └ Tip: The leader key is ^x. Press it", "    to begin.", "  Worked for 1m 3s"}, false},
		{"claude", []string{"❯ sum", "", "● It is 42.", "", "✻ Cooked for 0s", "", atRight("◐ medium · /effort")}, false},
		{"claude", []string{"● It is 42.", "", atRight("12% until auto-compact"), atRight("Update installed · Restart to apply")}, false},
		{"claude", []string{"  It is 42.", "", "✻ Cooked for 9s"}, true},
	} {
		p := newPaneWith(t, 80, detect.Options{}, c.agent).draw(c.rows, ready()...).wait(second)
		if got, partial := p.watch.Answer("sum", -1); got != "It is 42." || partial != c.partial {
			t.Errorf("%q gives %q, and partial is %v", c.rows, got, partial)
		}
	}
}
