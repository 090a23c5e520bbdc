package e2e

import (
	"bytes"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"

	"tiller/e2e/internal/rig"
)

// asked runs doctor on a terminal that answers nothing by itself, and returns once it waits for replies.
func asked(r *rig.Rig, cols int) *rig.Terminal {
	terminal := r.Open(rig.Host{Cols: cols, Rows: 60, Mute: true}, "doctor")
	r.Until("the last question", func() (string, bool) { return terminal.Text(), bytes.Contains(terminal.Output(), []byte("\x1b[c")) })
	return terminal
}

func expectRestored(t *testing.T, terminal *rig.Terminal) {
	t.Helper()
	master, fresh, err := pty.Open()
	succeed(t, err)
	defer master.Close()
	defer fresh.Close()
	want, wantErr := term.GetState(fresh.Fd())
	got, err := term.GetState(terminal.TTY.Fd())
	if succeed(t, wantErr, err); !reflect.DeepEqual(got, want) {
		t.Errorf("the terminal was left as %+v, not %+v", got, want)
	}
}

func TestDoctorAsksTheTerminalAndRestoresIt(t *testing.T) {
	r := start(t)
	terminal := r.Open(rig.Host{Cols: 200, Rows: 60}, "doctor")
	terminal.Expect("ok    terminal    tiller", "ok    colour", "ok    keyboard", "ok    redraws", "ok    widths", "200x60", "0 failures")
	terminal.Wait()
	expectRestored(t, terminal)

	terminal = asked(r.With("COLORTERM="), 200)
	terminal.Type("\x1bP>|old\a\u009b2J 1\x1b\\\x1b[?2026;0$y\x1b[?2027;4$y\x1bP1$r0;48:2::1:2:3m\x1b\\\x1b[?1;2c")
	terminal.Expect("old2J 1", "warn  colour", "export COLORTERM=truecolor", "note  keyboard", "note  redraws", "note  widths")
}

func TestDoctorOutlastsATerminalThatSaysNothing(t *testing.T) {
	r := start(t)
	terminal := asked(r, 70)
	terminal.Expect("did not answer", "warn  size", "at least 80x24")
	if code := terminal.Wait(); code != 0 {
		t.Errorf("doctor exited with %d", code)
	}
	expectRestored(t, terminal)

	terminal = asked(r, 80)
	_ = terminal.Cmd.Process.Signal(syscall.SIGTERM) // on a slow machine it may have ended
	terminal.Wait()
	expectRestored(t, terminal)

	terminal = r.With("TERM=dumb").Open(rig.Host{Cols: 200, Rows: 60}, "doctor")
	if terminal.Expect(`TERM is "dumb"`, "0 failures"); bytes.Contains(terminal.Output(), []byte("\x1b")) {
		t.Errorf("a dumb terminal was sent %q", terminal.Output())
	}
}

func TestDoctorsAdviceForTmuxSatisfiesIt(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("it takes tmux")
	}
	r := start(t)
	tmux := func(args ...string) {
		if out, err := r.Command(t.Context(), "tmux", append([]string{"-S", r.Path("tmux")}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("tmux %q: %v: %s", args, err, out)
		}
	}
	inside := r.With("TMUX=" + r.Path("tmux") + ",0,0")
	examine(inside).expect("tmux", "note", "could not be asked")
	tmux("-f", "/dev/null", "new-session", "-d", "cat")
	defer tmux("kill-server")
	rep := examine(inside)
	rep.expect("tmux", "warn", "set -s set-clipboard on")
	for _, f := range rep.findings() {
		if _, lines, _ := strings.Cut(f.Fix, "\n"); f.Name == "tmux" {
			r.Write("advice", lines+"\n")
		}
	}
	tmux("source", r.Path("advice"))
	examine(inside).expect("tmux", "ok")
}
