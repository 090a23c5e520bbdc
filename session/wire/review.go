package wire

import (
	"fmt"
	"strings"
	"time"
)

// The requests that lead from an agent's "done" to its work being merged. [ReqDiff] and [ReqUndo] belong with them.
var (
	ReqReview       = Request[Target, ReviewReport]{"read_review", Anyone, Repeatable}
	ReqCheck        = Request[Target, ReviewReport]{"run_check", ByRight, Repeatable} // replies when the check has ended
	ReqSnapshots    = Request[Target, Snapshots]{"list_snapshots", Anyone, Repeatable}
	ReqMarkSeen     = Request[MarkSeen, *None]{"mark_seen", Operator, Repeatable}
	ReqComments     = Request[Target, Comments]{"list_comments", Anyone, Repeatable}
	ReqAddComment   = Request[AddComment, Comment]{"add_comment", Operator, Once}
	ReqEditComment  = Request[EditComment, Comments]{"edit_comment", Operator, Once}
	ReqSendComments = Request[SendComments, Prompt]{"send_comments", Operator, Once}
	ReqHandBack     = Request[HandBack, Prompt]{"hand_back", Operator, Once}
	ReqLand         = Request[Land, Landed]{"land_agent", Operator, Once}
	ReqDiscard      = Request[Close, UndoStep]{"discard_agent", Operator, Once}
	ReqRollback     = Request[Rollback, UndoStep]{"rollback_agent", Operator, Once}
)

// CheckState is how an agent's check stands.
type CheckState string

// The states of a check.
const (
	CheckRunning CheckState = "running" // or waiting for its turn to
	CheckPassed  CheckState = "passed"
	CheckFailed  CheckState = "failed" // also when it ran out of time
)

// Review sums up whether an agent's work is ready to land. [ReqReview] has the details.
type Review struct {
	// Check is nil if the agent has none, or if its files have changed since the last result.
	Check *CheckState `json:"check"`
	// Conflicts are the files that conflict with its base. It is empty if the work merges cleanly,
	// and nil where there is no trial merge, as outside a worktree of tiller's.
	Conflicts []string `json:"conflicts"`
	Flags     []string `json:"flags"` // things to look at, a line each

	// These are left out of the JSON unless they are set.
	Base        string       `json:"base,omitempty"`
	Unlanded    bool         `json:"unlanded,omitempty"` // it has work that is neither in its base nor in a pull request
	Comments    int          `json:"comments,omitempty"` // that have not reached the agent
	Landing     string       `json:"landing,omitempty"`  // the step that a land is at, such as "checking the merged result"
	PullRequest *PullRequest `json:"pull_request,omitempty"`
}

// Failed reports whether the check fails or the work conflicts. The review may be nil.
func (r *Review) Failed() bool {
	return r != nil && (len(r.Conflicts) > 0 || r.Check != nil && *r.Check == CheckFailed)
}

// AwaitsReview reports whether an agent is at rest with work that the operator has yet to land or discard.
func (a *Agent) AwaitsReview() bool {
	return a.State == Idle && a.TakesProse() && a.Queued == 0 && a.Review != nil && a.Review.Unlanded
}

// Summary is a line such as "passes, merges cleanly" or "conflicts with main in cart.py". It is empty if nothing is known.
func (r *Review) Summary() string {
	if r == nil {
		return ""
	}
	if r.Landing != "" {
		return "landing: " + r.Landing
	}
	var parts []string
	if r.Check != nil {
		parts = append(parts, map[CheckState]string{CheckRunning: "checking", CheckPassed: "passes", CheckFailed: "check fails"}[*r.Check])
	}
	switch n := len(r.Conflicts); {
	case n > 1:
		parts = append(parts, fmt.Sprintf("conflicts with %s in %s and %d more", r.Base, r.Conflicts[0], n-1))
	case n == 1:
		parts = append(parts, fmt.Sprintf("conflicts with %s in %s", r.Base, r.Conflicts[0]))
	case r.Conflicts != nil:
		parts = append(parts, "merges cleanly")
	}
	if len(r.Flags) > 0 {
		parts = append(parts, fmt.Sprintf("%d to look at", len(r.Flags)))
	}
	if r.PullRequest != nil {
		parts = append(parts, r.PullRequest.Summary())
	}
	return strings.Join(parts, ", ")
}

