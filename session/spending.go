package session

import (
	"slices"
	"time"

	"tiller/config"
	"tiller/session/internal/ledger"
	"tiller/session/wire"
)

func noSpending() wire.Spending {
	return wire.Spending{Agents: []wire.AgentUsage{}, Projects: []wire.ProjectUsage{}, Limits: []wire.Limit{}}
}

func pastUsage(a ledger.Account) wire.AgentUsage {
	return wire.AgentUsage{ID: a.Agent, Name: a.Name, Project: wire.OrNil(a.Project), Profile: a.Profile, Removed: true, Usage: a.Usage()}
}

// PastSpending returns what was spent in a workspace that is not running.
func PastSpending(paths config.Workspace, since time.Time, models config.Models) wire.Spending {
	s := noSpending()
	for _, account := range ledger.New(paths.Ledger()).Since(since, models) {
		s.Add(pastUsage(account))
	}
	return s
}

// Spending returns what the agents of a selector have spent. With none, those that have been removed count too.
func (w *Workspace) Spending(read wire.ReadUsage) (wire.Spending, error) {
	s := noSpending()
	w.Tuning.Reload()
	selected, err := Select(w.Roster, read.List)
	if err != nil {
		return s, err
	}
	present := map[string]*Agent{}
	for _, a := range w.Agents() {
		if slices.ContainsFunc(selected, func(info wire.Agent) bool { return info.ID == a.id }) {
			a.Follower.Refresh()
			present[a.id], s.Limits = a, append(s.Limits, a.Follower.Known.Limits(a.Info().Name)...)
		}
	}
	for _, account := range w.following.Ledger.Since(read.Since, w.Tuning.Settings().Models) {
		row := pastUsage(account)
		if a := present[row.ID]; a != nil {
			info := a.Info()
			row.Name, row.Project, row.Removed = info.Name, info.Project, false
			if info.Usage != nil {
				row.ContextTokens, row.ContextWindow = info.Usage.ContextTokens, info.Usage.ContextWindow
			}
		}
		if !row.Removed || read.Select == "" {
			s.Add(row)
		}
	}
	return s, nil
}
