package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// patience is how long anything may take before its scenario fails.
	patience = 3 * time.Minute
	poll     = 10 * time.Millisecond
)

// home is a private user, with a multiplexer running and a terminal attached.
// Every socket, setting and state file is under its folder.
type home struct {
	ctx  context.Context
	dir  string
	mux  mux
	term *terminal
}

// with starts the panes, waits until all run and the visible ones are painted,
// measures, and ends it all.
func (b *bench) with(ctx context.Context, m mux, l layout, measure func(*home) ([]float64, error)) (_ []float64, err error) {
	h := &home{ctx: ctx, mux: m}
	if h.dir, err = os.MkdirTemp(b.dir, "h"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, h.close()) }()
	var greetings []string
	for i, p := range l.panes {
		greeting := "<" + paneName(i) + ">"
		if err := h.write(paneName(i), fmt.Sprintf("echo '%s'; : >%s.up\n%s\n", greeting, paneName(i), p.script)); err != nil {
			return nil, err
		}
		if i == 0 || l.tiled {
			greetings = append(greetings, greeting)
		}
	}
	show, err := m.start(h, l)
	if err != nil {
		return nil, err
	}
	if h.term, err = openTerminal(ctx, show); err != nil {
		return nil, err
	}
	if err := h.awaitFiles("*.up", len(l.panes)); err != nil {
		return nil, err
	}
	if err := h.term.expect(greetings...); err != nil {
		return nil, err
	}
	return measure(h)
}

func (h *home) close() error {
	err := h.mux.stop(h)
	if h.term != nil {
		h.term.close()
	}
	return errors.Join(err, h.endProcesses(), os.RemoveAll(h.dir))
}

func (h *home) path(name string) string { return filepath.Join(h.dir, name) }

func (h *home) write(name, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(h.path(name)), 0o700), os.WriteFile(h.path(name), []byte(text), 0o600))
}

// mark is the variable by which the home's processes are known.
func (h *home) mark() string { return "HOME=" + h.dir }

func (h *home) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = h.dir, []string{
		h.mark(), "TMPDIR=" + h.dir, "TILLER_TMPDIR=" + h.dir, "ZELLIJ_SOCKET_DIR=" + h.path("zellij"), "PATH=" + os.Getenv("PATH"),
		"TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8", "SHELL=/bin/sh",
	}
	return cmd
}

// awaitGo is the part of a script that waits for release.
const awaitGo = "until [ -e go ]; do sleep 0.2; done; "

func (h *home) release() error { return h.write("go", "") }

func (h *home) awaitFiles(pattern string, n int) error {
	return until(h.ctx, func() error {
		if found, _ := filepath.Glob(h.path(pattern)); len(found) < n {
			return fmt.Errorf("only %d of %d panes wrote %s", len(found), n, pattern)
		}
		return nil
	})
}

// until tries a check until it passes, or returns its last complaint.
func until(ctx context.Context, check func() error) error {
	for deadline := time.Now().Add(patience); ; pause(ctx, poll) {
		if err := check(); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", cmd, err, out)
	}
	return string(out), err
}

// timeCommand returns the median milliseconds of a command, which must print want as a word.
func timeCommand(want string, command func() *exec.Cmd) (float64, error) {
	const runs = 21
	var took []float64
	for range runs {
		cmd, start := command(), time.Now()
		out, err := output(cmd)
		if took = append(took, millis(time.Since(start))); err != nil {
			return 0, err
		}
		if want != "" && !slices.Contains(strings.Fields(strings.ReplaceAll(out, `"`, " ")), want) {
			return 0, fmt.Errorf("%s did not print %q: %s", cmd, want, out)
		}
	}
	return quantile(took, 0.5), nil
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
