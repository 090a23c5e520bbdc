package status

import (
	"testing"
	"testing/synctest"
	"time"

	"tiller/detect"
	"tiller/session/internal/hub"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

func TestOnlyAnAgentThatStaysMakesAShellsPaneAnAgents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(wire.Agent{}, store.Agent{Place: store.Place{Number: 1, Minor: true}}, hub.New(0, nil), func() {})
		for i, step := range []struct {
			role  detect.Role
			lasts time.Duration
			minor bool
		}{
			{detect.RoleAgent, time.Second, true}, {detect.RoleShell, time.Minute, true},
			{detect.RoleAgent, time.Minute, false}, {detect.RoleShell, time.Minute, false},
		} {
			s.SetRun(term.Status{Role: step.role})
			time.Sleep(step.lasts)
			if s.Info().Minor != step.minor {
				t.Errorf("after step %d, minor is %v", i, !step.minor)
			}
		}
	})
}
