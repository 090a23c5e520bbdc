// Package rig drives the real tiller binary in a private home.
package rig

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"tiller/cli"
	"tiller/session/wire"
)

const (
	// Patience is how long a condition may take. It is generous because it
	// only matters when a test fails.
	Patience = 45 * time.Second

	// A check that runs tiller is repeated less often than one that reads a file,
	// so that the tests which wait leave the processors to those which work.
	poll, slowestPoll = 15 * time.Millisecond, 200 * time.Millisecond
	pausePerCheck     = 4 // times as long as the check took
)

// Binary is the path of the tiller under test.
var Binary string

// scratch is a folder that lasts as long as the tests run.
var scratch string

// EnvInstalled names the variable with the full path of a tiller to test, in place of a new build.
const EnvInstalled = "TILLER_TEST_INSTALLED"

// Main builds tiller, with the race detector if the tests have it, and runs the tests.
func Main(m *testing.M) int {
	// This links the product in, so that a change to it invalidates cached test results. A bare import is dropped as dead code.
	_ = fmt.Sprintf("%p", cli.Main)
	dir, err := os.MkdirTemp("", "tiller-e2e")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(dir) //nolint:errcheck // only a temporary folder
	scratch, Binary = dir, os.Getenv(EnvInstalled)
	if Binary != "" {
		return m.Run()
	}
	Binary = filepath.Join(dir, "tiller")
	if err := Build(Binary); err != nil {
		fmt.Println(err)
		return 1
	}
	return m.Run()
}

// Build builds tiller as the tests themselves were, so that little has to be compiled again.
func Build(path string, flags ...string) error {
	args := append([]string{"build", "-o", path}, flags...)
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "tiller")...).CombinedOutput(); err != nil {
		return fmt.Errorf("building tiller: %w\n%s", err, out)
	}
	return nil
}

// OtherVersion is that of the build which Other gives.
const OtherVersion = "0.0.1"

var otherBinary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "other", "tiller")
	return path, Build(path, "-ldflags", "-s -X tiller/cli.version="+OtherVersion)
})

// Rig is a user with a home of their own.
type Rig struct {
	T    testing.TB
	Home string   // also the directory that commands run in
	Env  []string // of every command; later entries win

	user   *syscall.Credential // nil for the test's own
	binary string              // empty for Binary
}

// New returns a rig whose default workspace is stopped when the test ends.
func New(t testing.TB) *Rig {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "tl") // short, as a socket's path must be
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	r := &Rig{T: t, Home: dir, Env: []string{
		"HOME=" + dir, "TILLER_TMPDIR=" + dir, "PATH=" + filepath.Dir(Binary) + ":" + os.Getenv("PATH"),
		"TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8", "SHELL=/bin/sh",
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(dir, "race"),
	}}
	t.Cleanup(func() {
		if stop := r.Run("stop", "--yes", "-w", "default"); stop.Code != 0 {
			t.Errorf("stopping: %+v", stop)
		}
		r.checkLogs()
		if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	return r
}

func (r *Rig) checkLogs() {
	races, _ := filepath.Glob(r.Path("race.*"))
	logs, _ := filepath.Glob(r.Path(".local/state/tiller/*/server.log"))
	for _, path := range append(races, logs...) {
		text, _ := os.ReadFile(path)
		if bytes.Contains(text, []byte("goroutine ")) {
			r.T.Errorf("%s:\n%s", path, text)
		}
	}
}

// With returns the same user with more variables set.
func (r *Rig) With(env ...string) *Rig {
	return &Rig{T: r.T, Home: r.Home, Env: slices.Concat(r.Env, env), user: r.user, binary: r.binary}
}

// User returns another Unix user, who shares the temporary folder. It takes root.
func (r *Rig) User(uid int) *Rig {
	r.T.Helper()
	home := r.Path(fmt.Sprint("home", uid))
	r.must(errors.Join(os.Chmod(r.Home, 0o777|os.ModeSticky), os.Chmod(filepath.Dir(Binary), 0o755), os.Mkdir(home, 0o755), os.Chown(home, uid, uid)))
	other := r.With("HOME="+home, "GORACE=atexit_sleep_ms=0")
	other.Home, other.user = home, &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}
	r.T.Cleanup(func() { other.Must("stop", "--yes") })
	return other
}

// Using returns the same user, for whom Run and all that is built on it run another tiller.
func (r *Rig) Using(binary string) *Rig {
	other := *r
	other.binary = binary
	return &other
}

