package steer

import (
	"cmp"
	"time"

	"tiller/detect"
	"tiller/session/audit"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

// blockedPoll is how often a queue that is held up is looked at, beside each change of its agent's status.
const blockedPoll = 400 * time.Millisecond

// Driver types at an agent on tiller's own account.
type Driver struct {
	agent Agent
	queue *Queue
	hold  hold
	job   chan struct{} // holds a token while a job is under way, and so guards the rest

	answered   int // the id of the dialog that it last answered
	answeredAt time.Time
}

// NewDriver returns the driver of a queue, which types no prompt until Start.
func NewDriver(queue *Queue) *Driver {
	return &Driver{agent: queue.agent, queue: queue, job: make(chan struct{}, 1)}
}

// Start needs the agent to have a terminal. News says that nobody has been told of its prompts.
func (d *Driver) Start(news bool) { d.queue.start(d.dispatch, news) }

// Halt waits for the job under way, and lets no other begin.
func (d *Driver) Halt() { d.job <- struct{}{} }

// take begins a job.
func (d *Driver) take() (k keyboard, done func()) {
	d.job <- struct{}{}
	return keyboard{d.agent.Terminal()}, func() { <-d.job }
}

// NoteTypist comes before anyone's keys. Once an agent has typed where a shell might read it, that shell is no longer the operator's.
func (d *Driver) NoteTypist(by audit.Actor, role detect.Role) error {
	if by.Agent == "" || role == detect.RoleAgent || d.agent.Status.Life().Driven {
		return nil
	}
	d.agent.Status.MarkDriven()
	if err := d.agent.File.Save(); err != nil {
		return store.NotSaved(err, "nothing was typed")
	}
	return nil
}

// holdKeys keeps the operator's input back until the returned function is called.
func (d *Driver) holdKeys(k keyboard) (release func()) {
	letGo := k.HoldKeys()
	return func() {
		if err := d.agent.Status.Named(letGo()); err != nil {
			d.agent.Events.Publish(wire.Event{Kind: wire.KindNotice, Text: wire.Bytes(err.Error())})
		}
	}
}

// dispatch works through the queue. It runs only while there is one.
func (d *Driver) dispatch() {
	defer d.agent.Status.Follow(d.queue.stirred)()
	for {
		pause := d.step()
		if d.queue.rest(d.dispatch) {
			return
		}
		select {
		case <-d.queue.stirred:
		case <-time.After(pause):
		}
	}
}

// step does what can be done about the next prompt, and returns when to look again.
func (d *Driver) step() (pause time.Duration) {
	k, done := d.take()
	defer done()
	s := k.look()
	p, o := d.queue.next(s.LastProgram)
	if p == nil || k.Terminal != d.agent.Terminal() {
		return blockedPoll
	}
	barred := d.agent.MayPromptShell(o.Actor, d.agent.Status.Info().Name)
	stop := cmp.Or(d.hold.obstacle(), guardPrompt(s, o, barred))
	opening := stop == nil && d.agent.Loading != nil && d.agent.Loading(s)
	switch {
	case opening:
		stop = waitFor("the agent to load its conversation")
	case stop == nil:
		_ = d.NoteTypist(o.Actor, s.Role) // deliver saves again, and types nothing if it cannot
		stop = d.deliver(k, p, o, barred)
	case !stop.final && o.Interrupt && s.State == detect.Working && !s.Asking:
		d.queue.spendInterrupt(p)
		d.stopTurn(k, s)
		return 0
	}
	if stop == nil {
		return 0
	}
	resting := s.State == detect.Idle || s.State == detect.Done
	d.queue.stop(p, stop, resting && !loading(s) && !opening)
	if stop.passing || stop.final {
		return passingPoll
	}
	return blockedPoll
}

// deliver types a prompt, unless something has come in its way while it was being saved.
func (d *Driver) deliver(k keyboard, p *prompt, o order, barred error) (stop *obstacle) {
	if err := d.queue.arm(p); err != nil {
		return waitFor("the workspace's state to be saved: " + err.Error())
	}
	defer d.holdKeys(k)()
	job := delivery{keyboard: k}
	var unfit error
	fitted := k.Do(func(s term.Snapshot) term.Keys {
		stop = guardPrompt(s, o, barred)
		if stop != nil {
			return term.Keys{}
		}
		text, ok := d.queue.begin(p, o)
		if !ok {
			stop = brieflyFor("a change to it or to its agent")
			return term.Keys{}
		}
		job.first, job.turn = s, term.Turn{Prompt: p.id, Text: text, ToAgent: s.Input.Agent}
		if job.pieces, unfit = piecesOf(text, o.Agent == "", s); unfit != nil {
			return term.Keys{}
		}
		return job.pieces[0]
	})
	switch {
	case stop != nil:
	case unfit != nil:
		d.queue.finish(p, wire.Failed, unfit.Error())
	default:
		job.ready = d.agent.beforeTurn(d.agent.Status.Info().ID, job.turn.Text)
		status, reason := job.complete(fitted)
		d.queue.finish(p, status, reason)
		k.Submitted(status == wire.Delivered)
	}
	return stop
}
