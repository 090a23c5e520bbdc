package watch_test

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tiller/detect"
	"tiller/ptyio/cast"
	"tiller/ptyio/screen"
	"tiller/session/watch"
)

// In the screens below, these stand where the cursor is: the terminal's, a drawn one with the hidden one parked on it, or that alone.
const (
	realCursor   = "¦"
	drawnCursor  = "‹"
	parkedCursor = "¤"
)

// show paints a full screen whose last rows are these.
func (p *pane) show(rows ...string) *pane {
	p.Helper()
	marks := strings.NewReplacer(realCursor, "\x1b[s", drawnCursor, "\x1b[s\x1b[7m \x1b[27m", parkedCursor, "\x1b[s")
	text := strings.Join(rows, "\n")
	p.draw([]string{"● Done."}, strings.Split(marks.Replace(text), "\n")...)
	if strings.ContainsAny(text, realCursor+drawnCursor+parkedCursor) {
		p.print("\x1b[u")
	}
	if strings.Contains(text, realCursor) {
		p.print("\x1b[?25h")
	}
	return p.wait(second)
}

func (p *pane) wantMode(want string) *pane {
	p.Helper()
	in := p.watch.InputState()
	if want == "" && (!in.Composer || in.Mode != "") || !strings.Contains(in.Mode, want) {
		p.Fatalf("the mode is %q with composer %v, want %q", in.Mode, in.Composer, want)
	}
	return p
}

func claudeInput(input string, footer ...string) string {
	return strings.Join(append([]string{rule, strings.Replace(input, "❯ ", "❯\u00a0", 1), rule}, footer...), "\n")
}

func geminiInput(above, input string) string {
	return strings.Join([]string{above, rule, " Shift+Tab to accept edits", strings.Repeat("▄", 40), input, strings.Repeat("▀", 40), " ~/shop   no sandbox"}, "\n")
}

func opencodeInput(input, last string) string {
	return "  ┃\n  ┃  " + input + "\n  ┃\n  ┃  " + last + "\n  ╹" + strings.Repeat("▀", 30) + "\n   ctrl+p commands"
}

func TestOnlyAnAgentsOwnComposerHasNoMode(t *testing.T) {
	const hints, codexFooter = "  ? for shortcuts", "\n\n  large · ~/shop\n  "
	for agent, cases := range map[string][]struct{ screen, want string }{
		"claude": {
			{claudeInput("❯ ‹", hints), ""},
			{claudeInput("❯ ¤", "  ⏸ plan mode on (shift+tab to cycle) · ← for agents"), ""},
			{claudeInput("❯ ¤run the tests again", hints), ""},
			{claudeInput("❯ ‹", strings.Repeat("  main ↑↓ 12%\n", 10)+hints), ""},
			{claudeInput("❯ press esc to go back\n  ! and then‹"), ""},
			{claudeInput("! ‹", "  ! for shell mode"), "shell mode"},
			{claudeInput("❯ ¤describe a task for a new session", hints), "agents view"},
			{claudeInput("❯ ¤Message @general-purpose…", hints), "subagent's view"},
			{claudeInput("❯ ‹", "  ! for shell mode   esc twice to clear input"), "help"},
			{claudeInput("❯ ¤Name it", "  enter to confirm"), "has the keyboard"},
			{claudeInput("❯ ", "  ⏵⏵ accept edits on · 1 shell"), "outside its composer"},
			{claudeInput("# ‹", hints), "not known"},
		},
		"codex": {
			{"› ¦Ask Codex to do anything" + codexFooter + "? for shortcuts", ""},
			{"› fix it¦" + codexFooter + "tab to queue", ""},
			{"! ¦" + codexFooter + "Shell mode", "shell mode"},
			{"› ¦Ask a follow-up question" + codexFooter + "? for shortcuts", "not known"},
			{"› ¦Ask Codex to do anything" + codexFooter + "? for shortcuts    NORMAL · ⚠ 1 · f2", "vim"},
			{"› Ask Codex to do anything" + codexFooter + "Find: tax¦\n  No matches · esc cancel", "outside its composer"},
			{"› Ask Codex to do anything" + codexFooter + "reverse-i-search: ¦", "not known"},
		},
		"gemini": {
			{geminiInput("", " > ‹ Type your message or @path/to/file"), ""},
			{geminiInput("", " * ‹ Press 'Esc' for NORMAL mode."), ""},
			{geminiInput("", " ! ‹ Type your shell command"), "shell mode"},
			{geminiInput("", " (r:) ‹ Type your message"), "history search"},
			{geminiInput("", " > ‹ Press 'i' for INSERT mode."), "vim"},
			{geminiInput(" Tab focus UI", " > ‹ Type your message"), "help"},
			{geminiInput("", " >   Type your message"), "outside its composer"},
			{geminiInput("", " > ‹ Name the checkpoint"), "not known"},
		},
		"opencode": {
			{opencodeInput("¦", "Plan · large mock"), ""},
			{opencodeInput("¦", "Shell"), "shell mode"},
			{opencodeInput("¦", "Rename"), "not known"},
			{"      ¦Search\n\n" + opencodeInput("", "Build · large mock"), "outside its composer"},
		},
		"new-agent": {
			{claudeInput("» ¦Say something", "  enter to confirm"), ""},
			{claudeInput("! ¦", hints), "shell mode"},
		},
	} {
		for _, c := range cases {
			t.Run(agent+"/"+c.want, func(t *testing.T) {
				t.Log("\n" + c.screen)
				newPane(t, agent).show(cases[0].screen).show(c.screen).wantMode(c.want).wantNever(detect.Working)
			})
		}
	}
}

