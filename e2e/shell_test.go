package e2e

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/ptyio"
	"tiller/session/wire"
)

func paneNames(r *rig.Rig, selector ...string) string {
	var names []string
	for _, a := range rig.JSON[[]wire.Agent](r, "ls", selector...) {
		names = append(names, a.Name)
	}
	return strings.Join(names, " ")
}

func expectPanes(r *rig.Rig, want string) {
	r.T.Helper()
	r.Until("the panes "+want, func() (string, bool) {
		got := paneNames(r)
		return got, got == want
	})
}

// busyShell opens the shell beside an agent, and returns the pid of a job in its background.
func busyShell(r *rig.Rig, name string) int {
	r.T.Helper()
	r.Must("new", "--beside", name)
	typingAt(r, name+"-sh").enter("sleep 600 & echo $! >$HOME/" + name + ".pid")
	pid, _ := strconv.Atoi(strings.TrimSpace(r.ExpectFile(name+".pid", "\n")))
	r.Until("the job to start", func() (string, bool) { return "", strings.Join(ptyio.Argv(pid), " ") == "sleep 600" })
	return pid
}

func TestAKeyGoesToTheShellInAnAgentsWorktreeAndBack(t *testing.T) {
	r := repository(t)
	dir := inWorktree(r, "api")
	term := r.Console(160, 40)
	term.Type(prefix + "S" + "echo work >work; echo $TILLER_AGENT >>$HOME/who\r")
	r.ExpectFile(dir+"/work", "work")
	r.ExpectFile("who", "api-sh\n")
	term.Type(prefix + "S" + "echo $TILLER_AGENT >>$HOME/who\r")
	r.ExpectFile("who", "api-sh\napi\n")
	term.Type(prefix + "S" + "echo $TILLER_AGENT >>$HOME/who\r")
	r.ExpectFile("who", "api-sh\napi\napi-sh\n")

	term.Type(prefix + "L")
	term.Expect("Land api?")
	term.Type("n" + prefix + ",")
	term.Expect("Rename api-sh")
	term.Type("\x03" + "false; exit\r")
	expectPanes(r, "api")

	job := busyShell(r, "api")
	term.Type(prefix + "1" + prefix + "x")
	term.Expect("Close api?", "sleep", "ended too")
	term.Type("y")
	expectPanes(r, "")
	r.AwaitGone(job)
}

func TestABusyShellIsEndedOnlyWithConsent(t *testing.T) {
	r := repository(t)
	jobs, dirs := map[string]int{}, map[string]string{}
	for _, name := range []string{"a", "b", "c"} {
		dirs[name] = inWorktree(r, name)
		r.Write(dirs[name]+"/"+name, "work")
		jobs[name] = busyShell(r, name)
	}
	r.Fails(5, "the shell a-sh is running `sleep 600`", "rm", "a")
	r.Fails(5, "--end-shell", "rm", "all")
	r.Fails(5, "--end-shell", "discard", "b", "--yes")
	if out := r.Must("land", "c", "--yes"); !strings.Contains(out, "its worktree stays: the shell c-sh is running") || r.File("repo/c") != "work" {
		t.Errorf("land printed %q", out)
	}
	for name, pid := range jobs {
		if !ptyio.Alive(pid) {
			t.Errorf("the job beside %s was ended", name)
		}
	}
	term := r.Open(rig.Host{Cols: 120, Rows: 10}, "rm", "a")
	term.Expect("End that too? [y/N]")
	term.Type("y\r")
	r.Must("discard", "b", "--yes", "--end-shell")
	r.Write(dirs["c"]+"/c", "more")
	r.Must("land", "c", "--yes", "--end-shell")
	expectPanes(r, "")
	r.AwaitGone(jobs["a"], jobs["b"], jobs["c"])
	if exists(r.Path(dirs["b"])) || exists(r.Path(dirs["c"])) {
		t.Error("a worktree has stayed")
	}
}

func TestAShellThatRunsOnlyItsOwnCommandsIsBusy(t *testing.T) {
	for _, shell := range []string{"sh", "bash"} {
		needProgram(t, shell)
	}
	r := start(t)
	for _, shell := range []string{"sh", "bash"} {
		r.Must("new", shell, "--", "cat")
		r.With("SHELL="+shell).Must("new", "--beside", shell)
		ty := typingAt(r, shell+"-sh")
		ty.enter(`echo be''gun; while read -r line && test "$line" != end; do :; done; echo ov''er`)
		r.Wait(ty.pane, "--match", "begun")
		r.Fails(5, "a command of its own", "rm", shell)
		ty.enter("end")
		r.Wait(ty.pane, "--match", `over\n.*[$#]`)
		r.Must("rm", shell)
	}
	expectPanes(r, "")
}

