package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tiller/session/wire"
)

const preflightTimeout = 30 * time.Second

// plan makes every step pending that has not completed. It needs r.mu.
func (r *run) plan() {
	var steps []*stepState
	for _, s := range r.flow.steps {
		st := r.stepState(s.name.value)
		if st == nil || st.State != wire.ProgressCompleted {
			st = &stepState{Step: wire.Step{Name: s.name.value, Type: s.kind, State: wire.ProgressPending, Attempts: r.flow.attemptsOf(s)}}
		}
		st.DependsOn = []string{}
		for _, d := range s.dependsOn {
			st.DependsOn = append(st.DependsOn, d.value)
		}
		steps = append(steps, st)
	}
	// Once a step has run, a check such as "the tree is clean" may no longer hold.
	if r.Passed = 0; slices.ContainsFunc(r.Steps, func(s *stepState) bool { return s.Attempt > 0 }) {
		r.Passed = len(r.flow.preflight)
	}
	r.Steps, r.Preflight, r.Halt, r.Detail, r.EndedAt = steps, jobRef{}, "", "", nil
}

// begin applies a change to the state, and drives the run from there.
func (r *run) begin(change func()) {
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan struct{})
	r.update(func() {
		change()
		r.life = ctx
		if r.State, r.stop, r.done = wire.ProgressRunning, stop, done; r.Halt != "" {
			stop()
		}
	})
	go func() {
		defer close(done)
		defer stop()
		if err := r.preflight(ctx); err != nil {
			r.halt(wire.ProgressFailed, err.Error())
		}
		r.schedule(ctx)
		r.update(r.conclude)
	}()
}

// halt stops the run's steps. It returns a channel that is closed when the run
// has ended, or nil if it was not running.
func (r *run) halt(as wire.Progress, why string) (done <-chan struct{}) {
	if r.status().State != wire.ProgressRunning {
		return nil
	}
	r.update(func() {
		if done = r.done; r.Halt == "" && r.State == wire.ProgressRunning {
			r.Halt, r.Detail = as, why
		}
		r.stop()
	})
	return done
}

func (r *run) preflight(ctx context.Context) error {
	for r.Passed < len(r.flow.preflight) {
		c := r.flow.preflight[r.Passed]
		about := cmp.Or(c.description, firstLine(c.command.value))
		r.update(func() {
			if r.Preflight.Number == 0 {
				r.Preflight = r.newJob()
			}
			if r.Halt == "" {
				r.Detail = "preflight: " + about
			}
		})
		limited, cancel := withLimit(ctx, time.Now(), preflightTimeout)
		result, err := r.shell(limited, pane{ref: &r.Preflight, name: "preflight", title: "$ " + firstLine(c.command.value), dir: string(r.Request.Cwd)}, c.command, "")
		cancel()
		if err == nil {
			err = c.judge(result)
		}
		if r.endJob(r.Preflight, err != nil && ctx.Err() == nil); err != nil {
			return fmt.Errorf("the preflight check %.200q failed: %w", about, err)
		}
		r.update(func() {
			if r.Passed, r.Preflight = r.Passed+1, (jobRef{}); r.Halt == "" {
				r.Detail = ""
			}
		})
	}
	return nil
}

func (c check) judge(result exited) error {
	switch output := strings.TrimSpace(string(result.Output)); {
	case result.Code != 0 || result.Signal != "":
		return result.failure()
	case c.failIf != nil && c.failIf.MatchString(output):
		return fmt.Errorf("its output %.200q meets failIf: %s", output, c.failure)
	case c.successIf != nil && !c.successIf.MatchString(output):
		return fmt.Errorf("its output %.200q does not meet successIf: %s", output, c.successIf)
	}
	return nil
}

