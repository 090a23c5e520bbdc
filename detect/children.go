package detect

import "time"

// computingShare is the part of one core above which children are at work, and not just alive.
const computingShare = 0.1

// children is what the foreground process's descendants are doing.
type children struct {
	last   Activity
	at     time.Duration
	fewest int

	busy      bool          // they are running something for it
	computing bool          // and that uses the CPU
	endedAt   time.Duration // they last stopped being busy
}

// sample takes in a measurement. An agent always has some children (its own
// binary, its servers) and its animation costs CPU, so only extra ones count. A
// script's `sleep` is a child too, so there only CPU time counts.
func (c *children) sample(now time.Duration, a Activity, agent bool) {
	if c.at == 0 || a.Children < c.fewest {
		c.fewest = a.Children
	}
	extra := min(a.Children, c.last.Children) > c.fewest
	// A compiler that has ended takes its time out of the total, so a fall counts as well.
	used := (a.CPU - c.last.CPU).Abs()
	loaded := c.at > 0 && now > c.at && float64(used) >= computingShare*float64(now-c.at)
	c.computing = loaded && a.Children > 0 && (extra || !agent)
	busy := c.computing || extra && agent
	if c.busy && !busy {
		c.endedAt = now
	}
	c.last, c.at, c.busy = a, now, busy
}
