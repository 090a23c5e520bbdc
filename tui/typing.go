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
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/uplink"
)

// update takes the input that no overlay wants.
func (p *panes) update(msg tea.Msg) {
	if mouse, ok := msg.(tea.MouseMsg); ok {
		if !p.pointer.update(mouse) {
			p.clickBars(mouse.Mouse())
		}
	} else if p.grid.Walled() && len(p.roster.All) > 0 {
		press, _ := msg.(tea.KeyPressMsg)
		p.wallKey(commandKey(p.svc.Settings, press))
	} else {
		p.toPane(msg)
	}
}

// clickBars takes a click on anything but a pane.
func (p *panes) clickBars(at tea.Mouse) {
	var agent *roster.Entry
	var project *roster.Project
	switch area := p.frame.area(p.grid.Walled()); {
	case len(p.roster.All) == 0:
	case at.Y < area.Y:
		project = p.frame.tabs.At(at.X)
	case at.Y >= area.Y+area.H:
		if alerts := p.roster.Alerts(); len(alerts) > 0 {
			agent = alerts[0]
		}
	case at.X < area.X:
		agent, project = p.frame.sidebar.At(at.Y - area.Y)
	case p.grid.Walled():
		agent = p.grid.Wall.At(at.X, at.Y)
		p.grid.Zoom = agent != nil && agent.ID == p.grid.Focus()
	}
	if agent != nil {
		p.focus(agent.ID)
	} else if project != nil {
		p.grid.Enter(project)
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
	press, _ := msg.(tea.KeyPressMsg)
	p.lastTyped, p.endedLine = time.Now(), press.Code == tea.KeyEnter || press.Code == 'd' && press.Mod&tea.ModCtrl != 0
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		p.send(e.ID, wire.Input{Key: new(host.Key(msg))})
	case tea.PasteMsg:
		if msg.Content != "" {
			p.send(e.ID, wire.Input{Paste: wire.Bytes(msg.Content)})
		}
	}
}

// sender takes input to an agent, or says why it did not.
type sender struct {
	svc    *service.Services
	uplink uplink.Uplink
}

func (s sender) send(agent string, in wire.Input) {
	if s.svc.ReadOnly {
		if in.Mouse == nil {
			s.svc.Notices.Inform("this console is read-only, so that was not typed")
		}
	} else if err := s.uplink.Input(agent, in); err != nil {
		s.svc.Notices.Complain(err)
	}
}

func exitHint(svc *service.Services) string {
	return svc.KeysFor(config.Restart) + " restart · " + svc.KeysFor(config.Close) + " close"
}