func TestVimsNormalModeIsKnownByTheMarkThatHasGone(t *testing.T) {
	const insert, unmarked = "  -- INSERT -- ⏵⏵ accept edits on", "  ⏵⏵ accept edits on"
	inserting := func() *pane { return newPane(t, "claude").show(claudeInput("❯ ‹", insert)).wantMode("") }
	normal := func() *pane { return inserting().show(claudeInput("❯ ‹", unmarked)).wantMode("vim") }

	normal().show("Showing detailed transcript").show(claudeInput("❯ ‹", unmarked)).wantMode("vim").show(claudeInput("❯ ‹", insert)).wantMode("")
	// These switch vim keys off: a command, a page of settings, and an edit of the settings' file.
	inserting().show(claudeInput("❯ /vim‹", unmarked)).show(claudeInput("❯ ‹", unmarked)).wantMode("")
	inserting().show(claudeInput("❯ /vim‹", insert)).show(claudeInput("❯ ‹", unmarked)).wantMode("")
	inserting().show("Settings").show(claudeInput("❯ ‹", unmarked)).wantMode("")
	normal().show(claudeInput("❯ i‹", unmarked)).show(claudeInput("❯ ‹", unmarked)).wantMode("")
}

// playModes calls look after each event of a recording.
func playModes(t *testing.T, path, profile string, look func(detect.InputState, detect.Verdict)) {
	r := openCast(t, path)
	w := watch.New(watch.Options{Screen: screen.Options{Cols: r.Header.Cols, Rows: r.Header.Rows}, Detect: detect.Options{Profile: profile}})
	for {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			verdict := w.AdvanceNow(r.Header.Duration + minute)
			look(w.InputState(), verdict)
			return
		}
		if err == nil && e.Kind == cast.Output {
			err = w.Output(e.Time, []byte(e.Data))
		}
		if err != nil {
			t.Fatal(err)
		}
		verdict := w.AdvanceNow(e.Time)
		look(w.InputState(), verdict)
	}
}

func TestRecordedModesAreNamed(t *testing.T) {
	for name, want := range map[string]string{"claude-agents-view": "its agents view", "gemini-shell-mode": "shell mode"} {
		var last detect.InputState
		agent, _, _ := strings.Cut(name, "-")
		playModes(t, "testdata/modes/"+name+".cast.gz", agent, func(in detect.InputState, _ detect.Verdict) { last = in })
		if last.Mode != want {
			t.Errorf("%s ends in the mode %q", name, last.Mode)
		}
	}
}

func TestRecordedComposersAtRestHaveNoMode(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(cmp.Or(os.Getenv("TILLER_RECORDINGS"), "testdata"), "*-permission*.cast.gz"))
	rests := 0
	for i := 0; i < len(paths); i += thinning {
		agent, _, _ := strings.Cut(filepath.Base(paths[i]), "-")
		var last detect.InputState
		playModes(t, paths[i], agent, func(in detect.InputState, v detect.Verdict) {
			if in.Composer && (v.State == detect.Idle || v.State == detect.Done) {
				last = in
			}
		})
		if last.Composer {
			rests++
		}
		if last.Mode != "" {
			t.Errorf("%s comes to rest in %s", paths[i], last.Mode)
		}
	}
	if rests == 0 {
		t.Error("no recording came to rest")
	}
}

func TestCodexIsNotReadyBeforeItSaysSo(t *testing.T) {
	const first = ">_ OpenAI Codex (v0.177.3)\n  ~/shop\n\n› ¦Ask Codex to do anything\n\n  ? for shortcuts"
	unannounced := func(p *pane) bool {
		p.watch.AdvanceNow(p.now)
		return p.watch.InputState().Unannounced
	}
	if p := newPane(t, "codex").show(first); !unannounced(p) || unannounced(p.print("\x1b]7501;state=idle:app=codex\x1b\\")) {
		t.Error("its report is not what it waits for")
	}
	if unannounced(newPane(t, "codex").show(first).wait(11 * second)) {
		t.Error("one that never reports waits for ever")
	}
}
