package main

import (
	"errors"
	"fmt"
	"math"
	"os/exec"
	"strings"
)

// zellij keeps hidden panes in tabs of their own.
type zellij struct{}

const (
	zellijSession = "bench"

	// The bars of its default layout.
	zellijBars = `default_tab_template {
pane size=1 borderless=true { plugin location="tab-bar"; }
children
pane size=1 borderless=true { plugin location="status-bar"; }
}
`
)

func (zellij) String() string { return "zellij" }
func (zellij) title() string  { return version("zellij", "--version") }

func (zellij) start(h *home, l layout) (*exec.Cmd, error) {
	var panes []string
	for i := range l.panes {
		panes = append(panes, fmt.Sprintf("pane command=\"sh\" focus=%t { args %q; }\n", i == 0, paneName(i)))
	}
	var tabs strings.Builder
	if l.tiled {
		tabs.WriteString("tab {\npane {\n")
		for across := int(math.Ceil(math.Sqrt(float64(len(panes))))); len(panes) > 0; {
			n := min(across, len(panes))
			fmt.Fprintf(&tabs, "pane split_direction=\"vertical\" {\n%s}\n", strings.Join(panes[:n], ""))
			panes = panes[n:]
		}
		tabs.WriteString("}\n}\n")
	}
	for i, p := range panes {
		fmt.Fprintf(&tabs, "tab name=%q focus=%t {\n%s}\n", paneName(i), i == 0, p)
	}
	settings := fmt.Sprintf("scroll_buffer_size %d\nshow_startup_tips false\nshow_release_notes false\n", scrollback)
	err := errors.Join(h.write("layout.kdl", "layout {\n"+zellijBars+tabs.String()+"}\n"), h.write(".config/zellij/config.kdl", settings))
	return h.command("zellij", "--session", zellijSession, "--new-session-with-layout", h.path("layout.kdl")), err
}

func (zellij) attach(h *home) *exec.Cmd { return h.command("zellij", "attach", zellijSession) }

func (zellij) list(h *home) *exec.Cmd {
	return h.command("zellij", "--session", zellijSession, "action", "query-tab-names")
}

func (zellij) history(h *home) *exec.Cmd {
	return h.command("sh", "-c", "zellij --session "+zellijSession+` action dump-screen --full "$HOME/dump" && cat dump`)
}

func (zellij) stop(h *home) error {
	_, err := output(h.command("zellij", "kill-session", zellijSession))
	return err
}
