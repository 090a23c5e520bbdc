package workflow

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"tiller/config"
	"tiller/config/plain"
	"tiller/session/internal/launch"
	"tiller/session/internal/stamp"
	"tiller/session/wire"
)

const (
	maxRunning = 32
	maxKept    = 100 // runs that have ended
)

// Runner owns the runs of a workspace.
type Runner struct {
	host  Host
	paths config.Workspace

	mu      sync.Mutex // taken before a run's
	runs    []*run     // oldest first
	lastID  int
	stopped bool
}

// NewRunner reads the stored runs, and if this server has taken over from the
// last, goes on with those that it left running.
func NewRunner(host Host, paths config.Workspace, revived bool) *Runner {
	rn := &Runner{host: host, paths: paths}
	folders, _ := os.ReadDir(paths.Runs()) // there is none before the first run
	for _, folder := range folders {
		id, err := strconv.Atoi(folder.Name())
		if err != nil {
			continue
		}
		rn.lastID = max(rn.lastID, id)
		r := rn.newRun(id)
		if err := r.load(); err != nil {
			slog.Warn("a stored run cannot be read", "run", id, "error", err)
			if at, began := beganAt(r.dir); began {
				r.markUnreadable(err, at)
				rn.runs = append(rn.runs, r)
			}
			continue
		}
		if rn.runs = append(rn.runs, r); r.State != wire.ProgressRunning {
			continue
		}
		if !revived { // whoever starts the workspace days later does not expect agents to set to work
			r.update(func() { r.end(wire.ProgressCancelled, "the workspace was cut off, as by a reboot") })
			continue
		}
		if r.flow, err = prepare(r.Request); err != nil { // as its directory has gone
			r.update(func() { r.end(wire.ProgressFailed, err.Error()) })
			continue
		}
		r.begin(func() {})
	}
	slices.SortFunc(rn.runs, func(a, b *run) int { return cmp.Compare(a.ID, b.ID) })
	return rn
}

// beganAt reports false for the folder of a run that was never accepted.
func beganAt(dir string) (time.Time, bool) {
	entries, _ := os.ReadDir(dir)
	info, err := os.Stat(dir)
	if err != nil || !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }) {
		return time.Time{}, false
	}
	return stamp.Of(info.ModTime()), true
}

func (rn *Runner) newRun(id int) *run {
	return &run{host: rn.host, paths: rn.paths, dir: filepath.Join(rn.paths.Runs(), strconv.Itoa(id)), state: state{ID: id}}
}

// prepare checks all that can be known before a run starts.
func prepare(req wire.StartRun) (*Workflow, error) {
	flow, problems := Parse(string(req.File), []byte(req.Source), req.Name)
	if err := cmp.Or(problems.err(), launch.CheckDir(string(req.Cwd))); err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(flow.Variables(), func(name string) bool {
		return slices.ContainsFunc(req.Vars, func(v wire.Variable) bool { return v.Name == name })
	})
	if len(missing) > 0 {
		return nil, wire.Errorf(wire.CodeBadRequest, "the workflow uses variables that have no value; add --var %s=...", strings.Join(missing, "=... --var "))
	}
	return flow, nil
}

// admit says why another run cannot go now. It needs rn.mu.
func (rn *Runner) admit(req wire.StartRun) error {
	running := 0
	for _, r := range rn.runs {
		r.mu.Lock()
		other, live := r.Request, r.State == wire.ProgressRunning
		r.mu.Unlock()
		if !live {
			continue
		}
		if running++; sameWork(req, other) && slices.Equal(req.Vars, other.Vars) {
			return wire.Errorf(wire.CodeRefused, "run %d of this workflow is still going here; `tiller workflow status %[1]d --follow` shows it, `tiller workflow cancel %[1]d` ends it", r.ID)
		}
	}
	switch {
	case rn.stopped:
		return wire.Errorf(wire.CodeFailed, "the workspace is stopping; try again")
	case running >= maxRunning:
		return wire.Errorf(wire.CodeRefused, "the workspace is at its limit of %d running workflows; wait for one, or cancel it", maxRunning)
	}
	return nil
}

func sameWork(a, b wire.StartRun) bool { return a.File == b.File && a.Name == b.Name && a.Cwd == b.Cwd }

// Start begins a run.
func (rn *Runner) Start(req wire.StartRun) (wire.Run, error) {
	flow, err := prepare(req)
	if err != nil {
		return wire.Run{}, err
	}
	req.Name = flow.Name
	rn.mu.Lock()
	defer rn.mu.Unlock()
	if err := rn.admit(req); err != nil {
		return wire.Run{}, err
	}
	r := rn.newRun(rn.lastID + 1)
	r.flow, r.state = flow, state{V: stateVersion, ID: rn.lastID + 1, Request: req, StartedAt: *now()}
	r.plan()
	r.State = wire.ProgressRunning
	if err := r.save(); err != nil {
		_ = os.RemoveAll(r.dir) // an empty folder is passed over
		return wire.Run{}, unsavable(err)
	}
	rn.tidy(req)
	rn.runs, rn.lastID = append(rn.runs, r), r.ID
	r.begin(func() {})
	return r.status(), nil
}

func unsavable(err error) error {
	return wire.Errorf(wire.CodeFailed, "the run cannot be saved, so nothing was started: %v; make room or mend that, and try again", err)
}

