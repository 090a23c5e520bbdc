package e2e

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/ptyio"
	"tiller/session/wire"
)

func TestRacingCommandsMakeOneServer(t *testing.T) {
	r := start(t)
	results := make([]rig.Result, 8)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = r.Run("new", "--", "cat") })
	}
	group.Wait()
	agents := rig.JSON[[]wire.Agent](r, "ls")
	if starts := strings.Count(r.File(".local/state/tiller/default/server.log"), "started"); len(agents) != 8 || starts != 1 || agents[7].Name != "cat-8" {
		t.Errorf("%d servers have %d agents: %+v", starts, len(agents), results)
	}
}

func TestAnExitedAgentKeepsItsScreenAndCodeAndTakesNoKeys(t *testing.T) {
	r := start(t)
	r.Shell("crash", `seq 5000; echo "fatal: out of cheese"; exit 3`)
	r.Wait("crash", "--for", "exited")
	if a := r.Agent("crash"); a.State != wire.Exited || a.ExitCode == nil || *a.ExitCode != 3 || a.Signal != nil {
		t.Errorf("it is listed as %+v", a)
	}
	if screen := r.Must("read", "crash"); !strings.Contains(screen, "5000\nfatal: out of cheese") {
		t.Errorf("its screen is:\n%s", screen)
	}
	r.Fails(4, "has exited", "keys", "crash", "-l", "hello")
	r.Fails(4, "has exited", "kill", "crash")
	r.Fails(4, "has exited", "wait", "crash", "--for", "idle")
	console := r.Console(100, 30)
	console.Expect("✗ exited (3)", "out of cheese")
}

func TestClosingThePTYIsNotExiting(t *testing.T) {
	r := start(t)
	r.Shell("quiet", `t=$(tty); exec <&- >&- 2>&-; : >closed; until [ -e go ]; do sleep 0.05; done; echo back >"$t"; sleep 600`)
	r.Until("it to close its terminal", func() (string, bool) {
		_, err := os.Stat(r.Path("closed"))
		return "", err == nil
	})
	r.Write("go", "")
	r.Wait("quiet", "--match", "back")
}

func TestPanesGetTheCallersEnvironmentWithoutMarkers(t *testing.T) {
	r := start(t)
	listen := func(name string) string {
		l, err := net.Listen("unix", r.Path(name))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = l.Close() })
		return r.Path(name)
	}
	environment := func(caller *rig.Rig, name string, flags ...string) (env []string, authSocket string) {
		caller.Must(slices.Concat([]string{"new", name}, flags, []string{"--", "sh", "-c", `env >"$HOME/$TILLER_AGENT"; echo ready; cat`})...)
		r.Wait(name, "--match", "ready")
		_, authSocket, _ = strings.Cut(r.File(name), "SSH_AUTH_SOCK=")
		authSocket, _, _ = strings.Cut(authSocket, "\n")
		return strings.Split(r.File(name), "\n"), authSocket
	}
	expectLink := func(link, want string) {
		t.Helper()
		if got, err := filepath.EvalSymlinks(link); got != want {
			t.Errorf("SSH_AUTH_SOCK %q leads to %q (%v), want %s", link, got, err, want)
		}
	}
	markers := []string{"CLAUDE_CODE_CHILD_SESSION=1", "CLAUDECODE=1", "TMUX=/x,1,0", "TERM_PROGRAM=iTerm.app", "TERM=screen", "COLUMNS=7"}

	first := listen("first.sock")
	old, link := environment(r.With(append(markers, "ONLY_AT_BIRTH=1", "SSH_AUTH_SOCK="+first)...), "old")
	expectLink(link, first)
	second := r.With(append(markers, "FRESH=caller", "OVER=caller", "CLAUDE_CODE_USE_BEDROCK=1", "SSH_AUTH_SOCK="+listen("second.sock"))...)
	second.Console(100, 30).Detach()
	expectLink(link, r.Path("second.sock"))

	r.Configure("[env]\nFROM_SETTINGS = 'yes'\nOVER = 'settings'")
	r.Write("sub/file", "")
	fresh, _ := environment(second, "new", "--env", "OVER=flag", "--cwd", "sub")
	for _, want := range []string{
		"FRESH=caller", "FROM_SETTINGS=yes", "OVER=flag", "CLAUDE_CODE_USE_BEDROCK=1", "PWD=" + r.Path("sub"),
		"TERM=xterm-256color", "TILLER_WORKSPACE=default", "SSH_AUTH_SOCK=" + link,
	} {
		if !slices.Contains(fresh, want) {
			t.Errorf("the new pane lacks %s", want)
		}
	}
	for _, marker := range markers {
		if slices.Contains(old, marker) || slices.Contains(fresh, marker) {
			t.Errorf("a pane has %s", marker)
		}
	}
	if slices.Contains(fresh, "ONLY_AT_BIRTH=1") {
		t.Error("the new pane has the server's birth environment")
	}
	r.Must("restart", "old")
	expectLink(link, r.Path("second.sock"))
}

