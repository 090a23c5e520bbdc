package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// inWorkspace returns the same user with WORKSPACE_ID set.
func inWorkspace(r *rig.Rig, id string) *rig.Rig {
	r.T.Cleanup(func() { r.Must("stop", "--yes", "-w", id) })
	return r.With("WORKSPACE_ID=" + id)
}

// reader starts a program that keeps the lines that it is given in NAME.got.
func reader(r *rig.Rig, name string, flags ...string) {
	r.T.Helper()
	r.Must(append(append([]string{"new", name}, flags...), "--", "sh", "-c", `exec cat >"$WORKSPACE_ID$TILLER_AGENT.got"`)...)
}

func expectMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	if info, err := os.Lstat(path); err != nil || info.Mode()&(fs.ModePerm|fs.ModeSticky) != want {
		t.Errorf("%s is %v (%v), want mode %v", path, info, err, want)
	}
}

func TestSameNamedAgentsInTwoWorkspacesNeverMeet(t *testing.T) {
	r := start(t)
	red, blue := inWorkspace(r, "red"), inWorkspace(r, "blue")
	for _, w := range []*rig.Rig{r, red, blue} {
		reader(w, "a")
	}
	for w, want := range map[*rig.Rig][2]string{
		r: {"relay-pty-a.sock", "relay-outbox/a"}, red: {"relay/red/sockets/a.sock", "relay/red/outbox/a"},
	} {
		if a := w.Agent("a"); *a.Socket != r.Path(want[0]) || *a.Outbox != r.Path(want[1]) {
			t.Errorf("its paths are %s and %s, want %q", *a.Socket, *a.Outbox, want)
		}
		expectMode(t, r.Path(want[0]), 0o600)
		expectMode(t, r.Path(want[1]), 0o700)
	}
	expectMode(t, r.Path("relay"), fs.ModeSticky|0o777)
	expectMode(t, r.Path("relay/red"), 0o700)
	expectMode(t, red.Status().Socket, 0o600)

	// The flag beats the caller's own variable, also for what the agent runs.
	blue.Must("new", "b", "-w", "red", "--", "sh", "-c", `echo $WORKSPACE_ID $AGENT_RELAY_NAME $AGENT_RELAY_OUTBOX >env; tiller send a hello; cat`)
	r.ExpectFile("reda.got", "hello")
	r.ExpectFile("env", "red b "+r.Path("relay/red/outbox/b"))
	if got := r.File("bluea.got") + r.File("a.got"); got != "" {
		t.Errorf("another workspace's agent got %q", got)
	}

	blue.Must("stop", "--yes")
	if got := red.Must("workspaces"); !strings.HasPrefix(got, "  blue     stopped, 1 to resume\n  default  1 agent\n* red      2 agents") {
		t.Errorf("workspaces prints\n%s", got)
	}
	if _, err := os.Stat(r.Path("relay/blue")); err == nil {
		t.Error("a stopped workspace has left its folder")
	}
	r.Fails(2, "not a workspace id", "ls", "-w", "../red")
}

func TestTheConsoleSwitchesWorkspace(t *testing.T) {
	r := start(t)
	reader(r, "here")
	reader(inWorkspace(r, "far"), "there")
	term := r.Console(100, 30)
	term.Type(prefix + "W")
	term.Expect("Switch workspace", "far")
	term.Type("\r")
	term.ExpectStatus("far")
	term.Type("typed\r")
	r.ExpectFile("farthere.got", "typed")
	term.Detach()
	if term.Expect("tiller -w far"); r.File("here.got") != "" {
		t.Errorf("the first workspace got %q", r.File("here.got"))
	}
}

func TestALongIDIsHashedByItsBytes(t *testing.T) {
	r := start(t)
	id := strings.Repeat("é", 40) // few enough characters, and too many bytes
	long := inWorkspace(r, id)
	reader(long, "a")
	a, hash := long.Agent("a"), fmt.Sprintf("%x", sha256.Sum256([]byte(id)))[:12]
	if *a.Socket != r.Path("relay/"+hash+"/sockets/a.sock") || *a.Outbox != r.Path("relay/"+hash+"/outbox/a") {
		t.Fatalf("its paths are %s and %s", *a.Socket, *a.Outbox)
	}
	name := strings.Repeat("日", 40)
	reader(long, name)
	peer := r.Dial(*long.Agent(name).Socket)
	peer.Say(`{"type":"status"}`)
	peer.Expect(`"agent_idle"`)
	r.With("TILLER_TMPDIR="+r.Path(strings.Repeat("d", 150))).Fails(1, "set TILLER_TMPDIR to a shorter folder", "info")
}

