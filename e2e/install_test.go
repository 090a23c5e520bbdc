package e2e

import (
	"os"
	"testing"

	"tiller/e2e/internal/rig"
)

// .ci/install runs this on the package's binary, and on a clone's.
func TestAnInstalledTillerRunsTheDemoOutsideTheCheckout(t *testing.T) {
	if os.Getenv(rig.EnvInstalled) == "" {
		t.Skip(rig.EnvInstalled + " names no binary")
	}
	r := start(t)
	r.Must("doctor")
	term := r.Console(170, 40, "demo")
	term.Expect("1 api", "2 docs", "3 tests", "4 web", "needs you", "rm -rf build", "go test ./cart")
	term.Type(prefix + "2" + "1")
	term.Expect("The documentation is rebuilt")
	term.Detach()
	if left := demoFiles(r); len(left) > 0 {
		t.Errorf("the demo left %q", left)
	}
}