func TestAnIdleShellKeepsNoWorktreeEvenIfTheLandIsTypedInIt(t *testing.T) {
	r := repository(t)
	dir := inWorktree(r, "api")
	r.Write(dir+"/new", "work")
	r.Must("new", "--beside", "api")
	r.Fails(5, "only the shell beside api", "diff", "api-sh")
	r.Must("diff", "api")
	if shell := r.Agent("api-sh"); shell.Changes != nil || shell.Review != nil {
		t.Errorf("the shell counts as an agent: %+v", shell)
	}
	typingAt(r, "api-sh").enter("tiller land api --yes | cat")
	expectPanes(r, "")
	r.Until("the worktree to go", func() (string, bool) { return "", !exists(r.Path(dir)) && r.File("repo/new") == "work" }, "log")
}

func TestAShellStaysBesideItsAgent(t *testing.T) {
	r := start(t)
	r.Must("new", "api", "--", "cat")
	r.Must("new", "--beside", "api")
	r.Fails(2, "no name, command or other option", "new", "--beside", "api", "--", "zsh")
	for _, upset := range []func(){
		func() { r.Must("restart", "api") },
		r.Crash,
		func() { r.Must("stop", "--yes"); r.Must("resume", "api") },
	} {
		upset()
		if again := r.Must("new", "--beside", "api"); again != "api-sh\n" || r.Agent("api-sh").Beside != r.Agent("api").ID || paneNames(r) != "api api-sh" {
			t.Fatalf("got %q among %s", again, paneNames(r))
		}
	}
	r.Must("stop", "--yes")
	if out := r.Must("resume", "api", "--forget") + r.Run("resume", "--list").Stdout; strings.Count(out, "api-sh") != 1 {
		t.Errorf("the shell was not forgotten with its agent:\n%s", out)
	}
}

func TestWhatRunsInAShellOutlastsItsExitAndAnAgentThatRemovesItself(t *testing.T) {
	r := start(t)
	r.Shell("api", "read -r line; tiller rm api")
	job := busyShell(r, "api")
	r.Must("keys", "api", "Enter")
	expectPanes(r, "api-sh")
	if shell := r.Agent("api-sh"); shell.Beside != "" {
		t.Errorf("it is still beside %s", shell.Beside)
	}
	typingAt(r, "api-sh").enter("exit")
	expectPanes(r, "")
	if err := syscall.Kill(job, syscall.SIGKILL); err != nil {
		t.Errorf("the job had been ended: %v", err)
	}
}

func TestASplitsShellGoesWithTheWorktreeThatItIsIn(t *testing.T) {
	r := repository(t)
	dirs := map[string]string{}
	for _, name := range []string{"idle", "busy", "kept"} {
		r.Must("new", name, "--worktree", "--cwd", "repo", "--role", "agent", "--", "cat")
		dirs[name] = r.Agent(name).Cwd
	}
	term := r.Console(200, 50)
	term.Type(prefix + "3" + prefix + "%" + prefix + "2" + prefix + `"` + "sleep 600 & echo $! >$HOME/pid\r")
	job := rig.Decode[int](r, r.ExpectFile("pid", "\n"))
	r.Until("the job to start", func() (string, bool) { return "", strings.Join(ptyio.Argv(job), " ") == "sleep 600" })
	term.Type(prefix + "1" + prefix + "%" + "echo work >new; echo >$HOME/done\r")
	r.ExpectFile("done", "\n")
	term.Expect("not landed")

	term.Type(prefix + "L")
	term.Expect("Land idle?")
	term.Type("y")
	term.Expect("landed idle on main")
	r.Fails(5, "the shell sh-2 is running `sleep 600`", "discard", "busy", "--yes")
	term.Type(prefix + "2" + prefix + ":discard\r")
	term.Expect("Discard busy?", "sleep", "ended too")
	term.Type("y")
	term.Expect("discarded busy")
	r.AwaitGone(job)
	r.Must("rm", "kept")
	expectPanes(r, "sh")
	if exists(dirs["idle"]) || exists(dirs["busy"]) || !exists(dirs["kept"]) || r.File("repo/new") != "work\n" {
		t.Errorf("the worktrees are\n%s", git(r, "repo", "worktree list"))
	}
}
