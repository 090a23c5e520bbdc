package tui

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/host"
	"tiller/tui/internal/service"
)

// update takes the input that no overlay wants.
func (p *panes) update(msg tea.Msg) {
	if mouse, ok := msg.(tea.MouseMsg); ok {
		p.mouse(mouse)
	} else if p.grid.Walled() && len(p.roster.All) > 0 {
		press, _ := msg.(tea.KeyPressMsg)
		p.wallKey(commandKey(p.svc.Settings, press))
	} else {
		p.toPane(msg)
	}
}

// wallKey needs no prefix for what moves about the wall, as no agent has the keyboard there.
func (p *panes) wallKey(key config.Key) {
	for _, action := range []config.Action{config.Left, config.Right, config.Up, config.Down} {
		if slices.Contains(p.svc.Settings.Keys[action], key) {
			p.do(action)
			return
		}
	}
	switch key.Name {
	case "enter":
		p.grid.Zoom = true
	case "space":
		if e := p.target(); e != nil {
			p.doTo(e, config.Mark)
		}
	case "esc":
		p.do(config.Wall)
	default:
		p.svc.Notices.Inform("this is the wall, so that was not typed: arrows move, Enter opens an agent, Space marks it, Esc leaves")
	}
}

// toPane gives a key or a paste to the focused pane.
func (p *panes) toPane(msg tea.Msg) {
	e := p.roster.Get(p.grid.Focus())
	if e == nil {
		if len(p.roster.All) > 0 {
			p.svc.Notices.Complain(fmt.Errorf("no agent has the focus, so that was not typed; %s picks one", p.svc.KeysFor(config.Pick)))
		}
		return
	}
	if placed := p.grid.Pane(e.ID); placed.Scroll != nil && !placed.ScrollKey(msg, func(text string) { p.svc.Copy(text, "") }) {
		return
	}
	if e.StaleSince != nil {
		p.svc.Notices.Complain(fmt.Errorf("%s is out of reach, so that was not typed; %s says why", fleet.HostOf(e.ID), p.svc.KeysFor(config.Hosts)))
		return
	}
	if e.State == wire.Exited {
		p.svc.Notices.Complain(fmt.Errorf("%s has exited, so that was not typed; %s", e.Name, exitHint(p.svc)))
		return
	}
	p.lastTyped = time.Now()
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		p.send(e.ID, wire.Input{Key: new(host.Key(msg))})
	case tea.PasteMsg:
		if msg.Content != "" {
			p.send(e.ID, wire.Input{Paste: wire.Bytes(msg.Content)})
		}
	}
}

func (p *panes) send(agent string, in wire.Input) {
	if p.svc.ReadOnly {
		if in.Mouse == nil {
			p.svc.Notices.Inform("this console is read-only, so that was not typed")
		}
	} else if err := p.uplink.Input(agent, in); err != nil {
		p.svc.Notices.Complain(err)
	}
}

func exitHint(svc *service.Services) string {
	return svc.KeysFor(config.Restart) + " restart · " + svc.KeysFor(config.Close) + " close"
}
