package wire

import (
	"slices"
	"time"
)

// State is what an agent is doing.
type State string

// The states.
const (
	Starting State = "starting"
	Working  State = "working"
	Waiting  State = "waiting" // a dialog needs the operator
	Idle     State = "idle"
	Done     State = "done" // idle after work, and not yet looked at
	Exited   State = "exited"
	Unknown  State = "unknown"
)

// The roles.
const (
	RoleAgent   = "agent" // it takes prose
	RoleShell   = "shell" // it runs lines: a shell or an interpreter, however it was reached
	RoleProgram = "program"
)

// Roles lists them.
var Roles = []string{RoleAgent, RoleShell, RoleProgram}

// TakesProse reports whether the pane is an agent's now. Only such a one is reached without being named.
func (a *Agent) TakesProse() bool {
	if a.Role == nil { // it has exited, or its server is older than roles
		return a.State != Exited && a.Profile != RoleShell
	}
	return *a.Role == RoleAgent
}

// Agent is a program in a pane. A value that is absent is nil. Times are UTC.
type Agent struct {
	ID         string    `json:"id"` // survives a rename and a restart
	Name       string    `json:"name"`
	Host       *string   `json:"host"`
	Project    *string   `json:"project"`
	Profile    string    `json:"profile"`
	Role       *string   `json:"role"` // of what is in the foreground
	Argv       []string  `json:"argv"`
	Cwd        string    `json:"cwd"`
	Branch     *string   `json:"branch"`
	PID        int       `json:"pid"`
	State      State     `json:"state"`
	StateSince time.Time `json:"state_since"`
	Stuck      *Stuck    `json:"stuck"`
	Dialog     *Dialog   `json:"dialog"`
	Queued     int       `json:"queued"`
	Signals    []string  `json:"signals"`
	ExitCode   *int      `json:"exit_code"`
	Signal     *string   `json:"signal"`
	Socket     *string   `json:"socket"`
	Outbox     *string   `json:"outbox"`
	Task       *string   `json:"task"`  // the latest prompt, in one line
	Doing      *string   `json:"doing"` // the running call, or the start of the answer
	Asks       *bool     `json:"asks"`  // the last answer ends in a question
	Usage      *Usage    `json:"usage"`
	Review     *Review   `json:"review"`

	// These are left out of the JSON unless they are set.
	Number      int    `json:"number,omitempty"`       // by which a console goes to it; a shell beside an agent and a pop-up have none
	Minor       bool   `json:"minor,omitempty"`        // a shell or a server: no agent has run in its pane for more than a moment
	ProjectRoot string `json:"project_root,omitempty"` // the folder that tells its project from others of that name

	Runtime    string     `json:"runtime,omitempty"` // "pty", only for a client whose Hello was not Quiet
	Parent     string     `json:"parent,omitempty"`  // the id of the agent that spawned it
	Channels   []string   `json:"channels,omitempty"`
	StaleSince *time.Time `json:"stale_since,omitempty"` // set by a console that has lost the agent's host
	Muted      bool       `json:"muted,omitempty"`
	Snoozed    bool       `json:"snoozed,omitempty"`   // the operator has put off what it needs
	WaitsFor   string     `json:"waits_for,omitempty"` // what holds up its next prompt
	HeldTill   *time.Time `json:"held_till,omitempty"` // when that is only a time
	Question   string     `json:"question,omitempty"`  // that its last answer ends in
	Origin     *Origin    `json:"origin,omitempty"`
	Changes    *Changes   `json:"changes,omitempty"`  // in a repository where some agent has a worktree
	Worktree   string     `json:"worktree,omitempty"` // a directory in another worktree of its repository, which it has moved into
	Comeback   *Comeback  `json:"comeback,omitempty"`
	Job        *Job       `json:"job,omitempty"`
	Problem    string     `json:"problem,omitempty"` // why a workflow or a restart policy has given up on it
	Beside     string     `json:"beside,omitempty"`  // the id of the agent that this shell belongs to, and closes with
	Popup      *Popup     `json:"popup,omitempty"`   // set for a pane that only a console's pop-up shows
}

// Failed reports whether the agent has exited with an error, and not in one of
// the ways that a program does when it is told to.
func (a *Agent) Failed() bool {
	if a.Signal != nil {
		return !slices.Contains([]string{"SIGTERM", "SIGHUP", "SIGINT"}, *a.Signal)
	}
	const bySignal = 128 // as a shell reports it
	return a.ExitCode != nil && !slices.Contains([]int{0, bySignal + 1, bySignal + 2, bySignal + 15}, *a.ExitCode)
}

// Stuck says why an agent is going nowhere. It is separate from the state.
type Stuck struct {
	Reason     string    `json:"reason"`
	Class      *string   `json:"class"`
	Since      time.Time `json:"since"`
	DetectedAt time.Time `json:"detected_at"`
	Evidence   string    `json:"evidence"`
	Wasted     *Wasted   `json:"wasted"`
}

// Dialog is a question that an agent is showing.
type Dialog struct {
	ID        int      `json:"id"` // counts occurrences
	Kind      string   `json:"kind"`
	Question  string   `json:"question"`
	Subject   *string  `json:"subject"`   // the command or file in question
	Truncated bool     `json:"truncated"` // a part of what it asks is cut off; see Answer.Unseen
	Options   []Option `json:"options"`

	// Excerpt is more to judge it by: some lines of a file's change, the answers on a review page, or all of a long question.
	Excerpt     string `json:"excerpt,omitempty"`
	MoreOptions bool   `json:"more_options,omitempty"` // its pane does not show them all
}

// GrantsUnseen reports whether choosing an option may allow something that is cut off. Such an Answer must be Unseen.
func (d *Dialog) GrantsUnseen(o Option) bool {
	asksLeave := d.Kind == "permission" || d.Kind == "confirm"
	return d.Truncated && asksLeave && o.Meaning != "no" && o.Meaning != "text"
}

// Option is one answer to a dialog.
type Option struct {
	N       int    `json:"n"`
	Label   string `json:"label"`
	Meaning string `json:"meaning"`

	Description string `json:"description,omitempty"`
	Ticked      *bool  `json:"ticked,omitempty"` // set if it has a tick box
}

// Explanation is an agent with the evidence for its state.
type Explanation struct {
	Agent
	Why          string   `json:"why"`
	Ended        *Stuck   `json:"ended"`     // a loop that the last turn ended in
	ResetsAt     *string  `json:"resets_at"` // when a rate limit lifts, in the agent's words
	Notes        []string `json:"notes"`     // what would make detection better
	Conversation *Pairing `json:"conversation"`
}

// Status describes a running workspace.
type Status struct {
	Workspace string `json:"workspace"`
	ServerPID int    `json:"server_pid"`
	KeeperPID int    `json:"keeper_pid"`
	Socket    string `json:"socket"`
	Version   string `json:"version"`
}
