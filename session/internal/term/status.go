package term

import (
	"time"

	"tiller/detect"
	"tiller/ptyio/keeper"
	"tiller/session/watch"
	"tiller/session/wire"
)

// Status is what a run is doing.
type Status struct {
	PID        int
	Profile    string
	Role       detect.Role
	State      wire.State
	Since      time.Time
	Stuck      *wire.Stuck
	Dialog     *wire.Dialog
	Signals    []string
	Exit       *keeper.Exit
	WantsHooks bool
}

func (t *Term) publish() {
	v := t.verdict
	t.listener.StatusChanged(Status{
		PID: t.child.PID, Profile: v.Profile, Role: v.Role, State: wire.State(v.State), Since: t.clock.date(v.Since), Stuck: t.stuckOf(v.Stuck),
		Dialog: t.dialog(), Signals: append([]string{}, v.Signals...), Exit: t.exit, WantsHooks: v.WantsHooks,
	})
}

func (t *Term) stuckOf(s *detect.Stuck) *wire.Stuck {
	if s == nil {
		return nil
	}
	return &wire.Stuck{
		Reason: string(s.Reason), Class: wire.OrNil(s.Class), Evidence: s.Evidence,
		Since: t.clock.date(s.Since), DetectedAt: t.clock.date(s.DetectedAt), Wasted: watch.WastedOf(s.Wasted),
	}
}

func (t *Term) dialog() *wire.Dialog {
	d := watch.DialogOf(t.verdict.Dialog)
	if d != nil {
		d.ID += t.dialogBase
	}
	return d
}

// Explain returns the evidence for the run's state, in an Explanation that lacks its Agent and Notes.
func (t *Term) Explain() (e wire.Explanation, wantsHooks bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.judgeIfRunning()
	e = wire.Explanation{Why: t.verdict.Why, Ended: t.stuckOf(t.verdict.Ended)}
	if t.verdict.Stuck != nil {
		e.ResetsAt = wire.OrNil(t.verdict.Stuck.Resets)
	}
	return e, t.verdict.WantsHooks
}

// Observe tells the detector something from outside the terminal. It fails once the process has exited.
func (t *Term) Observe(o detect.Observation) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exit != nil {
		return errExited
	}
	t.observe(o)
	t.tape.Flush() // unlike output, it is not in the ring
	t.probeSoon()
	return nil
}

func (t *Term) observe(o detect.Observation) {
	t.note(o)
	t.judge()
}

// note tells the detector, and records that it was told.
func (t *Term) note(o detect.Observation) {
	now := t.clock.now()
	t.watch.Observe(now, o)
	t.tape.note(now, o, t.verdict.State)
}

// Quiet returns how long ago the program last wrote anything.
func (t *Term) Quiet() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.clock.now() - t.outputAt
}

// The wall's sparkline has this many steps, each of this length.
const (
	pulseSteps = 36
	pulseStep  = 5 * time.Second
)

// pulse counts, for each recent step, the seconds in which there was progress.
type pulse struct {
	counts [pulseSteps]int
	step   int // the newest in counts
	second time.Duration
}

func (p *pulse) advance(now time.Duration) {
	step := int(now / pulseStep)
	if by := min(step-p.step, pulseSteps); by > 0 {
		kept := copy(p.counts[:], p.counts[by:])
		clear(p.counts[kept:])
		p.step = step
	}
}

func (p *pulse) note(progressAt time.Duration) {
	if second := (progressAt + time.Second - 1).Truncate(time.Second); second > p.second {
		p.advance(progressAt)
		p.second = second
		p.counts[pulseSteps-1] = min(p.counts[pulseSteps-1]+1, int(pulseStep/time.Second))
	}
}

// Pulse returns the last line that says something, and the recent progress.
func (t *Term) Pulse() (line string, progress []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pulse.advance(t.clock.now())
	return t.watch.LastLine(), append([]int{}, t.pulse.counts[:]...)
}
