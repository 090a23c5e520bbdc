package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"tiller/e2e/internal/rig"
)

const lineLogger = `while printf '> ' && read -r line; do echo "$line" >>got; done`

// freeze suspends the server until thaw is called, or the test ends.
func freeze(r *rig.Rig) (thaw func()) {
	pid := r.Status().ServerPID
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		r.T.Fatal(err)
	}
	thaw = func() { _ = syscall.Kill(pid, syscall.SIGCONT) }
	r.T.Cleanup(thaw)
	return thaw
}

func TestATimeoutHoldsAgainstAFrozenServerHereAndOnAHost(t *testing.T) {
	far := start(t)
	far.Shell("a", lineLogger)
	near, _ := rig.New(t).SSH(far)
	thaw := freeze(far)
	for _, command := range []*rig.Background{
		far.Start("send", "a", "--timeout", "200ms", "late"),
		far.Start("wait", "a", "--for", "exited", "--timeout", "200ms"),
		near.Start("--host", "far", "send", "a", "--wait", "--timeout", "200ms", "late"),
		near.Start("--host", "far", "wait", "a", "--timeout", "200ms"),
	} {
		if code := command.Wait(); code != 3 {
			t.Errorf("exit status %d after %s", code, command.Output())
		}
	}
	thaw()
	far.Must("send", "a", "--wait", "--timeout", "1m", "in time")
	expectFile(far, "got", "in time\n")
}

func TestAPromptThatIsReadAfterItsTimeIsNotTyped(t *testing.T) {
	r := start(t)
	r.Shell("a", lineLogger)
	r.Must("send", "a", "--wait", "first")
	peer := r.Dial(r.Status().Socket)
	peer.Say(fmt.Sprintf(`{"v":1,"type":"send_prompt","request_id":"1","payload":{"name":"a","text":"late","until":"delivered","timeout_ms":60000,"expires":%q}}`,
		time.Now().Format(time.RFC3339Nano)))
	peer.Await(`"status":"expired"`)
	r.Must("send", "a", "--wait", "last")
	expectFile(r, "got", "first\nlast\n")
}

func TestARemovedCopyOfTheBinaryIsMadeAgain(t *testing.T) {
	r := start(t)
	r.Shell("a", lineLogger)
	pid, bin := r.Agent("a").PID, r.Path(".local/state/tiller/default/bin")
	remove := func() {
		if err := os.RemoveAll(bin); err != nil {
			t.Fatal(err)
		}
	}
	remove()
	r.Until("the server to make it", func() (string, bool) { return "", exists(filepath.Join(bin, "tiller")) })

	server := r.Status().ServerPID
	freeze(r) // so that it is the keeper that has to
	remove()
	_ = syscall.Kill(server, syscall.SIGKILL)
	r.Must("send", "a", "--wait", "still here")
	expectFile(r, "got", "still here\n")
	if now := r.Agent("a").PID; now != pid {
		t.Errorf("the agent was process %d, and is %d", pid, now)
	}
}

func TestAHostIsReachedWhateverItsSSHConfigDoesForLoginsByHand(t *testing.T) {
	far := start(t)
	far.Shell("distant", lineLogger)
	near, _ := rig.New(t).SSH(far)
	near.Write("ssh_config", near.File("ssh_config")+"RemoteCommand tmux new -A\nRequestTTY force\nSessionType none\nStdinNull yes\n"+
		"ForkAfterAuthentication yes\nIgnoreUnknown UseKeychain\nUseKeychain yes\nExitOnForwardFailure yes\nLocalForward /no/such/folder/a /b\n")
	near.Must("--host", "far", "read", "distant")
}
