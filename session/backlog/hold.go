package backlog

import (
	"slices"
	"time"
)

// provider stands for whoever serves an agent's model. tiller knows it only by the agent's program.
type provider struct {
	Profile string `json:"profile,omitempty"` // empty for a program that it does not know
	Program string `json:"program"`
}

func (p provider) same(other provider) bool {
	return p.Program == other.Program || p.Profile != "" && p.Profile == other.Profile
}

// hold is a rate limit that an agent has met or told of.
type hold struct {
	Provider provider  `json:"provider"`
	AgentID  string    `json:"agent_id"`
	Agent    string    `json:"agent"`
	Until    time.Time `json:"until,omitzero"`   // zero for as long as the agent goes on trying
	Stated   bool      `json:"stated,omitempty"` // Until is the provider's word, so it outlasts the agent and its alert
	Tried    bool      `json:"tried,omitempty"`  // the agent has worked since
}

func (h hold) inForce(now time.Time) bool { return h.Until.IsZero() || h.Until.After(now) }

// heldBy words the limit that a provider is under, if any.
func heldBy(holds []hold, p provider, now time.Time) (why string) {
	var last time.Time
	for _, h := range holds {
		if !h.Provider.same(p) || !h.inForce(now) || why != "" && !h.Until.After(last) {
			continue
		}
		why, last = "waits for the rate limit that "+h.Agent+" has met", h.Until
		if h.Stated {
			why += ", until " + h.Until.Local().Format("Mon 15:04")
		}
	}
	return why
}

// mergeHolds adds to what agents show now the stated limits that they have shown before.
// One of those lifts early when its agent gets through a turn.
func mergeHolds(shown, earlier []hold, now time.Time, stateOf func(agentID string) agentState) (holds []hold) {
	holds = append(holds, shown...)
	for _, h := range earlier {
		if !h.Stated || slices.ContainsFunc(shown, func(s hold) bool { return s.AgentID == h.AgentID && s.Stated }) {
			continue
		}
		switch s := stateOf(h.AgentID); {
		case s.stuck:
			h.Tried = false
		case s.working:
			h.Tried = true
		case h.Tried && s.present && !s.exited && !s.busy:
			continue
		}
		holds = append(holds, h)
	}
	if holds = slices.DeleteFunc(holds, func(h hold) bool { return !h.inForce(now) }); len(holds) == 0 {
		return nil
	}
	return holds
}
