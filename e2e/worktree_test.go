package e2e

import (
	"os"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
)

// git runs commands in a directory, and returns what the last printed.
func git(r *rig.Rig, dir string, commands ...string) (printed string) {
	r.T.Helper()
	needProgram(r.T, "git")
	for _, command := range commands {
		out, err := r.Command(r.T.Context(), "git", append([]string{"-C", dir}, strings.Fields(command)...)...).CombinedOutput()
		if printed = string(out); err != nil {
			r.T.Fatalf("git %s: %v\n%s", command, err, out)
		}
	}
	return printed
}

// repository starts a test whose home has a git repository named repo.
func repository(t *testing.T) *rig.Rig { return withRepository(start(t)) }

func withRepository(r *rig.Rig) *rig.Rig {
	r = r.With("GIT_CONFIG_NOSYSTEM=1")
	r.Write(".gitconfig", "[user]\nname = t\nemail = t@example.com\n")
	r.Write("repo/api/cart.go", "one\ntwo\n")
	r.Write("repo/.gitignore", ".env\nbuilt\n")
	git(r, "repo", "init -b main", "add .", "commit -m start")
	r.Write("repo/.env", "KEY=1\n")
	return r
}

// inWorktree starts a shell in a worktree, and returns its directory from the home.
func inWorktree(r *rig.Rig, name string, flags ...string) string {
	r.T.Helper()
	r.Must(append(append([]string{"new", name, "--worktree", "--cwd", "repo"}, flags...), "--", "sh")...)
	return strings.TrimPrefix(r.Agent(name).Cwd, r.Home+"/")
}

func TestAWorktreeGetsItsBranchItsFilesAndItsSetUp(t *testing.T) {
	r := repository(t)
	r.Write("repo/local/a.key", "secret")
	r.Configure("[worktree]\ncopy = ['.env']\nsetup = 'cat .env >>built'")
	dir := inWorktree(r, "api", "--copy", "local/*.key")
	if a := r.Agent("api"); *a.Branch != "tiller/api" || *a.Project != "repo" || r.File(dir+"/built")+r.File(dir+"/local/a.key") != "KEY=1\nsecret" {
		t.Errorf("%+v", a)
	}
	if patch := r.Must("diff", "api"); patch != "" {
		t.Errorf("the copies are in the diff:\n%s", patch)
	}
	r.Must("rm", "api")
	if again := inWorktree(r, "api"); again != dir || r.File(dir+"/built") != "KEY=1\n" {
		t.Errorf("it came back to %s, set up %q", again, r.File(dir+"/built"))
	}

	fails := func(code int, message string, flags ...string) {
		t.Helper()
		r.Fails(code, message, append(append([]string{"new", "b", "--cwd", "repo"}, flags...), "--", "sh")...)
	}
	fails(2, "add --worktree", "--branch", "x")
	fails(1, "not in a git repository", "--worktree", "--cwd", ".")
	fails(1, "does not exist; create it", "--worktree", "--cwd", "repo/nowhere")
	r.Fails(1, "not found on PATH", "new", "slip", "--worktree", "--cwd", "repo", "--", "no-such-agent")
	if branches := git(r, "repo", "branch"); strings.Contains(branches, "slip") {
		t.Errorf("a mistyped command left a branch:\n%s", branches)
	}
	fails(1, "not a name that git allows", "--worktree", "--branch=--force")
	fails(1, "is no branch or commit", "--worktree", "--base", "nope")
	fails(1, "that it did not make", "--worktree", "--branch", "main")
	fails(1, "inside the repository", "--worktree", "--copy", "../.gitconfig")
	fails(1, "set up again on the next try", "--worktree", "--setup", "exit 3")
	if r.File(inWorktree(r, "b")+"/built") != "KEY=1\n" {
		t.Error("a failed set-up was not tried again")
	}
}

func TestChangesShowAndTwoAgentsOnOneFileAreWarnedOf(t *testing.T) {
	r := repository(t)
	api, web := inWorktree(r, "api"), inWorktree(r, "web")
	r.Write(api+"/api/cart.go", "one\n2\n")
	git(r, api, "commit -am two")
	r.Write(api+"/new file", "fresh \x1b]0;owned\a\n")
	console := r.Console(150, 30)
	console.Expect("tiller/api", "+2 -1", "tiller/web")
	console.Type(prefix + "1" + prefix + "g")
	console.Expect("api against main: +2 -1", "- two", "+ fresh ]0;owned")
	console.Type("q")

	r.Write(web+"/api/cart.go", "1\ntwo\n")
	console.Expect("api and web have both changed api/cart.go", "! overlaps web", "! overlaps api")
	expectText(t, r.Must("ls"), "api has also changed api/cart.go", "  …/web (tiller/web)")
	result := r.Run("diff", "api")
	expectText(t, result.Stderr, "web has also changed api/cart.go")
	if status := git(r, api, "status --porcelain"); status != "?? \"new file\"\n" {
		t.Errorf("looking changed the index: %s", status)
	}
	r.Write("patch", result.Stdout)
	if git(r, "repo", "apply ../patch"); r.File("repo/new file") != r.File(api+"/new file") {
		t.Error("the piped diff is not the patch")
	}
	coloured := r.Open(rig.Host{Cols: 80, Rows: 30}, "diff", "api")
	if coloured.Wait(); !strings.Contains(string(coloured.Output()), "m-two") || strings.Contains(string(coloured.Output()), "\x1b]0;") {
		t.Errorf("a terminal got %q", coloured.Output())
	}
	r.Shell("outside", "cat")
	r.Fails(1, "not in a git repository", "diff", "outside")
}

