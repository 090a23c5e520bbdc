package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// buildRelease builds the commit that .ci/release names, as the version "release".
func buildRelease(t *testing.T) (binary string) {
	text, err := os.ReadFile("../.ci/release")
	if err != nil {
		t.Fatal(err)
	}
	commit := strings.TrimSpace(string(text))
	if err := exec.Command("git", "cat-file", "-e", commit+"^{commit}").Run(); err != nil {
		t.Skipf("this checkout's git history lacks the release, %s: %v", commit, err)
	}
	dir := t.TempDir()
	const script = `git -C .. archive "$0" | tar -x -C "$1" && go build -C "$1" -buildvcs=false -ldflags '-w -X tiller/cli.version=release' -o tiller .`
	if out, err := exec.Command("sh", "-c", script, commit, dir).CombinedOutput(); err != nil {
		t.Fatalf("building the release: %v\n%s", err, out)
	}
	return dir + "/tiller"
}

func TestAnUpgradeTakesOverAWorkspaceOfTheRelease(t *testing.T) {
	t.Parallel()
	release := buildRelease(t)
	r := rig.New(t)
	old := r.Using(release)

	old.Shell("dormant", "echo started >>starts; cat")
	old.ExpectFile("starts", "started")
	old.Must("stop", "--yes")
	startActor(old, "asker", "-first", "ask rm -rf build")
	old.Wait("asker", "--for", "waiting")
	expectQueued(old, "asker", "first", "dialog")
	old.Must("send", "asker", "second")
	p := old.Puppet("long", "")
	for i := range 300 {
		p.Print(fmt.Sprintf("\x1b[3%dmhistory %d\x1b[m\r\n", i%8, i))
	}
	p.Show("the end")

	type kept struct {
		ID, Name    string
		PID, Queued int
		Dialog      *wire.Dialog
	}
	survey := func(r *rig.Rig) (agents []kept, screens string) {
		for _, a := range rig.JSON[[]wire.Agent](r, "ls") {
			agents = append(agents, kept{a.ID, a.Name, a.PID, a.Queued, a.Dialog})
		}
		return agents, r.Must("read", "long", "--history", "--ansi") + r.Must("read", "asker")
	}
	agents, screens := survey(old)
	if agents[0].Dialog == nil || agents[0].Queued != 2 || !strings.Contains(screens, "history 0") {
		t.Fatalf("the release has %+v, and shows\n%s", agents, screens)
	}

	if out := r.Must("upgrade"); !strings.Contains(out, "from tiller release to") || r.Status().Version == "release" {
		t.Fatalf("upgrade says %q, and the server is %s", out, r.Status().Version)
	}
	for name, client := range map[string]*rig.Rig{"this version": r, "the release": old} {
		if now, shown := survey(client); !reflect.DeepEqual(now, agents) || shown != screens {
			t.Fatalf("to %s, the agents were\n%+v\nand are\n%+v\nThe screens were\n%s\nand are\n%s", name, agents, now, screens, shown)
		}
	}
	p.Show("after the upgrade")
	r.Must("deny", "asker", "--dialog", strconv.Itoa(agents[0].Dialog.ID))
	expectLog(r, "asker", logged("chose", "No"), logged("prompt", "first"), logged("prompt", "second"))
	r.Must("resume", "dormant")
	r.ExpectFile("starts", "started\nstarted")
}
