package e2e

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func TestAPanesSizeFollowsTheConsoleThatUsedItAndNoPhone(t *testing.T) {
	r := start(t)
	r.Shell("a", sizeLogger)
	first, _ := settle(r, "a", size{})
	large := r.Console(160, 50)
	big, _ := settle(r, "a", first)
	medium := r.Console(100, 30)
	middling, _ := settle(r, "a", big)
	large.Type("x")
	_, before := settle(r, "a", middling)

	phone, watcher := r.Console(45, 20, "attach", "a"), r.Console(90, 25, "attach", "--read-only")
	phone.Expect("cropped from")
	watcher.ExpectStatus("read-only")
	phone.Type(strings.Repeat("-", 60) + "far right")
	phone.Expect("far right") // it follows the cursor
	medium.HangUp()
	medium.Wait()
	if now, count := settle(r, "a", size{}); now != big || count != before {
		t.Fatalf("it is %v after these sizes:\n%s", now, r.File("a.sizes"))
	}
	phone.Type(prefix + "=")
	if small, _ := settle(r, "a", big); small != (size{43, 17}) {
		t.Errorf("the key made it %v", small)
	}
	large.Type("x")
	settle(r, "a", size{43, 17})
}

func TestEachConsoleHasItsOwnFocus(t *testing.T) {
	r := start(t)
	reader(r, "a")
	reader(r, "b")
	left, right := r.Console(160, 40), r.Console(160, 40)
	right.Type(prefix + "2" + prefix + "z" + "right\r")
	r.ExpectFile("b.got", "right")
	left.Type("left\r")
	r.ExpectFile("a.got", "left")
	left.Expect("1 a", "2 b")
}

func TestTheServerEnforcesReadOnly(t *testing.T) {
	r := start(t)
	p := r.Puppet("a", "\x1b[?1004h")
	term := r.Console(100, 30, "attach", "--read-only")
	term.Type("x")
	term.Expect("read-only, so that was not typed")
	term.Type(prefix + "xy")
	term.Expect("this connection is read-only")

	c, ctx, a := r.Client(), t.Context(), wire.Target{Name: "a"}
	if _, err := c.Attach(ctx, wire.Attach{ReadOnly: true}); err != nil {
		t.Fatal(err)
	}
	go func() {
		for open := true; open; {
			_, open = <-c.Events()
		}
	}()
	for range 2 {
		_, promptErr := c.Prompt(ctx, wire.SendPrompt{Target: a, Text: "hi"})
		_, spawnErr := c.Spawn(ctx, wire.Spec{CLI: "cat"})
		for _, err := range []error{promptErr, spawnErr, c.SendInput(ctx, wire.SendInput{Target: a, Data: "x"}), c.Stop(ctx)} {
			if refused, ok := errors.AsType[*wire.Error](err); !ok || refused.Code != wire.CodeForbidden {
				t.Errorf("a request gave %v", err)
			}
		}
		if err := c.Show(ctx, wire.View{Active: true, Panes: []wire.Pane{{ID: r.Agent("a").ID, Cols: 20, Rows: 5}}}); err != nil {
			t.Fatal(err)
		}
		r.Crash() // the next server must know it too
	}
	if p.ExpectNothing(); rig.JSON[size](r, "read", "a") != (size{120, 40}) {
		t.Error("it was resized")
	}
}

func TestTheAuthSocketFollowsTheNewestConsole(t *testing.T) {
	r := start(t)
	login := func(name string) *rig.Rig {
		listener, err := net.Listen("unix", r.Path(name))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		return r.With("SSH_AUTH_SOCK=" + r.Path(name))
	}
	login("first").Shell("a", `printf %s "$SSH_AUTH_SOCK" >link; cat`)
	link := r.ExpectFile("link")
	login("second").Console(100, 30)
	login("guest").Console(100, 30, "attach", "--read-only")
	if target, err := os.Readlink(link); target != r.Path("second") {
		t.Errorf("it leads to %q (%v)", target, err)
	}
}

func TestADigestSaysWhatHappenedWhileYouWereAway(t *testing.T) {
	r := start(t)
	reader(r, "quiet")
	term := r.Console(120, 40)
	term.Type("here\r")
	r.ExpectFile("quiet.got", "here")
	term.Detach()
	startActor(r, "asker", "-first", "ask make clean")
	startActor(r, "worker")
	r.Shell("broken", "exit 3")
	r.Must("send", "worker", "--wait=done", "hello")
	r.Wait("asker,broken", "--all", "--for", "waiting,exited")

	term = r.Console(120, 40)
	term.Expect("While you were away", "asker  has been asking for", "make clean", "broken exited (3)", "worker finished")
	term.Type("it takes no keys\r")
	r.ExpectFile("quiet.got", "it takes no keys")
	term.Type(prefix + "z")
	term.ExpectGone("While you were away")
}

func TestASuspendedConsoleHoldsUpNobody(t *testing.T) {
	r := start(t)
	r.Shell("a", `read -r go; n=0; while [ $n -lt 40 ]; do n=$((n+1)); seq -f "round $n line %g of some length" 3000; done; echo the end; cat`)
	frozen, live := r.Console(200, 50), r.Console(200, 50)
	_ = frozen.Cmd.Process.Signal(syscall.SIGSTOP)
	live.Type("\r")
	live.Expect("the end")
	before := len(frozen.Output())
	_ = frozen.Cmd.Process.Signal(syscall.SIGCONT)
	if frozen.Expect("the end"); len(frozen.Output())-before > 1<<20 {
		t.Errorf("it was sent %d bytes to catch up", len(frozen.Output())-before)
	}
}

type footprint struct {
	wire.Metrics
	Descriptors, KeeperDescriptors int
}

func measure(r *rig.Rig) footprint {
	status, peer := r.Status(), r.Dial(r.Status().Socket)
	defer peer.Conn.Close() //nolint:errcheck // it has answered
	peer.Say(request(wire.TypeMetrics, "{}"))
	metrics := rig.Decode[struct{ Payload wire.OK[wire.Metrics] }](r, peer.Next()).Payload.Result
	server, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", status.ServerPID)) // macOS has none to count
	keeper, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", status.KeeperPID))
	return footprint{metrics, len(server), len(keeper)}
}

// soak attaches and starts agents so often, and waits for the server to be back where it was.
func soak(r *rig.Rig, cycles int) (before, after footprint) {
	reader(r, "resident")
	round := func(n int) {
		for range n {
			r.Shell("guest", "echo hello; cat")
			term := r.Console(100, 30)
			term.Expect("hello")
			term.Detach()
			r.Must("rm", "guest")
		}
	}
	round(cycles / 10)
	before = measure(r)
	round(cycles)
	r.Until("goroutines and descriptors to be level", func() (string, bool) {
		after = measure(r)
		return fmt.Sprintf("%+v, after %+v", after, before),
			after.Goroutines <= before.Goroutines && after.Descriptors <= before.Descriptors && after.KeeperDescriptors <= before.KeeperDescriptors
	})
	return before, after
}

func TestConsolesAndAgentsLeaveNothingBehind(t *testing.T) { soak(start(t), 10) }

func BenchmarkSoak(b *testing.B) {
	for b.Loop() {
		before, after := soak(rig.New(b), 500)
		b.Logf("before %+v\nafter  %+v", before, after)
		b.ReportMetric(float64(after.HeapBytes)-float64(before.HeapBytes), "heap-B-grown")
	}
}
