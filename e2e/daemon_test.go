package e2e

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/ptyio"
)

// writtenPID waits for a file to name a process, which is ended with the test.
func writtenPID(r *rig.Rig, file string) int {
	pid, err := strconv.Atoi(strings.TrimSpace(r.ExpectFile(file, "\n")))
	if err != nil {
		r.T.Fatal(err)
	}
	r.T.Cleanup(func() {
		if ptyio.Alive(pid) {
			_ = syscall.Kill(pid, syscall.SIGTERM)
		}
	})
	return pid
}

func expectAlive(t *testing.T, processes map[string]int) {
	t.Helper()
	for name, pid := range processes {
		if !ptyio.Alive(pid) {
			t.Errorf("%s was ended", name)
		}
	}
}

func TestEndingAPaneSparesATmuxServerAndAllUnderIt(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not installed")
	}
	r := start(t)
	r.Must("new", "a", "--", "tmux", "-S", "tmux", "-f", "/dev/null", "new", "tmux display -p '#{pid}' >server; exec sleep 600")
	server := writtenPID(r, "server")
	// This session is someone else's, and has the first pane's marker all the same.
	const other = `echo $$ >other; (sleep 600 & echo $! >orphan); "$TILLER_BIN" report waiting 2>refusal; exec sleep 600`
	if out, err := r.Command(t.Context(), "tmux", "-S", "tmux", "new", "-d", other).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	spared := map[string]int{"the server": server, "another session": writtenPID(r, "other"), "its orphan": writtenPID(r, "orphan")}
	r.ExpectFile("refusal", "may not")
	client := r.Agent("a").PID
	r.Must("rm", "a")
	r.AwaitGone(client)
	expectAlive(t, spared)
}

func TestEndingAPaneSparesAKeyAgentAndAnSSHMasterButNoStrayHelper(t *testing.T) {
	r, _ := start(t).SSH(rig.New(t))
	r.Write("ssh_config", r.File("ssh_config")+"ControlMaster auto\nControlPersist 60\nControlPath "+r.Path("mux")+"\n")
	r.Shell("a", `eval "$(ssh-agent -s -a "$HOME/keys")"; echo $SSH_AGENT_PID >agent
		ssh far true; ssh -O check far 2>&1 | tr -dc '0-9\n' >master
		ssh-agent -D -a "$HOME/own" & echo $! >attached
		exec ssh far 'echo logged in; cat'`)
	r.Wait("a", "--match", "logged in")
	spared := map[string]int{"ssh-agent": writtenPID(r, "agent"), "the master": writtenPID(r, "master")}
	client, attached := r.Agent("a").PID, writtenPID(r, "attached")
	r.Must("kill", "a")
	r.AwaitGone(client, attached)
	r.Must("rm", "a")
	expectAlive(t, spared)
}
