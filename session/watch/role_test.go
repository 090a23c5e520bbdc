package watch_test

import (
	"strings"
	"testing"

	"tiller/detect"
)

const pastesOn = "\x1b[?2004h"

var (
	key, enterKey = detect.Input{}, detect.Input{Fresh: true}

	bash = detect.Foreground{Argv: []string{"bash"}, Raw: true}
)

func relay(argv ...string) detect.Foreground { return detect.Foreground{Argv: argv, Raw: true} }

func reading(argv ...string) detect.Foreground {
	return detect.Foreground{Argv: argv, Reading: true, Echoes: true}
}

func (p *pane) wantReader(role detect.Role, line detect.Line) *pane {
	p.Helper()
	p.wait(5 * second)
	if got := p.watch.InputState().Line; p.verdict.Role != role || got != line || p.verdict.Dialog != nil {
		p.Errorf("it is a %s with line %d and dialog %+v, want a %s with line %d", p.verdict.Role, got, p.verdict.Dialog, role, line)
	}
	return p
}

func TestAShellIsKnownAtItsPromptHoweverItIsReached(t *testing.T) {
	for _, c := range []struct {
		detect.Foreground
		output string
	}{
		{bash, "dev@box:~/shop$ "}, {bash, pastesOn + "➜  shop git:(main) ✗ "}, {bash, "at your service "},
		{bash, pastesOn + "~/shop ❯ \x1b7\x1b[1;72H12:00:01\x1b8"}, {reading("dash"), "# "},
		{relay("script", "-qc", "bash"), "bash-5.2$ "}, {relay("python3", "-c", "import pty"), "bash-5.2# "},
		{relay("ssh", "far"), "Last login: today\n[dev@far ~]$ "}, {relay("docker", "run"), "/app # "}, {relay("su"), "far% "},
		{relay("ssh", "far"), pastesOn + "────────────────────────────────\n❯ "},
		{relay("ssh", "far"), pastesOn + "\x1b[?1049h\x1b[24;1H[0] 0:zsh*\x1b[H❯ "},
		{relay("python3"), "Python 3.13\n>>> "}, {relay("node"), "Welcome to Node.js\n> "}, {relay("psql"), "psql (16)\nshop=> "},
		{reading("./calc"), "calc> "},
	} {
		t.Run(c.Argv[0]+" "+c.output, func(t *testing.T) {
			newPane(t).observe(c.Foreground).print("%s", c.output).wantReader(detect.RoleShell, detect.LineEmpty)
		})
	}
}

func TestAShellsLineMustBeSeenToBeEmpty(t *testing.T) {
	for _, f := range []detect.Foreground{bash, relay("ssh")} {
		for _, prompt := range []string{"dev@box:~$ ", "➜  shop "} {
			start := func() *pane {
				return newPane(t).observe(f).print("%s", pastesOn+prompt).wantReader(detect.RoleShell, detect.LineEmpty)
			}
			for _, shown := range []string{"rm -rf build", "rm -rf build\r" + prompt, "echo $ ", "cat > ", "   rm\r" + prompt, "\nrm -rf build\x1b[A\r" + prompt} {
				start().observe(key).print("%s", shown).wantReader(detect.RoleShell, detect.LineDraft)
			}
			start().observe(key).print("x").wait(second).observe(key).print("\b \b").wantReader(detect.RoleShell, detect.LineEmpty)
			start().observe(enterKey).print("echo 'a\n> ").wantReader(detect.RoleShell, detect.LineContinued)
			start().observe(enterKey).print("!!\n%srm -rf build", prompt).wantReader(detect.RoleShell, detect.LineDraft)
			if p := start().observe(key).wait(second); p.watch.InputState().Line == detect.LineEmpty {
				t.Error("a key that has not shown yet is not waited for")
			}
		}
	}
}

func TestACommandThatRunsIsNotAtAPrompt(t *testing.T) {
	start := func(f detect.Foreground) *pane {
		return newPane(t).observe(f).print("$ ").wait(second).observe(enterKey).print("make\n")
	}
	start(relay("ssh")).wantReader(detect.RoleProgram, detect.LineUnseen).print("Building... ").wantReader(detect.RoleProgram, detect.LineUnseen)
	start(bash).observe(detect.Foreground{Argv: []string{"make"}, Command: true, Raw: true}).wantReader(detect.RoleProgram, detect.LineUnseen)
	start(bash).observe(detect.Foreground{Argv: bash.Argv}).print("$ ").wantReader(detect.RoleShell, detect.LineUnseen)
	start(bash).observe(reading("cat")).wantReader(detect.RoleProgram, detect.LineEmpty)
}

