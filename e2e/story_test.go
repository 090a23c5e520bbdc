package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/ptyio"
	"tiller/session/wire"
)

const failingLoop = `i=0; while :; do i=$((i+1))
	echo "$(date +%T) attempt $i: connect to db:5432 failed: connection refused"; sleep 0.5; done`

func TestAnOperatorWatchesTypesSeesAnAlertDetachesAndReturns(t *testing.T) {
	r := start(t)
	r.Write(".git/HEAD", "ref: refs/heads/fix/login\n")
	term := r.Console(170, 40)
	term.Expect("No agents yet", "1. Press C-q c")

	// What is typed right after the form goes to the new agent, however fast.
	term.Type(prefix + "c" + "\tcat\t\tparrot\r" + "hello parrot\r")
	term.Expect("1 parrot · cat · fix/login", "hello parrot")
	r.Shell("build", `for f in $(seq 10000); do echo "compiling src/unit$f/main.c"; sleep 0.2; done`)
	r.Shell("migrate", failingLoop)
	term.Expect("hello parrot", "compiling src/unit", "attempt 1:")
	term.ExpectStatus("~ fix/login")
	term.ExpectStatus("▲ migrate stuck:")
	term.ExpectStatus("connection refused")
	if rows := term.Rows(); !strings.Contains(rows[3], "3 ▲ migrate") {
		t.Errorf("the stuck agent has not kept its place in the sidebar:\n%s", term.Text())
	}
	if a := r.Agent("stuck:any"); a.Name != "migrate" || a.Stuck.Reason != "error_loop" || a.State != wire.Working {
		t.Errorf("the stuck agent is %+v, %+v", a, a.Stuck)
	}
	pid := r.Agent("parrot").PID

	term.Type(prefix + "a")
	term.Expect("┏ 3 migrate")
	term.Detach()
	term.Expect("detached from default")
	r.Must("keys", "parrot", "-l", "while away", "Enter")

	term = r.Console(170, 40, "attach")
	term.Expect("┏ 3 migrate", "hello parrot", "while away")
	term.ExpectStatus("▲ migrate stuck:")
	term.Type("\x03")
	term.Expect("exited (SIGINT)")
	term.Type(prefix + "1" + "back again\r")
	r.Wait("parrot", "--match", "back again\nback again")
	if r.Agent("parrot").PID != pid {
		t.Error("the agent did not survive the detach")
	}
}

func TestTheDemoRaisesRealAlertsAndLeavesNothing(t *testing.T) {
	r := start(t)
	term := r.Console(170, 40, "demo")
	term.Expect("needs you", "rm -rf build")
	term.ExpectStatus("go test ./cart")
	term.Type(prefix + "2" + "1")
	term.Expect("The documentation is rebuilt")

	sockets, _ := filepath.Glob(r.Path("tiller-*/demo-*"))
	if len(sockets) != 1 {
		t.Fatalf("the demo's workspaces are %q", sockets)
	}
	demo := r.With("TILLER_WORKSPACE=" + filepath.Base(sockets[0]))
	demo.Wait("web", "--for", "stuck")
	if web, api := demo.Agent("web"), demo.Agent("api"); web.Stuck.Reason != "stalled" || api.Stuck != nil {
		t.Errorf("web is %+v and api %+v", web.Stuck, api.Stuck)
	}
	pid := demo.Agent("tests").PID
	term.Detach()
	if left := demoFiles(r); len(left) > 0 || ptyio.Alive(pid) {
		t.Errorf("the demo left %q; its agent is alive: %v", left, ptyio.Alive(pid))
	}
}

func TestAKilledDemoStillCleansUp(t *testing.T) {
	r := start(t)
	term := r.Console(80, 24, "demo")
	if err := term.Cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	r.Until("the demo's files to go", func() (string, bool) {
		left := demoFiles(r)
		return strings.Join(left, " "), len(left) == 0
	})
}

func demoFiles(r *rig.Rig) []string {
	runtime, _ := filepath.Glob(r.Path("tiller-*/demo-*"))
	state, _ := filepath.Glob(r.Path(".local/state/tiller/demo-*"))
	return append(runtime, state...)
}
