package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// envRelay opts in, and names the folder that Agent Relay's clients are installed in.
const envRelay = "TILLER_TEST_RELAY"

func TestAgentRelaysPublishedClientsWork(t *testing.T) {
	folder := os.Getenv(envRelay)
	if !filepath.IsAbs(folder) {
		t.Skip("set " + envRelay + " to the full path of a folder to install them in")
	}
	r := start(t)
	install := exec.Command("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund",
		"@agent-relay/wrapper@2.3.14", "@agent-relay/utils@2.3.14", "@agent-relay/sdk@3.2.18")
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("npm: %v\n%s", err, out)
	}
	if err := os.Symlink(filepath.Join(folder, "node_modules"), r.Path("node_modules")); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(r.Home, os.DirFS("testdata/relay")); err != nil {
		t.Fatal(err)
	}
	node := func(script, argument, want string) {
		t.Helper()
		cmd := r.Command(t.Context(), "node", script, argument)
		cmd.Stderr = t.Output()
		if out, err := cmd.Output(); err != nil || string(out) != want {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
	}
	startActor(r, "a")
	node("socket.mjs", *r.Agent("a").Socket, "delivered true\ndelivered true\n")
	expectLog(r, "a", logged("prompt", "Relay message from Ann [message-]: task 1"), logged("prompt", "Relay message from Ann [message-]: task 2"))

	r.Write("broker", "#!/bin/sh\nexec tiller serve --stdio \"$@\"\n")
	node("broker.mjs", r.Path("broker"), "spawned w pty\nlisted a:pty w:pty\nstreamed stdout\nresized w\nmessaged a\ncounted 2\nreleased w\n")
	if r.ExpectFile("a.log", "Relay message from Bo"); len(rig.JSON[[]wire.Agent](r, "ls")) != 1 {
		t.Errorf("its shutdown has left\n%s", r.Must("ls"))
	}
}
