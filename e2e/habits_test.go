package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/rig"
)

// These keep, without the agents, what the suite in ./agents has shown of their habits.

func TestAnInterruptLeavesNoDraftToHoldUpTheNextPrompt(t *testing.T) {
	r := start(t)
	startActor(r, "a")
	r.Must("send", "a", "hang\nin two lines", "--wait")
	r.Wait("a", "--for", "working")
	r.Must("interrupt", "a")
	r.Must("send", "a", "next", "--wait", "--timeout", "20s")
	expectLog(r, "a", logged("prompt", "hang\nin two lines"), logged("while-working", "\x1b"), logged("prompt", "next"))
}

func TestAnAnswerWaitsUntilANewDialogTakesKeys(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-deaf", "350ms", "-first", "choose")
	r.Wait("a", "--for", "waiting")
	r.Must("answer", "a", "SQLite")
	expectLog(r, "a", logged("chose", "SQLite"))
}

// fullScreen draws rows over a full screen.
func fullScreen(rows ...string) string {
	return "\x1b[?1049h\x1b[?2004h\x1b[?25l\x1b[H\x1b[2J" + strings.Join(rows, "\r\n")
}

func inBackground(r *rig.Rig, args ...string) <-chan rig.Result {
	done := make(chan rig.Result, 1)
	go func() { done <- r.Run(args...) }()
	return done
}

func TestAFieldIsOpenedBeforeWordsAreTypedInIt(t *testing.T) {
	question := func(field string) string {
		return fullScreen("Which store?", "", "  1. SQLite", "❯ 2. Type your own answer", "     "+field, "", "↑↓ select  enter submit  esc dismiss")
	}
	r := start(t)
	p := r.Puppet("a", question(""), "--profile", "opencode")
	r.Wait("a", "--for", "waiting")
	answered := inBackground(r, "answer", "a", "--text", "files")
	p.Expect("\r")
	p.Print(question("Type here"))
	p.Expect("\x1b[200~files\x1b[201~")
	p.Print(question("files"))
	p.Expect("\r")
	if result := <-answered; result.Code != 0 {
		t.Errorf("answer gives %+v", result)
	}
}

func openCode(said, draft, footer string) string {
	cursor := fmt.Sprintf("\x1b[5;%dH\x1b[?25h", 6+len(draft))
	return fullScreen("  ┃  Add it up", "", "     "+said, "", "  ┃  "+draft, "  ┃", "  ┃  Build · large mock", "  ╹▀▀▀▀▀▀▀▀▀▀", "  "+footer) + cursor
}

const openCodeWorks = "■■■■⬝⬝⬝⬝ esc interrupt"

func TestAQueuedPromptWaitsForTheTurnOfTheOperatorsOwn(t *testing.T) {
	r := start(t)
	p := r.Puppet("a", openCode("", "Add it up", ""), "--profile", "opencode")
	r.Wait("a", "--for", "idle")
	expectQueued(r, "a", "next", "the draft")
	r.Must("keys", "a", "Enter")
	p.Expect("\r")
	p.Print(openCode("", "", ""))
	time.Sleep(3 * time.Second) // the pause is the input: it is loading
	p.Show(openCode("", "", openCodeWorks))
	r.Wait("a", "--for", "working")
	p.Print(openCode("It is 42.", "", ""))
	p.Expect("\x1b[200~next\x1b[201~")
}

func TestAPasteThatWasSwallowedIsNotCalledDelivered(t *testing.T) {
	r := start(t)
	p := r.Puppet("a", openCode("", "", ""), "--profile", "opencode")
	sent := inBackground(r, "send", "a", "next", "--wait")
	p.Expect("\x1b[200~next\x1b[201~")
	p.Print(openCode("", "", openCodeWorks)) // at something else
	p.Expect("\r")
	p.Print(openCode("Still adding.", "", openCodeWorks))
	if result := <-sent; result.Code == 0 || !strings.Contains(result.Stdout+result.Stderr, "no sign") {
		t.Errorf("send gives %+v", result)
	}
}

func TestAnAgentThatIsSlowToBeginHasNotFinished(t *testing.T) {
	r := start(t)
	p := r.Puppet("a", openCode("", "", ""), "--profile", "opencode")
	sent := inBackground(r, "send", "a", "Add it up", "--wait=done")
	p.Expect("\x1b[200~Add it up\x1b[201~")
	p.Print(openCode("", "Add it up", ""))
	p.Expect("\r")
	p.Print(openCode("", "", ""))
	select {
	case result := <-sent:
		t.Fatalf("the turn ended before it began: %+v", result)
	case <-time.After(3 * time.Second): // the pause is the input
	}
	p.Print(openCode("", "", openCodeWorks))
	r.Wait("a", "--for", "working")
	p.Print(openCode("It is 42.", "", ""))
	if result, last := <-sent, r.Must("read", "a", "--last"); result.Code != 0 || last != "It is 42.\n" {
		t.Errorf("send gives %+v, and the answer is %q", result, last)
	}
}

func TestAPromptWaitsForAnAgentThatDrawsItsComposerBeforeItIsReady(t *testing.T) {
	const pastes, banner = "\x1b[?2004h", "Welcome back\r\n"
	rule := strings.Repeat("─", 40)
	draw := func(first string) string {
		return "\x1b[?25l\x1b[H\x1b[2J" + first + "? for shortcuts\r\n" + rule + "\r\n> \r\n" + rule + "\x1b[A\x1b[3G" // it parks the hidden cursor in its composer
	}
	r := start(t)
	for name, first := range map[string]string{"no-banner": pastes, "no-paste": banner} {
		p := r.Puppet(name, draw(first), "--profile", "gemini")
		r.Wait(name, "--for", "idle")
		expectQueued(r, name, "go on?", "the agent to start")
		p.Print(draw(pastes + banner))
		p.Expect("\x1b[200~go on?\x1b[201~")
	}
}

func TestARowOfKeysIsAnsweredWithItsKeyAlone(t *testing.T) {
	r := start(t)
	p := r.Puppet("a", fullScreen("Approve the call?", "", "  $ make", "", "[y] Approve   [n] Deny", "", "large", "shop", "manual"))
	r.Wait("a", "--for", "waiting")
	denied := inBackground(r, "deny", "a")
	p.Expect("n")
	p.Print(fullScreen("Denied."))
	if result := <-denied; result.Code != 0 {
		t.Errorf("deny gives %+v", result)
	}
	p.ExpectNothing()
}
