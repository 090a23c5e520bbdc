package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// dayScript does the task "Add WORD" once the test lets it, by writing WORD.txt.
const dayScript = `prompt=$(cat); word=${prompt#Add }
echo "prompt add-$word" >>"$HOME/journal"
until test -f "$HOME/go/$word" || test -f "$HOME/go/all"; do sleep 0.2; done
echo "the $word is here" >"$word.txt"
echo "finish add-$word" >>"$HOME/journal"
echo "I added the $word."`

// day is an operator at a console, who does everything by keys. The command line only looks on.
type day struct {
	*rig.Rig
	term    *rig.Terminal
	numbers map[string]int // each agent's, when it was first seen
}

func newDay(t *testing.T) *day {
	r := repository(t)
	r.Write("repo/.gitignore", "*.log\n")
	git(r, "repo", "commit -qam ignore", "clean -qfx")
	git(r, ".", "clone -q repo shop", "clone -q repo blog")
	r.Write("work.sh", dayScript)
	r.Write("bin/amp", "#!/bin/sh\necho start $TILLER_AGENT >>$HOME/journal\nexec "+strings.Join(actorCommand(r, "-script", r.Path("work.sh")), " "))
	r = r.With("PATH=" + r.Path("bin") + ":" + strings.TrimSuffix(rig.Binary, "/tiller") + ":/usr/bin:/bin")
	return &day{Rig: r, term: r.Console(200, 50), numbers: map[string]int{}}
}

func (d *day) startTask(word, repo string) {
	d.T.Helper()
	d.term.Type(prefix + "c" + "Add " + word + "\t\t~/" + repo)
	d.term.Expect("tiller/add-" + word + " from main")
	d.term.Type("\r")
	d.term.Expect("["+repo, " add-"+word+" · ")
}

// pasteTasks needs the backlog on show.
func (d *day) pasteTasks(words []string, repo string) {
	d.T.Helper()
	d.term.Type("\x1b[200~- Add " + strings.Join(words, "\r- Add ") + "\x1b[201~" + "\t\t~/" + repo)
	d.term.Expect(fmt.Sprintf("Enter add %d tasks", len(words)))
	d.term.Type("\r")
	d.term.Expect(fmt.Sprintf("added %d tasks", len(words)))
}

// awaitWork waits until so many have been prompted in all, and no prompt is still being typed.
func (d *day) awaitWork(prompted int) {
	d.T.Helper()
	d.Until(fmt.Sprint(prompted, " prompts"), func() (string, bool) {
		return d.File("journal") + d.term.Text(), strings.Count(d.File("journal"), "prompt ") >= prompted
	})
	d.Until("the prompts to be confirmed", func() (string, bool) {
		return d.term.Text(), !slices.ContainsFunc(d.checkNumbers(), func(a wire.Agent) bool { return a.Queued > 0 })
	})
}

func (d *day) checkNumbers() []wire.Agent {
	d.T.Helper()
	agents := rig.JSON[[]wire.Agent](d.Rig, "ls")
	for _, a := range agents {
		if first, seen := d.numbers[a.Name]; seen && first != a.Number {
			d.T.Fatalf("%s had the number %d, and now has %d", a.Name, first, a.Number)
		}
		d.numbers[a.Name] = a.Number
	}
	return agents
}

// places returns where the titles of some agents' panes are, with their numbers.
func (d *day) places(words ...string) (cells []int) {
	d.T.Helper()
	for _, word := range words {
		x, y := d.term.Find(fmt.Sprintf(" %d add-%s · ", d.numbers["add-"+word], word))
		cells = append(cells, x, y)
	}
	return cells
}

// decide reads the work that is selected, and lands or discards it.
func (d *day) decide(word string, lands bool) {
	d.T.Helper()
	d.term.Type("g")
	d.term.Expect("REVIEW", word+".txt", "+ the "+word+" is here")
	key, question, outcome := "D", "Discard add-"+word+"?", "discarded add-"+word+";"
	if lands {
		key, question, outcome = "L", "Land add-"+word+"?", "landed add-"+word+" on main"
	}
	d.term.Type(key)
	d.term.Expect(question)
	d.term.Type("y")
	d.term.Expect(outcome)
	d.term.ExpectGone("REVIEW")
	d.checkNumbers()
}

// checkJournal wants each task started, prompted and finished once, and the limit reached but never passed.
func (d *day) checkJournal(words []string, limit int) {
	d.T.Helper()
	steps, want, running, most := map[string]string{}, map[string]string{}, 0, 0
	for line := range strings.Lines(d.File("journal")) {
		step, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		steps[name] += step + " "
		running += map[string]int{"start": 1, "finish": -1}[step]
		most = max(most, running)
	}
	for _, word := range words {
		want["add-"+word] = "start prompt finish "
	}
	if !maps.Equal(steps, want) || most != limit {
		d.T.Errorf("up to %d ran at once:\n%s", most, d.File("journal"))
	}
}

