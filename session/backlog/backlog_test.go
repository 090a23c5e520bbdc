package backlog

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"tiller/session/audit"
	"tiller/session/wire"
	"tiller/session/worktree"
)

var (
	operator audit.Actor
	finished = agentState{present: true, hasWork: true}
)

func (w *world) limit(n int) {
	w.Helper()
	_, err := w.SetLimit(operator, n)
	w.must(err)
	w.settle()
}

func TestASlotFreesOnlyWhenItsAgentHasHadItsSay(t *testing.T) {
	for name, c := range map[string]struct {
		agent agentState
		fate  worktree.Fate
		want  string
	}{
		"working":               {agentState{present: true, busy: true, hasWork: true}, worktree.FateWork, "running queued"},
		"at a dialog":           {agentState{present: true, busy: true, dialog: true}, worktree.FateWork, "running queued"},
		"stuck at rest":         {agentState{present: true, stuck: true}, worktree.FateWork, "running queued"},
		"asking how":            {agentState{present: true, asks: true}, worktree.FateEmpty, "running queued"},
		"dormant":               {agentState{}, worktree.FateWork, "running queued"},
		"offering more":         {agentState{present: true, asks: true}, worktree.FateWork, "review running"},
		"done with no change":   {agentState{present: true}, worktree.FateEmpty, "review running"},
		"failing its check":     {agentState{present: true, checkFailed: true}, worktree.FateWork, "review running"},
		"exited with work":      {agentState{present: true, exited: true}, worktree.FateWork, "review running"},
		"merged only upstream":  {finished, worktree.FateUpstream, "review running"},
		"exited with none":      {agentState{present: true, exited: true}, worktree.FateEmpty, "failed running"},
		"never prompted":        {agentState{present: true, undelivered: "is uncertain"}, worktree.FateEmpty, "failed running"},
		"prompted after all":    {agentState{present: true, undelivered: "is uncertain", finished: true}, worktree.FateEmpty, "review running"},
		"landed with its agent": {finished, worktree.FateLanded, "landed running"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.limit(1)
			w.must(w.add("a"))
			w.must(w.add("b"))
			w.set(1, c.agent, c.fate)
			w.expect(c.want)
		})
	}
}

func TestATaskThatIsPromptedAgainTakesASlotAgain(t *testing.T) {
	w := newWorld(t)
	w.limit(1)
	for _, text := range []string{"a", "b", "c"} {
		w.must(w.add(text))
	}
	w.set(1, finished, worktree.FateWork)
	w.set(1, agentState{present: true, busy: true}, worktree.FateWork)
	w.set(2, finished, worktree.FateWork)
	w.expect("running review queued")
}

func TestATurnThatARebootCutOffIsNotTakenForFinished(t *testing.T) {
	w := newWorld(t)
	w.must(w.add("a"))
	clear(w.agents)
	w.boot(0, 0)
	w.set(1, finished, worktree.FateWork)
	w.expectDetail(1, "cut its turn off")
	w.set(1, agentState{present: true, busy: true, working: true}, worktree.FateWork)
	w.set(1, finished, worktree.FateWork)
	if task := w.book.described(1)[0]; task.State != wire.TaskReview || task.Detail != nil {
		t.Errorf("after its next turn it is %+v", task)
	}
}

func TestNothingStartsOnALandThatWasTakenBack(t *testing.T) {
	w := newWorld(t)
	w.must(w.add("a"))
	w.must(w.add("b", 1))
	w.limit(0)
	w.set(1, finished, worktree.FateLanded)
	w.set(1, finished, worktree.FateWork) // from another workspace, so nothing tells of it
	w.expect("landed queued")
	w.limit(4)
	w.expect("review queued")

	w.set(1, finished, worktree.FateLanded) // by hand, which only the poll sees
	if next := w.watcher.pass(nil); next.IsZero() || next.Sub(w.clock) > pollPause {
		t.Fatalf("the next look is at %v", next)
	}
	w.clock = w.clock.Add(pollPause)
	w.settle()
	w.expect("landed running")
	if next := w.watcher.pass(nil); !next.IsZero() {
		t.Errorf("with nothing waiting it would look again at %v", next)
	}
}

