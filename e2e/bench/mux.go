package main

import (
	"fmt"
	"os/exec"
)

// The operator's terminal, and the scrollback that every multiplexer is given.
const (
	cols, rows = 200, 50
	scrollback = 10_000
)

// pane is a program to run.
type pane struct {
	script  string // for sh, in the home
	profile string // the agent that it plays, if any, so that tiller runs that agent's rules
}

// layout is some panes, of which the first has the focus.
type layout struct {
	panes       []pane
	tiled       bool // all of them show; otherwise only the first
	transcripts bool // each of them keeps one
}

func paneName(i int) string { return fmt.Sprint("p", i) }

// mux is a multiplexer. Its String is also the name of its processes.
type mux interface {
	fmt.Stringer
	title() string
	// start runs the scripts named by paneName, and returns the command that shows them.
	start(h *home, l layout) (*exec.Cmd, error)
	stop(h *home) error
}

// server is a multiplexer that outlives its terminal.
type server interface {
	mux
	attach(h *home) *exec.Cmd
	list(h *home) *exec.Cmd    // prints the name of each pane
	history(h *home) *exec.Cmd // prints the first pane with its scrollback
}

// bare runs one program straight on the terminal, which is the best that anything can do.
type bare struct{}

func (bare) String() string   { return "bare" }
func (bare) title() string    { return "bare PTY" }
func (bare) stop(*home) error { return nil }

func (bare) start(h *home, _ layout) (*exec.Cmd, error) { return h.command("sh", paneName(0)), nil }