func (d *day) checkBase(repo string, landed []string) {
	d.T.Helper()
	var want string
	for _, word := range slices.Sorted(slices.Values(landed)) {
		want += fmt.Sprintf("main:%s.txt:the %[1]s is here\n", word)
	}
	if got := git(d.Rig, repo, "grep . main -- :!api :!.gitignore"); got != want {
		d.T.Errorf("the base of %s has\n%swant\n%s", repo, got, want)
	}
	if left := git(d.Rig, repo, "status --porcelain") + git(d.Rig, repo, "branch --list tiller/*"); left != "" || strings.Count(git(d.Rig, repo, "worktree list"), "\n") != 1 {
		d.T.Errorf("%s is left with\n%s%s", repo, left, git(d.Rig, repo, "worktree list"))
	}
}

func TestADayOfFifteenTasksInTwoRepositoriesByKeysAlone(t *testing.T) {
	d := newDay(t)
	shop, blog := strings.Fields("ant bee cow doe eel fox gnu hen"), strings.Fields("jay kid lynx mole newt owl pig")
	all := slices.Concat(shop, blog)
	lands := func(word string) bool { return !slices.Contains([]string{"bee", "gnu", "mole"}, word) }

	// Two tasks come from the form, and the rest are pasted into a paused backlog.
	d.startTask("ant", "shop")
	d.startTask("jay", "blog")
	d.term.Type(prefix + "T" + "--------")
	d.term.Expect("2 running, limit 0")
	d.pasteTasks(shop[1:], "shop")
	d.pasteTasks(blog[1:], "blog")
	d.term.Type("++++")
	d.term.Expect("4 running, limit 4", "11 queued")
	d.awaitWork(4)

	// Only the operator may set the limit.
	d.term.Type(prefix + "1" + prefix + "S" + `echo "$(git branch --show-current) $PWD $(tiller task limit 4 >/dev/null; echo $?)" >~/shell` + "\r")
	if got := d.ExpectFile("shell", "\n"); got != "tiller/add-ant "+d.Agent("add-ant").Cwd+" 0\n" {
		t.Errorf("the shell wrote %q", got)
	}

	for _, word := range []string{"ant", "jay", "bee", "cow"} {
		d.Write("go/"+word, "")
	}
	d.awaitWork(8)
	working := shop[3:7]
	places := d.places(working...)
	samePlaces := func(when string) {
		t.Helper()
		if now := d.places(working...); !slices.Equal(now, places) {
			t.Fatalf("%s, the panes have gone from %v to %v:\n%s", when, places, now, d.term.Text())
		}
	}
	d.term.Type(prefix + "T")
	for i, word := range []string{"ant", "jay", "bee", "cow"} {
		d.term.Expect(fmt.Sprintf("▸ %d ✓ review", i+1))
		d.decide(word, lands(word))
		d.term.Type("j")
	}
	d.term.Type("q")
	d.term.Expect("free for the next agent", "7 queued")
	samePlaces("after four have closed")

	d.Crash()
	d.term.Type(prefix + "T")
	d.term.Expect("4 running, limit 4", "7 queued", "3 landed")
	d.term.Type("q")
	samePlaces("after a crash")
	d.Write("go/doe", "")
	d.awaitWork(9)
	d.term.Expect(" add-hen · ")
	samePlaces("after one has come")

	// The backlog goes on with nobody there, and through another crash.
	d.term.Detach()
	d.Crash()
	d.Write("go/all", "")
	d.awaitWork(len(all))
	d.term = d.Console(200, 50)
	d.term.Type(prefix + "T")
	d.term.Expect("0 running", "11 in review") // from here on the inbox keeps its order
	d.term.Type(prefix + "i")
	for _, word := range slices.Concat(shop[3:], blog[1:]) {
		d.term.Select("add-" + word)
		d.decide(word, lands(word))
	}
	d.term.Expect("Nobody needs you")

	d.checkJournal(all, 4)
	for _, task := range rig.JSON[[]wire.Task](d.Rig, "task", "ls") {
		if want := map[bool]wire.TaskState{true: wire.TaskLanded, false: wire.TaskDiscarded}[lands(strings.TrimPrefix(task.Text, "Add "))]; task.State != want {
			t.Errorf("%q is %s, want %s", task.Text, task.State, want)
		}
	}
	discarded := func(word string) bool { return !lands(word) }
	d.checkBase("shop", slices.DeleteFunc(shop, discarded))
	d.checkBase("blog", slices.DeleteFunc(blog, discarded))
	expectPanes(d.Rig, "")
}
