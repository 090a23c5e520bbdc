package e2e

import (
	"fmt"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/client"
	"tiller/session/wire"
)

// withAmp installs an actor under a name that the form offers.
func withAmp(r *rig.Rig, flags ...string) *rig.Rig {
	r.Write("bin/amp", "#!/bin/sh\nexec '"+strings.Join(actorCommand(r, flags...), "' '")+"'\n")
	return r.With("PATH=" + r.Path("bin") + ":/usr/bin:/bin")
}

// expectPrompt waits for a text in the log that an actor keeps where it runs.
func expectPrompt(r *rig.Rig, name, want string) {
	r.T.Helper()
	log := strings.TrimPrefix(r.Agent(name).Cwd, r.Home) + "/" + name + ".log"
	r.Until(fmt.Sprintf("%s to get %q", name, want), func() (string, bool) { return r.File(log), strings.Contains(r.File(log), want) }, "queue")
}

func TestATaskStartsInThreeStepsAndWaitsOutAnOpeningDialog(t *testing.T) {
	r := withAmp(repository(t), "-first", "ask trust this folder")
	inWorktree(r, "focused")
	term := r.Console(80, 24)
	term.Type(prefix + "c" + "Fix the login")
	term.Expect("amp", "~/repo", "tiller/fix-login from main")
	term.Type("\r")
	term.Expect("trust this folder")
	r.Wait("fix-login", "--for", "waiting")
	if a := r.Agent("fix-login"); *a.Branch != "tiller/fix-login" || *a.Project != "repo" || a.Queued != 1 {
		t.Errorf("it is %+v", a)
	}
	term.Type("\r")
	expectPrompt(r, "fix-login", logged("prompt", "Fix the login"))

	term.Type(prefix + "c" + "Half a thought" + prefix + "d")
	term.Wait()
	r.Must("stop", "--yes")
	r.Must("resume", "--forget", "focused", "fix-login")
	term = r.Console(45, 20)
	term.Type(prefix + "c")
	term.Expect("Half a thought", "~/repo", "tiller/half-thought")
}

func TestTheServerTellsWhatADirectoryAllows(t *testing.T) {
	r := repository(t)
	tree := inWorktree(r, "api")
	for _, file := range []string{"my repo/a", "my Notes/a", "my file", ".my/a"} {
		r.Write(file, "")
	}
	git(r, "my repo", "init")
	c := r.Client()
	for dir, want := range map[string]string{
		"":          "main [api] []",
		"~/repo/":   "main [api] [api]",
		"~/my repo": "the repository has no commit yet [] [my repo]",
		"my Notes":  "this is not a git repository [] [my Notes]",
		"~/my":      "does not exist; create it or choose another [] [my Notes my repo]",
		"~/my n":    "[] [my Notes]",
	} {
		known := []string{"/nowhere", r.Path(tree + "/api"), "~/repo"}
		p, err := client.Do(t.Context(), c, wire.ReqPlace, wire.ReadPlace{Dir: wire.Bytes(dir), Known: wire.Convert[wire.Bytes](known)})
		got := fmt.Sprint(p.Problem+p.NoWorktree+p.Base, " ", p.Taken, " ", p.Folders)
		if err != nil || !strings.HasSuffix(got, want) || len(p.Known) != 1 || string(p.Known[0]) != r.Path("repo") {
			t.Errorf("%q gives %q, with %q and %v; want %q", dir, got, p.Known, err, want)
		}
	}
}

func TestABacklogIsKeptByKeysAlone(t *testing.T) {
	r := withAmp(repository(t))
	r.Must("task", "limit", "0")
	term := r.Console(100, 30)
	term.Type(prefix + "T")
	term.Expect("No tasks", "limit 0")
	term.Type("\x1b[200~- Paint the shed\r- Mend the fence\r- Feed the cat\x1b[201~")
	term.Type("\t\t~/rep\t")
	term.Expect("~/repo/", "Enter add 3 tasks")
	term.Type("\r")
	term.Expect("3 queued", "▸1")
	term.Type("xy")
	term.Expect("▸2")
	term.Type("je twice\r" + "K" + "jwcat\r")
	term.Expect("(after 3) Mend the fence")
	term.Type("k+")
	term.Expect("▸3 ✓ review", "feed-cat-twice")
	expectPrompt(r, "feed-cat-twice", logged("prompt", "Feed the cat twice"))
	term.Type("g")
	term.Expect("REVIEW", "feed-cat-twice.log")
	term.Type("q")
	term.Expect("BACKLOG")
	term.Type("xy")
	term.Expect("3 ■ discarded", "2 ▲ blocked")

	// Undo brings the work back, and r an agent for it, which must not do the task again.
	term.Type(prefix + "U" + "\r" + "y")
	term.Expect("took back")
	term.Type(prefix + "T")
	term.Expect("3 ✓ review")
	term.Type("kk")
	term.Expect("r new agent on its work")
	term.Type("r")
	term.Expect("g review")
	r.Wait("feed-cat-twice", "--for", "idle")
	log := strings.TrimPrefix(r.Agent("feed-cat-twice").Cwd, r.Home+"/") + "/feed-cat-twice.log"
	if got := r.File(log); strings.Count(got, "Feed the cat twice") != 1 || r.Agent("feed-cat-twice").Queued != 0 {
		t.Errorf("its worktree has %q", got)
	}
	term.Type("g")
	term.Expect("REVIEW", "feed-cat-twice.log")
}

