package e2e

import (
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/ptyio/screen"
)

// permission is a dialog in the manner of Codex.
const permission = "Would you like to run the following command?\r\n\r\n%s\r\n\r\n› 1. Yes, proceed (y)\r\n" +
	"  2. Yes, and don't ask again for commands that start with `rm -rf build` (p)\r\n  3. No (esc)\r\n\r\nPress enter to confirm or esc to cancel"

func asker(r *rig.Rig, name, middle string) {
	r.Puppet(name, strings.Replace(permission, "%s", middle, 1))
	r.Wait(name, "--for", "waiting")
}

func TestPlainTextOnAnAgentsDarkBackgroundShowsOnALightTerminal(t *testing.T) {
	r := start(t)
	r.Puppet("a", "\x1b[48;2;30;30;30mshaded\x1b[m")
	const lightInk = "38;2;228;228;228"
	light := r.Open(rig.Host{Cols: 80, Rows: 24, Colors: &screen.Colors{Background: 0xffffff}})
	r.Until("light text", func() (string, bool) {
		return string(light.Output()), strings.Contains(string(light.Output()), lightInk)
	})
}

func TestAnAgentsWhiteTextShowsOnALightTerminal(t *testing.T) {
	r := start(t)
	r.Puppet("a", "\x1b[38;2;255;255;255mpale")
	light := r.Open(rig.Host{Cols: 80, Rows: 24, Colors: &screen.Colors{Background: 0xffffff}})
	r.Until("the terminal's own colour", func() (string, bool) {
		for _, line := range light.View().Lines {
			for text, style := range line.Spans() {
				if strings.Contains(text, "pale") && style == (screen.Style{}) {
					return "", true
				}
			}
		}
		return light.Text(), false
	})
}

func TestAPermissionWhoseLastOptionIsCutOffIsStillOne(t *testing.T) {
	r := start(t)
	r.Puppet("a", strings.NewReplacer("%s", "$ rm -rf build", "  3. No (esc)\r\n", "").Replace(permission))
	r.Wait("a", "--for", "waiting")
	if d := r.Agent("a").Dialog; d.Kind != "permission" {
		t.Errorf("the dialog is %+v", d)
	}
}

func TestAStandardTerminalGivesOneAgentItsWholeHeight(t *testing.T) {
	r := start(t)
	r.Puppet("a", "")
	r.Puppet("b", "")
	r.Console(80, 24).ExpectStatus("page 1/2")
}

func TestANarrowConsoleKeepsItsHintsWhole(t *testing.T) {
	r := start(t)
	asker(r, "a", "$ rm -rf build")
	term := r.Console(45, 20)
	term.Expect("\n z snooze · o read · Enter go · Esc close", "\n 2  Yes, and don't ask again for commands", "\n    that start with")
	term.Type(prefix + "t")
	term.Expect("←→ 1s · Space play · a A alert · Esc back")
	term.Type(prefix + "c")
	term.Expect("Enter start", "Esc close")
	term.Type(prefix + "[")
	term.Expect("q leave", "Would you like") // scroll mode begins on what the cropped pane showed
}

func TestScrollingAFullScreenAgentPointsToRewind(t *testing.T) {
	r := start(t)
	r.Puppet("a", "\x1b[?1049hfull")
	term := r.Console(80, 24)
	term.Expect("full")
	term.Type(prefix + "[")
	term.Expect("C-q t rewinds", "q leave")
}

func TestARoomyWallShowsTheWholeQuestion(t *testing.T) {
	r := start(t)
	asker(r, "a", "$ rm -rf build && make everything")
	r.Puppet("b", "● Writing the tests\r\n  ⎿  Tip: ask a side question without\r\n     interrupting it\r\n")
	term := r.Console(100, 30)
	term.Type(prefix + "v")
	term.ExpectGone("AGENTS")
	term.Expect("▏Writing the tests", "█-rf build && make everything")
}

func TestADialogThatFoldsItsCommandAwaySaysSo(t *testing.T) {
	r := start(t)
	asker(r, "a", "[… 8 lines] ^a view all")
	expectText(t, r.Must("inbox"), "shows only a part of this")
}

func TestAHeadingIsPartedFromItsSubject(t *testing.T) {
	r := start(t)
	r.Puppet("a", "Permission required\r\n$ touch x\r\n› 1. Yes\r\n  2. No\r\nenter to confirm · esc to cancel")
	r.Wait("a", "--for", "waiting")
	expectText(t, r.Must("ls"), "Permission required: touch x")
}

func TestSearchUsesTheWidthOfTheWindow(t *testing.T) {
	r := start(t)
	line := "The review has found a rounding bug in the coupon code, which is also the reason for the wrong totals."
	r.Puppet("a", line+"\r\n")
	r.Wait("a", "--match", "totals")
	r.Must("rm", "a")
	term := r.Console(200, 50)
	term.Type(prefix + "/coupon\r")
	term.Expect("1 found", line)
}

func TestAReadOnlyConsoleRefusesAPromptBeforeItIsWritten(t *testing.T) {
	r := start(t)
	r.Puppet("a", "")
	term := r.Console(100, 30, "attach", "--read-only")
	term.Type(prefix + "s")
	term.Expect("this console is read-only; attach without")
}

func TestAReadOnlyInboxOffersNoAnswers(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-first", "ask make clean")
	r.Wait("a", "--for", "waiting")
	term := r.Console(100, 30, "attach", "--read-only")
	term.Type(prefix + "i")
	if term.Expect("INBOX", "make clean", "Enter go"); strings.Contains(term.Text(), "approve once") {
		t.Errorf("it offers an answer:\n%s", term.Text())
	}
	term.Type("s")
	term.Expect("this console is read-only; attach without")
}

func TestAStoppedWorkspaceSaysWhatCanBeResumed(t *testing.T) {
	r := start(t)
	r.Must("new", "a", "--", "cat")
	r.Must("new", "b", "--", "cat")
	const hint = "`tiller resume` brings back 2 agents"
	expectText(t, r.Must("stop", "--yes"), hint)
	r.Open(rig.Host{Cols: 80, Rows: 24}, "ls").Expect(hint)
	r.Console(80, 24).Expect("Resume 2 agents?", "ended a, b.")
}
