package wire

import "encoding/json"

// The requests, each with its payload and its result.
const (
	TypeHello      Type = "hello"           // Hello; answered by TypeHelloAck
	TypeStatus     Type = "get_status"      // none; Status
	TypeList       Type = "list_agents"     // List; Agents
	TypeSpawn      Type = "spawn_agent"     // Spawn; Agent
	TypeInput      Type = "send_input"      // SendInput; none
	TypeRead       Type = "read_screen"     // Read; Screen
	TypeWait       Type = "wait_agents"     // Wait; Waited
	TypeExplain    Type = "explain_agent"   // Target; Explanation
	TypeReport     Type = "report_status"   // Report; none
	TypeAck        Type = "ack_alert"       // Ack; Agent
	TypeRename     Type = "rename_agent"    // Rename; Agent
	TypeReset      Type = "reset_terminal"  // Target; Agent
	TypeKill       Type = "kill_agent"      // Target; Agent
	TypeRestart    Type = "restart_agent"   // Restart; Agent
	TypeRelease    Type = "release_agent"   // Target; Agent
	TypeStop       Type = "stop_workspace"  // none; none
	TypePrompt     Type = "send_prompt"     // SendPrompt; Prompt
	TypeQueue      Type = "list_prompts"    // none; Prompts
	TypeEditPrompt Type = "edit_prompt"     // EditPrompt; Prompt
	TypeAnswer     Type = "answer_dialog"   // Answer; Answered
	TypeInterrupt  Type = "interrupt_agent" // Target; Interrupted
	TypeLastAnswer Type = "read_answer"     // Target; LastAnswer
	TypeMute       Type = "mute_agent"      // Mute; Agent
	TypePulses     Type = "list_pulses"     // none; Pulses
	TypeLog        Type = "read_log"        // ReadLog; Interventions
	TypePing       Type = "ping"            // none; Pong
	TypeAttach     Type = "attach"          // Attach; Attached
	TypeShowView   Type = "show_view"       // View; none
)

// Target names one agent, by id if that is set.
type Target struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
}

// Agent returns the target of any request that embeds one.
func (t Target) Agent() Target { return t }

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
	Prompt  string `json:"prompt,omitempty"`  // queued as its first

	Project string  `json:"project,omitempty"` // in place of the name of its git work tree
	Origin  *Origin `json:"origin,omitempty"`
	Job     *Job    `json:"job,omitempty"`
	Restart string  `json:"restart,omitempty"` // after it exits by itself: "on-failure" or "always"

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
