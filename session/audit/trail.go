package audit

import (
	"fmt"

	"tiller/session/wire"
)

// Trail is one agent's part of a log.
type Trail struct {
	Log  *Log
	Info func() *wire.Agent
}

// Why completes an actor's reason with the state that the agent is in.
func (t Trail) Why(by Actor) string {
	switch info := t.Info(); {
	case by.Why != "":
		return by.Why
	case info.Stuck != nil:
		return fmt.Sprintf("it was stuck (%s): %s", info.Stuck.Reason, info.Stuck.Evidence)
	default:
		return "it was " + string(info.State)
	}
}

// Record adds an intervention.
func (t Trail) Record(by Actor, action, detail, outcome string) {
	info := t.Info()
	t.Log.Add(Entry{AgentID: info.ID, Name: info.Name, Action: action, By: by.By, Why: t.Why(by), Detail: detail, Outcome: outcome})
}

// Do does something to the agent, and records it with the state that it found.
func (t Trail) Do(by Actor, action, detail string, do func() error) error {
	by.Why = t.Why(by)
	err, outcome := do(), "ok"
	if err != nil {
		outcome = "failed: " + err.Error()
	}
	t.Record(by, action, detail, outcome)
	return err
}
