package landing

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// needsHandBack reports whether something is wrong that the agent can be told of.
func needsHandBack(r *wire.Review) bool {
	return r.Failed() || len(failingChecks(r)) > 0
}

func failingChecks(r *wire.Review) []string {
	if r == nil || r.PullRequest == nil || r.PullRequest.State != "open" {
		return nil
	}
	return r.PullRequest.Failing
}

// Style is that of a review's words.
func Style(r *wire.Review, t *theme.Theme) lipgloss.Style {
	switch {
	case r == nil || r.Landing != "":
		return t.Muted
	case needsHandBack(r):
		return t.Of(roster.Failed)
	case len(r.Flags) > 0:
		return t.Of(roster.Waiting).Bold(false)
	case r.Check != nil && *r.Check == wire.CheckPassed:
		return t.Of(roster.Working)
	}
	return t.Muted
}

// Verdict is an agent's review as a styled line. It is empty if nothing is known.
func Verdict(e *roster.Entry, t *theme.Theme) string {
	summary := e.Review.Summary()
	if summary == "" {
		return ""
	}
	return Style(e.Review, t).Render(text.Label(summary))
}

// Word is a review in one word, or "" if it has nothing to say in one.
func Word(r *wire.Review) string {
	switch {
	case r == nil:
		return ""
	case r.Landing != "":
		return "landing"
	case len(r.Conflicts) > 0:
		return "conflict"
	case needsHandBack(r):
		return "fails"
	case r.Check != nil && *r.Check == wire.CheckPassed:
		return "passes"
	}
	return ""
}

// Rows returns a review's verdict, and at most so many of the things to look at.
func Rows(r *wire.Review, t *theme.Theme, width, most int) []string {
	if r.Summary() == "" {
		return nil
	}
	rows := dialog.Wrap(r.Summary(), Style(r, t), width)
	if failing := failingChecks(r); len(failing) > 0 {
		rows = append(rows, dialog.Wrap("✗ in the pull request: "+strings.Join(failing, ", "), t.Of(roster.Failed), width)...)
	}
	for i, flag := range r.Flags {
		if i == most-1 && len(r.Flags) > most {
			return append(rows, t.Muted.Render(fmt.Sprintf("  and %d more", len(r.Flags)-i)))
		}
		rows = append(rows, dialog.Wrap("! "+flag, t.Of(roster.Waiting).Bold(false), width)...)
	}
	return rows
}

// Hints returns the keys for what an agent's work needs next.
func Hints(e *roster.Entry) (hints []string) {
	r := e.Review
	if n := e.Unsent(); n > 0 {
		hints = append(hints, fmt.Sprintf("S send comments (%d)", n))
	}
	switch {
	case e.Stuck != nil && e.InWorktree():
		return append(hints, "R roll back")
	case r.Summary() == "" || r.Landing != "" || e.State == wire.Working || e.State == wire.Waiting:
		return hints
	case needsHandBack(r):
		hints = append(hints, "H hand back")
	case e.InWorktree():
		hints = append(hints, "L land")
	}
	if r.Check != nil || len(r.Flags) > 0 {
		hints = append(hints, "O output")
	}
	return hints
}
