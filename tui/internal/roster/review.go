package roster

import (
	"slices"
	"strings"

	"tiller/session/wire"
)

// InWorktree reports whether the agent has a worktree of tiller's, so that its work can be landed, discarded or rolled back.
func (e *Entry) InWorktree() bool { return e.Review != nil && e.Review.Base != "" }

// Unsent returns how many comments have not reached the agent.
func (e *Entry) Unsent() int {
	if e.Review == nil {
		return 0
	}
	return e.Review.Comments
}

// stem returns "try" for "try-2", and "" for a name that ends in no number.
func stem(name string) string {
	before, numbered := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "-")
	if !numbered || before+"-" == name {
		return ""
	}
	return before
}

// IsNumbered reports whether the agent is named as one of several attempts is.
func (e *Entry) IsNumbered() bool { return stem(e.Name) != "" }

// Siblings returns the agents with a branch that are named like one, itself included, as those of `new --count` are.
func (r *Roster) Siblings(e *Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(r.All), func(other *Entry) bool {
		alike := e.IsNumbered() && stem(other.Name) == stem(e.Name) && r.ProjectOf(other.ID) == r.ProjectOf(e.ID)
		return !alike || other.Changes == nil && other.Review == nil // either may be known first
	})
}

// Sharer returns another agent that runs in this one's directory, as one does after a hand-off, or nil.
func (r *Roster) Sharer(e *Entry) *Entry {
	for _, other := range r.All {
		running := !other.Minor && other.Beside == "" && other.State != wire.Exited
		if running && other.ID != e.ID && other.Dir() == e.Dir() && other.host() == e.host() {
			return other
		}
	}
	return nil
}

// Worker returns the agent that a shell is beside, or the only one in whose worktree it stands. For any other pane it returns that.
func (r *Roster) Worker(e *Entry) *Entry {
	if owner := r.Get(e.Beside); owner != nil {
		return owner
	}
	if !e.Minor || e.TakesProse() {
		return e
	}
	workers := slices.DeleteFunc(slices.Clone(r.All), func(other *Entry) bool {
		return other.Minor || !other.InWorktree() || other.Dir() != e.Dir() || other.host() != e.host()
	})
	if len(workers) != 1 {
		return e
	}
	return workers[0]
}
