package workflow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tiller/config"
	"tiller/session/wire"
	"tiller/session/workflow/internal/shell"
	"tiller/session/workflow/job"
)

// envValues names a script that sets the variables which a command's templates have become.
const envValues = "TILLER_VALUES"

// errDismissed ends a step for good: someone has chosen to end its pane, or the machine has.
var errDismissed = errors.New("its pane was ended or removed")

// pane describes the pane of a job.
type pane struct {
	ref       *jobRef
	name, dir string
	title     string // is shown in place of its command
	env       []string
	opened    func(Pane) // may be nil
}

// tag tells a run's pane apart before its id has been saved.
func (r *run) tag(j jobRef) string {
	return fmt.Sprintf("%d.%d.%d", r.ID, j.Number, r.StartedAt.UnixMilli())
}

func (r *run) find(j jobRef) Pane {
	if j.Number == 0 {
		return nil
	}
	return r.host.Find(j.AgentID, r.tag(j))
}

func (r *run) endJob(j jobRef, keep bool) {
	if p := r.find(j); p != nil {
		p.End(keep)
	}
}

// open returns a job's pane, which it starts unless an earlier server has done so.
func (r *run) open(ctx context.Context, p pane, command func() (argv []string, err error)) (Pane, error) {
	opened := r.find(*p.ref)
	switch {
	case opened == nil && p.ref.AgentID != "":
		return nil, errDismissed
	case opened == nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case opened == nil:
		if err := r.awaitSaved(ctx); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(r.jobDir(*p.ref), 0o700); err != nil {
			return nil, err
		}
		argv, err := command()
		if err != nil {
			return nil, err
		}
		opened, err = r.host.Start(wire.Spec{
			Name: config.NameFrom(p.name), CLI: wire.Bytes(argv[0]), Args: wire.Convert[wire.Bytes](argv[1:]), Cwd: wire.Bytes(p.dir),
			Project: config.NameFrom(r.flow.Name), Environ: r.Request.Environ, Env: wire.Convert[wire.Bytes](p.env),
			Job: &wire.Job{Run: r.ID, Tag: r.tag(*p.ref), Title: p.title},
		})
		if err != nil {
			return nil, err
		}
	}
	r.update(func() { p.ref.AgentID = opened.Info().ID })
	if p.opened != nil {
		p.opened(opened)
	}
	return opened, nil
}

// await returns true once a pane's status meets a condition, and false after
// patience, unless that is negative.
func (r *run) await(ctx context.Context, p Pane, patience time.Duration, met func(*wire.Agent) bool) (bool, error) {
	wake := make(chan struct{}, 1)
	defer r.host.Follow(wake)()
	var expired <-chan time.Time
	if patience >= 0 {
		expired = time.After(patience)
	}
	for !met(p.Info()) {
		select {
		case <-wake:
		case <-expired:
			return false, nil
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
	return true, nil
}

const forever = -1

func hasExited(a *wire.Agent) bool { return a.State == wire.Exited }

// exited is a command that has ended.
type exited struct {
	job.Result
	lastLine string // of its pane
}

func (e exited) failure() error {
	how := fmt.Sprintf("exit status %d", e.Code)
	if e.Signal != "" {
		how = "ended by " + e.Signal
	}
	if e.lastLine != "" {
		return fmt.Errorf("%s: %.200s", how, e.lastLine)
	}
	return errors.New(how)
}

// execute runs a command in a pane to its end.
func (r *run) execute(ctx context.Context, p pane, order func() (job.Order, error)) (exited, error) {
	dir := r.jobDir(*p.ref)
	opened, err := r.open(ctx, p, func() ([]string, error) {
		o, err := order()
		if err == nil {
			err = job.Prepare(dir, o)
		}
		return []string{r.paths.Binary(), job.Verb, dir}, err
	})
	var e exited
	if err == nil {
		if err = r.awaitResult(ctx, opened); err != nil {
			opened.End(true) // which leaves its output so far
			e.Result, _ = job.Finished(dir)
			return e, err
		}
		e.lastLine = strings.TrimPrefix(opened.LastLine(), "tiller: ")
	}
	var unread error
	e.Result, unread = job.Finished(dir)
	finished := unread == nil
	if strings.HasSuffix(e.Title, e.lastLine) { // it printed nothing
		e.lastLine = ""
	}
	switch {
	case finished && e.Signal == "": // even if the pane has gone since
		return e, nil
	case !finished && !errors.Is(unread, fs.ErrNotExist):
		return e, lostResult(unread)
	case err != nil:
		return e, err
	case ctx.Err() != nil: // which is why the last server ended it
		return e, context.Cause(ctx)
	case opened.EndedOnPurpose(), !finished && opened.Info().Signal != nil:
		return e, errDismissed
	case !finished:
		return e, lostResult(fmt.Errorf("its pane's last line is %.200q", opened.LastLine()))
	}
	return e, e.failure()
}

func lostResult(cause error) error {
	return fmt.Errorf("its result %w (%w), so it may have done its work; `tiller workflow resume` runs it again", errLost, cause)
}

// awaitResult waits for a job's pane to exit. Once the command is over and only its
// result is left to save, the step's timeout no longer counts.
func (r *run) awaitResult(ctx context.Context, p Pane) error {
	cause, unsaved := "", false
	_, err := r.await(ctx, p, forever, func(a *wire.Agent) bool {
		if a.State == wire.Waiting {
			cause, unsaved = job.Unsaved(p.LastLine())
		}
		return unsaved || hasExited(a)
	})
	if err != nil || !unsaved {
		return err
	}
	defer r.holdUpBy("the result of "+p.Info().Name, cause)()
	_, err = r.await(r.life, p, forever, hasExited)
	return err
}

// shell runs a command of the workflow, whose templates it binds to their values.
func (r *run) shell(ctx context.Context, p pane, command text, input string) (exited, error) {
	slots, templates := slotted(command.value)
	valuesFile := filepath.Join(r.jobDir(*p.ref), "values")
	if len(templates) > 0 {
		p.env = append(p.env, envValues+"="+valuesFile)
	}
	return r.execute(ctx, p, func() (job.Order, error) {
		script, err := shell.Bind(slots)
		if err == nil && len(templates) > 0 {
			var values []string
			for _, t := range templates {
				value, err := r.value(t)
				if err != nil {
					return job.Order{}, err
				}
				values = append(values, value)
			}
			// From a file, as the environment holds only 128 KiB a value.
			script, err = `. "$`+envValues+`"; `+script, os.WriteFile(valuesFile, []byte(shell.Assignments(values)), 0o600)
		}
		return job.Order{Title: "$ " + firstLine(command.value), Argv: []wire.Bytes{"sh", "-c", wire.Bytes(script)}, Input: wire.Bytes(input)}, err
	})
}
