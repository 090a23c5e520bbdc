package server

import (
	"errors"
	"runtime"
	"sync"

	"tiller/session"
	"tiller/session/wire"
)

// This file has what only Agent Relay's clients expect.

type relayStatus struct {
	AgentCount           int           `json:"agent_count"`
	Agents               []wire.Agent  `json:"agents"`
	PendingDeliveryCount int           `json:"pending_delivery_count"`
	PendingDeliveries    []wire.Prompt `json:"pending_deliveries"`
}

type status struct {
	wire.Status
	*relayStatus
}

func (c *conn) status(wire.None) (status, error) {
	s := status{Status: c.server.status()}
	if !c.relay {
		return s, nil
	}
	agents, err := session.Select(c.server.ws.Roster, wire.List{})
	queue := c.server.ws.Prompts()
	s.relayStatus = &relayStatus{len(agents), c.dress(agents...), len(queue), queue}
	return s, err
}

func (c *conn) dress(agents ...wire.Agent) []wire.Agent {
	for i := range agents {
		if c.relay {
			agents[i].Runtime = "pty"
		}
	}
	return agents
}

// shutdown is a relay client's goodbye. The workspace has others, and goes on.
func (c *conn) shutdown(wire.None) (*wire.None, error) {
	var group sync.WaitGroup
	errs := make([]error, len(c.spawned))
	for i, id := range c.spawned {
		if a, err := c.server.ws.Find(wire.Target{ID: id}); err == nil {
			group.Go(func() { errs[i] = a.Audit.Do(c.by(), "rm", "", func() error { return a.Remove() }) })
		}
	}
	group.Wait()
	c.leaving = true
	return nil, errors.Join(errs...)
}

func measure(*conn, wire.None) (wire.Metrics, error) {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return wire.Metrics{Goroutines: runtime.NumGoroutine(), HeapBytes: memory.HeapAlloc}, nil
}
