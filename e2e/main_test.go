// Package e2e tests the real binary, each test in a private home.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/actor"
	"tiller/e2e/internal/rig"
)

const prefix = rig.Prefix

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == actor.Verb {
		actor.Main(os.Args[2:])
		return
	}
	if name := filepath.Base(os.Args[0]); slices.Contains(actor.Scribes, name) {
		actor.Impersonate(name, os.Args[1:])
		return
	}
	// The tests mostly wait, so more of them can run than there are cores.
	_ = flag.Set("test.parallel", "9")
	os.Exit(rig.Main(m))
}

func start(t *testing.T) *rig.Rig {
	t.Parallel()
	return rig.New(t)
}

func actorCommand(r *rig.Rig, flags ...string) []string {
	self, err := os.Executable()
	if err != nil {
		r.T.Fatal(err)
	}
	return append([]string{self, actor.Verb}, flags...)
}

func startActor(r *rig.Rig, name string, flags ...string) {
	r.T.Helper()
	r.Must(append([]string{"new", name, "--"}, actorCommand(r, flags...)...)...)
}

// expectLog waits until an actor has been given exactly these things.
func expectLog(r *rig.Rig, name string, want ...string) {
	r.T.Helper()
	text := strings.Join(append(want, ""), "\n")
	r.Until(fmt.Sprintf("%s to log %.500q", name, text), func() (string, bool) {
		got := r.File(name + ".log")
		return got, got == text
	}, "queue", "log", "read "+name)
}
