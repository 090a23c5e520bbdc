package e2e

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/rig"
)

// attached starts a puppet, and a console that shows it.
func attached(r *rig.Rig, modes string) (*rig.Puppet, *rig.Terminal) {
	p := r.Puppet("rec", modes+"ready")
	term := r.Console(100, 30)
	term.Expect("ready")
	return p, term
}

func TestOnlyThePrefixIsTakenAndDoublingSendsIt(t *testing.T) {
	for name, c := range map[string]struct{ settings, prefix string }{
		"default": {"", prefix},
		"changed": {`prefix = "C-a"`, "\x01"},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			r.Configure(c.settings)
			p, term := attached(r, "")
			others := strings.ReplaceAll("\x00\x01\x02\x03\x04\x05\x06\a\b\t\n\v\f\r\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1c\x1d\x1e\x1f\x7f", c.prefix, "")
			term.Type(others + c.prefix + c.prefix + ".")
			p.Expect(others + c.prefix + ".")
		})
	}
}

func TestPrintableCharactersArriveExactlyAndInOrder(t *testing.T) {
	r := start(t)
	p, other := r.Puppet("first", ""), r.Puppet("second", "")
	term := r.Console(160, 30)
	var text strings.Builder
	for c := byte(' '); c <= '~'; c++ {
		text.WriteByte(c)
	}
	typed := strings.Repeat(text.String()+"•éÉe\u0301日本語한글👍🏽", 40)
	term.Type(typed)
	p.Expect(typed)
	other.ExpectNothing()
	term.Expect("┏ 1 first")
}

func TestShiftEnterIsEncodedAsThePaneAsked(t *testing.T) {
	r := start(t)
	p, term := attached(r, "")
	for _, c := range [][2]string{{"", "\r"}, {"\x1b[>1u", "\x1b[13;2u"}, {"\x1b[<u\x1b[>4;2m", "\x1b[27;2;13~"}, {"\x1b[>4m", "\r"}} {
		p.Show(c[0])
		term.Type("\x1b[13;2u" + "\x1b[27;2;13~")
		r.Must("keys", "rec", "S-Enter")
		p.Expect(strings.Repeat(c[1], 3))
	}
}

func TestEachEscArrivesAsItsOwnKey(t *testing.T) {
	r := start(t)
	p, term := attached(r, "")
	for _, c := range [][2]string{{"", "\x1b"}, {"\x1b[>1u", "\x1b[27u"}} {
		p.Show(c[0])
		term.Type("\x1b")
		p.Expect(c[1])
		term.Type("\x1b\x1b")
		p.Expect(c[1] + c[1])
		term.Type("\x1b")
		time.Sleep(30 * time.Millisecond) // the gap is the input
		term.Type("\x1b")
		p.Expect(c[1] + c[1])
		r.Must("keys", "rec", "Escape", "Escape")
		p.Expect(c[1] + c[1])
	}
}

func TestChordsAndCursorKeysFollowThePane(t *testing.T) {
	r := start(t)
	p, term := attached(r, "")
	const keys = "\x1bb\x1bB\x1b.\x1b\r\x1b\x7f\x1b[Z\x1b[1;5C\x1b[A\x1bOP\x1b[6~"
	term.Type(keys)
	p.Expect(keys)
	p.Show("\x1b[?1h")
	term.Type("\x1b[A")
	p.Expect("\x1bOA")
	p.Show("\x1b[>1u")
	term.Type("\x1bb\x1b[Z\x03")
	p.Expect("\x1b[98;3u\x1b[9;2u\x1b[99;5u")
}

func TestLateRepliesOfTheOuterTerminalAreNotTyped(t *testing.T) {
	r := start(t)
	p := r.Puppet("rec", "ready")
	term := r.Open(rig.Host{Cols: 100, Rows: 30, Mute: true})
	term.Expect("ready")
	for _, halves := range [][2]string{
		{"\x1b]11;rgb:fafa/fb", "fb/fcfc\x1b\\"}, {"\x1b]10;rgb:1111/2222/3333\x1b", "\\"}, {"\x1b[", "?2026;2$y"}, {"\x1b[?62;", "22c"},
	} {
		began := time.Now()
		term.Type(halves[0])
		time.Sleep(120 * time.Millisecond) // the pause is the input
		if term.Type(halves[1]); time.Since(began) > 450*time.Millisecond {
			t.Skip("the machine stalled for as long as the console waits for the rest of a reply")
		}
	}
	term.Type("x")
	p.Expect("x")
	p.Print("\x1b]10;?\a\x1b]11;?\a")
	p.Expect("\x1b]10;rgb:1111/2222/3333\a\x1b]11;rgb:fafa/fbfb/fcfc\a")
}

func TestFocusReportsFollowThePaneAndTheWindow(t *testing.T) {
	r := start(t)
	first, second := r.Puppet("first", "\x1b[?1004h"), r.Puppet("second", "")
	term := r.Console(160, 30)
	first.Expect("\x1b[I")
	term.Type("\x1b[O")
	first.Expect("\x1b[O")
	term.Type("\x1b[I")
	first.Expect("\x1b[I")
	term.Type(prefix + "2")
	first.Expect("\x1b[O")
	second.ExpectNothing()
}

