package wire

import "encoding/json"

// Target names one agent, by id if that is set.
type Target struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
}

// Agent returns the target of any request that embeds one.
func (t Target) Agent() Target { return t }

// SetAgent changes the target of any request that embeds one.
func (t *Target) SetAgent(to Target) { *t = to }

// List asks for the agents that match a selector: a name, "all", "state:S",
// "stuck:any", "stuck:REASON" or "project:P", or several joined by commas.
// The empty selector matches every agent.
type List struct {
	Select string `json:"select,omitempty"`
	Caller string `json:"caller,omitempty"` // the id of the agent that asks, which "all" leaves out
	Strict bool   `json:"strict,omitempty"` // fail on a name that no agent has
}

// Agents are in the order of their creation.
type Agents struct {
	Agents []Agent `json:"agents"`
}

// Spawn starts an agent.
type Spawn struct {
	Agent       Spec   `json:"agent"`
	InitialTask string `json:"initial_task,omitempty"` // Agent Relay's name for Spec.Prompt
}

// Spec says how to start an agent.
type Spec struct {
	Name string  `json:"name,omitempty"` // made from the program's name if empty
	CLI  Bytes   `json:"cli"`            // the program, looked up on the PATH of its own environment
	Args []Bytes `json:"args,omitempty"`
	Cwd  Bytes   `json:"cwd"` // if relative, to that of Defaults or else the home folder

	// Environ is the caller's environment. The agent gets it without the
	// markers of an enclosing agent or multiplexer, then [env] of the
	// settings, then Env. Both hold NAME=value.
	Environ []Bytes `json:"environ,omitempty"`
	Env     []Bytes `json:"env,omitempty"`

	Cols    int    `json:"cols,omitempty"`
	Rows    int    `json:"rows,omitempty"`
	Profile string `json:"profile,omitempty"` // pins detection
	Role    string `json:"role,omitempty"`    // pins that of whatever runs in the pane, but for an interactive shell
	Prompt  string `json:"prompt,omitempty"`  // queued as its first
	Check   string `json:"check,omitempty"`   // the shell command that says its work is good, in place of that of the settings

	Project string  `json:"project,omitempty"` // in place of the name of its repository
	Origin  *Origin `json:"origin,omitempty"`
	Attempt string  `json:"attempt,omitempty"` // the same for rival attempts at one task, which are not warned of each other's changes
	Job     *Job    `json:"job,omitempty"`
	Restart string  `json:"restart,omitempty"` // after it exits by itself: "on-failure" or "always"

	ProjectRoot Bytes `json:"project_root,omitempty"` // found from Origin or Cwd if it is empty

	// These are set by an [OpenShell], and ignored in any other request.
	Beside    string `json:"beside,omitempty"`
	Popup     *Popup `json:"popup,omitempty"`
	Transient bool   `json:"transient,omitempty"` // its pane closes when it exits

	Channels []string `json:"channels,omitempty"` // whose messages it gets; with none, every channel's
	Runtime  string   `json:"runtime,omitempty"`  // "pty", which is the only one
}

// Read asks for an agent's screen.
type Read struct {
	Target
	History bool `json:"history,omitempty"`
}

// Wait blocks until any of the agents, or all of them, meets a condition.
type Wait struct {
	IDs       []string `json:"ids"`
	For       []string `json:"for,omitempty"`   // states, or "stuck"; "idle" also matches done
	Match     string   `json:"match,omitempty"` // a regular expression for the screen and what scrolls off it
	All       bool     `json:"all,omitempty"`
	TimeoutMS int64    `json:"timeout_ms,omitempty"`
}

// Waited lists the agents that met a condition.
type Waited struct {
	Agents []Met `json:"agents"`
}

// Met is an agent and the condition that it met.
type Met struct {
	Agent
	Why   string  `json:"why"`   // a state, "stuck" or "match"
	Match *string `json:"match"` // the text that matched
}

// Report is an agent's own word on its status: either a state or a hook's payload.
type Report struct {
	Target
	State   string          `json:"state,omitempty"` // empty takes back the last report
	Class   string          `json:"class,omitempty"`
	Message string          `json:"message,omitempty"`
	Hook    json.RawMessage `json:"hook,omitempty"`
	// StatusLine is what an agent has given the command of its status line.
	StatusLine json.RawMessage `json:"status_line,omitempty"`
}

// Ack takes an agent out of the inbox until it needs something else, or for a time if ForMS is set.
type Ack struct {
	Target
	ForMS int64 `json:"for_ms,omitempty"`
}

// Rename gives an agent a new name.
type Rename struct {
	Target
	To string `json:"to"`
}
