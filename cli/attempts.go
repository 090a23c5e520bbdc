package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// startAttempts is `new --count` for the console, with a command of its own for each agent.
func startAttempts(ctx context.Context, f *fleet.Fleet, dir, base string, spawns []wire.Spawn) (started []wire.Agent, err error) {
	c, err := f.Client(ctx, "")
	if err != nil {
		return nil, err
	}
	agents, err := c.List(ctx, wire.List{})
	if err != nil {
		return nil, err
	}
	// Agents are compared by the stem of their names, so each task has its own.
	stem := "try"
	hasStem := func(a wire.Agent) bool { return strings.HasPrefix(a.Name, stem+"-") }
	for n := 2; slices.ContainsFunc(agents, hasStem); n++ {
		stem = "try" + strconv.Itoa(n)
	}
	endings, _, err := freeNumbers(ctx, f, wire.Spec{Name: stem, Cwd: wire.Bytes(dir)}, len(spawns), "")
	if err != nil {
		return nil, err
	}
	task := rand.Text()
	for i, spawn := range spawns {
		spec := &spawn.Agent
		spec.Name, spec.Cwd, spec.Attempt = stem+endings[i], wire.Bytes(dir), task
		var agent wire.Agent
		err = moveToWorktree(ctx, spec, worktree.Request{Worktree: config.Worktree{Base: base}, Output: io.Discard})
		if err == nil {
			agent, err = client.Do(ctx, c, wire.ReqSpawn, spawn)
		}
		if err != nil {
			return started, fmt.Errorf("%s was not started: %w", spec.Name, err)
		}
		started = append(started, agent)
	}
	return started, nil
}
