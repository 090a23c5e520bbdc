package client_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestMain gives the examples a workspace of their own to run in.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	code, err := inWorkspace(m)
	if err != nil {
		fmt.Println(err)
		code = 1
	}
	os.Exit(code)
}

func run(program string, args ...string) error {
	if out, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", program, args[0], err, out)
	}
	return nil
}

func inWorkspace(m *testing.M) (code int, err error) {
	home, err := os.MkdirTemp("/tmp", "tl") // short, as a socket's path must be
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(home) //nolint:errcheck // only a temporary folder
	tiller := filepath.Join(home, "tiller")
	if err := run("go", "build", "-o", tiller, "tiller"); err != nil {
		return 0, err
	}
	path := os.Getenv("PATH")
	os.Clearenv()
	for _, entry := range []string{"PATH=" + path, "HOME=" + home, "TILLER_TMPDIR=" + home} {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			return 0, err
		}
	}
	if err := run(tiller, "info"); err != nil {
		return 0, err
	}
	return m.Run(), run(tiller, "stop", "--yes")
}
