package wire

import "fmt"

// The requests about the operator's shells.
var (
	ReqShell     = Request[OpenShell, Agent]{"open_shell", Operator, Once}
	ReqShellJobs = Request[ListShellJobs, ShellJobs]{"list_shell_jobs", Anyone, Repeatable}
	ReqWhose     = Request[Process, Whose]{"whose_process", Anyone, Repeatable}
	ReqClose     = Request[Close, Agent](ReqRelease) // with all of its payload
)

// OpenShell starts the shell that SHELL names, in the directory where an agent works.
type OpenShell struct {
	Target // with none, the shell opens in Cwd
	// Beside makes it that agent's. An agent has one such shell, and a second request returns the first.
	Beside bool `json:"beside,omitempty"`
	// Popup has it run one command, in a pane that only a console's pop-up shows.
	Popup *Popup `json:"popup,omitempty"`

	// These are as in a Spec.
	Cwd     Bytes   `json:"cwd,omitempty"`
	Environ []Bytes `json:"environ,omitempty"`
	Cols    int     `json:"cols,omitempty"`
	Rows    int     `json:"rows,omitempty"`
}

// Popup is one of the operator's own commands.
type Popup struct {
	Run    string `json:"run"` // a line for the shell
	Title  string `json:"title"`
	Width  int    `json:"width"` // in hundredths of the window
	Height int    `json:"height"`
}

// Close is a request that takes an agent away, and the shell beside it too.
type Close struct {
	Target
	// EndShell agrees to end what runs in that shell. Without it, a busy shell has the request refused.
	EndShell bool `json:"end_shell,omitempty"`
}

// ListShellJobs asks about the shell beside an agent.
type ListShellJobs struct {
	Target
	// Worktree adds the other shells that the operator has opened in its worktree, which a land or a discard closes too.
	Worktree bool `json:"worktree,omitempty"`
}

// ShellJobs is what runs in the shells that close with an agent.
type ShellJobs struct {
	Shell string   `json:"shell"` // the name of the first job's; empty if there is none
	Jobs  []string `json:"jobs"`  // the start of each one's command line
}

// String words the jobs, of which there must be some.
func (s ShellJobs) String() string {
	more := ""
	if len(s.Jobs) > 1 {
		more = fmt.Sprintf(" and %d more", len(s.Jobs)-1)
	}
	return fmt.Sprintf("the shell %s is running `%s`%s", s.Shell, s.Jobs[0], more)
}

// Process is one on the server's machine.
type Process struct {
	PID int `json:"pid"`
}

// Whose says whether a process is a command that the operator has typed in a shell of the workspace.
type Whose struct {
	Shell Target `json:"shell"` // empty if it is not
}
