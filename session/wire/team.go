package wire

import "time"

// The kinds of event about workflows.
const (
	KindRun  Kind = "run"  // RunID and Run: it has started, ended or come to a preflight check
	KindStep Kind = "step" // RunID and Step
)

// StartRun starts a workflow.
type StartRun struct {
	File    Bytes      `json:"file"` // absolute; the server takes its text from Source
	Source  Bytes      `json:"source"`
	Name    string     `json:"name,omitempty"` // of one of the file's workflows; the first if empty
	Cwd     Bytes      `json:"cwd"`
	Vars    []Variable `json:"vars,omitempty"`
	Environ []Bytes    `json:"environ,omitempty"` // as in Spec
}

// Variable is the value of a {{name}}. The last of a name counts.
type Variable struct {
	Name  string `json:"name"`
	Value Bytes  `json:"value"`
}

// RunID names a run.
type RunID struct {
	ID int `json:"id"`
}

// ResumeRun goes on with a run that failed or was cancelled. Steps that have
// completed, which are told by their names, are not repeated. The workflow is
// read from its file again, if that is still there.
type ResumeRun struct {
	RunID
	Vars    []Variable `json:"vars,omitempty"` // are added to its variables
	Environ []Bytes    `json:"environ,omitempty"`
}

// Progress is the state of a run or of a step.
type Progress string

// The states of progress. A run is never pending or skipped.
const (
	ProgressPending   Progress = "pending"
	ProgressRunning   Progress = "running"
	ProgressCompleted Progress = "completed"
	ProgressFailed    Progress = "failed"
	ProgressSkipped   Progress = "skipped"
	ProgressCancelled Progress = "cancelled"
)

// Run is a run of a workflow.
type Run struct {
	ID        int        `json:"id"`
	Name      string     `json:"name"`
	File      Bytes      `json:"file"`
	Cwd       Bytes      `json:"cwd"`
	State     Progress   `json:"state"`
	Detail    *string    `json:"detail"` // the preflight check in hand, or why it ended badly
	StartedAt time.Time  `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at"`
	Steps     []Step     `json:"steps"`
}

// Count returns how many of the run's steps are in a state.
func (r *Run) Count(state Progress) (n int) {
	for _, s := range r.Steps {
		if s.State == state {
			n++
		}
	}
	return n
}

// Step is a step of a run.
type Step struct {
	Name      string     `json:"name"`
	Type      string     `json:"type"` // agent, deterministic or worktree
	DependsOn []string   `json:"depends_on"`
	State     Progress   `json:"state"`
	Detail    *string    `json:"detail"`    // what it waits for, or what went wrong
	NeedsYou  bool       `json:"needs_you"` // it is running, and waiting or stuck
	Attempt   int        `json:"attempt"`   // from 1; 0 before the first
	Attempts  int        `json:"attempts"`  // that it is allowed
	AgentID   *string    `json:"agent_id"`  // of its latest pane, which may have been removed
	ExitCode  *int       `json:"exit_code"`
	StartedAt *time.Time `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at"`
}

// ListRuns asks for every run, unless one of its fields is set.
type ListRuns struct {
	ID      int  `json:"id,omitempty"`
	Current bool `json:"current,omitempty"` // those that are running, and the one that ended last
}

// Runs are oldest first.
type Runs struct {
	Runs []Run `json:"runs"`
}

// ReadStep asks for a step's output.
type ReadStep struct {
	RunID
	Step string `json:"step"`
}

// StepOutput is what a command printed on standard output, or what an agent answered.
type StepOutput struct {
	Text Bytes `json:"text"`
}

// Origin is the entry of a project's file that an agent was started from.
type Origin struct {
	File  Bytes  `json:"file"`
	Entry string `json:"entry"`
}

// Job marks a pane that a workflow has started.
type Job struct {
	Run   int    `json:"run"`
	Tag   string `json:"tag"`             // tells it from every other
	Title string `json:"title,omitempty"` // what it runs, where argv is only tiller's wrapper
}

// Changes sums up an agent's diff.
type Changes struct {
	Files    int       `json:"files"`
	Added    int       `json:"added"`
	Removed  int       `json:"removed"`
	Overlaps []Overlap `json:"overlaps"`
}

