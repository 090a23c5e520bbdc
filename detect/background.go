package detect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

const (
	// backgroundGrace is how long a quiet command that an agent has left running counts
	// as its work. Nothing tells a slow check from a server, which would hold the queue for ever.
	backgroundGrace = time.Minute
	// summaryReach is how many rows of text above a composer may sum up what still runs.
	summaryReach = 4

	whyRunsBehind     = "a command that it began is running in the background"
	whyComputesBehind = "a command that it began is computing in the background"
)

// background is what goes on behind a composer that is ready.
type background struct {
	subagent *row          // tells of subagents at work
	commands int           // that are running
	begunAt  time.Duration // their number last rose
}

// read takes in a page that has a composer.
func (b *background) read(now time.Duration, p *page, in input, working bool) {
	below := p.rows[min(in.bottom+1, p.end):p.end]
	above := p.lastSaid(in.top)
	b.subagent = nil
	if i := slices.IndexFunc(below, func(r *row) bool { return r.is(ruleSubagent) }); i >= 0 {
		b.subagent = below[i]
	}
	if i := slices.IndexFunc(above, func(r *row) bool { return r.is(ruleSubagent) }); i >= 0 {
		b.subagent = above[i]
	}
	commands := 0
	for _, r := range slices.Concat(above, below) {
		if r.is(ruleBackground) {
			n, _ := strconv.Atoi(p.profile.capture(ruleBackground, r.Text))
			commands = max(commands, cmp.Or(n, 1))
		}
	}
	if commands > b.commands && !p.Resized {
		b.begunAt = now
	}
	// The count may be hidden while the agent works, and an old command must not seem new after that.
	if !working || commands > b.commands {
		b.commands = commands
	}
}

// lastSaid returns the rows of the last paragraph above a row, and the hints under that paragraph.
func (p *page) lastSaid(end int) (rows []*row) {
	said := false
	for _, r := range slices.Backward(p.rows[:end]) {
		if r.Text == "" && said || len(rows) == summaryReach {
			break
		}
		if r.Text != "" {
			rows = append(rows, r)
			said = said || r.Indent <= p.Cols/2 && !strings.HasPrefix(r.Text, "?")
		}
	}
	return rows
}

// workBehind says why an agent whose composer is ready has not finished, or returns "".
func (d *Detector) workBehind() string {
	b, t := &d.screen.background, &d.turn
	switch {
	case d.screen.input.kind != composerBox:
		return ""
	case b.subagent != nil && !d.signals.saysAllIsOver():
		return "a subagent is at work: " + quote(b.subagent.Body)
	case b.commands == 0 || !t.open || b.begunAt < t.start:
		return ""
	case d.inputAt > max(b.begunAt, t.busyAt):
		return "" // whoever types at it now is not waiting for the command
	case d.within(b.begunAt, backgroundGrace):
		return whyRunsBehind
	case d.children.computing && d.within(b.begunAt, d.limits.ToolStalled):
		return whyComputesBehind
	}
	return ""
}

// saysAllIsOver reports whether the program keeps status records and has none at
// work. A row that tells of a subagent is then left over.
func (s *signals) saysAllIsOver() bool {
	for _, r := range s.records {
		if r.State == ansi.ProgramStateWorking {
			return false
		}
	}
	return s.heard[FromStatus]
}
