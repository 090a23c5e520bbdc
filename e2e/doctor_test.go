package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"tiller/e2e/internal/rig"
)

type finding struct{ Name, Status, Detail, Fix string }

// report is what `tiller doctor --json` printed.
type report struct {
	OK    bool
	Areas []struct{ Checks []finding }

	t testing.TB
}

// parseReport also holds every report to the rules on fixes and the exit status.
func parseReport(t testing.TB, text string, code int) report {
	t.Helper()
	rep := report{t: t}
	if err := json.Unmarshal([]byte(text), &rep); err != nil || len(rep.Areas) == 0 {
		t.Fatalf("doctor exited with %d and printed %q: %v", code, text, err)
	}
	want := 0
	for _, f := range rep.findings() {
		if f.Status == "fail" {
			want = 1
		}
		if (f.Fix == "") != (f.Status == "ok") {
			t.Errorf("all but what is ok must have a fix: %+v", f)
		}
	}
	if code != want || rep.OK != (want == 0) {
		t.Errorf("doctor exited with %d after %s", code, text)
	}
	return rep
}

func examine(r *rig.Rig, args ...string) report {
	r.T.Helper()
	result := r.Run(append([]string{"doctor", "--json"}, args...)...)
	return parseReport(r.T, result.Stdout, result.Code)
}

func (rep report) findings() (all []finding) {
	for _, area := range rep.Areas {
		all = append(all, area.Checks...)
	}
	return all
}

func (rep report) expect(name, status string, texts ...string) {
	rep.t.Helper()
	all := rep.findings()
	i := slices.IndexFunc(all, func(f finding) bool { return f.Name == name })
	if i < 0 || all[i].Status != status {
		rep.t.Errorf("%s should be %s in %+v", name, status, all)
		return
	}
	expectText(rep.t, all[i].Detail+"\n"+all[i].Fix, texts...)
}

func succeed(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestDoctorPassesANewHomeAndLeavesItEmpty(t *testing.T) {
	r := start(t)
	rep := examine(r)
	for _, name := range []string{"locale", "runtime", "state", "relay", "settings", "rules", "tiller", "server"} {
		rep.expect(name, "ok")
	}
	rep.expect("terminal", "note", "not asked")
	if out := r.Must("doctor"); !strings.Contains(out, "0 failures") || strings.Contains(out, "\x1b") {
		t.Errorf("doctor printed %q", out)
	}
	if left, err := os.ReadDir(r.Home); err != nil || len(left) > 0 {
		t.Errorf("doctor made %v: %v", left, err)
	}
	r.Fails(2, "not a workspace id", "doctor", "-w", "../x")
}

func TestDoctorFindsFaultsInFolders(t *testing.T) {
	r := start(t)
	r.Write("file", "")
	examine(r.With("TILLER_TMPDIR="+r.Path("file"))).expect("runtime", "fail", "TILLER_TMPDIR")
	examine(r.With("XDG_STATE_HOME="+r.Path("file"))).expect("state", "fail", "is not a folder", "XDG_STATE_HOME")
	rep := examine(r.With("TILLER_TMPDIR=" + r.Path(strings.Repeat("long", 30))))
	rep.expect("runtime", "fail", "over this system's limit", "shorter folder")
	rep.expect("relay", "warn", "too long")

	runtime, state := r.Path(fmt.Sprint("tmp/tiller-", os.Getuid())), r.Path(".local/state/tiller/shop")
	succeed(t, os.MkdirAll(runtime, 0o700), os.Chmod(runtime, 0o755), os.MkdirAll(state, 0o700), os.Chmod(state, 0o750), os.Symlink(r.Home, r.Path("tmp/relay")))
	rep = examine(r.With("TILLER_TMPDIR="+r.Path("tmp")), "-w", "shop")
	rep.expect("runtime", "fail", runtime, "0700")
	rep.expect("state", "warn", "0750", "chmod 700")
	rep.expect("relay", "warn", "is a link")

	r.Write(".local/state/tiller/default/recordings/a/part", strings.Repeat("x", 3<<20))
	r.Configure("[recording]\nmax_size = '900000TB'")
	examine(r).expect("recordings", "warn", "from 3.0MB", "max_size")
	r.Configure("[recording]\nenabled = false")
	examine(r).expect("recordings", "note", "off")
}

func TestDoctorFindsFoldersOfOtherUsers(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("it takes root to be two users")
	}
	r := start(t)
	user := r.User(61003)
	succeed(t, os.MkdirAll(r.Path("relay/shop"), 0o700), os.Chmod(r.Path("relay"), 0o777|fs.ModeSticky), os.Mkdir(r.Path("relay-outbox"), 0o755))
	examine(user, "-w", "shop").expect("relay", "warn", "someone else's")
	examine(user, "-w", "other").expect("relay", "ok")
	examine(user).expect("relay", "warn", "you cannot write", "1777")
	examine(user.With("XDG_STATE_HOME="+r.Path("relay/shop"))).expect("state", "fail", "you cannot write")
}

