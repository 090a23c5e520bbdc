package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"tiller/config"
	"tiller/session/wire"
)

type tiller struct{ binary string }

func (tiller) String() string { return "tiller" }
func (tiller) title() string  { return "tiller" }

func (t tiller) start(h *home, l layout) (*exec.Cmd, error) {
	// Three columns of panes fit only without the sidebar.
	settings := fmt.Sprintf("scrollback = %d\nsidebar = %t\n", scrollback, !l.tiled)
	if err := h.write(".config/tiller/config.toml", settings); err != nil {
		return nil, err
	}
	for i, p := range l.panes {
		// Hidden panes get the size of a tmux window.
		args := []string{"new", paneName(i), "--size", fmt.Sprintf("%dx%d", cols, rows-1)}
		if p.profile != "" {
			args = append(args, "--profile", p.profile)
		}
		if _, err := output(h.command(t.binary, append(args, "--", "sh", paneName(i))...)); err != nil {
			return nil, err
		}
	}
	if l.tiled {
		return h.command(t.binary), nil
	}
	return t.attach(h), nil
}

func (t tiller) attach(h *home) *exec.Cmd { return h.command(t.binary, "attach", paneName(0)) }
func (t tiller) list(h *home) *exec.Cmd   { return h.command(t.binary, "ls") }

func (t tiller) history(h *home) *exec.Cmd {
	return h.command(t.binary, "read", "--history", paneName(0))
}

func (t tiller) stop(h *home) error {
	_, err := output(h.command(t.binary, "stop", "--yes"))
	return err
}

func (t tiller) agents(h *home, names ...string) (agents []wire.Agent, err error) {
	out, err := output(h.command(t.binary, append([]string{"ls", "--json"}, names...)...))
	if err == nil {
		err = json.Unmarshal([]byte(out), &agents)
	}
	return agents, err
}

func (t tiller) firstAgent(h *home) (wire.Agent, error) {
	agents, err := t.agents(h, paneName(0))
	return append(agents, wire.Agent{})[0], err
}

// timeHook checks that the events arrived, because `tiller hook` never fails.
func (t tiller) timeHook(h *home) (float64, error) {
	agent, err := t.firstAgent(h)
	if err != nil {
		return 0, err
	}
	took, err := timeCommand("", func() *exec.Cmd {
		cmd := h.command(t.binary, "hook")
		cmd.Env = append(cmd.Env, config.EnvAgentID+"="+agent.ID)
		cmd.Stdin = strings.NewReader(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"go test ./..."}}`)
		return cmd
	})
	if err != nil {
		return 0, err
	}
	if agent, err = t.firstAgent(h); err == nil && !slices.Contains(agent.Signals, "hooks") {
		err = errors.New("no hook reached the server")
	}
	return took, err
}
