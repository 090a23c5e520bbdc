package session

import (
	"tiller/config"
	"tiller/session/internal/steer"
	"tiller/session/wire"
)

// panes is all that the workspace's services may see of its agents.
type panes struct{ ws *Workspace }

func (p panes) All() (infos []*wire.Agent) {
	for _, a := range p.ws.Agents() {
		infos = append(infos, a.Info())
	}
	return infos
}

func (p panes) Started(id string) *wire.Agent {
	if a, err := p.ws.Register.FindStarted(wire.Target{ID: id}); err == nil {
		return a.Info()
	}
	return nil
}

func (p panes) Driven(id string) bool {
	a, err := p.ws.Find(wire.Target{ID: id})
	return err != nil || a.Status.Life().Driven
}

func (p panes) Synced(t wire.Target) *wire.Agent {
	a, err := p.ws.Find(t)
	if err != nil {
		return nil
	}
	a.Term().SyncRecording()
	return a.Info()
}

func (p panes) Select(list wire.List) ([]wire.Agent, error) { return Select(p.ws.Roster, list) }
func (p panes) Limits() config.Recording                    { return p.ws.Tuning.Settings().Recording }
func (p panes) Warn(text string)                            { p.ws.Events.Warn("", text) }

func (p panes) queueOf(id string) *steer.Queue {
	if id == "" {
		return nil
	}
	if a, err := p.ws.Find(wire.Target{ID: id}); err == nil {
		return a.Queue
	}
	return nil
}
