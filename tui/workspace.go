package tui

import (
	"context"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/digest"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/roster"
)

// Workspace is one that a console can switch to.
type Workspace struct {
	ID        string  `json:"workspace"`
	Running   bool    `json:"running"`
	Agents    int     `json:"agents"`
	NeedYou   int     `json:"need_you"`
	Resumable int     `json:"resumable"`
	Error     *string `json:"error"` // why a running one could not be asked
}

// Summary words a workspace's counts.
func (w Workspace) Summary() string {
	parts := []string{fmt.Sprintf("%d agents", w.Agents)}
	switch {
	case w.Error != nil:
		return Clean(*w.Error)
	case !w.Running:
		parts[0] = "stopped"
	case w.Agents == 1:
		parts[0] = "1 agent"
	}
	if w.NeedYou > 0 {
		parts = append(parts, fmt.Sprintf("%d in the inbox", w.NeedYou))
	}
	if w.Resumable > 0 {
		parts = append(parts, fmt.Sprintf("%d to resume", w.Resumable))
	}
	return strings.Join(parts, ", ")
}

func noArgument[Result any](call func(context.Context) (Result, error)) func(context.Context, struct{}) (Result, error) {
	return func(ctx context.Context, _ struct{}) (Result, error) { return call(ctx) }
}

func (m *model) openWorkspaces() {
	if m.opt.Workspaces == nil {
		m.inform("this console has only the one workspace")
		return
	}
	m.hold()
	list := func(ctx context.Context) ([]Workspace, error) { return m.opt.Workspaces(ctx), nil }
	request(m, noArgument(list), struct{}{}, func(list []Workspace, _ error) {
		var choices []dialog.Choice
		for _, w := range list {
			if w.ID != m.opt.Workspace {
				choices = append(choices, dialog.Choice{Name: w.ID, Detail: m.theme.Muted.Render(w.Summary()), Pick: func() {
					m.result = Result{Switched, w.ID}
					m.quit()
				}})
			}
		}
		if len(choices) == 0 {
			m.dropHeld()
			m.inform("there is no other workspace; `tiller -w NAME` starts one")
			return
		}
		m.dialog, m.keyboard.holding = dialog.NewPicker("Switch workspace", choices), false
	})
}

// greet runs once, when the agents and the window's size are known.
func (m *model) greet() {
	switch attached := m.attached; {
	case m.opt.Replay != nil:
		m.openRewind(*m.opt.Replay, nil)
		return
	case m.opt.Version != "" && attached.Version != m.opt.Version:
		m.inform(fmt.Sprintf("this is tiller %s and the server is %s; the newer one's `tiller upgrade` swaps the server, and ends no agent", m.opt.Version, attached.Version))
	case attached.ReadOnly && !m.opt.ReadOnly:
		m.inform("this console is inside an agent's pane, so it is read-only")
	case len(attached.Resumable) == 0 || attached.ReadOnly:
	case len(m.roster.All) == 0:
		m.offerResume(attached.Resumable)
	default:
		m.inform(fmt.Sprintf("a reboot or a stop ended %s; %s brings them back", strings.Join(attached.Resumable, ", "), m.keysFor(config.Resume)))
	}
	if m.window.width < narrow && m.opt.Zoom == "" && len(m.roster.All) > 0 {
		m.inbox = &inbox.Model{ReadOnly: m.attached.ReadOnly}
	} else {
		m.digest = digest.New(m.roster, m.attached.LastUsed, time.Now())
	}
	m.keyboard.awaySince = time.Now()
}

// welcomeLatecomers adds to the digest the agents of a host that answers a moment after the console has opened.
func (m *model) welcomeLatecomers(old *roster.Roster) {
	const moment = 10 * time.Second
	k, all := &m.keyboard, m.roster.All
	if m.arranged && k.lastUsed.IsZero() && time.Since(k.awaySince) < moment && len(all) > len(old.All) && all[len(all)-1].Host != nil {
		m.digest = digest.New(m.roster, m.attached.LastUsed, time.Now())
	}
}

// present notes a key or a click, which may be the first for a while.
func (m *model) present() {
	k, now := &m.keyboard, time.Now()
	// By the wall clock, as the machine may have slept.
	if m.digest.Key(now); now.Round(0).Sub(k.awaySince.Round(0)) > digest.AwayTime {
		m.digest = digest.New(m.roster, k.awaySince, now)
	}
	k.lastUsed, k.awaySince = now, now
}

// crops reports whether this console leaves agents the size that they have.
func (m *model) crops() bool { return m.attached.ReadOnly || m.window.width < narrow }

func (m *model) fit(e *roster.Entry) {
	if p, ok := m.grid.Showing(e.ID); ok {
		request(m, m.client.Resize, wire.Resize{Target: wire.Target{ID: e.ID}, Cols: p.Size.W, Rows: p.Size.H}, m.report)
	}
}

func (m *model) quit() {
	m.hold() // what is typed next is for the operator's shell
	m.cmds = append(m.cmds, tea.Quit)
}