// PullRequest is one that [Land] opened, as gh last told of it.
type PullRequest struct {
	URL     string      `json:"url"`
	Number  int         `json:"number"`
	State   string      `json:"state"`   // open, merged or closed
	Checks  *CheckState `json:"checks"`  // nil if it has none
	Failing []string    `json:"failing"` // the names of those that failed
}

// Summary is a few words such as "PR #12 passes".
func (p *PullRequest) Summary() string {
	how := p.State
	if p.State == "open" && p.Checks != nil {
		how = map[CheckState]string{CheckRunning: "checking", CheckPassed: "passes", CheckFailed: "fails"}[*p.Checks]
	}
	return fmt.Sprintf("PR #%d %s", p.Number, how)
}

// ReviewReport is an agent's [Review] with its evidence.
type ReviewReport struct {
	Name string `json:"name"`
	Review
	Command  string       `json:"command"` // its check; empty if it has none
	Result   *CheckResult `json:"result"`  // the latest, which may be stale
	Findings []Finding    `json:"findings"`
	Notes    []string     `json:"notes"` // why something could not be found out
}

// CheckResult is one run of a check.
type CheckResult struct {
	Command   string     `json:"command"`
	State     CheckState `json:"state"`
	ExitCode  *int       `json:"exit_code"` // nil if it did not exit by itself
	TimedOut  bool       `json:"timed_out"`
	Output    string     `json:"output"` // both streams as plain text; the middle of a long one is left out
	StartedAt time.Time  `json:"started_at"`
	EndedAt   time.Time  `json:"ended_at"`
	Tree      string     `json:"tree"`  // git's id for the files that it saw
	Stale     bool       `json:"stale"` // the files or the command have changed since
}

// FindingKind is a kind of thing to look at. Later versions may have more.
type FindingKind string

// The kinds of finding.
const (
	FindingTestDeleted  FindingKind = "test_deleted"
	FindingTestSkipped  FindingKind = "test_skipped"
	FindingCheckChanged FindingKind = "check_changed" // a file that says what the check does
	FindingTestsFailed  FindingKind = "tests_failed"  // the turn's last run of tests
	FindingMarkers      FindingKind = "conflict_markers"
	FindingSecret       FindingKind = "secret"
	FindingLargeFile    FindingKind = "large_file"
)

// Finding is something to look at. Its Text is what [Review.Flags] has, and never holds a secret.
type Finding struct {
	Kind FindingKind `json:"kind"`
	Path string      `json:"path"` // from the checkout's root; empty if it is about no file
	Line int         `json:"line"` // in the new file; 0 if it is about no line
	Text string      `json:"text"`
}

// Snapshots are the states of an agent's files that are kept, oldest first.
type Snapshots struct {
	Snapshots []Snapshot `json:"snapshots"`
	// BeforeLoop is the turn to roll back to for a stuck agent: the last that began before its trouble. It is 0 if there is none.
	BeforeLoop int `json:"before_loop"`
}

// Snapshot is an agent's files as a turn began.
type Snapshot struct {
	Turn   int       `json:"turn"` // the N of [Turn], where that is known
	At     time.Time `json:"at"`
	Commit string    `json:"commit"` // holds the files; its parent was HEAD
	Prompt string    `json:"prompt"` // in one line, if it is known
}

// MarkSeen records that the operator has read a diff, for [ReadDiff.Unseen].
type MarkSeen struct {
	Target
	Tree string `json:"tree"` // that diff's
}

// Anchor is where a comment belongs.
type Anchor struct {
	Path    string `json:"path"`               // as in [ChangedFile]; empty for the work as a whole
	Line    int    `json:"line"`               // from 1; 0 for the file as a whole
	EndLine int    `json:"end_line,omitempty"` // the last of a range
	Old     bool   `json:"old,omitempty"`      // the numbers are of the diff's old side, as for removed lines
	Quote   string `json:"quote,omitempty"`    // those lines' text, by which the agent finds them once they have moved
}

