package session

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tiller/session/internal/launch"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

func variableNames(environ []wire.Bytes) (names []wire.Bytes) {
	for _, entry := range environ {
		name, _, _ := strings.Cut(string(entry), "=")
		names = append(names, wire.Bytes(name))
	}
	return names
}

func savePrompt(p *prompt) store.Prompt {
	s := store.Prompt{Terms: p.Terms, ID: p.id, Text: store.Text{Value: p.Text}, QueuedAt: p.queuedAt, Status: p.status, MeantFor: p.meantFor}
	switch {
	case p.status != wire.Queued && p.status != wire.Delivering:
		s.Terms, s.Text, s.Reason, s.Turn = Terms{Actor: Actor{By: p.By}, Key: p.Key, Expires: p.Expires}, store.Text{}, p.reason, p.turn
	case p.armed:
		s.Status = wire.Delivering
	}
	return s
}

// describe needs a.mu.
func (a *Agent) describe() store.Agent {
	s := store.Agent{
		ID: a.id, Name: a.name, Created: a.created, Spec: a.spec, EnvChecks: a.envChecks, Parent: a.parent, Channels: a.channels,
		Mailbox: a.mailbox, FollowsAuth: a.followsAuth.Load(), Muted: a.muted, Snooze: a.snooze, Conversation: a.conversation,
		Restarts: a.restarts, Dialogs: a.dialogs, Chatter: a.chatter, Ladders: a.ladders, Ending: a.ending,
	}
	inherited := wire.Convert[wire.Bytes](launch.Scrub(wire.Convert[string](a.spec.Environ)))
	s.Spec.Environ, s.Spec.Env, s.Spec.Prompt = variableNames(inherited), variableNames(a.spec.Env), ""
	for _, p := range a.queue {
		s.Queue = append(s.Queue, savePrompt(p))
	}
	for _, p := range a.settled {
		s.Settled = append(s.Settled, savePrompt(p))
	}
	if r := a.run; r != nil {
		s.Run = store.Run{
			PID: r.child.PID, Started: r.processStart, Exit: r.exit, Ended: r.ended, Dialog: r.dialogOf(r.verdict.Dialog),
			LastProgram: r.tenant.name, LastProgramAgent: r.tenant.agent, Draft: r.typing.draft > 0, Answer: store.Text{Value: r.answer}, Problem: r.problem,
			TurnPrompt: r.turn.id, TurnText: store.Text{Value: r.turn.text}, TurnRow: r.turn.row, TurnBegan: r.turn.began,
		}
		s.Run.Cols, s.Run.Rows = r.watch.Screen().Size()
	}
	return s
}

// newAgent returns the agent that a file describes, with its prompts and no run yet.
func (w *Workspace) newAgent(s store.Agent, spec wire.Spec) *Agent {
	a := &Agent{
		ws: w, id: s.ID, name: s.Name, created: s.Created, spec: spec, parent: s.Parent, channels: s.Channels, envChecks: store.ChecksOf(s.ID, spec.Env),
		muted: s.Muted, conversation: s.Conversation, restarts: s.Restarts, dialogs: s.Dialogs, chatter: s.Chatter, ladders: s.Ladders,
	}
	for _, p := range slices.Concat(s.Queue, s.Settled) {
		w.prompts.Store(max(w.prompts.Load(), int64(p.ID)))
	}
	for _, old := range s.Queue {
		p := newPrompt(old.Text.Value, old.Terms, old.ID, old.QueuedAt)
		p.meantFor, p.kept, p.lost = old.MeantFor, true, old.Text.Lost
		p.doubtful = old.Status == wire.Delivering || s.Behind
		p.armed = p.doubtful
		closeOnce(p.heldUp)
		a.queue = append(a.queue, p)
	}
	for _, old := range s.Settled {
		p := newPrompt("", old.Terms, old.ID, old.QueuedAt)
		p.status, p.reason, p.turn, p.kept = old.Status, old.Reason, old.Turn, true
		close(p.settled)
		a.settled = append(a.settled, p)
	}
	a.file = w.saved.File(a.id, func() store.Agent {
		a.mu.Lock()
		defer a.mu.Unlock()
		return a.describe()
	}, w.saveFailed)
	return a
}

func (w *Workspace) saveFailed(err error) {
	if w.saveWarned.CompareAndSwap(false, true) {
		w.Warn("", fmt.Sprintf("the workspace's state cannot be saved: %v. The agents go on, but none is started and no prompt is taken or typed until there is room", err))
	}
}

// notSaved refuses what could not be saved.
func notSaved(err error, outcome string) error {
	return &wire.Error{Code: wire.CodeFailed, Retryable: true, Message: fmt.Sprintf("the workspace's state cannot be saved (%v), so %s; make room, and try again", err, outcome)}
}

// takeUpQueue goes on with the prompts of the agent's file, once it has a run. It needs a.mu.
func (a *Agent) takeUpQueue(sameProcess bool) {
	r := a.run
	for _, p := range a.settled {
		if p.id == r.turn.id {
			p.Text, p.answer = r.turn.text, r.answer
		}
		if p.id == r.turn.id && p.turn == "" {
			r.turn.prompt = p
		} else {
			closeOnce(p.turnOver)
		}
	}
	for _, p := range slices.Clone(a.queue) {
		switch {
		case p.doubtful:
			a.giveUp(p, wire.Uncertain, "the server was cut off when it was about to type this, or had begun to; see in the pane whether it arrived")
		case p.lost != nil:
			a.giveUp(p, wire.Failed, p.lost.Error())
		}
		// Part of it may be on a line that the next prompt would finish.
		switch {
		case !p.doubtful || !sameProcess || r.watch.InputState().Composer || r.typing.draft > 0:
		case r.child.PTY.LineLimit() > 0:
			r.input.add([]byte{killLine})
		default: // the program edits its own line, with keys that we do not know
			r.typing.draft = len(p.Text)
		}
	}
	a.startDispatch()
}

// giveUp needs a.mu.
func (a *Agent) giveUp(p *prompt, status wire.Delivery, reason string) {
	a.settle(p, status, reason)
	a.ws.Warn(a.id, fmt.Sprintf("%s: prompt %d is %s: %s", a.name, p.id, status, reason))
}

// killLine makes the kernel drop the line that is being typed.
const killLine = 'U' & 0x1f

// Ladder returns how far a policy has gone with the agent.
func (a *Agent) Ladder(policy string) store.Ladder {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.ladders[policy]
}

// SetLadder notes how far a policy has gone. It returns nil once that would outlast a crash.
func (a *Agent) SetLadder(policy string, l store.Ladder) error {
	a.mu.Lock()
	ladders := map[string]store.Ladder{}
	maps.Copy(ladders, a.ladders)
	ladders[policy] = l
	a.ladders = ladders
	a.mu.Unlock()
	return a.file.Save()
}