// Other puts in the home a tiller that differs only in its version, and returns its path.
func (r *Rig) Other() string {
	r.T.Helper()
	binary, err := otherBinary()
	r.must(err)
	// This process must not write it: a child that is being started would keep it busy.
	r.must(exec.Command("cp", binary, r.Path("other")).Run())
	return r.Path("other")
}

// Path returns the path of a file in the home.
func (r *Rig) Path(name string) string { return filepath.Join(r.Home, name) }

// Write creates a file in the home, with its folders.
func (r *Rig) Write(name, text string) {
	r.T.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(r.Path(name)), 0o700), os.WriteFile(r.Path(name), []byte(text), 0o700)); err != nil {
		r.T.Fatal(err)
	}
}

// File returns a file of the home, or nothing if it is not there yet.
func (r *Rig) File(name string) string {
	data, _ := os.ReadFile(r.Path(name))
	return string(data)
}

// Configure writes config.toml.
func (r *Rig) Configure(text string) { r.Write(".config/tiller/config.toml", text) }

// Command prepares any program to run as this user.
func (r *Rig) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Dir, cmd.SysProcAttr = r.Env, r.Home, &syscall.SysProcAttr{Credential: r.user}
	return cmd
}

// Result is what a command printed, and its exit status.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs tiller to its end, with no terminal.
func (r *Rig) Run(args ...string) Result { return r.Pipe("", args...) }

// Pipe is Run with text on standard input.
func (r *Rig) Pipe(input string, args ...string) Result {
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := r.Command(ctx, cmp.Or(r.binary, Binary), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Result{Stderr: err.Error(), Code: -1}
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Must runs tiller, which must succeed, and returns what it printed.
func (r *Rig) Must(args ...string) string {
	r.T.Helper()
	result := r.Run(args...)
	if result.Code != 0 {
		r.T.Fatalf("tiller %q: %+v", args, result)
	}
	return result.Stdout
}

// Fails runs tiller, which must exit with this status and say this.
func (r *Rig) Fails(code int, message string, args ...string) {
	r.T.Helper()
	if result := r.Run(args...); result.Code != code || !strings.Contains(result.Stderr, message) {
		r.T.Errorf("tiller %.200q: got %+v, want status %d and %q", args, result, code, message)
	}
}

// JSON runs a verb with --json and decodes what it prints.
func JSON[T any](r *Rig, verb string, args ...string) (value T) {
	r.T.Helper()
	out := r.Must(append([]string{verb, "--json"}, args...)...)
	if err := json.Unmarshal([]byte(out), &value); err != nil {
		r.T.Fatalf("tiller %s printed %q: %v", verb, out, err)
	}
	return value
}

// Shell starts an agent that runs a shell script.
func (r *Rig) Shell(name, script string) {
	r.T.Helper()
	r.Must("new", name, "--", "sh", "-c", script)
}

// Agent returns an agent as `ls` shows it.
func (r *Rig) Agent(name string) wire.Agent {
	r.T.Helper()
	agents := JSON[[]wire.Agent](r, "ls", name)
	if len(agents) != 1 {
		r.T.Fatalf("ls %s lists %d agents", name, len(agents))
	}
	return agents[0]
}

// Wait runs `tiller wait`, and shows the agent's screen if that fails.
func (r *Rig) Wait(name string, flags ...string) {
	r.T.Helper()
	if result := r.Run(append([]string{"wait", name, "--timeout", Patience.String()}, flags...)...); result.Code != 0 {
		r.T.Fatalf("waiting for %s %q: %s%s%s", name, flags, result.Stderr, r.Run("explain", name).Stdout, r.Run("read", name).Stdout)
	}
}

// Until waits for a check to pass. That returns what it saw, for the failure's message.
// The message also gets the output of each of the commands, such as "read api".
func (r *Rig) Until(what string, check func() (saw string, ok bool), commands ...string) {
	r.T.Helper()
	deadline := time.Now().Add(Patience)
	for {
		begun := time.Now()
		saw, ok := check()
		if ok {
			return
		}
		if time.Now().After(deadline) {
			for _, command := range commands {
				saw += "\n" + r.Run(strings.Fields(command)...).Stdout
			}
			r.T.Fatalf("gave up waiting for %s; last saw:\n%.6000s", what, saw)
		}
		time.Sleep(min(max(poll, pausePerCheck*time.Since(begun)), slowestPoll))
	}
}