// Overlap lists files that another agent has changed too, in another checkout, or that the base has. Then Name is the base's.
type Overlap struct {
	Name  string   `json:"name"`
	Files []string `json:"files"`
}

// ReadDiff asks for an agent's diff.
type ReadDiff struct {
	Target
	// Whole asks for a patch that git can apply: it has the contents of binary
	// files, and one that is too long is refused, not cut.
	Whole bool `json:"whole,omitempty"`
	// With neither of these, it is the whole branch.
	Turn   int  `json:"turn,omitempty"`   // only what that turn changed; see [Snapshots]
	Unseen bool `json:"unseen,omitempty"` // only what has changed since [MarkSeen]; before that, the whole branch
}

// Diff is how an agent's checkout differs from its base.
type Diff struct {
	Root      string        `json:"root"`
	Base      string        `json:"base"` // a branch, a commit or HEAD
	Files     []ChangedFile `json:"files"`
	Overlaps  []Overlap     `json:"overlaps"`
	Patch     Bytes         `json:"patch" plain:"exact"`
	Truncated bool          `json:"truncated"`
	Tree      string        `json:"tree,omitempty"` // git's id for the files on the new side
}

// ChangedFile is a file of a diff. A binary one has no lines.
type ChangedFile struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}

// RemoveWorktree removes a worktree that tiller made, unless it holds work or is in use. [Undo] brings it back.
type RemoveWorktree struct {
	Path Bytes `json:"path"`
}

// RemoveWorktrees is [RemoveWorktree] for several, which make one [UndoStep] in each repository.
type RemoveWorktrees struct {
	Paths []Bytes `json:"paths"`
	// Sweep says that nobody chose these one by one, so those that a failed or
	// cancelled workflow would need to be resumed are kept too.
	Sweep bool `json:"sweep,omitempty"`
}

// Removals are in the order of the request's paths.
type Removals struct {
	Worktrees []Removal `json:"worktrees"`
}

// Removal is what became of a worktree.
type Removal struct {
	Path Bytes  `json:"path"`
	Kept *Error `json:"kept"` // why; nil if it was removed

	Warning string `json:"warning,omitempty"` // its teardown command has failed
}

// UndoKind is what an [UndoStep] did. Later versions may have more.
type UndoKind string

// The kinds of step.
const (
	UndoRemoval  UndoKind = "remove_worktrees" // of one or more
	UndoLand     UndoKind = "land"
	UndoDiscard  UndoKind = "discard"
	UndoRollback UndoKind = "rollback"
)

// UndoStep is something done to a repository that can be taken back.
type UndoStep struct {
	ID         string            `json:"id"`
	Kind       UndoKind          `json:"kind"`
	Repository Bytes             `json:"repository"`
	At         time.Time         `json:"at"`
	ExpiresAt  time.Time         `json:"expires_at"`
	Bytes      int64             `json:"bytes"` // that it holds on disk
	Worktrees  []RemovedWorktree `json:"worktrees"`
	Did        string            `json:"did"`     // in a few words, such as "landed tiller/api on main"
	Problem    *string           `json:"problem"` // why a land or a rollback cannot be taken back as things stand

	Warning string `json:"warning,omitempty"` // in the reply to a discard: the teardown command has failed
}

// RemovedWorktree is a worktree that an [UndoStep] would bring back.
type RemovedWorktree struct {
	Path    Bytes   `json:"path"`
	Branch  string  `json:"branch"`
	Commit  string  `json:"commit"`  // its HEAD
	Files   Bytes   `json:"files"`   // where they are now; empty if none are aside
	Problem *string `json:"problem"` // why it cannot come back as things stand
}

// ListUndo asks what can be taken back.
type ListUndo struct {
	Dir Bytes `json:"dir,omitempty"` // absolute; if it is in a repository, only that one's steps are listed
}

// UndoSteps are newest first.
type UndoSteps struct {
	Steps []UndoStep `json:"steps"`
}

// Undo takes back a step. What cannot come back stays in the step, and the error says why.
type Undo struct {
	Dir Bytes  `json:"dir,omitempty"` // absolute, and in the repository; needed unless there is an ID
	ID  string `json:"id,omitempty"`  // the repository's last step if empty
}

// PurgeUndo deletes for good what steps hold.
type PurgeUndo struct {
	IDs []string `json:"ids"`
}
