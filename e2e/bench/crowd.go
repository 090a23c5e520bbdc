package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// idleAfter is how long panes have been silent when they count as idle.
const idleAfter = 10 * time.Second

// crowd is the cost of many panes that have printed some lines and gone quiet.
type crowd struct {
	start, attach, list, hook float64 // milliseconds
	filled, rested            float64 // megabytes
	idle                      float64 // percent of a core
}

func fifty(ctx context.Context, b *bench, m mux) ([]float64, error) {
	claude, err := b.passingFor("claude")
	if err != nil {
		return nil, err
	}
	c, err := b.measureCrowd(ctx, m.(server), claude, 50, scrollback, b.window)
	return []float64{c.filled, c.rested, c.idle, c.attach, c.list, c.hook}, err
}

func scale(ctx context.Context, b *bench, m mux) ([]float64, error) {
	const lines = 1000
	few, err := b.measureCrowd(ctx, m.(server), "", 50, lines, 0)
	if err != nil {
		return nil, err
	}
	many, err := b.measureCrowd(ctx, m.(server), "", 500, lines, 0)
	return []float64{many.start / few.start, many.rested / few.rested, many.attach / few.attach, many.list / few.list}, err
}

// measureCrowd runs cat in each pane, unless it is given an agent to run.
func (b *bench) measureCrowd(ctx context.Context, m server, agent string, panes, lines int, window time.Duration) (c crowd, err error) {
	text, err := b.writeLoad(plainLine, lines, 0)
	if err != nil {
		return c, err
	}
	// Only the first pane waits, for its greeting to be seen.
	fill := fmt.Sprintf(`cat %s; : >"$0.full"; exec cat`, text.path)
	var profile string
	if agent != "" {
		profile = filepath.Base(agent)
		fill = fmt.Sprintf(`exec %s %s %s "$0.full"`, agent, restVerb, text.path)
	}
	l := layout{panes: slices.Repeat([]pane{{script: fill, profile: profile}}, panes), transcripts: agent != ""}
	l.panes[0].script = awaitGo + fill
	began := time.Now()
	_, err = b.with(ctx, m, l, func(h *home) (_ []float64, err error) {
		c.start = millis(time.Since(began))
		if err := errors.Join(h.release(), h.awaitFiles("*.full", panes), h.term.expect(text.lastLine())); err != nil {
			return nil, err
		}
		if c.filled, err = h.memory(); err != nil {
			return nil, err
		}
		if err := checkFollowed(h, l); err != nil {
			return nil, err
		}
		pause(ctx, idleAfter)
		if c.idle, err = h.cpu(window); err != nil {
			return nil, err
		}
		if c.rested, err = h.memory(); err != nil {
			return nil, err
		}
		if c.list, err = timeCommand(paneName(panes-1), func() *exec.Cmd { return m.list(h) }); err != nil {
			return nil, err
		}
		if c.attach, err = timeAttach(h, m, text.lastLine()); err != nil {
			return nil, err
		}
		c.hook = math.NaN()
		if t, ok := m.(tiller); ok {
			c.hook, err = t.timeHook(h)
		}
		return nil, errors.Join(err, checkHistory(h, m, text))
	})
	return c, err
}

// timeAttach returns the median milliseconds from starting a client to seeing the pane's text.
func timeAttach(h *home, m server, text string) (float64, error) {
	const runs = 5
	var took []float64
	for range runs {
		h.term.close()
		pause(h.ctx, warmUp/4)
		start := time.Now()
		term, err := openTerminal(h.ctx, m.attach(h))
		if err != nil {
			return 0, err
		}
		if h.term = term; term.expect(text) != nil {
			return 0, fmt.Errorf("after attaching: %w", term.shows(text))
		}
		took = append(took, millis(time.Since(start)))
	}
	return quantile(took, 0.5), nil
}

// checkHistory makes sure that no memory was saved by forgetting.
func checkHistory(h *home, m server, text load) error {
	kept, err := output(m.history(h))
	if err != nil {
		return err
	}
	for n := range text.lines {
		var found bool
		if _, kept, found = strings.Cut(kept, lineNumber(n)); !found {
			return fmt.Errorf("line %d is not in the scrollback", n)
		}
	}
	return nil
}