func TestWorkIsHandedOffToANewAgentAndBackAsText(t *testing.T) {
	r := withAmp(repository(t))
	r.Write("work", "printf '\\tthree\\n' >>api/cart.go; echo The cart has three.")
	r.Must(append([]string{"new", "first", "--worktree", "--cwd", "repo", "--"}, actorCommand(r, "-script", r.Path("work"))...)...)
	r.Must("send", "first", "Add a third", "--wait=done")
	r.Must("new", "bystander", "--", "sh")
	term := r.Console(160, 50, "attach", "first")
	term.Type(prefix + "H" + "\r")
	term.Expect("Hand off to", "new amp")
	term.Type("bystander")
	term.Expect("nothing matches")
	term.Type("\x15\r" + "Review it.")
	term.Expect("say what to do", "Review it.")
	term.Type("\x1b")
	term.ExpectGone("say what to do")
	term.Type(prefix + "H")
	term.Expect("your edit")
	term.Type("\r\r\r")
	term.Expect("amp · ")
	for _, want := range []string{`prompt "Review it.\n\nThis is the work of another agent, first.`, "Branch: tiller/first", "api/cart.go +1 -0", `+\tthree`, "The cart has three."} {
		expectPrompt(r, "amp", want)
	}
	if r.Agent("amp").Cwd != r.Agent("first").Cwd {
		t.Errorf("it runs in %s", r.Agent("amp").Cwd)
	}
	r.Wait("amp", "--for", "idle")
	term.Type(prefix + "H" + "answer\r" + "first\r" + "/clear\r")
	expectPrompt(r, "first", `prompt "\\/clear\n\nThis is the last answer of another agent, amp`)
	r.Wait("first", "--for", "done,idle")
	term.Type(prefix + "1" + prefix + "L")
	term.Expect("Land first?", "worktree stay,")
}

func TestTheDemoTakesATaskInThreeStepsButMakesNoWorktreeOfTheUsers(t *testing.T) {
	r := repository(t)
	r.Configure("[worktree]\nsetup = 'touch ~/checked'")
	term := r.Console(170, 50, "demo")
	term.Expect("type a task, Enter")
	term.Type(prefix + "c" + "Sell gift cards\r" + prefix + "z")
	term.Expect("I wrote the task down")
	term.Type(prefix + "c" + "Mine\t\t~/repo")
	term.Expect("the demo makes them only in its own repository")
	term.Detach()
	if left := demoFiles(r); len(left) > 0 || exists(r.Path("checked")) {
		t.Errorf("the demo left %q, or ran the user's set-up", left)
	}
}

func TestTheFormAndTheBacklogReachAnotherHost(t *testing.T) {
	far, r := withAmp(repository(t)), rig.New(t)
	r.Configure(fmt.Sprintf("[[hosts]]\nname = 'pod'\ncommand = ['env', 'HOME=%s', 'TILLER_TMPDIR=%[1]s', 'tiller', 'serve', '--stdio']", far.Home))
	far.Shell("there", "cat")
	far.Configure(fmt.Sprintf("[env]\nPATH = '%s:/usr/bin:/bin'", far.Path("bin")))
	term := r.Console(120, 30)
	term.Expect("pod/there")
	term.Type(prefix + "c" + "Fix the login" + "\t " + "\t\t~/rep\t")
	term.Expect("amp", "~/repo/", "tiller/fix-login from main")
	term.Type("\r")
	term.Expect("pod/fix-login")
	expectPrompt(far, "fix-login", logged("prompt", "Fix the login"))
	term.Type(prefix + "T")
	term.Expect("No tasks")
	term.Type("\t")
	term.Expect("▸1 ✓ review", "pod/fix-login")
	far.Must("task", "limit", "7")
	term.Expect("limit 7")
}
