package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
)

const (
	leftButton = 0
	leftDrag   = 32
	wheelUp    = 64
	wheelDown  = 65
)

func numberedLines(n int, tail string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "line %03d%s\r\n", i, tail)
	}
	return b.String()
}

func TestTheWheelGoesByThePanesMode(t *testing.T) {
	r := start(t)
	tracker := r.Puppet("tracker", "\x1b[?1000;1006hcorner")
	inline := r.Puppet("inline", numberedLines(300, ""))
	term := r.Console(160, 30)
	x, y := term.Find("corner")
	term.Mouse(wheelUp, x+4, y+2, false)
	tracker.Expect("\x1b[<64;5;3M")

	x, y = term.Find("line 299")
	for range 20 {
		term.Mouse(wheelUp, x, y, false)
	}
	term.Expect("scroll 60/", "line 239", "┏ 1 tracker")
	for range 20 {
		term.Mouse(wheelDown, x, y, false)
	}
	term.ExpectGone("scroll ")
	inline.ExpectNothing()

	// Typing returns to the live screen, as in any terminal.
	term.Type(prefix + "2")
	term.Mouse(wheelUp, x, y, false)
	term.Type("quick")
	inline.Expect("quick")

	inline.Show("\x1b[?1049hpager")
	term.Expect("pager")
	term.Mouse(wheelDown, x, y, false)
	inline.Expect("\x1b[B\x1b[B\x1b[B")
}

func TestAClickFocusesAndOnlyTheNextOneReachesTheAgent(t *testing.T) {
	r := start(t)
	r.Puppet("first", "")
	p := r.Puppet("second", "\x1b[?1002;1006hcorner")
	term := r.Console(160, 30)
	x, y := term.Find("corner")
	term.Click(x, y)
	term.Expect("┏ 2 second")
	term.Mouse(leftButton, x+1, y+1, false)
	term.Mouse(leftDrag, 0, y+1, false)
	term.Mouse(leftButton, 0, y+1, true)
	p.Expect("\x1b[<0;2;2M\x1b[<32;1;2M\x1b[<0;1;2m")

	x, y = term.Find(" first  ")
	term.Click(x, y)
	term.Expect("┏ 1 first")
}

func expectCopied(r *rig.Rig, term *rig.Terminal, text string) {
	r.T.Helper()
	sequence := []byte("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(text)) + "\a")
	r.Until(fmt.Sprintf("%q on the clipboard", text), func() (string, bool) {
		return term.Text(), bytes.Contains(term.Output(), sequence)
	})
}

func TestAnAgentsCopyReachesTheOperatorButItsReadIsNotAnswered(t *testing.T) {
	r := start(t)
	r.Configure(`copy_command = ["false"]`)
	p, term := attached(r, "")
	p.Show("\x1b]52;c;?\a\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte("from the agent")) + "\a")
	expectCopied(r, term, "from the agent")
	term.Expect("rec: sent 14 characters", "false failed")
	if bytes.Contains(term.Output(), []byte("52;c;?")) {
		t.Error("the read was passed on")
	}
}

func TestAWrappedLineCopiesAsOne(t *testing.T) {
	r := start(t)
	r.Configure(`copy_command = ["sh", "-c", "cat >clipboard"]`)
	url := "https://example.org/" + strings.Repeat("0123456789", 38)
	p, term := attached(r, url+"\r\n"+numberedLines(100, "")+"日本 two words\r\n")

	term.Type(prefix + "[" + "?EXAMPLE\r")
	term.Expect("not found: EXAMPLE")
	term.Type("?example\r" + "y")
	expectCopied(r, term, url)
	term.Expect("copied 400 characters with sh")
	if r.File("clipboard") != url {
		t.Errorf("the clipboard tool got %q", r.File("clipboard"))
	}

	term.Type(prefix + "[" + "g/line 0\rnnw" + "vj$y")
	expectCopied(r, term, "002\nline 003")
	p.ExpectNothing()

	x, y := term.Find("日本 two")
	term.Mouse(leftButton, x+3, y, false)
	term.Mouse(leftDrag, x+7, y, false)
	term.Mouse(leftButton, x+7, y, true)
	expectCopied(r, term, "本 two")
	term.Type("live")
	p.Expect("live")
}
