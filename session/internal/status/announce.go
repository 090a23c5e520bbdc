package status

import (
	"cmp"

	"tiller/session/internal/hub"
	"tiller/session/wire"
)

// Runtime is what Agent Relay's clients are told that every agent runs on.
const Runtime = "pty"

// InState takes done for a kind of idle.
func InState(a *wire.Agent, state wire.State) bool {
	return a.State == state || state == wire.Idle && a.State == wire.Done
}

// announce publishes what has changed.
func announce(events *hub.Hub, old, info *wire.Agent) {
	publish := func(e wire.Event) {
		e.ID, e.Name = info.ID, info.Name
		events.Publish(e)
	}
	if old.Name != info.Name {
		publish(wire.Event{Kind: wire.KindRenamed, Previous: old.Name})
	}
	if old.Stuck != nil && info.Stuck == nil {
		publish(wire.Event{Kind: wire.KindUnstuck, Reason: old.Stuck.Reason})
	}
	newDialog := info.Dialog != nil && (old.Dialog == nil || old.Dialog.ID != info.Dialog.ID)
	if old.State != info.State || newDialog {
		publish(wire.Event{Kind: wire.KindState, State: info.State, Previous: string(old.State), Dialog: info.Dialog})
	}
	if s := info.Stuck; s != nil && (old.Stuck == nil || old.Stuck.Reason != s.Reason) {
		publish(wire.Event{Kind: wire.KindStuck, Reason: s.Reason, Stuck: s})
	}
	if old.State == wire.Starting && info.State != wire.Starting && info.State != wire.Exited {
		publish(wire.Event{Kind: wire.KindReady, Runtime: Runtime})
	}
	switch {
	case InState(info, wire.Idle) && !InState(old, wire.Idle):
		publish(wire.Event{Kind: wire.KindIdle})
	case info.State == wire.Exited && old.State != wire.Exited:
		publish(wire.Event{Kind: wire.KindExited, Code: info.ExitCode, Signal: *cmp.Or(info.Signal, new(""))})
	}
}
