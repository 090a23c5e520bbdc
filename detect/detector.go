// Package detect decides what a program in a terminal is doing, whether it is
// going nowhere, and why. Frames, observations and a clock go in and a Verdict
// comes out; there is no I/O, timer or goroutine.
//
// Each frame is split into content and a live area (status line, composer,
// dialog). The live area and the program's own signals give the state. The
// content goes into a history and the agent's steps into ledgers, where progress is a
// result that is new. A stuck episode is the lack of it: repeats, retries or silence.
//
// It is a part of the tiller application, not an API.
package detect

import (
	"cmp"
	"math"
	"time"

	"tiller/detect/internal/recent"
)

// Options configure a Detector.
type Options struct {
	Rules *Rules // nil means the built-in rules
	// Profile pins a profile, and an unknown one is generic. If it is empty, the
	// profile follows the foreground process.
	Profile    string
	Role       Role // pins the role of whatever runs in the pane, but for an interactive shell
	Thresholds Thresholds
}

// Thresholds say how patient to be. A zero field means its default.
type Thresholds struct {
	Stalled     time.Duration // working without progress
	ToolStalled time.Duration // the same while a tool runs
	LoopRepeats int           // the same step with the same result; one fewer if it fails
}

// The default Thresholds.
const (
	DefaultStalled     = 2 * time.Minute
	DefaultToolStalled = 10 * time.Minute
	DefaultLoopRepeats = 5
)

func (t Thresholds) orDefaults() Thresholds {
	return Thresholds{cmp.Or(t.Stalled, DefaultStalled), cmp.Or(t.ToolStalled, DefaultToolStalled), cmp.Or(t.LoopRepeats, DefaultLoopRepeats)}
}

const (
	// never is the time of what has not happened; it is safe to add to and subtract from.
	never = time.Duration(math.MinInt64 / 4)
	// forever is the deadline when there is none.
	forever = time.Duration(math.MaxInt64)
	// maxQuote is the most runes of an agent's text in evidence, which must fit a status bar.
	maxQuote = 120
)

// Detector follows one agent. All times are on one clock, which starts at zero
// and counts only time awake. It is not safe for concurrent use.
type Detector struct {
	clock
	rules      *Rules
	pinned     string
	pinnedRole Role
	limits     Thresholds
	profile    *profile
	foreground Foreground
	profileAt  time.Duration // the profile last changed
	exited     bool
	inputAt    time.Duration

	screen   screenReader
	reader   reader
	dialogs  dialogTracker
	requests requests
	signals  signals
	calls    callTracker
	children children
	pace     pace
	spending spending
	flood    floodMeter
	turn     turn
	api      apiTracker
	alert    alert
	senses   *recent.Map[uint64, sense]

	state State
	since time.Duration
	why   string
}

// New returns a Detector for an agent that has just started.
func New(o Options) *Detector {
	if o.Rules == nil {
		o.Rules = builtinRules()
	}
	d := &Detector{
		rules: o.Rules, pinned: o.Profile, pinnedRole: o.Role, limits: o.Thresholds.orDefaults(), inputAt: never,
		state: Starting,
	}
	d.chooseProfile()
	return d
}

// chooseProfile forgets the habits of the program before, but not the
// content: a shell loop changes the foreground with every command.
func (d *Detector) chooseProfile() {
	p := d.rules.choose(d.pinned, d.foreground.Argv)
	if p == d.profile {
		return
	}
	before := d.profile
	d.profile, d.profileAt, d.senses = p, d.now, recent.New[uint64, sense](maxSenses)
	d.screen.use(p, before == nil || before.name != p.name)
	switch {
	case before == nil:
		d.signals = newSignals()
	case before.name == p.name:
	case before.agent():
		d.signals = newSignals()
	case p.agent() && d.state != Waiting:
		d.state, d.since, d.turn = Starting, d.now, turn{}
	}
	d.screen.reread(&d.clock, d.inputAt)
}

// Observe takes in an observation. Advance is then due.
func (d *Detector) Observe(now time.Duration, o Observation) {
	d.set(now)
	o.tell(d)
	if _, chatty := o.(Title); chatty {
		now += titleDelay
	}
	d.wake = min(d.wake, now)
}

// See takes in a frame, and keeps its slices. Advance is then due.
func (d *Detector) See(now time.Duration, f Frame) {
	d.set(now)
	d.reader.see(f)
	d.screen.see(&d.clock, f, d.inputAt)
	d.flood.add(now, f, d.screen.novelAt == now)
	d.wake = min(d.wake, now)
}

// Due returns when the verdict could next change by time alone. It is false for a settled agent.
func (d *Detector) Due() (at time.Duration, ok bool) { return d.wake, d.wake != forever }

// Advance returns the verdict as of now.
func (d *Detector) Advance(now time.Duration) Verdict {
	d.set(now)
	d.wake = forever
	d.screen.releaseHeld(&d.clock, d.inputAt)
	d.updateReader()
	d.updateState()
	d.updateAlert()
	if d.exited {
		d.wake = forever
	}
	v := Verdict{
		State: d.state, Since: d.since, Why: d.why, Profile: d.profile.name, Role: d.reader.role,
		Signals: []string{"screen"}, Ended: d.alert.ended,
		WantsHooks: d.profile.hooks && d.turn.finished && !d.signals.heard[FromHook],
	}
	if d.state == Waiting {
		v.Dialog = d.dialogs.shown
	}
	if !d.alert.dismissed && !d.within(0, d.alert.snoozedUntil) {
		v.Stuck = d.alert.stuck
	}
	for from, heard := range d.signals.heard {
		if heard && sources[from].signal != "" {
			v.Signals = append(v.Signals, sources[from].signal)
		}
	}
	return v
}

// clock holds the present, and the first moment at which some test of it would come out differently.
type clock struct {
	now, wake time.Duration
}

func (c *clock) set(now time.Duration) { c.now = max(c.now, now) }

// within reports whether less than span has passed since then. If so it asks to
// be woken when that stops being true, so no rule has to keep a timer of its own.
func (c *clock) within(then, span time.Duration) bool {
	if c.now >= then+span {
		return false
	}
	c.wake = min(c.wake, then+span)
	return true
}
