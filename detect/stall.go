package detect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// pausesKept is how many of an agent's pauses describe its pace.
	pausesKept = 16
	// minPause is the shortest gap that is a pause, and not the next piece of a stream.
	minPause = time.Second
	// maxSettle is the longest that a slow stream is awaited before a program counts as idle.
	maxSettle = 8 * time.Second
	// computingShare is the part of one core above which children are at work, and not just alive.
	computingShare = 0.1
)

// pace learns how long an agent normally goes without progress while it works.
type pace struct {
	progressAt time.Duration
	pauses     []time.Duration // the latest, oldest first
	toolRan    bool            // the present pause is a tool's, and says nothing of the agent
}

// note records any progress since the last call. Spinners, clocks and tips never get this far.
func (p *pace) note(d *Detector) {
	s := &d.screen
	at := max(s.contentAt, s.tokensAt, d.signals.progressAt)
	if at <= p.progressAt {
		return
	}
	if pause := at - p.progressAt; pause >= minPause && !p.toolRan && d.state == Working && p.progressAt >= max(d.turn.workingAt, d.inputAt) {
		p.pauses = append(p.pauses, pause)
		// A pause that ends in an old line is a poll's, and will come again.
		if s.contentAt == at && s.novelAt < at {
			p.pauses = append(p.pauses, pause)
		}
		p.pauses = p.pauses[max(0, len(p.pauses)-pausesKept):]
	}
	p.progressAt, p.toolRan = at, false
}

// usual returns the median pause.
func (p *pace) usual() time.Duration {
	if len(p.pauses) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(p.pauses))[len(p.pauses)/2]
}

// long returns the second longest pause: one hang does not make a habit.
func (p *pace) long() time.Duration {
	if len(p.pauses) < 2 {
		return 0
	}
	return slices.Sorted(slices.Values(p.pauses))[len(p.pauses)-2]
}

// settle is how long after its last content a program with no status line still counts as working.
func (p *pace) settle() time.Duration { return min(max(2*p.usual(), 2*quietSettle), maxSettle) }

// children is what the foreground process's descendants are doing.
type children struct {
	last      Activity
	at        time.Duration
	fewest    int // an agent always has some: its own binary, its servers
	extra     bool
	computing bool
}

func (c *children) sample(now time.Duration, a Activity) {
	if c.at == 0 || a.Children < c.fewest {
		c.fewest = a.Children
	}
	c.extra = min(a.Children, c.last.Children) > c.fewest
	c.computing = c.at > 0 && now > c.at && a.Children > 0 && float64(a.CPU-c.last.CPU) >= computingShare*float64(now-c.at)
	// A compiler that has ended takes its time out of the total.
	c.computing = c.computing || c.last.CPU-a.CPU > time.Second && a.Children > 0
	c.last, c.at = a, now
}

func (d *Detector) checkStall() {
	a := &d.alert
	if d.state != Working || a.cause == byStall && d.pace.progressAt > a.stuck.Since {
		a.clear(d.now, byStall)
	}
	if d.state != Working || a.cause > byStall {
		return
	}
	since := max(d.pace.progressAt, d.turn.workingAt)
	if a.cause == noCause {
		since = max(since, d.inputAt)
	} else {
		since = a.stuck.Since
	}
	// The rest is dearer, and cannot matter sooner.
	if d.within(since, min(d.limits.Stalled, d.limits.ToolStalled)) {
		return
	}
	limit, during := d.stallLimit()
	if a.cause == noCause && d.within(since, limit) {
		return
	}
	quiet := d.now - since
	d.within(since, quiet.Truncate(time.Minute)+time.Minute) // keeps the evidence true
	if quiet > time.Minute {
		quiet = max(limit, quiet.Truncate(time.Minute))
	} else {
		quiet = min(quiet, limit)
	}
	evidence := "no progress for " + brief(quiet) + during
	if tail := d.screen.history.Tail(1); len(tail) > 0 && during == "" {
		evidence += "; the last output was " + quote(tail[0].Text)
	}
	if usual := d.pace.usual(); len(d.pace.pauses) >= pausesKept/2 {
		evidence += fmt.Sprintf(" (it usually pauses for %s)", brief(usual))
	}
	a.raise(d.now, byStall, Stuck{Reason: Stalled, Since: since, Evidence: evidence})
}

// stallLimit returns how long the agent may go without progress, and what it is doing meanwhile.
func (d *Detector) stallLimit() (limit time.Duration, during string) {
	s, c := &d.screen, &d.children
	limit = max(d.limits.Stalled, min(d.pace.long()*3/2, d.limits.ToolStalled))
	tool := d.hooks.running
	if r := s.runningTool(); tool == "" && r != nil {
		tool = r.Body
	}
	// An agent's own animation costs CPU too, so only a child beyond its usual ones counts.
	computing := c.computing && (c.extra || !s.showsWork)
	switch {
	case computing:
		limit, during = 2*d.limits.ToolStalled, " while a child process computes"
	case tool != "":
		limit, during = d.limits.ToolStalled, " while a tool runs: "+quote(tool)
	case c.extra && s.showsWork:
		limit, during = d.limits.ToolStalled, " while a child process runs"
	default:
		if tail := s.history.Tail(1); len(tail) > 0 {
			limit = max(limit, announcedWait(tail[0].Text)+limit/2)
		}
		if r := s.status.row; r != nil && !r.is(ruleInterrupt) || r != nil && strings.Contains(r.Body, "(") {
			return limit, " behind " + quote(withoutTimer().ReplaceAllString(r.Body, ""))
		}
		return limit, ""
	}
	d.pace.toolRan = true
	return limit, during
}

// announcedWait reads "next check in 5 minutes" or "sleeping 300s".
func announcedWait(text string) time.Duration {
	m := waitWords().FindStringSubmatch(text)
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1])
	unit, _ := time.ParseDuration("1" + strings.ToLower(m[2]))
	return time.Duration(n) * unit
}

var (
	waitWords    = lazyRegexp(`(?i)\b(?:sleep(?:ing)?|wait(?:ing)?|next \w+|again|retry(?:ing)?)(?: in| for)? (\d{1,4}) ?([smh])(?:ec|in|our|\b)`)
	withoutTimer = lazyRegexp(`\s*(\(.*| {3}.*)`)
)