func TestTheServerKeepsNothingOfItsFirstCaller(t *testing.T) {
	r := start(t)
	// The pipe on descriptor 7 would keep Output waiting, and ignored signals are inherited.
	const script = `trap '' INT HUP QUIT; tiller new probe -- sh -c 'echo ready; exec sleep 600' 7>&1`
	if out, err := r.Command(t.Context(), "sh", "-c", script).Output(); err != nil {
		t.Fatalf("%s: %v", out, err)
	}
	r.Wait("probe", "--match", "ready")
	r.Must("keys", "probe", "C-c")
	r.Wait("probe", "--for", "exited")
}

func TestClosingAnAgentEndsItsWholeTreeAndNothingElse(t *testing.T) {
	r := start(t)
	r.Write("stubborn", "#!/bin/sh\ntrap '' HUP TERM; echo $$ >>pids; exec sleep 600\n")
	r.Write("polite", "#!/bin/sh\ntrap 'sleep 0.2; echo tidied >tidied; exit' TERM; trap '' HUP; echo $$ >>pids; while :; do sleep 0.05; done\n")
	r.Write("detach", "#!/usr/bin/env perl\nuse POSIX; exit if fork; POSIX::setsid(); exec @ARGV;\n")
	r.Shell("tree", `./polite & ./detach ./stubborn; set -m; env -i ./stubborn & exec ./stubborn`)
	r.Shell("bystander", `exec sleep 600`)
	r.Until("the tree", func() (string, bool) { return r.File("pids"), strings.Count(r.File("pids"), "\n") == 4 })

	r.Must("kill", "tree")
	for word := range strings.FieldsSeq(r.File("pids")) {
		if pid, _ := strconv.Atoi(word); ptyio.Alive(pid) {
			t.Errorf("process %d lives on", pid)
		}
	}
	a := r.Agent("tree")
	if syscall.Kill(a.PID, 0) == nil || a.Signal == nil || *a.Signal != "SIGKILL" {
		t.Errorf("it was not killed and reaped: %+v", a)
	}
	if r.File("tidied") == "" || r.Agent("bystander").State == wire.Exited {
		t.Error("a process got no time to tidy up, or the bystander was ended")
	}
	status := rig.JSON[wire.Status](r, "info")
	r.Until("the PTY to be released", func() (string, bool) {
		return "", ptysOf(status.ServerPID) <= 1 && ptysOf(status.KeeperPID) <= 1
	})
}

// ptysOf counts a process's PTY masters. Without /proc it finds none.
func ptysOf(pid int) (n int) {
	links, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/fd/*")
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasSuffix(target, "ptmx") {
			n++
		}
	}
	return n
}

func TestAgentsOutliveTheirKeeper(t *testing.T) {
	r := start(t)
	p := r.Puppet("rec", "")
	keeper := rig.JSON[wire.Status](r, "info").KeeperPID
	if err := syscall.Kill(keeper, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	r.Until("the keeper to be reaped", func() (string, bool) { return "", syscall.Kill(keeper, 0) != nil })
	r.Must("new", "later", "--", "cat")
	r.Must("keys", "rec", "x")
	p.Expect("x")
	r.Must("kill", "rec")
	if a := r.Agent("rec"); a.State != wire.Exited || a.ExitCode != nil {
		t.Errorf("it is listed as %+v", a)
	}
}

func TestAWorkspaceOutlivesTheBinaryThatStartedIt(t *testing.T) {
	r := start(t)
	script := `cp "$0" gone && ./gone new first -- cat && rm gone`
	if out, err := r.Command(t.Context(), "sh", "-c", script, rig.Binary).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v", out, err)
	}
	r.Shell("second", `"$TILLER_BIN" ls`)
	r.Wait("second", "--match", "first +idle|first +start")
}

func TestAWorkspaceStartedInAPaneOutlivesThatPane(t *testing.T) {
	r := start(t)
	t.Cleanup(func() { r.Run("stop", "--yes", "-w", "inner") })
	r.Must("new", "outer", "--", "tiller", "-w", "inner")
	r.Wait("outer", "--match", "No agents yet")
	r.Must("new", "-w", "inner", "kept", "--", "cat")
	r.Must("rm", "outer")
	r.Must("keys", "-w", "inner", "kept", "x")
}
