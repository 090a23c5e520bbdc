package main

import (
	"fmt"
	"os/exec"
	"strings"
)

// tmux keeps hidden panes in windows of their own.
type tmux struct{}

func (tmux) String() string { return "tmux" }
func (tmux) title() string  { return version("tmux", "-V") }

func version(program, flag string) string {
	out, err := exec.Command(program, flag).Output()
	if err != nil {
		return program
	}
	return strings.TrimSpace(string(out))
}

func (tmux) command(h *home, args ...string) *exec.Cmd {
	return h.command("tmux", append([]string{"-u", "-S", h.path("tmux"), "-f", h.path("tmux.conf")}, args...)...)
}

func (t tmux) start(h *home, l layout) (*exec.Cmd, error) {
	// Without RGB it would reduce true colours to 256, which the others do not.
	if err := h.write("tmux.conf", fmt.Sprintf("set -g history-limit %d\nset -as terminal-features ,*:RGB\n", scrollback)); err != nil {
		return nil, err
	}
	for i := range l.panes {
		args := []string{"new-window", "-d", "sh", paneName(i)}
		if i == 0 {
			args = []string{"new-session", "-d", "-x", fmt.Sprint(cols), "-y", fmt.Sprint(rows - 1), "sh", paneName(i)}
		} else if l.tiled {
			args = []string{"split-window", "-d", "sh", paneName(i), ";", "select-layout", "tiled"}
		}
		if l.tiled && len(l.panes) == 2 && i == 1 {
			args[len(args)-1] = "even-horizontal" // side by side, as in the others
		}
		if _, err := output(t.command(h, args...)); err != nil {
			return nil, err
		}
	}
	return t.attach(h), nil
}

func (t tmux) attach(h *home) *exec.Cmd  { return t.command(h, "attach") }
func (t tmux) history(h *home) *exec.Cmd { return t.command(h, "capture-pane", "-p", "-S", "-") }

func (t tmux) list(h *home) *exec.Cmd {
	return t.command(h, "list-panes", "-a", "-F", "#{pane_start_command} #{pane_dead} #{pane_pid}")
}

func (t tmux) stop(h *home) error {
	_, err := output(t.command(h, "kill-server"))
	return err
}
