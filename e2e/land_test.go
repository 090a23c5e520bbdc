package e2e

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func TestLandsGoOneAfterAnother(t *testing.T) {
	r := repository(t)
	var lands sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		r.Write(inWorktree(r, name, "--check", "sleep 0.2")+"/"+name, name)
		lands.Go(func() {
			if got := r.Run("land", name, "--yes"); got.Code != 0 {
				t.Errorf("%+v", got)
			}
		})
	}
	lands.Wait()
	if got := r.File("repo/a") + r.File("repo/b") + r.File("repo/c") + git(r, "repo", "status --porcelain"); got != "abc" {
		t.Errorf("main has %q", got)
	}
}

func TestACrashAtEachStepOfALandLeavesItLandedOrNot(t *testing.T) {
	r := repository(t)
	r.Faulty()
	r.Write("repo/api/cart.go", "the operator's edit\n")
	seen := map[bool]int{}
	for n, step := 1, "first"; step != ""; n++ {
		name := fmt.Sprint("a", n)
		dir := inWorktree(r, name)
		r.Write(dir+"/"+name, "work")
		git(r, "repo", "commit --only --allow-empty -m moved")
		r.Must("review", name) // so that its own saves come before the count
		base := git(r, "repo", "rev-parse main")
		step = r.Inject(rig.Crash, n, func() { r.Run("land", name, "--yes") })
		r.Until("the land to be settled after a crash at "+step, func() (string, bool) {
			landed := git(r, "repo", "rev-parse main") != base
			listed := strings.Contains(r.Run("ls").Stdout, name+" ")
			state := fmt.Sprint(landed, listed, exists(r.Path(dir)), r.File("repo/"+name), git(r, "repo", "status --porcelain"))
			if !landed {
				state += r.File(dir+"/"+name) + git(r, dir, "branch --show-current")
			}
			return state + r.File(".local/state/tiller/default/server.log"), state == "true false falsework M api/cart.go\n" || state == "false true true M api/cart.go\nworktiller/"+name+"\n"
		})
		seen[exists(r.Path(dir))]++
		r.Run("rm", name)
	}
	if seen[true] < 8 || seen[false] < 4 {
		t.Errorf("%d crashes left it unlanded, and %d landed", seen[true], seen[false])
	}
}

// standInGH takes only what the manuals of gh pr create and gh pr view allow, and prints what they describe.
const standInGH = `#!/bin/sh
url=https://github.invalid/o/r/pull/7
case "$1 $2" in
"pr create")
	shift 2
	if test -f "$HOME/created"; then printf 'a pull request for branch "x" into branch "main" already exists:\n%s\n' $url >&2; exit 1; fi
	while test $# -gt 0; do
		case $1 in --head|--base|--title|--body) echo "$1=$2" >>"$HOME/created"; shift 2;; *) echo "unknown flag: $1" >&2; exit 1;; esac
	done
	echo $url;;
"pr view") test "$3 $4 $5" = "$url --json state,statusCheckRollup" && cat "$HOME/view";;
*) exit 1;;
esac
`

func TestAPullRequestIsOpenedAndItsChecksAreFollowed(t *testing.T) {
	r := repository(t)
	r = r.With("PATH=" + r.Path("bin") + ":" + os.Getenv("PATH"))
	r.Write("bin/gh", standInGH)
	if err := os.Chmod(r.Path("bin/gh"), 0o700); err != nil {
		t.Fatal(err)
	}
	r.Write("view", `{"state":"OPEN","statusCheckRollup":[{"__typename":"CheckRun","name":"unit","status":"IN_PROGRESS","conclusion":""}]}`)
	dir := inWorktree(r, "a", "--check", "grep -q good x")
	r.Write(dir+"/x", "bad")
	r.Fails(5, "no remote", "land", "a", "--pr", "--yes")
	git(r, ".", "init --bare remote")
	git(r, "repo", "remote add origin "+r.Path("remote"), "config push.followTags true", "tag -a -m private v1")
	r.Fails(5, "fails", "land", "a", "--pr", "--yes")

	r.Write(dir+"/x", "good")
	base := git(r, "repo", "rev-parse main")
	landed := rig.JSON[wire.Landed](r, "land", "a", "--pr", "--yes", "-m", "--Add x\n\nIt is $(good).")
	if refs := git(r, "remote", "show-ref"); refs != landed.Commit+" refs/heads/tiller/a\n" || git(r, "repo", "rev-parse main") != base {
		t.Errorf("main has moved, or the remote has %s", refs)
	}
	if got := r.File("created"); got != "--head=tiller/a\n--base=main\n--title=--Add x\n--body=It is $(good).\n" {
		t.Errorf("gh was given %q", got)
	}
	expectReview(r, "a", "passes, merges cleanly, PR #7 checking")
	r.Write("view", `{"state":"OPEN","statusCheckRollup":[{"__typename":"StatusContext","context":"ci/lint","state":"FAILURE"}]}`)
	r.Crash()
	expectReview(r, "a", "passes, merges cleanly, PR #7 fails")

	r.Write("view", `{"state":"MERGED","statusCheckRollup":null}`)
	r.Write(dir+"/y", "more")
	expectText(t, r.Must("land", "a", "--pr", "--yes"), "pull/7")
	expectReview(r, "a", "passes, merges cleanly, PR #7 merged")
}

func TestAnAgentOnAnotherHostIsCheckedAndLandedThere(t *testing.T) {
	r, far, _ := twoMachines(t)
	far.Write(".gitconfig", "[user]\nname = t\nemail = t@example.com\n")
	git(far, ".", "init -b main repo")
	git(far, "repo", "commit --allow-empty -m start")
	far.Write(inWorktree(far, "a", "--check", "test -f x")+"/x", "work")
	expectText(t, r.Must("check", "box/a"), "box/a: passes, merges cleanly")
	expectText(t, r.Must("land", "box/a", "--yes"), "landed box/a on main")
	if far.File("repo/x") != "work" {
		t.Error("it has not landed there")
	}
}
