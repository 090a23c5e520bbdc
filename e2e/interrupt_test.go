package e2e

import "testing"

func TestAnInterruptLeavesNoDraftToHoldUpTheNextPrompt(t *testing.T) {
	r := start(t)
	startActor(r, "a")
	r.Must("send", "a", "hang\nin two lines", "--wait")
	r.Wait("a", "--for", "working")
	r.Must("interrupt", "a")
	r.Must("send", "a", "next", "--wait", "--timeout", "20s")
	expectLog(r, "a", logged("prompt", "hang\nin two lines"), logged("while-working", "\x1b"), logged("prompt", "next"))
}
