// Package agents tests tiller with real coding agents and a scripted model. It
// is opt-in; docs/agents.md says how to run it.
//
// TestMain installs the agents and then runs the tests again in a network
// namespace that has only loopback. A test calls start for a private home, and
// launch for each agent in it.
package agents

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"tiller/e2e/internal/rig"
)

const (
	// envFolder opts in, and names the folder that the agents are installed in.
	envFolder = "TILLER_TEST_AGENTS"
	// envSize sets the size of their panes, by which they choose what to draw.
	envSize = "TILLER_TEST_SIZE"
	// envIsolated marks the second run.
	envIsolated = "TILLER_TEST_ISOLATED"
)

func TestMain(m *testing.M) {
	var err error
	switch {
	case os.Getenv(envFolder) == "":
		os.Exit(m.Run()) // each test skips
	case os.Getenv(envIsolated) == "":
		err = installAndRerun()
	default:
		if err = onlyLoopback(); err == nil {
			os.Exit(rig.Main(m))
		}
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func installAndRerun() error {
	if !filepath.IsAbs(os.Getenv(envFolder)) {
		return errors.New(envFolder + " must be the full path of a folder to install the agents in")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), envIsolated+"=1"), os.Stdout, os.Stderr
	if err := isolate(cmd); err != nil {
		return err
	}
	for _, p := range packages() {
		if err := p.install(); err != nil {
			return err
		}
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("making a network namespace, which needs unprivileged user namespaces: %w", err)
	}
	return cmd.Wait()
}

// npmPackage is an exact version of one.
type npmPackage struct{ name, version string }

func (p npmPackage) folder() string {
	return filepath.Join(os.Getenv(envFolder), filepath.Base(p.name)+"-"+p.version)
}

// install fetches the package unless an earlier run has.
func (p npmPackage) install() error {
	done := filepath.Join(p.folder(), "installed")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	fmt.Printf("installing %s %s in %s\n", p.name, p.version, p.folder())
	out, err := exec.Command("npm", "install", "--prefix", p.folder(), "--save-exact", "--no-audit", "--no-fund", p.name+"@"+p.version).CombinedOutput()
	if err != nil {
		return fmt.Errorf("npm: %w\n%s", err, out)
	}
	return os.WriteFile(done, nil, 0o600)
}