func TestATaskThatCanNeverStartSaysSoOnce(t *testing.T) {
	for want, end := range map[string]func(*world){
		"was discarded":            func(w *world) { w.set(1, agentState{}, worktree.FateDiscarded) },
		"has failed":               func(w *world) { w.set(1, agentState{present: true, exited: true}, worktree.FateEmpty) },
		"is no longer in its base": func(w *world) { w.set(1, agentState{}, worktree.FateLost) },
		"was removed":              func(w *world) { _, _ = w.Remove(operator, 1, true) },
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			w.must(w.add("a"))
			w.must(w.add("b", 1))
			end(w)
			w.must(w.add("c"))
			if w.expectDetail(2, want); w.Counts().Blocked != 1 || len(w.warnings) != 1 || !slices.Equal(w.ran, []string{"a", "c"}) {
				t.Errorf("%+v, warned %q, ran %q", w.Counts(), w.warnings, w.ran)
			}
		})
	}
}

func TestARefusedRequestChangesNothing(t *testing.T) {
	w := newWorld(t)
	w.limit(0)
	w.must(w.add("a"))
	w.must(w.add("b", 1))
	w.must(w.add("c", 2))
	add := func(add wire.AddTasks) error {
		_, err := w.Add(t.Context(), operator, add)
		return err
	}
	edit := func(after int) error {
		_, err := w.Edit(t.Context(), operator, wire.EditTask{ID: 1, Text: new("other"), After: &[]int{after}})
		return err
	}
	for want, err := range map[string]error{
		"neither would ever start": edit(3),
		"after itself":             edit(1),
		"no task 4":                w.add("d", 4),
		"is empty":                 add(wire.AddTasks{Texts: []string{"d", "\x1b"}}),
		"over the limit":           add(wire.AddTasks{Texts: []string{strings.Repeat("x", maxText+1)}}),
		"at most 1000":             add(wire.AddTasks{Texts: slices.Repeat([]string{"x"}, maxOpen-2)}),
		"without its work":         add(wire.AddTasks{Texts: []string{"d"}, After: []int{1}, Base: "other"}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	w.server.failIn = 1
	if w.add("d") == nil {
		t.Error("a task was taken that could not be saved")
	}
	if w.expect("queued queued queued"); w.book.described(1)[0].Text != "a" {
		t.Error("the text has changed")
	}
}

func TestARateLimitHoldsOnlyItsProviderAndOutlastsItsAgent(t *testing.T) {
	w := newWorld(t)
	w.shown = []hold{{Provider: provider{Program: "a"}, AgentID: "x", Agent: "api", Until: w.clock.Add(time.Hour), Stated: true}}
	w.must(w.add("a"))
	w.must(w.add("b"))
	w.shown = nil
	w.boot(0, 0)
	w.settle()
	w.expect("queued running")
	w.expectDetail(1, "the rate limit that api has met, until")
	for i := 0; len(w.ran) < 2 && i < 100; i++ {
		w.clock = w.watcher.pass(nil)
		w.settle()
	}
	if w.expect("running running"); w.clock.Hour() != 10 || w.clock.Minute() != 0 {
		t.Errorf("it started at %v", w.clock)
	}
}

func TestARateLimitLiftsWhenItsAgentGetsThroughATurn(t *testing.T) {
	w := newWorld(t)
	w.shown = []hold{{Provider: provider{Program: "a"}, AgentID: "x", Until: w.clock.Add(time.Hour), Stated: true}}
	w.must(w.add("a"))
	w.shown = nil
	atRest, working := agentState{present: true}, agentState{present: true, busy: true, working: true}
	for _, s := range []agentState{atRest, working, {present: true, stuck: true}, atRest, working} {
		w.agents["x"] = s
		w.settle()
		w.expect("queued")
	}
	w.agents["x"] = atRest
	w.settle()
	w.expect("running")
}

func TestAnAgentThatStoppedAtARateLimitIsToldOnceToGoOnWhenThatLifts(t *testing.T) {
	w := newWorld(t)
	w.must(w.add("a"))
	for round := 1; round <= maxGoOns+1; round++ {
		w.shown = []hold{{Provider: provider{Program: "a"}, Until: w.clock.Add(unstatedHold)}}
		w.set(1, agentState{present: true, stuck: true, limitedAt: w.clock}, worktree.FateEmpty)
		before := len(w.ran)
		w.clock = w.clock.Add(unstatedHold)
		w.settle()
		if before != round || len(w.ran) != 1+min(round, maxGoOns) {
			t.Fatalf("in round %d it had %d prompts during the limit, and %d after it", round, before, len(w.ran))
		}
	}
}

func TestOnlyTheLatestFinishedTasksAreKept(t *testing.T) {
	w := newWorld(t)
	w.book.note(func(f *file) {
		for f.LastID < keptFinished+10 {
			f.LastID++
			f.Tasks = append(f.Tasks, task{ID: f.LastID, State: wire.TaskDiscarded, EndedAt: w.clock.Add(time.Duration(f.LastID))})
		}
		f.Tasks = append(f.Tasks, task{ID: 999, State: wire.TaskQueued, After: []int{2}})
	})
	if tasks := w.book.current().Tasks; len(tasks) != keptFinished+2 || tasks[0].ID != 2 || tasks[1].ID != 11 {
		t.Errorf("%d are kept, from %d and %d", len(tasks), tasks[0].ID, tasks[1].ID)
	}
}

func TestEachTaskStartsOnceThroughCrashesAndFailedWrites(t *testing.T) {
	const count, limit = 6, 2
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t)
			w.limit(0)
			var want []string
			for id := 1; id <= count; id++ {
				want = append(want, fmt.Sprint("task", id))
				w.must(w.add(want[id-1]))
			}
			_, err := w.Edit(t.Context(), operator, wire.EditTask{ID: 1, After: &[]int{2 + random.IntN(count-1)}})
			w.must(err)
			w.must(w.book.change(func(f *file) error {
				f.Limit = limit
				return nil
			}))
			for round := 0; w.unfinishedOnDisk(); round++ {
				if round > 500 {
					t.Fatalf("it never ends: %+v", w.book.current().Tasks)
				}
				w.boot(1+random.IntN(14), random.IntN(30))
				w.settle()
				w.checkOrder(limit)
				w.work(random)
			}
			if slices.Sort(w.ran); !slices.Equal(w.ran, want) {
				t.Errorf("these ran: %q", w.ran)
			}
			for id, ran := range w.saved {
				if !ran {
					t.Errorf("the agent %s could be resumed, and would do its task again", id)
				}
			}
		})
	}
}

