// Package team keeps a workspace's teams going: it hosts the runs of workflows,
// restarts agents by their project's policy, and follows what agents in
// worktrees have changed. It is a part of the tiller application, not an API.
package team

import (
	"context"
	"sync"

	"tiller/config"
	"tiller/session"
	"tiller/session/workflow"
)

// Options configure a Team.
type Options struct {
	Paths   config.Workspace
	Revived bool        // the server has taken over from another, with its agents
	Watched func() bool // a console is attached
}

// Team follows a workspace.
type Team struct {
	Runner  *workflow.Runner
	ws      *session.Workspace
	opt     Options
	changes changes
}

// New goes on with the runs that the last server left. The workspace must have its agents back.
func New(ws *session.Workspace, opt Options) *Team {
	t := &Team{ws: ws, opt: opt, changes: changes{ws: ws, opt: opt, wake: make(chan struct{}, 1)}}
	t.Runner = workflow.NewRunner(host{t}, opt.Paths, opt.Revived)
	return t
}

// Run restarts agents, follows their changes and tidies removed worktrees until the context ends.
func (t *Team) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { t.restart(ctx) })
	group.Go(func() { t.changes.follow(ctx) })
	group.Go(func() { tidyRemovals(ctx) })
	group.Wait()
}