// Place words an anchor, as in "cart.py:10-12".
func (a Anchor) Place() string {
	place := a.Path
	switch {
	case a.Path == "":
		return "the work as a whole"
	case a.EndLine > a.Line:
		place += fmt.Sprintf(":%d-%d", a.Line, a.EndLine)
	case a.Line > 0:
		place += fmt.Sprintf(":%d", a.Line)
	}
	if a.Old {
		place += " (before the change)"
	}
	return place
}

// AddComment stores a comment. Nothing reaches the agent until [SendComments].
type AddComment struct {
	Target
	Anchor
	Text string `json:"text"`
}

// Comment is a remark on an agent's work. It is on disk when the request that made it is answered.
type Comment struct {
	ID int `json:"id"`
	Anchor
	Text      string    `json:"text"`
	CreatedAt time.Time `json:"created_at"`
	// Status is that of the prompt that carries it, and empty for a draft. A comment whose prompt
	// failed, was cancelled or expired is a draft again, and Reason says so.
	Status Delivery `json:"status"`
	Prompt int      `json:"prompt,omitempty"` // that prompt's id
	Reason string   `json:"reason,omitempty"`
}

// Comments are oldest first, and include those of late that were delivered.
type Comments struct {
	Comments []Comment `json:"comments"`
}

// EditComment gives a comment new text, which makes it a draft, or deletes it. One that is on its way is refused.
type EditComment struct {
	Target
	Comment int    `json:"comment"` // its id
	Text    string `json:"text,omitempty"`
	Delete  bool   `json:"delete,omitempty"`
}

// SendComments queues every draft as one prompt. The reply is that prompt's receipt, as for [SendPrompt].
type SendComments struct {
	Target
	Until Until `json:"until,omitempty"`
}

// HandBack prompts an agent with what keeps its work from landing: its conflicts, its failed check's
// output, or that of the merged result in a land that was refused. With none of these it is refused.
type HandBack struct {
	Target
	Until Until `json:"until,omitempty"`
}

// Land commits an agent's work, merges it, checks the result, moves the base, and puts the agent and
// its worktree away. It fails with [CodeRefused], and the base unmoved, on a conflict or a failed check.
// It can take as long as a check; [Review.Landing] tells how far it is.
type Land struct {
	Target
	EndShell bool   `json:"end_shell,omitempty"` // as in a Close; without it, a busy shell keeps the agent and its worktree
	Squash   bool   `json:"squash,omitempty"`
	Message  string `json:"message,omitempty"` // of the commits that it makes
	Keep     bool   `json:"keep,omitempty"`    // the agent and its worktree stay
	// PR pushes the branch and opens a pull request with gh, in place of merging. The agent stays.
	PR bool `json:"pr,omitempty"`
	// Tree, from a [Diff], refuses the land if the files are no longer those that were read.
	Tree string `json:"tree,omitempty"`
	// Environ is for git, its hooks and gh, as in [Spec]. Without it they get that of the agent.
	Environ []Bytes `json:"environ,omitempty"`
}

// Landed says what a land did.
type Landed struct {
	Name        string       `json:"name"`
	Branch      string       `json:"branch"`
	Base        string       `json:"base"`
	Commit      string       `json:"commit"` // the base's new one, or the one that was pushed
	Check       *CheckResult `json:"check"`  // nil if there is no check
	Step        string       `json:"step"`   // for [Undo]; empty for a pull request
	Removed     bool         `json:"removed"`
	Notes       []string     `json:"notes"` // such as why the worktree stayed
	PullRequest *PullRequest `json:"pull_request"`
}

// Rollback puts an agent's files back as they were before a turn. It interrupts an agent that is stuck. It is
// refused while any other works, outside a worktree of tiller's, and in one that another pane shares.
type Rollback struct {
	Target
	Turn int `json:"turn"`
}