func (w *world) unfinishedOnDisk() bool {
	f, err := load(w.path)
	w.must(err)
	return f.unfinished()
}

func (w *world) checkOrder(limit int) {
	busy := 0
	for _, s := range w.agents {
		if s.busy {
			busy++
		}
	}
	f := w.book.current()
	early := slices.Contains(w.ran, "task1") && w.fates[f.task(f.task(1).After[0]).Attempt.Branch] != worktree.FateLanded
	if busy > limit || early {
		w.Fatalf("%d run at once, of %q", busy, w.ran)
	}
}

// work has some agents finish, and an operator land those and retry what a full disk has failed.
func (w *world) work(random *rand.Rand) {
	for _, t := range w.book.current().Tasks {
		switch {
		case t.State == wire.TaskFailed:
			_, _ = w.Retry(w.Context(), operator, wire.RetryTask{ID: t.ID}) // the server may have died
			w.settle()
		case w.agents[t.Attempt.AgentID].present && random.IntN(2) == 0:
			w.locked(func() {
				delete(w.agents, t.Attempt.AgentID)
				delete(w.saved, t.Attempt.AgentID)
				w.fates[t.Attempt.Branch] = worktree.FateLanded
			})
			w.settle()
		}
	}
}

func TestTheSampleOpens(t *testing.T) {
	f, err := load("../../testdata/formats/2/backlog.json")
	if err != nil || f.Limit != 1 || len(f.Tasks) != 3 || len(f.Holds) != 1 {
		t.Fatalf("%+v, %v", f, err)
	}
	if first, last := f.Tasks[0], f.Tasks[2]; !first.settled() || first.Attempt.Trail.Landed == "" || !slices.Equal(last.After, []int{2}) || last.Spec.Env[0] != "TOKEN" {
		t.Errorf("%+v", f.Tasks)
	}
}

func TestADamagedFileIsLeftAsItIs(t *testing.T) {
	w := newWorld(t)
	const damaged = `{"v":1,"tasks":[{"id":1,"te`
	w.must(os.WriteFile(w.path, []byte(damaged), 0o600))
	w.boot(0, 0)
	w.Resume(nil)
	_, listErr := w.List()
	addErr := w.add("a")
	if data, _ := os.ReadFile(w.path); addErr == nil || listErr == nil || string(data) != damaged || len(w.warnings) != 1 {
		t.Errorf("%v, %v, %q, and the file has %s", addErr, listErr, w.warnings, data)
	}
}
