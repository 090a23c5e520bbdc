package session

import (
	"fmt"
	"time"

	"tiller/detect"
	"tiller/session/audit"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

const (
	// interruptLimit is how long an agent may take to stop.
	interruptLimit = 5 * time.Second
	// interruptGap parts the keys of an interrupt, so that Esc Esc is not read as Alt+Esc.
	interruptGap = 120 * time.Millisecond
	// maxClears bounds the presses that empty a composer; each takes a line.
	maxClears = 100
)

// why completes an actor's reason with the state that the agent is in.
func (a *Agent) why(by Actor) string {
	switch info := a.Info(); {
	case by.Why != "":
		return by.Why
	case info.Stuck != nil:
		return fmt.Sprintf("it was stuck (%s): %s", info.Stuck.Reason, info.Stuck.Evidence)
	default:
		return "it was " + string(info.State)
	}
}

// Record adds an intervention to the audit log.
func (a *Agent) Record(by Actor, action, detail, outcome string) {
	a.ws.audit.Add(audit.Entry{
		AgentID: a.id, Name: a.Info().Name, Action: action, By: by.By, Why: a.why(by), Detail: detail, Outcome: outcome,
	})
}

// Audited does something to the agent, and records it with the state that it found.
func (a *Agent) Audited(by Actor, action, detail string, do func() error) error {
	by.Why = a.why(by)
	err, outcome := do(), "ok"
	if err != nil {
		outcome = "failed: " + err.Error()
	}
	a.Record(by, action, detail, outcome)
	return err
}

// Interrupt stops the agent's turn with its own keys. It types nothing at an
// agent that is not working, where the same keys mean something else.
func (a *Agent) Interrupt(by Actor) (result wire.Interrupted, err error) {
	a.steering.Lock()
	defer a.steering.Unlock()
	err = a.Audited(by, "interrupt", "", func() error {
		r := a.current()
		s := a.see(r)
		defer a.mu.Unlock()
		result = wire.Interrupted{Name: a.name, Confirmed: true}
		switch _, err := parseKeys(s.Keys.Interrupt); {
		case r.exit != nil:
			return a.exitedError()
		case err != nil:
			return err
		case s.InputState.Dialog:
			return refusal(wire.CodeRefused, "%s shows a dialog, so nothing was typed; `tiller deny %[1]s` refuses it", a.name)
		case a.checkInterrupt(by, s.InputState) != nil:
			return a.checkInterrupt(by, s.InputState)
		case s.State == detect.Working || s.State == detect.Unknown && !s.Agent:
			result.Typed, result.Confirmed = true, a.stopTurn(r, s)
		}
		return nil
	})
	return result, err
}

// checkInterrupt is there because the key that stops an agent's turn ends a plain program.
func (a *Agent) checkInterrupt(by Actor, f detect.InputState) error {
	if f.Agent {
		return nil
	}
	return a.ws.Check(by, Manage, a)
}

// PressEnter submits what is in the agent's input, unless the key could answer a dialog.
func (a *Agent) PressEnter(by Actor) error {
	if err := a.ws.Check(by, Keys, a); err != nil {
		return err
	}
	a.steering.Lock()
	defer a.steering.Unlock()
	return a.Audited(by, "enter", "", func() error {
		r := a.current()
		s := a.see(r)
		defer a.mu.Unlock()
		if stop := r.obstacle(s); stop != nil && stop.final {
			return refusal(wire.CodeRefused, "nothing was typed: %s", stop.reason)
		} else if s.InputState.Dialog {
			return refusal(wire.CodeRefused, "%s shows a dialog, which Enter would answer, so nothing was typed; see `tiller inbox`", a.name)
		}
		return a.send(r, wire.SendInput{Input: []wire.Input{{Key: &wire.Key{Name: "enter"}}}})
	})
}

// stopTurn interrupts a working agent, and reports whether it stopped.
// It then clears the prompt that the agent may put back in its composer,
// unless the operator had a draft there. It needs a.mu.
func (a *Agent) stopTurn(r *run, s sight) bool {
	defer a.holdKeys(r)()
	keys, _ := parseKeys(s.Keys.Interrupt) // with none, the turn ends by itself
	tidy := s.draft == ""
	for _, key := range keys {
		if s.InputState.Dialog || s.State == detect.Idle || s.State == detect.Done {
			break
		}
		a.press(r, nil, key)
		s, _ = a.await(r, interruptGap, func(sight) bool { return false })
	}
	s, stopped := a.await(r, interruptLimit, func(s sight) bool { return s.State != detect.Working })
	keys, _ = parseKeys(s.Keys.Clear)
	for n := 0; tidy && stopped && s.draft != "" && !s.InputState.Dialog && n < maxClears; n++ {
		draft := s.draft
		a.press(r, nil, keys...)
		s, tidy = a.await(r, moveLimit, func(s sight) bool { return s.draft != draft })
	}
	return stopped
}

// need identifies what an agent wants of the operator, apart from being stuck.
func need(info *wire.Agent) string {
	if info.Dialog != nil {
		return fmt.Sprint(info.State, info.PID, info.Dialog.ID)
	}
	return fmt.Sprint(info.State, info.PID, info.StateSince)
}

// Ack takes the agent out of the inbox until it needs something else, or for a time.
func (a *Agent) Ack(span time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	r, info := a.run, a.Info()
	defer r.recorder.Flush()
	if a.chatter = (store.Chatter{}); r.exit == nil {
		if span == 0 {
			r.problem = ""
		}
		a.observe(r, detect.Ack{For: span})
	}
	if info.State == wire.Done && span == 0 {
		a.observe(r, detect.Seen{})
	} else if info.State == wire.Done || info.State == wire.Waiting || info.State == wire.Exited || r.problem != "" {
		s := &store.Snooze{Need: need(info)}
		if span > 0 {
			s.Until = time.Now().Add(span)
		}
		a.setSnooze(s)
	}
	a.publish()
}

// setSnooze needs a.mu.
func (a *Agent) setSnooze(s *store.Snooze) {
	if a.snooze = s; s == nil || s.Until.IsZero() {
		return
	}
	time.AfterFunc(time.Until(s.Until), func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.snooze == s {
			a.snooze = nil
			a.publish()
		}
	})
}

// Mute turns the agent's notifications off or on.
func (a *Agent) Mute(muted bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.muted = muted
	a.publish()
}
