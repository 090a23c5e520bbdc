package session

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"tiller/config"
	"tiller/session/wire"
)

const (
	forStuck = "stuck"

	// matchPause keeps a wait for text from reading a busy screen after every write.
	matchPause = 20 * time.Millisecond
	// maxTapped is how much of one wrapped line a tap keeps, in bytes.
	maxTapped = 16 << 10
)

// defaultWait is every state in which an agent gets nowhere without someone.
var defaultWait = []string{string(wire.Idle), string(wire.Waiting), string(wire.Exited), forStuck}

// tap looks for a pattern in the lines that scroll off a screen between two
// looks at it. It is guarded by the agent's mu.
type tap struct {
	pattern *regexp.Regexp
	line    string // the start of a wrapped line
	found   *string
}

func (t *tap) search(text string) {
	if at := t.pattern.FindStringIndex(text); at != nil && t.found == nil {
		t.found = new(text[at[0]:at[1]])
	}
}

// scrolled runs under a.mu.
func (a *Agent) scrolled(text string, wrapped bool) {
	for t := range a.taps {
		if t.line += text; !wrapped || len(t.line) > maxTapped {
			t.search(t.line)
			t.line = ""
		}
	}
}

func (a *Agent) addTap(t *tap) (remove func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.taps == nil {
		a.taps = map[*tap]bool{}
	}
	a.taps[t] = true
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.taps, t)
	}
}

// match returns the text that the tap has found, on the screen or off it.
func (a *Agent) match(t *tap) *string {
	a.mu.Lock()
	defer a.mu.Unlock()
	var text strings.Builder
	text.WriteString(t.line)
	_, lines := a.view()
	for _, l := range lines {
		if l.Wrapped {
			text.WriteString(l.Text)
		} else {
			text.WriteString(strings.TrimRight(l.Text, " ") + "\n")
		}
	}
	t.search(text.String())
	return t.found
}

// waiter is one call of Wait.
type waiter struct {
	all    bool
	states []string
	agents []*Agent
	taps   map[*Agent]*tap
}

// Wait blocks until any or all of some agents meet a condition.
func (w *Workspace) Wait(ctx context.Context, req wire.Wait) ([]wire.Met, error) {
	pattern, err := checkWait(&req)
	if err != nil {
		return nil, err
	}
	wake := make(chan struct{}, 1)
	defer w.Follow(wake)()
	job := waiter{all: req.All, states: req.For, taps: map[*Agent]*tap{}}
	for _, id := range req.IDs {
		a, err := w.Find(wire.Target{ID: id})
		if err != nil {
			return nil, err
		}
		if job.agents = append(job.agents, a); pattern != nil {
			job.taps[a] = &tap{pattern: pattern}
			defer a.addTap(job.taps[a])()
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
			return nil, refusal(wire.CodeTimeout, "timed out after %v; %s", limit, job.describe())
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func checkWait(req *wire.Wait) (*regexp.Regexp, error) {
	if len(req.IDs) == 0 {
		return nil, refusal(wire.CodeBadRequest, "no agent to wait for was given")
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
		return nil, refusal(wire.CodeBadRequest, "the pattern is not a regular expression: %v", err)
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
		m := wire.Met{Agent: *a.Info()}
		if t := j.taps[a]; t != nil {
			m.Match = a.match(t)
		}
		switch {
		case m.Match != nil:
			m.Why = "match"
		case m.Stuck != nil && slices.Contains(j.states, forStuck):
			m.Why = forStuck
		case slices.ContainsFunc(j.states, func(state string) bool { return inState(&m.Agent, state) }):
			m.Why = string(m.State)
		case m.State == wire.Exited && !a.restarting.Load():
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
		return nil, dead[0].exitedError()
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