// tidy forgets the oldest runs, and removes the dead panes that earlier runs of
// the same workflow left. It needs rn.mu.
func (rn *Runner) tidy(next wire.StartRun) {
	extra := len(rn.runs) - maxKept
	rn.runs = slices.DeleteFunc(rn.runs, func(r *run) bool {
		if r.status().State == wire.ProgressRunning || r.unsavedNow() != nil {
			return false
		}
		for _, j := range r.jobs() {
			if pane := r.find(j); pane != nil && sameWork(next, r.Request) && pane.Info().State == wire.Exited {
				pane.End(false)
			}
		}
		extra--
		return extra >= 0 && os.RemoveAll(r.dir) == nil
	})
}

// find needs rn.mu.
func (rn *Runner) find(id int) (*run, error) {
	for _, r := range rn.runs {
		if r.ID == id {
			return r, nil
		}
	}
	return nil, wire.Errorf(wire.CodeFailed, "workspace %s has no run %d; `tiller workflow status` lists them", rn.paths.ID(), id)
}

// Resume goes on with a run that has failed or was cancelled.
func (rn *Runner) Resume(resume wire.ResumeRun) (wire.Run, error) {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	r, err := rn.find(resume.ID)
	if err != nil {
		return wire.Run{}, err
	}
	if r.unreadable != nil {
		return wire.Run{}, r.unreadable
	}
	if state := r.status().State; state == wire.ProgressRunning || state == wire.ProgressCompleted {
		return wire.Run{}, wire.Errorf(wire.CodeRefused, "run %d is %s, so there is nothing to resume; `tiller workflow status %[1]d` shows it", r.ID, state)
	}
	req := r.Request
	req.Vars, req.Environ = slices.Concat(req.Vars, resume.Vars), resume.Environ
	// The file may have been mended. One that came through a pipe cannot be read again.
	if info, err := os.Stat(string(req.File)); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(string(req.File), "/dev/") {
		source, err := config.ReadFile(string(req.File))
		if err != nil {
			return wire.Run{}, err
		}
		req.Source = wire.Bytes(source)
	}
	flow, err := prepare(req)
	if err = cmp.Or(err, rn.admit(req)); err != nil {
		return wire.Run{}, err
	}
	r.update(func() {})
	if spell := r.unsavedNow(); spell != nil {
		return wire.Run{}, unsavable(spell.cause)
	}
	for _, j := range r.unfinishedJobs() {
		r.endJob(j, false)
	}
	r.begin(func() {
		r.flow, r.Request = flow, req
		r.plan()
	})
	return r.status(), nil
}

// Cancel ends a run, and returns once its steps have stopped.
func (rn *Runner) Cancel(ctx context.Context, id int, by string) (wire.Run, error) {
	rn.mu.Lock()
	r, err := rn.find(id)
	rn.mu.Unlock()
	if err != nil {
		return wire.Run{}, err
	}
	done := r.halt(wire.ProgressCancelled, "cancelled by "+by)
	if done == nil {
		return wire.Run{}, wire.Errorf(wire.CodeRefused, "run %d is not running: it is %s", id, r.status().State)
	}
	select {
	case <-done:
		return r.status(), nil
	case <-ctx.Done():
		return wire.Run{}, ctx.Err()
	}
}

// Stop cancels every run, and starts no more.
func (rn *Runner) Stop() {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	rn.stopped = true
	var group sync.WaitGroup
	for _, r := range rn.runs {
		if done := r.halt(wire.ProgressCancelled, "the workspace was stopped"); done != nil {
			group.Go(func() { <-done })
		}
	}
	group.Wait()
}

// List returns runs, oldest first.
func (rn *Runner) List(list wire.ListRuns) (wire.Runs, error) {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	if list.ID != 0 {
		r, err := rn.find(list.ID)
		if err != nil {
			return wire.Runs{}, err
		}
		return wire.Runs{Runs: []wire.Run{r.status()}}, nil
	}
	runs, lastEnd := []wire.Run{}, time.Time{}
	for _, r := range rn.runs {
		run := r.status()
		if runs = append(runs, run); run.EndedAt != nil && run.EndedAt.After(lastEnd) {
			lastEnd = *run.EndedAt
		}
	}
	return wire.Runs{Runs: slices.DeleteFunc(runs, func(r wire.Run) bool { return list.Current && r.EndedAt != nil && r.EndedAt.Before(lastEnd) })}, nil
}

// Busy reports whether any run is running.
func (rn *Runner) Busy() bool { return rn.Uses(func(string) bool { return true }) }

// Uses reports whether a running workflow has its directory, or one of its worktrees, where holds says.
func (rn *Runner) Uses(holds func(dir string) bool) bool {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	return slices.ContainsFunc(rn.runs, func(r *run) bool {
		run := r.status()
		return run.State == wire.ProgressRunning && (holds(string(run.Cwd)) || slices.ContainsFunc(run.Steps, func(s wire.Step) bool {
			if s.Type != typeWorktree {
				return false
			}
			dir, err := r.outputSoFar(s.Name)
			return err != nil || holds(dir) // in doubt, it may be any
		}))
	})
}

// Output returns what a step has given.
func (rn *Runner) Output(read wire.ReadStep) (wire.StepOutput, error) {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	r, err := rn.find(read.ID)
	if err != nil {
		return wire.StepOutput{}, err
	}
	var names []string
	for _, s := range r.status().Steps {
		if names = append(names, s.Name); s.Name == read.Step {
			output := r.outputSoFar
			if s.State == wire.ProgressCompleted && r.keepsOutput(s.Name) {
				output = r.output
			}
			text, err := output(s.Name)
			return wire.StepOutput{Text: wire.Bytes(text)}, err
		}
	}
	return wire.StepOutput{}, wire.Errorf(wire.CodeBadRequest, "run %d has no step %.80q%s", r.ID, read.Step,
		plain.Suggest(read.Step, names, "`tiller workflow status` lists them"))
}