// schedule starts each step as soon as it may, and returns when none runs or can.
func (r *run) schedule(ctx context.Context) {
	ended, active := make(chan struct{}), map[*stepState]bool{}
	for running := 0; ; running-- {
		if failed := r.failures(); len(failed) > 0 && !r.flow.keepGoing {
			r.halt(wire.ProgressFailed, failed[0])
		}
		var due []*stepState
		r.update(func() {
			r.promote()
			for _, st := range r.Steps {
				if st.State == wire.ProgressRunning && !active[st] {
					due, active[st] = append(due, st), true
				}
			}
		})
		for _, st := range due {
			running++
			go func() {
				(&task{run: r, step: r.flow.byName[st.Name], progress: st}).perform(ctx)
				ended <- struct{}{}
			}()
		}
		if running == 0 {
			return
		}
		<-ended
	}
}

// promote marks the pending steps that are to run now, and those that never will. It needs r.mu.
func (r *run) promote() {
	states := map[string]wire.Progress{}
	room := cmp.Or(r.flow.concurrency, maxSteps)
	for _, st := range r.Steps {
		if states[st.Name] = st.State; st.State == wire.ProgressRunning {
			room--
		}
		if st.State == wire.ProgressFailed && !r.flow.keepGoing { // it failed a moment ago
			room = 0
		}
	}
	for again := true; again; {
		again = false
		for _, st := range r.Steps {
			lost := slices.IndexFunc(st.DependsOn, func(d string) bool { return states[d] == wire.ProgressFailed || states[d] == wire.ProgressSkipped })
			switch {
			case st.State != wire.ProgressPending:
			case lost >= 0:
				st.State, st.Detail = wire.ProgressSkipped, new("it depends on "+st.DependsOn[lost])
				states[st.Name], again = st.State, true
			case r.Halt == "" && room > 0 && !slices.ContainsFunc(st.DependsOn, func(d string) bool { return states[d] != wire.ProgressCompleted }):
				st.State, st.StartedAt, room = wire.ProgressRunning, now(), room-1
			}
		}
	}
}

func (r *run) failures() []string { return failuresOf(r.status()) }

func failuresOf(run wire.Run) (failures []string) {
	for _, s := range run.Steps {
		if s.State == wire.ProgressFailed {
			failures = append(failures, "step "+s.Name+" failed: "+*cmp.Or(s.Detail, new("")))
		}
	}
	return failures
}

// conclude needs r.mu.
func (r *run) conclude() {
	switch failures := failuresOf(r.told); {
	case r.told.Count(wire.ProgressCompleted) == len(r.Steps):
		r.end(wire.ProgressCompleted, "")
	case r.Halt != "":
		r.end(r.Halt, r.Detail)
	default:
		r.end(wire.ProgressFailed, strings.Join(failures, "; "))
	}
}

// end needs r.mu.
func (r *run) end(as wire.Progress, why string) {
	r.State, r.Detail, r.EndedAt, r.Request.Environ = as, why, now(), nil
	for _, st := range r.Steps {
		switch st.State {
		case wire.ProgressPending:
			st.State = wire.ProgressSkipped
		case wire.ProgressRunning:
			st.State, st.Detail, st.NeedsYou, st.EndedAt = wire.ProgressCancelled, nil, false, r.EndedAt
		default:
		}
	}
}

// jobs and unfinishedJobs are for a run that is not being driven.
func (r *run) jobs() []jobRef {
	all := r.unfinishedJobs()
	for _, st := range r.Steps {
		if st.State == wire.ProgressCompleted {
			all = append(all, st.Job)
		}
	}
	return all
}

func (r *run) unfinishedJobs() []jobRef {
	jobs := []jobRef{r.Preflight}
	for _, st := range r.Steps {
		if st.State != wire.ProgressCompleted {
			jobs = append(jobs, st.Job, st.Check)
		}
	}
	return jobs
}

var errTimeout = errors.New("timed out")

// withLimit takes a limit of 0 for none.
func withLimit(ctx context.Context, from time.Time, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, from.Add(limit), fmt.Errorf("%w after %s", errTimeout, brief(limit)))
}

func firstLine(text string) string {
	first, _, more := strings.Cut(strings.TrimSpace(text), "\n")
	if more {
		first += " …"
	}
	return first
}