func TestAKilledProgramLeavesNoInputModesForItsShell(t *testing.T) {
	r := start(t)
	r.Write("mock", "#!/bin/sh\nprintf '\\033[?1003;1006;1004h\\033[>1u\\033[>4;2m%s\\n' on-$$; exec sleep 600\n")
	r.Must("new", "shell", "--env", "PS1=$ ", "--", "sh", "-i")
	term := r.Console(100, 30)
	term.Type("./mock\r")
	term.Expect("on-")
	_, pid, _ := strings.Cut(r.Must("read", "shell"), "on-")
	if err := r.Command(t.Context(), "sh", "-c", `kill -9 "$0"`, strings.Fields(pid)[0]).Run(); err != nil {
		t.Fatal(err)
	}
	term.Expect("Killed")
	term.Mouse(35, 50, 10, false)
	term.Type("half a line")
	term.Expect("$ half a line")
	term.Type("\x03")
	term.Expect("half a line^C")
	term.Type("echo plain-$((6*7))\r")
	term.Expect("plain-42")
	if screen := r.Must("read", "shell"); strings.Contains(screen, "[") {
		t.Errorf("the shell got sequences:\n%s", screen)
	}
}

func TestResetRestoresTheModes(t *testing.T) {
	r := start(t)
	p := r.Puppet("rec", "kept\x1b[?1049h\x1b[>1u\x1b(0")
	r.Must("reset", "rec")
	r.Must("keys", "rec", "C-c")
	p.Expect("\x03")
	if screen := r.Must("read", "rec"); !strings.HasPrefix(screen, "kept") {
		t.Errorf("the screen is %q", screen)
	}
}

func TestKeysNeverMoveOnToAnotherAgent(t *testing.T) {
	r := start(t)
	first, second := r.Puppet("first", ""), r.Puppet("second", "")
	term := r.Console(160, 30)
	term.Type("do not ")
	first.Expect("do not ")
	done := make(chan struct{})
	go func() { // the operator goes on typing while a script removes the agent
		defer close(done)
		r.Run("rm", "first")
	}()
	r.Until("the agent to go", func() (string, bool) {
		term.Type("x")
		return term.Text(), !strings.Contains(term.Text(), "1 first")
	})
	<-done
	term.Type("delete\r")
	term.Expect("no agent has the focus")
	second.ExpectNothing()
	term.Type(prefix + "n" + "now")
	second.Expect("now")
}

func TestAPasteIsBracketedOnlyIfThePaneAsked(t *testing.T) {
	r := start(t)
	p, term := attached(r, "\x1b[?2004h")
	const text = "one\rtwo \x1b[31m\ufffd\x11d"
	const paste = "\x1b[200~" + text + "\x1b[201~"
	for range 2 {
		term.Type("a" + paste + "b")
		p.Expect("a" + paste + "b")
		p.Show("\x1b[?2004l")
		term.Type(paste)
		p.Expect(text)
		p.Show("\x1b[?2004h")
		term.Detach()
		term = r.Console(100, 30)
	}
}

func megabyte() string {
	return strings.Repeat("The quick brown fox, 日本語 and all, jumps over the lazy dog.\r", 1<<20/64+1)
}

func TestLongInputArrivesWhole(t *testing.T) {
	r := start(t)
	argument := strings.Repeat(`it's "quoted" $(and) \odd `, 200) + "\xff"
	r.Must("new", "args", "--", "sh", "-c", `printf %s "$0" >argument`, argument)
	r.Wait("args", "--for", "exited")
	if r.File("argument") != argument {
		t.Error("the argument was changed")
	}
	r.Must("rm", "args")

	r.Shell("slow", `stty raw -echo; echo ready; while dd bs=4096 count=16 2>/dev/null; do sleep 0.02; done >pasted`)
	term := r.Console(100, 30)
	term.Expect("ready")
	term.Type("\x1b[200~" + megabyte() + "\x1b[201~")
	r.Until("the whole paste", func() (string, bool) { return term.Text(), r.File("pasted") == megabyte() })
}

func TestALineThatTheKernelWouldCutIsRefused(t *testing.T) {
	r := start(t)
	r.Must("new", "cat", "--", "cat")
	r.Fails(5, "nothing was typed", "keys", "cat", "-l", strings.Repeat("x", 5000))
}

func TestABigPasteBlocksNothingElse(t *testing.T) {
	r := start(t)
	r.Shell("echoes", `stty raw -echo; echo one; tee echoed`)
	r.Shell("deaf", `stty raw -echo; echo two; exec sleep 600`)
	other := r.Puppet("other", "")
	term := r.Console(200, 40)
	term.Expect("one", "two")
	paste := "\x1b[200~" + megabyte() + "\x1b[201~"
	term.Type(paste + prefix + "2" + paste + prefix + "3" + "alive")
	other.Expect("alive")
	r.Until("the echo", func() (string, bool) { return "", r.File("echoed") == megabyte() })

	term.Type(prefix + "2" + strings.Repeat(paste, 8))
	term.Expect("deaf is not reading its input")
	term.Type("\x1b[200~" + string(bytes.Repeat([]byte{'x'}, 5<<20)) + "\x1b[201~")
	term.Expect("over the limit of 4 MiB")
	r.Must("rm", "deaf")
}
