package steer

import (
	"time"

	"tiller/detect"
	"tiller/session/audit"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

const (
	// interruptLimit is how long an agent may take to stop.
	interruptLimit = 5 * time.Second
	// interruptGap parts the keys of an interrupt, so that Esc Esc is not read as Alt+Esc.
	interruptGap = 120 * time.Millisecond
	// vimGap follows the Esc that leaves insert mode. Gemini CLI takes another within 500 ms as "clear the input".
	vimGap = 650 * time.Millisecond
	// maxClears bounds the presses that empty a composer; each takes a line.
	maxClears = 100
)

var escape = wire.Key{Name: "esc"}

// mayInterrupt is there because the key that stops an agent's turn ends a plain program.
func (a Agent) mayInterrupt(by audit.Actor, input detect.InputState) error {
	if input.Agent {
		return nil
	}
	return a.MayEnd(by, a.Status.Info())
}

// Interrupt stops the agent's turn with its own keys. It types nothing at an
// agent that is not working, where the same keys mean something else.
func (d *Driver) Interrupt(by audit.Actor) (wire.Interrupted, error) {
	k, done := d.take()
	defer done()
	result := wire.Interrupted{Name: d.agent.Status.Info().Name, Confirmed: true}
	err := d.agent.Audit.Do(by, "interrupt", "", func() error {
		s := k.look()
		switch _, err := parseKeys(s.Input.Keys.Interrupt); {
		case s.Exited:
			return d.agent.Status.Exited()
		case err != nil:
			return err
		case s.Asking:
			return wire.Errorf(wire.CodeRefused, "%s shows a dialog, so nothing was typed; `tiller deny %[1]s` refuses it", result.Name)
		}
		err := d.agent.mayInterrupt(by, s.Input)
		if err == nil && (s.State == detect.Working || s.State == detect.Unknown && !s.Input.Agent) {
			result.Typed, result.Confirmed = true, d.stopTurn(k, s)
		}
		return err
	})
	return result, err
}

// stopTurn interrupts a working agent, and reports whether it stopped. It then clears the
// prompt that the agent may put back in its composer, unless the operator had a draft there.
func (d *Driver) stopTurn(k keyboard, first term.Snapshot) bool {
	defer d.holdKeys(k)()
	if first.Input.Behind {
		return stopWaiting(k)
	}
	keys, _ := parseKeys(first.Input.Keys.Interrupt) // with none, the turn ends by itself
	goesOn := func(s term.Snapshot) bool { return !s.Asking && s.State != detect.Idle && s.State != detect.Done }
	ownDraft := first.Draft != ""
	if len(keys) > 0 && keys[0] == escape {
		leaveInsertMode(k, goesOn)
	}
	for i, key := range keys {
		s, typed := k.typeIf(goesOn, press(key))
		if i == 0 && s.Draft != "" {
			ownDraft = true
		}
		if !typed {
			break
		}
		time.Sleep(interruptGap)
	}
	_, stopped := k.await(interruptLimit, func(s term.Snapshot) bool { return s.State != detect.Working })
	// The operator who was giving commands to a draft of their own is left to it.
	if first.Input.Vim == detect.VimInsert || !ownDraft {
		enterInsertMode(k)
	}
	if stopped && !ownDraft {
		clearComposer(k, first.Input.Keys.Clear)
	}
	return stopped
}

// stopWaiting ends the wait for a command in the background, which any key does. The
// agent itself is at rest, where Esc may open a view, so the key is one that does nothing.
func stopWaiting(k keyboard) bool {
	k.typeIf(func(s term.Snapshot) bool { return s.Input.Behind && !s.Asking }, press(wire.Key{Name: "end"}))
	_, stopped := k.await(interruptLimit, func(s term.Snapshot) bool { return s.State != detect.Working })
	return stopped
}

// leaveInsertMode spends the Esc that a composer with vim keys keeps for itself.
func leaveInsertMode(k keyboard, safe test) {
	inserting := func(s term.Snapshot) bool { return s.Input.Vim == detect.VimInsert }
	_, typed := k.typeIf(func(s term.Snapshot) bool { return safe(s) && inserting(s) }, press(escape))
	if typed {
		k.await(moveLimit, func(s term.Snapshot) bool { return !inserting(s) })
		time.Sleep(vimGap)
	}
}

// enterInsertMode appends, since Esc has moved the cursor back over the last letter.
func enterInsertMode(k keyboard) {
	commanding := func(s term.Snapshot) bool { return s.Input.Vim == detect.VimNormal }
	_, typed := k.typeIf(func(s term.Snapshot) bool { return commanding(s) && s.Input.Composer && !s.Asking }, term.Keys{Text: "a"})
	if typed {
		k.await(moveLimit, func(s term.Snapshot) bool { return !commanding(s) })
	}
}

func clearComposer(k keyboard, names []string) {
	keys, _ := parseKeys(names) // with none, the draft holds the queue
	for range maxClears {
		before, typed := k.typeIf(func(s term.Snapshot) bool { return s.Draft != "" && !s.Asking }, press(keys...))
		if !typed {
			return
		}
		if _, changed := k.await(moveLimit, func(s term.Snapshot) bool { return s.Draft != before.Draft }); !changed {
			return
		}
	}
}

// PressEnter submits what is in the agent's input, unless the key could answer a dialog.
func (d *Driver) PressEnter(by audit.Actor) error {
	k, done := d.take()
	defer done()
	return d.agent.Audit.Do(by, "enter", "", func() (err error) {
		if err := d.NoteTypist(by, k.look().Role); err != nil {
			return err
		}
		name := d.agent.Status.Info().Name
		fitted := k.Do(func(s term.Snapshot) term.Keys {
			switch stop := guard(s); {
			case stop != nil && stop.final:
				err = wire.Errorf(wire.CodeRefused, "nothing was typed: %s", stop.reason)
			case s.Asking:
				err = wire.Errorf(wire.CodeRefused, "%s shows a dialog, which Enter would answer, so nothing was typed; see `tiller inbox`", name)
			default:
				return term.Keys{Press: enter.Press, AsOperator: true}
			}
			return term.Keys{}
		})
		if !fitted {
			return wire.Errorf(wire.CodeRefused, "%s is not reading its input, so nothing was typed", name)
		}
		return err
	})
}
