package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"tiller/session/client"
	"tiller/session/wire"
	"tiller/tui"
)

// progress prints a run as it goes: on a terminal a table that is redrawn, and otherwise a line for each change.
type progress struct {
	live  bool
	drawn int // rows of the table
	said  map[string]string
}

func (p *progress) print(run wire.Run) {
	now, lines := time.Now(), []string{}
	if !p.live {
		news := func(subject, state, line string) {
			if p.said[subject] != state {
				p.said[subject], lines = state, append(lines, line)
			}
		}
		if run.State == wire.ProgressRunning {
			news("", "started", tui.RunHeading(run, now))
		}
		for _, s := range run.Steps {
			if s.State != wire.ProgressPending {
				news("step "+s.Name, fmt.Sprint(s.State, max(s.Attempt, 1), deref(s.Detail)), tui.StepLine(run, s, now))
			}
		}
		if run.State != wire.ProgressRunning {
			lines = append(lines, tui.RunHeading(run, now))
		}
	} else {
		width, height, _ := term.GetSize(os.Stdout.Fd())
		lines = tui.RunLines(run, len(run.Steps), now)
		if run.State == wire.ProgressRunning {
			lines = append(tui.RunLines(run, height-4, now), "`tiller` shows the panes; Ctrl+C leaves the run going")
			for i := range lines { // a row that wrapped could not be erased
				lines[i] = ansi.Truncate(lines[i], width-1, "…")
			}
		}
		if p.drawn > 0 {
			fmt.Print("\r" + ansi.CursorUp(p.drawn) + ansi.EraseScreenBelow)
		}
		p.drawn = len(lines)
	}
	if len(lines) > 0 {
		_, _ = lipgloss.Println(strings.Join(lines, "\n")) // the run matters more than its display
	}
}

// followRun shows a run until it ends, and fails unless it has completed.
func (a *app) followRun(ctx context.Context, run wire.Run) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	p := progress{live: term.IsTerminal(os.Stdout.Fd()) && os.Getenv("TERM") != "dumb", said: map[string]string{}}
	err := a.watchRun(ctx, run.ID, func(latest wire.Run) {
		run = latest
		if !a.json {
			p.print(run)
		}
	})
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("run %d goes on; `tiller workflow status %[1]d --follow` shows it, `tiller workflow cancel %[1]d` ends it", run.ID)
	case err != nil:
		return err
	case run.State == wire.ProgressCompleted:
		return show(a, run)
	case a.json:
		return errors.Join(errReported, printJSON(run))
	}
	return fmt.Errorf("%s\n`tiller workflow resume %d` goes on from there", deref(run.Detail), run.ID)
}

// watchRun calls see on each change of a run, and each second, until the run has ended.
func (a *app) watchRun(ctx context.Context, id int, see func(wire.Run)) error {
	return a.withServer(ctx, func(c *client.Client) error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		events, err := runEvents(ctx, c, id)
		if err != nil {
			return err
		}
		for tick := time.Tick(time.Second); ; {
			// If the workspace has stopped, the run's end is still among the events.
			if runs, err := c.Runs(ctx, wire.ListRuns{ID: id}); err == nil {
				see(runs[0])
				if runs[0].State != wire.ProgressRunning {
					return nil
				}
			} else if !errors.Is(err, client.ErrClosed) {
				return err
			}
			select {
			case <-tick:
			case e, open := <-events:
				if !open {
					return fmt.Errorf("the workspace has ended; `tiller workflow status %d` shows how far the run came", id)
				}
				if e.Run != nil && e.Run.State != wire.ProgressRunning {
					see(*e.Run)
					return nil
				}
			}
		}
	})
}

// runEvents returns a run's events, on a channel that is closed with the context or the workspace.
func runEvents(ctx context.Context, c *client.Client, id int) (<-chan wire.Event, error) {
	stream, err := c.Subscribe(ctx, wire.Subscribe{Filter: wire.Filter{Kinds: []wire.Kind{wire.KindRun, wire.KindStep}}})
	if err != nil {
		return nil, err
	}
	events := make(chan wire.Event)
	go func() {
		defer close(events)
		for e, err := range stream.Events() {
			if err == nil && e.RunID == id {
				select {
				case events <- e:
				case <-ctx.Done():
				}
			}
		}
	}()
	return events, nil
}