func TestPathsThatAreNotOursAreLeftAlone(t *testing.T) {
	r := start(t)
	live, err := net.Listen("unix", r.Path("relay-pty-taken.sock"))
	if err != nil {
		t.Fatal(err)
	}
	defer live.Close() //nolint:errcheck // the test is over
	r.Write("elsewhere/keep", "")
	r.Write("relay-outbox/keep", "")
	if err := os.Symlink(r.Path("elsewhere"), r.Path("relay-outbox/linked")); err != nil {
		t.Fatal(err)
	}
	dead, _ := net.ListenUnix("unix", &net.UnixAddr{Name: r.Path("relay-pty-dead.sock")})
	dead.SetUnlinkOnClose(false)
	_ = dead.Close()

	for name, usual := range map[string]bool{"taken": false, "linked": false, "dead": true} {
		reader(r, name)
		a := r.Agent(name)
		if private := filepath.Dir(r.Status().Socket); strings.HasPrefix(*a.Socket, private) == usual || strings.HasPrefix(*a.Outbox, private) == usual {
			t.Errorf("%s has %s and %s", name, *a.Socket, *a.Outbox)
		}
		peer := r.Dial(*a.Socket)
		peer.Say(`{"type":"status"}`)
		peer.Expect(`"agent_idle"`)
	}
	r.Start("events", "--since", "0", "--kind", "notice").Expect("relay-pty-taken.sock is in use", "linked is a link")
	r.Must("rm", "all")
	r.Dial(r.Path("relay-pty-taken.sock"))
	if _, err := os.Lstat(r.Path("relay-outbox/linked/keep")); err != nil {
		t.Error(err)
	}
}

func TestSocketsThatACleanerRemovedAreBoundAgain(t *testing.T) {
	r := start(t)
	reader(r, "a")
	before, a := r.Status(), r.Agent("a")
	for _, path := range []string{filepath.Dir(filepath.Dir(before.Socket)), *a.Socket, r.Path("relay-outbox")} {
		r.Until(path+" to be removed", func() (string, bool) {
			err := os.RemoveAll(path) // the server may be putting it back already
			return fmt.Sprint(err), err == nil
		})
	}
	if after := r.Status(); after != before {
		t.Fatalf("the server was %+v and is %+v", before, after)
	}
	r.Until("the mailbox", func() (string, bool) {
		_, socketErr := os.Stat(*a.Socket)
		_, outboxErr := os.Stat(*a.Outbox)
		return fmt.Sprint(socketErr, outboxErr), socketErr == nil && outboxErr == nil
	})
	r.Crash() // the keeper must have the new socket
	r.Must("send", "a", "--wait", "still here")
	if r.ExpectFile("a.got", "still here"); r.Agent("a").PID != a.PID {
		t.Error("the agent was replaced")
	}
	r.With("TILLER_TMPDIR="+r.Path("other")).Fails(1, "is running at "+before.Socket, "info")
}

func TestAnAgentHasOnlyAnAgentsRights(t *testing.T) {
	r := start(t)
	startActor(r, "asker", "-first", "ask rm -rf build")
	r.Must("new", "shell", "--", "sh")
	reader(r, "peer")
	other := inWorkspace(r, "other")
	reader(other, "far")
	r.Wait("asker", "--for", "waiting")
	r.Wait("shell", "--for", "idle")
	r.Write("proj/sub/keep", "")
	r.Must("new", "boss", "--cwd", "proj", "--", "sh", "-c", `while read -r line; do eval "$line" >../said 2>&1; echo "status $?" >>../said; done`)
	try := func(command string, want ...string) {
		t.Helper()
		os.Remove(r.Path("said"))
		r.Must("keys", "boss", "-l", command+"\r")
		if said := r.ExpectFile("said", "status "); !strings.Contains(said, want[0]) || !strings.Contains(said, want[len(want)-1]) {
			t.Errorf("%s said %q, want %q", command, said, want)
		}
	}
	for command, setting := range map[string]string{
		"tiller approve asker": "answer", "tiller keys asker Enter": "keys", "tiller send shell ls": "prompt_shell",
		"tiller new --cwd .. -- cat": "spawn_anywhere", "tiller kill peer": "manage", "tiller stop --yes": "manage",
		"tiller mute boss": "manage", "tiller send peer --interrupt x": "manage", "tiller -w other kill far": "manage",
		"env -i HOME=$HOME TILLER_TMPDIR=$HOME setsid -w $TILLER_BIN restart peer": "manage",
	} {
		try(command, "status 5", setting+" = true")
	}
	try("tiller send peer --wait hello", "status 0")
	try("tiller new kid --cwd sub -- cat && tiller rm kid", "status 0", "removed kid")
	if r.Agent("asker").State != wire.Waiting || r.File("asker.log") != "" {
		t.Errorf("the dialog got %q", r.File("asker.log"))
	}

	r.Configure("[rights]\nanswer = true\nmax_spawned = 1")
	r.Must("explain", "boss") // which reads the settings
	try("tiller deny asker", "status 0")
	try("tiller new one -- cat && tiller new two -- cat", "status 5", "max_spawned")
	if log := r.Must("log", "asker"); !strings.Contains(log, "agent boss") {
		t.Errorf("the log does not say who answered:\n%s", log)
	}
}