func TestDoctorFindsFaultsInDisks(t *testing.T) {
	r := start(t)
	disk := r.Path("disk")
	succeed(t, os.Mkdir(disk, 0o700))
	// The mount is in a namespace of the command's own, and goes with it.
	mounted := func(options string, argv ...string) *exec.Cmd {
		script := `mount -t tmpfs -o "$0" tmpfs "$XDG_STATE_HOME" && exec "$@"`
		return r.With("XDG_STATE_HOME="+disk).Command(t.Context(), "unshare", append([]string{"-Urm", "sh", "-c", script, options}, argv...)...)
	}
	if err := mounted("size=1m", "true").Run(); err != nil {
		t.Skipf("it takes a user namespace to mount a disk: %v", err)
	}
	for _, c := range []struct{ options, status, text string }{
		{"size=64k", "fail", "is full"}, {"size=8m", "warn", "only 8.0MB"}, {"size=100m,noexec", "fail", "noexec"}, {"size=100m", "ok", "100.0MB"},
	} {
		cmd := mounted(c.options, rig.Binary, "doctor", "--json")
		out, _ := cmd.Output() // the status is checked next
		parseReport(t, string(out), cmd.ProcessState.ExitCode()).expect("state", c.status, c.text)
	}
}

func TestDoctorFindsFaultsInSettingsAndGoesOn(t *testing.T) {
	r := start(t)
	r.Configure("theme = 'drak'\nscrolback = 5")
	r.Write(".config/tiller/rules/mine.toml", "[[")
	rep := examine(r.With("WORKSPACE_ID=shop"))
	rep.expect("settings", "fail", "drak", "scrolback")
	rep.expect("rules", "fail", "mine.toml")
	rep.expect("server", "ok", "workspace shop")

	r.Configure("copy_command = ['no-such-copier']")
	examine(r).expect("copy_command", "warn", "no-such-copier")
	examine(r.With("LC_ALL=C")).expect("locale", "warn", "export LC_ALL=")
	examine(r.With("STY=1.pts")).expect("screen", "note", "defflow off")
}

func TestDoctorFindsProgramsAndHooks(t *testing.T) {
	r := start(t)
	r = r.With("PATH=" + r.Path("bin"))
	rep := examine(r)
	rep.expect("tiller", "warn", "add "+filepath.Dir(rig.Binary))
	rep.expect("git", "warn", "install git")
	rep.expect("agents", "warn", "none of claude")

	for _, name := range []string{"tiller", "claude", "codex", "gemini"} {
		r.Write("bin/"+name, "#!/bin/sh\n")
	}
	r.Write("bin/git", "#!/bin/sh\necho git version 2.9.5")
	r.Write(".gemini/settings.json", "{not json")
	r.Write(".config/opencode/opencode.json", "{}")
	rep = examine(r)
	rep.expect("tiller", "warn", "is not this one")
	rep.expect("git", "warn", "2.9 is too old")
	rep.expect("claude", "ok", "at launch")
	rep.expect("codex", "warn", "without hooks", "tiller hook install codex")
	rep.expect("gemini", "warn", "settings.json")
	rep.expect("opencode", "note", "not on PATH")

	r.Must("hook", "install", "codex")
	examine(r).expect("codex", "ok", "with hooks")
	r.Write(".codex/hooks.json", strings.Replace(r.File(".codex/hooks.json"), `"Stop"`, `"Other"`, 1))
	examine(r).expect("codex", "warn", "incomplete")

	r.Write("bin/git", "#!/bin/sh\nprintf 'git version 3.0 \\033]0;title\\007'")
	examine(r).expect("git", "ok")
	if out := r.With("CLICOLOR_FORCE=1").Must("doctor"); strings.Contains(out, "\x1b]") {
		t.Errorf("git's escape sequence is in %q", out)
	}
}

func TestDoctorComparesTheServerWithItself(t *testing.T) {
	r := start(t)
	reader(r, "a")
	pid := r.Status().ServerPID
	examine(r).expect("server", "ok", fmt.Sprint("process ", pid))
	examine(r.With("TILLER_TMPDIR="+r.Path("elsewhere"))).expect("server", "fail", "is running at", "TILLER_TMPDIR")

	if !testing.Short() {
		cmd := r.Command(t.Context(), r.Other(), "doctor", "--json")
		out, _ := cmd.Output() // the status is checked next
		parseReport(t, string(out), cmd.ProcessState.ExitCode()).expect("server", "warn", "this is "+rig.OtherVersion, "tiller upgrade")
		succeed(t, os.Rename(r.Path("other"), r.Path(".local/state/tiller/default/bin/tiller")))
		examine(r).expect("server", "warn", "another build")
	}

	succeed(t, syscall.Kill(pid, syscall.SIGSTOP))
	defer syscall.Kill(pid, syscall.SIGCONT) //nolint:errcheck // stopping the workspace would fail too
	examine(r).expect("server", "fail", "has not answered", fmt.Sprint("process ", pid))
}
