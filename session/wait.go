package session

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"tiller/config"
	"tiller/session/internal/status"
	"tiller/session/wire"
)

const (
	forStuck = "stuck"

	// matchPause keeps a wait for text from reading a busy screen after every write.
	matchPause = 20 * time.Millisecond
)

// defaultWait is every state in which an agent gets nowhere without someone.
var defaultWait = []string{string(wire.Idle), string(wire.Waiting), string(wire.Exited), forStuck}

// waiter is one call of Wait.
type waiter struct {
	all    bool
	states []string
	agents []*Agent
	taps   map[*Agent]*tap
}

// Wait blocks until any or all of some agents meet a condition.
func Wait(ctx context.Context, r *Roster, req wire.Wait) ([]wire.Met, error) {
	pattern, err := checkWait(&req)
	if err != nil {
		return nil, err
	}
	wake := make(chan struct{}, 1)
	defer r.Follow(wake)()
	job := waiter{all: req.All, states: req.For, taps: map[*Agent]*tap{}}
	for _, id := range req.IDs {
		a, err := r.Find(wire.Target{ID: id})
		if err != nil {
			return nil, err
		}
		job.agents = append(job.agents, a)
		if pattern != nil {
			job.taps[a] = &tap{pattern: pattern}
			defer a.taps.add(job.taps[a])()
			defer a.Follow(wake)()
		}
	}

	var timeout <-chan time.Time
	limit := time.Duration(req.TimeoutMS) * time.Millisecond
	if limit > 0 {
		timeout = time.After(limit)
	}
	for {
		if met, err := job.check(); met != nil || err != nil {
			return met, err
		}
		select {
		case <-wake:
			if pattern != nil {
				time.Sleep(matchPause)
			}
		case <-timeout:
			return nil, wire.Errorf(wire.CodeTimeout, "timed out after %v; %s", limit, job.describe())
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func checkWait(req *wire.Wait) (*regexp.Regexp, error) {
	if len(req.IDs) == 0 {
		return nil, wire.Errorf(wire.CodeBadRequest, "no agent to wait for was given")
	}
	for i, state := range req.For {
		req.For[i] = strings.ToLower(strings.TrimSpace(state))
		if err := checkWord("state", req.For[i], append(slices.Clone(config.States), forStuck)); err != nil {
			return nil, err
		}
	}
	if req.Match == "" {
		if len(req.For) == 0 {
			req.For = defaultWait
		}
		return nil, nil
	}
	if _, err := regexp.Compile(req.Match); err != nil {
		return nil, wire.Errorf(wire.CodeBadRequest, "the pattern is not a regular expression: %v", err)
	}
	return regexp.Compile("(?m)" + req.Match)
}

// check returns the agents that end the wait, or an error if it can never end.
func (j *waiter) check() ([]wire.Met, error) {
	var (
		met  []wire.Met
		dead []*Agent
	)
	for _, a := range j.agents {
		// The state is read first: once it says exited, all output is on the screen.
		life := a.Status.Life()
		m := wire.Met{Agent: *life.Info}
		if t := j.taps[a]; t != nil {
			m.Match = t.match(a.Term())
		}
		resting := status.InState(&m.Agent, wire.Idle)
		switch {
		case m.Match != nil:
			m.Why = "match"
		case m.Stuck != nil && slices.Contains(j.states, forStuck):
			m.Why = forStuck
		case resting && life.Busy: // it is only between two prompts
		case slices.ContainsFunc(j.states, func(state string) bool { return status.InState(&m.Agent, wire.State(state)) }):
			m.Why = string(m.State)
		case life.Gone():
			dead = append(dead, a)
		}
		if m.Why != "" {
			met = append(met, m)
		}
	}
	switch {
	case len(met) == len(j.agents) || len(met) > 0 && !j.all:
		return met, nil
	case len(dead) == len(j.agents) || len(dead) > 0 && j.all:
		return nil, dead[0].Status.Exited()
	}
	return nil, nil
}

func (j *waiter) describe() string {
	var parts []string
	for _, a := range j.agents {
		parts = append(parts, a.Info().Name+" is "+string(a.Info().State))
	}
	return strings.Join(parts, ", ")
}