func TestCleaningUpNeverLosesWork(t *testing.T) {
	r := repository(t)
	dirs := map[string]string{}
	for _, name := range strings.Fields("live dirty untracked unmerged detached hidden secret merged squashed empty gone replaced") {
		dirs[name] = inWorktree(r, name, "--copy", ".env")
	}
	commit := func(name string) {
		r.Write(dirs[name]+"/"+name, name)
		git(r, dirs[name], "add .", "commit -m "+name)
	}
	r.Must("new", "main", "--cwd", "repo", "--", "sh")
	r.Write(dirs["dirty"]+"/api/cart.go", "edited")
	r.Write(dirs["untracked"]+"/notes", "notes")
	r.Write(dirs["secret"]+"/.env", "KEY=2")
	git(r, dirs["hidden"], "update-index --assume-unchanged api/cart.go")
	r.Write(dirs["hidden"]+"/api/cart.go", "edited")
	git(r, dirs["detached"], "checkout --detach")
	for _, name := range []string{"unmerged", "detached", "merged", "squashed", "gone"} {
		commit(name)
	}
	git(r, "repo", "merge tiller/merged", "merge --squash tiller/squashed", "commit -m squash", "worktree add ../mine")
	r.Must("rm", "main,dirty,untracked,unmerged,detached,hidden,secret,merged,squashed,empty,gone,replaced")
	for name, dir := range dirs {
		if !exists(r.Path(dir + "/api/cart.go")) {
			t.Errorf("closing %s deleted its files", name)
		}
	}
	git(r, "repo", "worktree remove "+r.Path(dirs["replaced"]), "worktree add "+r.Path(dirs["replaced"])+" tiller/replaced")
	if err := os.RemoveAll(r.Path(dirs["gone"])); err != nil {
		t.Fatal(err)
	}

	expectText(t, r.Must("worktree"), "1 uncommitted file", "folder missing, 1 unmerged commit")
	for name, why := range map[string]string{
		"repo": "removes no other", "mine": "removes no other", dirs["replaced"]: "removes no other",
		"live": "live is running in it", "secret": "uncommitted changes (.env)", "tiller/unmerged": "unmerged commits",
	} {
		r.Fails(5, why, "worktree", "rm", name)
	}
	if result := r.Run("worktree", "clean"); result.Code != 5 || result.Stdout != "removed tiller/merged\nremoved tiller/squashed\nremoved tiller/empty\n" {
		t.Errorf("%+v", result)
	}
	branches := git(r, "repo", "branch")
	for name, dir := range dirs {
		removed := name == "merged" || name == "squashed" || name == "empty"
		if exists(r.Path(dir)) == (removed || name == "gone") || strings.Contains(branches, "tiller/"+name+"\n") == removed {
			t.Errorf("%s is wrongly there or gone; the branches are\n%s", name, branches)
		}
	}
	if !exists(r.Path("mine/api/cart.go")) || r.File("repo/.env") != "KEY=1\n" {
		t.Error("a checkout that is not tiller's was touched")
	}
}

func TestAWorktreeStepGivesLaterStepsTheirDirectory(t *testing.T) {
	r := repository(t)
	flow{steps: "\n  - {name: tree, type: worktree, branch: 'feature/{{name}}', baseBranch: main, path: ../trees/x}" +
		shellStep("a", "git branch --show-current", "dependsOn: tree", "workdir: tree") + shellStep("b", "cat cart.go", "dependsOn: tree", "cwd: '{{steps.tree.output}}/api'"),
	}.write(r)
	r.Fails(1, "not a name that git allows", "workflow", "run", "flow.yaml", "--cwd", "repo", "--var", "name=../x")
	r.Configure("[worktree]\nsetup = 'echo no lock file >&2; exit 1'")
	r.Fails(1, `step tree failed: exit status 1: the set-up command "echo no lock file >&2; exit 1" failed`, "workflow", "resume", "--var", "name=cart")
	expectText(t, r.Must("read", "tree"), "\nno lock file\n")
	r.Configure("")
	r.Must("workflow", "resume")
	if got := stepOutput(r, "a") + stepOutput(r, "b") + stepOutput(r, "tree"); got != "feature/cart\none\ntwo\n"+r.Path("trees/x") {
		t.Errorf("they gave %q", got)
	}
	expectText(t, r.Must("worktree", "rm", "trees/x"), "removed feature/cart")
}
