package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/rig"
)

// sizeLogger writes its size at the start and on each SIGWINCH.
const sizeLogger = `exec 3<&0; log() { stty size <&3 >>"$TILLER_AGENT.sizes"; }; trap log WINCH; log; sleep 600 & while :; do wait; done`

type size struct{ Cols, Rows int }

func (s size) String() string { return fmt.Sprintf("%d %d", s.Rows, s.Cols) }

// settle waits until an agent has seen the size that tiller reports, and it is
// a new one. It returns how many sizes the agent has seen.
func settle(r *rig.Rig, name string, old size) (now size, count int) {
	r.T.Helper()
	r.Until(name+" to see a new size", func() (string, bool) {
		now = rig.JSON[size](r, "read", name)
		log := r.File(name + ".sizes")
		count = strings.Count(log, "\n")
		return log + now.String(), now != old && strings.HasSuffix(log, now.String()+"\n")
	})
	return now, count
}

func TestAnAgentIsResizedOnlyWhenItsSizeChanges(t *testing.T) {
	for _, layout := range []string{"grid", "main"} {
		t.Run(layout, func(t *testing.T) {
			r := start(t)
			r.Configure("layout = '" + layout + "'")
			r.Shell("a", sizeLogger)
			r.Shell("b", sizeLogger)
			first, _ := settle(r, "a", size{})
			term := r.Console(160, 40)
			shown, _ := settle(r, "a", first)
			term.Type(prefix + "b") // the next console must find this as it is left
			shown, before := settle(r, "a", shown)

			for keys, text := range map[string]string{
				"?": "Keys:", "w": "Go to agent", ":": "Commands", "c": "New task", "x": "Close a?", ",": "Rename a", "[": "scroll 0/", "e": "Why a",
			} {
				term.Type(prefix + keys)
				term.Expect(text)
				term.Type("\x1b")
				term.ExpectGone(text)
			}
			term.Type(prefix + "n")
			term.Expect("┏ 2 b")
			r.Must("rename", "b", "a-much-longer-name-than-before")
			term.Type(prefix)
			term.Expect("detach")
			term.Type("d")
			term.Wait()
			term = r.Console(160, 40)
			term.Expect("┏ 2 a-much")

			began := time.Now()
			for cols := 161; cols <= 200; cols++ {
				term.Resize(cols, 40)
			}
			_, after := settle(r, "a", shown)
			// Each size takes a pause of 150 ms, which a slow machine may put in the drag.
			pauses := int(time.Since(began) / (150 * time.Millisecond))
			var next size
			_, _ = fmt.Sscan(strings.Split(r.File("a.sizes"), "\n")[before], &next.Rows, &next.Cols)
			if after-before > pauses || next.Cols <= shown.Cols || next.Rows != shown.Rows {
				t.Errorf("one drag and nothing else gave these sizes:\n%s", r.File("a.sizes"))
			}
		})
	}
}

func TestAPaneMadeWhileDetachedHasTheSizeThatIsReported(t *testing.T) {
	r := start(t)
	r.Shell("neighbour", sizeLogger)
	r.Shell("roomy", sizeLogger)
	r.Must("new", "sized", "--size", "91x27", "--", "sh", "-c", sizeLogger)
	r.Must("rm", "neighbour")
	for name, want := range map[string]size{"roomy": {120, 40}, "sized": {91, 27}} {
		if got, count := settle(r, name, size{}); got != want || count != 1 {
			t.Errorf("%s is %v after %d sizes, want %v", name, got, count, want)
		}
	}

	term := r.Console(150, 45, "attach", "sized")
	shown, _ := settle(r, "sized", size{91, 27})
	term.HangUp()
	term.Wait()
	r.Must("restart", "sized")
	if got, _ := settle(r, "sized", size{}); got != shown {
		t.Errorf("after a lost terminal and a restart the size is %v, was %v", got, shown)
	}
}

func TestAnAgentFromTheFormStartsAtItsSize(t *testing.T) {
	r := start(t)
	r.Write("logger", "#!/bin/sh\n"+sizeLogger)
	term := r.Console(150, 45)
	term.Type(prefix + "c\t./logger\r")
	term.Expect("┏ 1 logger")
	if got, count := settle(r, "logger", size{}); got != (size{120, 41}) || count != 1 {
		t.Errorf("it is %v after %d sizes", got, count)
	}
}

func TestATinyTerminalIsToldSoAndResizesNothing(t *testing.T) {
	r := start(t)
	r.Shell("a", sizeLogger)
	first, _ := settle(r, "a", size{})
	tiny := r.Open(rig.Host{Cols: 19, Rows: 12})
	if tiny.Wait() != 1 {
		t.Error("it did not fail")
	}
	tiny.Expect("too small", "20x6")

	term := r.Console(100, 30)
	shown, _ := settle(r, "a", first)
	term.Resize(30, 4)
	term.Expect("too small")
	term.Resize(20, 6)
	term.Expect("┏ 1 a") // the message goes sooner, as the smaller window cuts it
	term.Type(prefix + "=")
	if got, count := settle(r, "a", shown); got != (size{18, 3}) || count != 3 {
		t.Errorf("it is %v after these sizes:\n%s", got, r.File("a.sizes"))
	}
	for _, key := range "?w:cx,e[" { // every overlay must fit
		term.Type(prefix + string(key))
		sign := map[bool]string{true: "scroll", false: "╔"}[key == '[']
		term.Expect(sign)
		term.Type("\x1b")
		term.ExpectGone(sign)
	}
	term.Detach()
}

// A program that saw no change would not redraw what the smaller size had cut off.
func TestAnAgentSeesASizeThatIsUndoneAtOnce(t *testing.T) {
	r := start(t)
	r.Shell("a", sizeLogger)
	r.Shell("b", sizeLogger)
	first, _ := settle(r, "a", size{})
	term := r.Console(160, 40)
	half, _ := settle(r, "a", first)
	term.Type(prefix + "z")
	whole, _ := settle(r, "a", half)
	r.Write("a.sizes", "")
	time.Sleep(time.Second) // the pause is the input: a size that is new would be kept anyway
	term.Type(prefix + "z" + prefix + "z")
	r.ExpectFile("a.sizes", half.String()+"\n"+whole.String()+"\n")
}
