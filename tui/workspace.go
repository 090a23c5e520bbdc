package tui

import (
	"context"
	"fmt"
	"strings"
	"time"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/digest"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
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
		return text.Clean(*w.Error)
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

// openWorkspaces quits once it has told chosen which to open next.
func openWorkspaces(svc *service.Services, t *theme.Theme, opt Options, chosen func(id string)) {
	if opt.Workspaces == nil {
		svc.Notices.Inform("this console has only the one workspace")
		return
	}
	fetch := func(ctx context.Context, _ struct{}) ([]Workspace, error) { return opt.Workspaces(ctx), nil }
	service.Await(svc, fetch, struct{}{}, svc.Notices.Complain, func(list []Workspace) {
		var choices []dialog.Choice
		for _, w := range list {
			if w.ID != opt.Workspace {
				choices = append(choices, dialog.Choice{Name: w.ID, Detail: t.Muted.Render(w.Summary()), Pick: func() {
					chosen(w.ID)
					svc.Quit()
				}})
			}
		}
		if len(choices) == 0 {
			svc.NothingToOpen("there is no other workspace; `tiller -w NAME` starts one")
			return
		}
		svc.Overlays.Open(dialog.NewPicker("Switch workspace", choices))
	})
}

// greet runs once, when the agents and the window's size are known.
func (m *model) greet() {
	switch attached := m.presence.attached; {
	case m.opt.Replay != nil:
		openRewind(m.svc, m.window.painter, *m.opt.Replay, m.svc.Notices.Complain, m.svc.Quit)
		return
	case m.opt.Version != "" && attached.Version != m.opt.Version:
		m.svc.Notices.Inform(fmt.Sprintf("this is tiller %s and the server is %s; the newer one's `tiller upgrade` swaps the server, and ends no agent", m.opt.Version, attached.Version))
	case attached.ReadOnly && !m.opt.ReadOnly:
		m.svc.Notices.Inform("this console is inside an agent's pane, so it is read-only")
	case len(attached.Resumable) == 0 || attached.ReadOnly:
	case len(m.roster.All) == 0:
		offerResume(m.svc, attached.Resumable)
	default:
		m.svc.Notices.Inform(fmt.Sprintf("a reboot or a stop ended %s; %s brings them back", strings.Join(attached.Resumable, ", "), m.svc.KeysFor(config.Resume)))
	}
	if m.window.width < narrow && m.opt.Zoom == "" && len(m.roster.All) > 0 {
		m.do(config.Inbox)
	} else {
		m.presence.digest = digest.New(m.roster, m.presence.attached.LastUsed, time.Now())
	}
}

const (
	// lookingTime is how long after a key the operator counts as looking.
	lookingTime = time.Minute
	// lateHostTime is how long after the console has opened a host may still join the digest.
	lateHostTime = 10 * time.Second
)

// presence knows whether the operator is here, and keeps the digest of what they missed.
type presence struct {
	attached  wire.Attached // what the server said as the console opened
	arrived   bool
	lastUsed  time.Time // of a key or a click
	awaySince time.Time // the same, or the console's start
	digest    digest.Model
}

// arrive reports true only the first time.
func (p *presence) arrive(now time.Time) bool {
	if p.arrived {
		return false
	}
	*p = presence{attached: p.attached, arrived: true, awaySince: now}
	return true
}

func (p *presence) looking() bool { return time.Since(p.lastUsed) < lookingTime }

// addLateHost makes the digest again when a host's agents come just after the console has opened.
func (p *presence) addLateHost(old, r *roster.Roster) {
	justOpened := p.lastUsed.IsZero() && time.Since(p.awaySince) < lateHostTime
	if justOpened && len(r.All) > len(old.All) && r.All[len(r.All)-1].Host != nil {
		p.digest = digest.New(r, p.attached.LastUsed, time.Now())
	}
}

// noteInput takes a key or a click, which may be the first for a while.
func (p *presence) noteInput(r *roster.Roster, now time.Time) {
	p.digest.Key(now)
	if now.Round(0).Sub(p.awaySince.Round(0)) > digest.AwayTime { // by the wall clock, as the machine may have slept
		p.digest = digest.New(r, p.awaySince, now)
	}
	p.lastUsed, p.awaySince = now, now
}