func TestAProgramThatHasPrintedAndWaitsIsAsking(t *testing.T) {
	for _, c := range []struct {
		detect.Foreground
		output, question string
	}{
		{reading("./drop"), "This will DROP the database. Press Enter to go on, or Ctrl+C to abort", "This will DROP"},
		{reading("./drop"), "Die Datenbank wird gelöscht. Weiter mit Eingabe\n", "Die Datenbank"},
		{reading("./drop"), "本当に削除しますか ", "本当に"},
		{reading("rustup"), "1) Proceed\n2) Cancel\n>", "Cancel >"},
		{reading("git", "clean"), "1: clean  5: quit\nWhat now> ", "What now>"},
		{reading("./setup"), "Pick one of these\nchoice> ", "choice>"},
		{reading("python3", "-c", "input()"), "Drop it\nok> ", "ok>"},
		{reading("./pay"), "Amount in $ ", "Amount in"},
		{relay("node", "wizard.js"), "Enter drops the table ", "Enter drops"},
		{detect.Foreground{Argv: []string{"node", "drop.js"}, Polling: true}, "Enter drops it ", "Enter drops"},
		{relay("ssh"), "step one\nDein Name: ", "Dein Name:"},
		{detect.Foreground{Argv: []string{"./setup"}, Blind: true}, "Your name: ", "Your name:"},
	} {
		t.Run(c.output, func(t *testing.T) {
			p := newPane(t).observe(c.Foreground).print("%s", c.output).wait(10 * second).wantState(detect.Waiting)
			if d := p.verdict.Dialog; d == nil || !strings.Contains(d.Question, c.question) || p.verdict.Role != detect.RoleProgram {
				t.Fatalf("a %s asks %+v", p.verdict.Role, d)
			}
			if at, ok := p.watch.Due(); ok {
				t.Errorf("a settled pane wants to wake at %v", at)
			}
			id := p.verdict.Dialog.ID
			if p.observe(key).print("my rep").wait(5 * second); p.verdict.Dialog == nil || p.verdict.Dialog.ID != id {
				t.Errorf("with half a reply, it asks %+v", p.verdict.Dialog)
			}
			p.observe(enterKey).observe(detect.Foreground{Argv: c.Argv}).print("\nworking\n").wait(second).wantState(detect.Working)
		})
	}
}

func TestAShellsOwnReadIsAQuestion(t *testing.T) {
	p := newPane(t).observe(bash).print("$ ").wait(second).observe(enterKey).observe(reading("bash")).print("read -p\nWirklich ")
	p.wait(5 * second).wantState(detect.Waiting)
}

func TestAProgramThatReadsFirstTakesLineAfterLine(t *testing.T) {
	for _, name := range []string{"cat", "./translate"} {
		p := newPane(t).observe(reading(name)).wantReader(detect.RoleProgram, detect.LineEmpty)
		p.observe(enterKey).print("how are you?\nhow are you?\n").wantReader(detect.RoleProgram, detect.LineEmpty)
		p.observe(key).print("half").wantReader(detect.RoleProgram, detect.LineDraft)
		p.observe(key).print("\r\x1b[K").wantReader(detect.RoleProgram, detect.LineEmpty)
	}
	answering := func(text string) *pane {
		return newPane(t).observe(reading("./db")).wait(5*second).observe(enterKey).print("drop\n%s\n", text).wait(5 * second)
	}
	for _, question := range []string{"Wirklich löschen?", "About to drop it. Press Enter to go on", "Type 'yes' if it may go", "Löschen? (ja oder nein)"} {
		answering(question).wantState(detect.Waiting)
	}
	answering("Dropped 3 rows").wantReader(detect.RoleProgram, detect.LineEmpty)
	newPane(t).observe(reading("./dev")).print("listening on :8080\n").wait(10 * second).wantNever(detect.Waiting)
	newPane(t).observe(detect.Foreground{Argv: []string{"./job"}, Sleeping: true}).print("Uploading: ").wait(minute).wantNever(detect.Waiting)
}

func TestAnUnknownAgentIsKnownByItsComposerUntilAShellShows(t *testing.T) {
	rule := strings.Repeat("─", 40)
	p := newPane(t).observe(relay("ssh")).print("Welcome\n%s\n❯ \n%s\n\x1b[3;3H", rule, rule).wait(5 * second)
	if p.verdict.Role != detect.RoleAgent {
		t.Errorf("it is a %s", p.verdict.Role)
	}
	p.observe(enterKey).print("\x1b[2J\x1b[Hdev@far:~$ ").wantReader(detect.RoleShell, detect.LineEmpty)
	newPane(t).observe(relay("aider")).print("Aider v1\n> ").wantReader(detect.RoleAgent, detect.LineEmpty)
}

func TestAnAgentWhoseComposerIsAwayReadsNoLine(t *testing.T) {
	p := newPane(t, "gemini").observe(detect.Foreground{Argv: []string{"gemini"}, Raw: true})
	p.print("%s⠋ Resuming session...\n ~/shop   no sandbox\n", pastesOn).wantReader(detect.RoleAgent, detect.LineUnseen)
}
