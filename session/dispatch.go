package session

import (
	"cmp"
	"slices"
	"time"

	"tiller/detect"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

const (
	// A queue is looked at on each change of its agent's status, and this often besides.
	passingPoll = 25 * time.Millisecond
	blockedPoll = 400 * time.Millisecond
	// passingLimit is how long a sender who is not waiting waits out a passing obstacle.
	passingLimit = 3 * time.Second
)

// startDispatch needs a.mu.
func (a *Agent) startDispatch() {
	if !a.dispatching && len(a.queue) > 0 {
		a.dispatching = true
		go a.dispatch()
	}
}

// dispatch works through the agent's queue. It runs only while there is one.
func (a *Agent) dispatch() {
	wake := make(chan struct{}, 1)
	defer a.stirred.add(wake)()
	var unsaved error
	for {
		a.steering.Lock()
		pause, more := a.dispatchOnce(unsaved)
		if unsaved = nil; pause == 0 {
			unsaved = a.file.Save()
		}
		a.steering.Unlock()
		if !more {
			return
		}
		select {
		case <-wake:
		case <-time.After(pause):
		}
	}
}

// dispatchOnce returns no pause if it has changed what must be saved.
func (a *Agent) dispatchOnce(unsaved error) (pause time.Duration, more bool) {
	r := a.current()
	s := a.see(r)
	defer a.mu.Unlock()
	if a.ending == store.Stop {
		return blockedPoll, false
	}
	p := a.nextPrompt()
	if a.dispatching = len(a.queue) > 0; p == nil || !p.kept || r != a.run || a.restarting.Load() {
		a.publish()
		return blockedPoll, a.dispatching
	}

	stop := r.obstacle(s)
	switch {
	case stop == nil && unsaved != nil:
		stop = &obstacle{reason: "the workspace's state to be saved: " + unsaved.Error()}
	case stop == nil && a.ending != "":
		stop = &obstacle{reason: "the agent to end", passing: true}
	case stop == nil && s.Shell:
		stop = a.shellObstacle(p, s)
	case s.State == detect.Unknown && r.exit == nil && !s.Shell && a.barredFromShell(p) && r.child.PTY.Foreground() != r.child.PID:
		stop = &obstacle{reason: "a sign that the shell's command is reading, as the shell would run what it leaves unread"}
	}
	// A prompt is saved as typed before it is, so that no crash can make that twice.
	armed := stop == nil && p.armed
	for _, q := range a.queue {
		if arm := stop == nil && q == p; q.armed != arm {
			q.armed = arm
			a.file.SaveSoon()
		}
	}
	switch {
	case stop == nil && !armed:
	case stop == nil:
		p.status, p.reason = wire.Delivering, ""
		close(p.typing)
		a.announcePrompt(wire.KindInjected, p)
		status, reason := a.deliver(r, s, p)
		a.settle(p, status, reason)
	case stop.final:
		a.settle(p, wire.Failed, stop.reason)
	case p.Interrupt && s.State == detect.Working && !s.InputState.Dialog:
		p.Interrupt = false // once
		a.stopTurn(r, s)
	default:
		if p.reason = stop.reason; !stop.passing || time.Since(p.queuedAt) > passingLimit {
			closeOnce(p.heldUp)
		}
		if a.publish(); stop.passing {
			return passingPoll, true
		}
		return blockedPoll, true
	}
	return 0, true
}

// awaitsReturn holds for a prompt that nobody would hear had failed, while its agent may yet be
// restarted by a policy, or turn out to have been ended by a shutdown. It needs a.mu.
func (a *Agent) awaitsReturn(p *prompt) bool {
	select {
	case <-p.heldUp:
		return a.ending == "" && !p.Awaited && time.Since(a.run.exitedAt) < shutdownTime
	default:
		return false
	}
}

// barredFromShell needs a.mu.
func (a *Agent) barredFromShell(p *prompt) bool {
	return p.NoShell || a.ws.checkPrompt(p.Actor, a.name, detect.InputState{Shell: true}) != nil
}

// shellObstacle returns nil if a prompt may run as a command. It needs a.mu.
func (a *Agent) shellObstacle(p *prompt, s sight) *obstacle {
	switch err := a.ws.checkPrompt(p.Actor, a.name, s.InputState); {
	case err != nil:
		return &obstacle{reason: err.Error(), final: true}
	case p.meantFor != "": // a restart or a resume has brought back only the shell
		return leftShell(p.meantFor)
	case p.NoShell:
		return &obstacle{reason: "the pane is at its shell, which would run the prompt as a command", final: true}
	}
	return nil
}

// nextPrompt drops what has expired, and returns the first prompt whose time
// has come, if any. It needs a.mu.
func (a *Agent) nextPrompt() (next *prompt) {
	for _, p := range slices.Clone(a.queue) {
		p.meantFor = cmp.Or(p.meantFor, a.run.tenant.name)
		switch now := time.Now(); {
		case !p.Expires.IsZero() && now.After(p.Expires):
			a.settle(p, wire.Expired, "timed out waiting for "+cmp.Or(p.reason, "its turn"))
		case now.Before(p.NotBefore) && a.run.exit == nil:
			p.reason = "its time, " + p.NotBefore.Format(time.TimeOnly)
			closeOnce(p.heldUp)
		case a.run.exit != nil && a.awaitsReturn(p):
			p.reason = "the agent, which has exited, to be restarted"
		case next == nil:
			next = p
		default:
			p.reason = "the prompts before it"
			closeOnce(p.heldUp)
		}
	}
	return next
}

// disarm takes back the mark of a prompt that was about to be typed. It needs a.steering.
func (a *Agent) disarm() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, p := range a.queue {
		p.armed = false
	}
}

// park ends all typing, as what is typed after the last save would be typed again after a resume.
// A prompt that is being typed is saved as uncertain, and is not waited for.
func (a *Agent) park() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ending = store.Stop
	for _, p := range a.queue {
		if p.status == wire.Queued {
			p.armed, p.reason = false, "`tiller resume`, as the workspace was stopped"
			closeOnce(p.heldUp)
		}
	}
}

func (a *Agent) current() *run {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.run
}

// await looks at the agent until done says so, and reports whether it did in
// time. It is called with a.mu held, and lets go of it between looks.
func (a *Agent) await(r *run, limit time.Duration, done func(sight) bool) (sight, bool) {
	for deadline := time.Now().Add(limit); ; {
		a.mu.Unlock()
		time.Sleep(passingPoll)
		s := a.see(r)
		if ok := done(s); ok || r.exit != nil || time.Now().After(deadline) {
			return s, ok
		}
	}
}

// holdKeys keeps the operator's input back until the returned function is
// called. Both need a.mu.
func (a *Agent) holdKeys(r *run) (release func()) {
	r.typing.holding = true
	return func() {
		held := r.typing.held
		r.typing.holding, r.typing.held = false, nil
		for _, in := range held {
			if err := a.send(r, in); err != nil {
				a.ws.opt.Tell(wire.Event{Kind: wire.KindNotice, Text: wire.Bytes(err.Error())})
			}
		}
	}
}

// press types keys on tiller's own account. It needs a.mu.
func (a *Agent) press(r *run, data []byte, keys ...wire.Key) bool {
	in := wire.SendInput{Data: wire.Bytes(data)}
	for _, k := range keys {
		in.Input = append(in.Input, wire.Input{Key: &k})
	}
	chunks, _ := encode(r.watch.Screen(), in)
	if !r.input.add(chunks...) {
		return false
	}
	a.observe(r, detect.Input{})
	a.probeSoon(r)
	return true
}
