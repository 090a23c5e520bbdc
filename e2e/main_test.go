// Package e2e tests the real binary, each test in a private home.
package e2e

import (
	"flag"
	"os"
	"testing"

	"tiller/e2e/internal/rig"
)

const prefix = rig.Prefix

func TestMain(m *testing.M) {
	// The tests mostly wait, so more of them can run than there are cores.
	_ = flag.Set("test.parallel", "6")
	os.Exit(rig.Main(m))
}

func start(t *testing.T) *rig.Rig {
	t.Parallel()
	return rig.New(t)
}
