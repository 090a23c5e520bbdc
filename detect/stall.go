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
)

// BatchApp is the app in the OSC 7501 report of a program that only waits
// for a command, which like any tool may work for long and print nothing.
const BatchApp = "tiller-job"

// pace learns how long an agent normally goes without progress while it works.
type pace struct {
	progressAt time.Duration
	pauses     []time.Duration // the latest, oldest first
	toolRan    bool            // the present pause is a tool's, and says nothing of the agent
}

// note records any progress since the last call. Spinners, clocks and tips never get this far.
func (p *pace) note(d *Detector) {
	s := &d.screen
	defer func() { p.toolRan = p.toolRan || s.tool != nil || d.calls.running != "" || d.children.busy }()
	at := max(s.contentAt, s.tokensAt, s.toolEndedAt, d.signals.progressAt, d.children.endedAt)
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

func (d *Detector) checkStall() {
	a := &d.alert
	if d.state != Working || a.cause == byStall && d.pace.progressAt > a.stuck.Since {
		a.clear(d.now, byStall)
	}
	// A transcript alone cannot tell a hang from a think, a wait for approval, or a program that was closed.
	unseen := d.signals.heard[FromTranscript] && d.screen.drawnAt == never
	if d.state != Working || a.cause > byStall || unseen {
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
	tool := d.calls.running
	if tool == "" && s.tool != nil {
		tool = s.tool.Body
	}
	switch {
	case c.computing:
		limit, during = 2*d.limits.ToolStalled, " while a child process computes"
	case tool != "":
		limit, during = d.limits.ToolStalled, " while a tool runs: "+quote(tool)
	case s.background.subagent != nil:
		limit, during = d.limits.ToolStalled, " while a subagent works"
	case c.busy, d.signals.records[""].App == BatchApp:
		limit, during = d.limits.ToolStalled, " while a child process runs"
	case s.showsThought():
		limit, during = d.limits.ToolStalled, " while the model thinks"
	default:
		if tail := s.history.Tail(1); len(tail) > 0 {
			limit = max(limit, d.profile.announcedWait(tail[0].Text)+limit/2)
		}
		if r := s.status.row; r != nil && !r.is(ruleInterrupt) || r != nil && strings.Contains(r.Body, "(") {
			return limit, " behind " + quote(withoutTimer().ReplaceAllString(r.Body, ""))
		}
		return limit, ""
	}
	return limit, during
}

// showsThought reports whether the model has begun to think, by the status line or the last row above it.
// A request that hangs has had no answer at all.
func (s *screenReader) showsThought() bool {
	if r := s.status.row; r != nil && r.is(ruleReasoning) {
		return true
	}
	tail := s.history.Tail(1)
	return len(tail) > 0 && s.cache.get(tail[0].Text).Spins() && s.cache.profile.matches(ruleReasoning, tail[0].Text)
}

// announcedWait reads "next check in 5 minutes" or "sleeping 300s".
func (p *profile) announcedWait(text string) time.Duration {
	m := p.groups(ruleWait, text)
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1])
	unit, _ := time.ParseDuration("1" + strings.ToLower(m[2]))
	return time.Duration(n) * unit
}

var withoutTimer = lazyRegexp(`\s*(\(.*| {3}.*)`)
