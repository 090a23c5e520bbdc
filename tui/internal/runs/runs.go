// Package runs draws the progress of workflows.
package runs

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	// lingers is how long the sidebar keeps a run that has ended, unless another starts.
	lingers  = 10 * time.Minute
	maxName  = 32
	ageWidth = 5
)

// List is the current runs, oldest first. It is never modified, so its pointer tells a change. It may be nil.
type List struct{ Runs []wire.Run }

var ranks = map[wire.Progress]roster.Rank{
	wire.ProgressRunning: roster.Working, wire.ProgressCompleted: roster.Done, wire.ProgressFailed: roster.Failed,
	wire.ProgressSkipped: roster.Ended, wire.ProgressCancelled: roster.Ended, wire.ProgressPending: roster.Idle,
}

func rankOf(s wire.Step) roster.Rank {
	if s.NeedsYou {
		return roster.Waiting
	}
	return ranks[s.State]
}

func span(from, to *time.Time, now time.Time) string {
	if from == nil {
		return ""
	}
	return text.Age(cmp.Or(to, &now).Sub(*from))
}

// Tally is how many of a run's steps have completed, as "2/5".
func Tally(r wire.Run) string {
	return fmt.Sprintf("%d/%d", r.Count(wire.ProgressCompleted), len(r.Steps))
}

// Title says which run it is, and how far it has come.
func Title(r wire.Run, now time.Time) string {
	return text.Clean(fmt.Sprintf("run %d, %s: %s, %s steps, %s", r.ID, r.Name, r.State, Tally(r), span(&r.StartedAt, r.EndedAt, now)))
}

// Heading is the title after the run's mark.
func Heading(r wire.Run, t *theme.Theme, now time.Time) string {
	return t.Mark(ranks[r.State], " "+Title(r, now))
}

// Detail is what there is to say of a step besides its state.
func Detail(s wire.Step) string {
	detail := *cmp.Or(s.Detail, new(""))
	if s.Attempt > 1 && detail == "" {
		return fmt.Sprintf("attempt %d of %d", s.Attempt, s.Attempts)
	} else if s.Attempt > 1 {
		detail = fmt.Sprintf("attempt %d of %d: %s", s.Attempt, s.Attempts, detail)
	}
	return text.Clean(detail)
}

// Row is a step's mark, name, state and time, to line up with the others of its run.
func Row(r wire.Run, s wire.Step, t *theme.Theme, now time.Time) string {
	width, state := 0, string(s.State)
	for _, other := range r.Steps {
		width = min(max(width, text.Width(text.Label(other.Name))), maxName)
	}
	if s.NeedsYou {
		state = "needs you"
	}
	return t.Mark(rankOf(s), "") + " " + text.Fit(text.Label(s.Name), width) + t.Of(rankOf(s)).Render(fmt.Sprintf("  %-9s", text.Label(state))) +
		t.Muted.Render(fmt.Sprintf("%*s", ageWidth, span(s.StartedAt, s.EndedAt, now)))
}

// Window returns at most room steps, starting just above the first that is under way or has failed.
func Window(steps []wire.Step, room int) []wire.Step {
	room = max(0, min(room, len(steps)))
	first := slices.IndexFunc(steps, func(s wire.Step) bool { return s.State == wire.ProgressRunning || s.State == wire.ProgressFailed })
	top := max(0, min(first-room/3, len(steps)-room))
	return steps[top : top+room]
}

// Latest returns the newest run that is running, or else the one that ended last.
func (l *List) Latest() (run wire.Run, ok bool) {
	if l == nil || len(l.Runs) == 0 {
		return run, false
	}
	for _, r := range l.Runs {
		if run.State != wire.ProgressRunning || r.State == wire.ProgressRunning {
			run = r
		}
	}
	return run, true
}

// Sidebar returns at most room rows of exactly this width.
func (l *List) Sidebar(t *theme.Theme, width, room int, now time.Time) (rows []string) {
	if l == nil {
		return nil
	}
	shown := slices.DeleteFunc(slices.Clone(l.Runs), func(r wire.Run) bool {
		return r.EndedAt != nil && (now.Sub(*r.EndedAt) > lingers || slices.ContainsFunc(l.Runs, func(next wire.Run) bool { return next.StartedAt.After(*r.EndedAt) }))
	})
	ends := func(left, right string) string { return text.Fit(left, width-text.Width(right)) + right }
	for i, r := range shown {
		share := (room - len(rows)) / (len(shown) - i)
		if share < 2 {
			continue
		}
		rows = append(rows, text.Spaces(width), ends(t.Muted.Render(fmt.Sprintf(" RUN %d %s", r.ID, text.Label(r.Name))), " "+t.Mark(ranks[r.State], Tally(r))+" "))
		for _, s := range Window(r.Steps, share-2) {
			rows = append(rows, ends(" "+t.Mark(rankOf(s), "")+" "+text.Label(s.Name), t.Muted.Render(fmt.Sprintf(" %3s ", span(s.StartedAt, s.EndedAt, now)))))
		}
	}
	return rows
}
