package wire

import "time"

// The requests about what agents were asked, did, answered and spent.
var (
	ReqTurns        = Request[ReadTurns, Turns]{"list_turns", Anyone, Repeatable}
	ReqConversation = Request[ReadConversation, Conversation]{"read_conversation", Anyone, Repeatable}
	ReqUsage        = Request[ReadUsage, Spending]{"read_usage", Anyone, Repeatable}
)

// SignalTranscript is among the signals of an agent whose own transcript is being read.
const SignalTranscript = "transcript"

// Where an answer or a turn was read.
const (
	SourceTranscript = "transcript"
	SourceHooks      = "hooks"
	SourceScreen     = "screen"
)

// Pairing is the conversation that an agent is known to be in.
type Pairing struct {
	ID   string  `json:"id"`
	Path *string `json:"path"` // of its transcript, once there is one
	Why  string  `json:"why"`  // how it is known
}

// Usage is what an agent or a turn has spent, with its subagents.
type Usage struct {
	InputTokens   int64    `json:"input_tokens"`  // with those from the cache
	OutputTokens  int64    `json:"output_tokens"` // with the reasoning
	ContextTokens *int64   `json:"context_tokens"`
	ContextWindow *int64   `json:"context_window"`
	CostUSD       *float64 `json:"cost_usd"`
	// UnpricedTokens are those that a CostUSD leaves out, as they have no price.
	UnpricedTokens int64 `json:"unpriced_tokens,omitempty"`
}

// ContextShare returns how much of the context is in use, from 0 to 1.
func (u *Usage) ContextShare() (share float64, known bool) {
	if u == nil || u.ContextTokens == nil || u.ContextWindow == nil || *u.ContextWindow <= 0 {
		return 0, false
	}
	return min(1, float64(*u.ContextTokens)/float64(*u.ContextWindow)), true
}

// NearlyFull reports whether the agent will soon have to compact its context.
func (u *Usage) NearlyFull() bool {
	const nearly = 0.8
	share, _ := u.ContextShare()
	return share >= nearly
}

// ReadTurns asks for the latest turns of an agent's conversation.
type ReadTurns struct {
	Target
	Before int `json:"before,omitempty"` // only those with a lower N
}

// Turns are oldest first. There are earlier ones to ask for if More is set.
type Turns struct {
	Turns  []Turn `json:"turns"`
	More   bool   `json:"more,omitempty"`
	Source string `json:"source"`
}

// Turn is the stretch from a prompt to the agent's rest.
type Turn struct {
	N           int        `json:"n"`
	Prompt      string     `json:"prompt"`
	Answer      *string    `json:"answer"`  // nil unless it is done
	Asks        bool       `json:"asks"`    // the answer ends in a question
	Outcome     string     `json:"outcome"` // running, done, failed or interrupted
	StartedAt   time.Time  `json:"started_at"`
	EndedAt     *time.Time `json:"ended_at"`
	Calls       int        `json:"calls"`
	FailedCalls int        `json:"failed_calls"`
	Files       []string   `json:"files"` // that its edits changed; what a command changes is not known
	Usage       *Usage     `json:"usage"`
}

// ReadConversation asks for a page of an agent's conversation: the latest entries that fit.
type ReadConversation struct {
	Target
	Before int `json:"before,omitempty"` // only those with a lower N
	After  int `json:"after,omitempty"`  // only those with a higher N
}

// Conversation is a page of one, oldest first. There are earlier entries to ask for if More is set.
type Conversation struct {
	ID      string `json:"id"` // the agent's own; when it changes, the numbers begin again
	Title   string `json:"title"`
	Source  string `json:"source"`
	Count   int    `json:"count"` // of all its entries
	Entries []Part `json:"entries"`
	More    bool   `json:"more,omitempty"`
	// Open has the calls without a result, with those of subagents. Awaiting is the
	// one of them that the agent's dialog is about, if that can be told.
	Open     []Call `json:"open"`
	Awaiting *Call  `json:"awaiting"`
}

// The kinds of part.
const (
	PartPrompt = "prompt"
	PartText   = "text" // the model's, in Markdown
	PartCall   = "call"
	PartNote   = "note" // an error, an interruption or a compaction
)

// Part is one entry of a conversation. Only a call that is running changes later.
type Part struct {
	N    int       `json:"n"`
	Turn int       `json:"turn"`
	Kind string    `json:"kind"`
	At   time.Time `json:"at"`
	Text string    `json:"text,omitempty"`
	Call *Call     `json:"call,omitempty"`
}

// Call is a use of a tool, and its result.
type Call struct {
	Tool string `json:"tool"`
	// Class says what Input is: "command" a shell's line, "edit" a diff, "plan"
	// Markdown, and "question", "delegate" or "other" JSON or the agent's own script.
	Class    string   `json:"class"`
	Title    string   `json:"title"` // one line
	Input    string   `json:"input"`
	Outcome  string   `json:"outcome"` // running, done, failed or interrupted
	Output   string   `json:"output"`
	Files    []string `json:"files,omitempty"`
	Subagent string   `json:"subagent,omitempty"`
}

// ReadUsage asks what the agents that match a selector have spent. With none, removed agents count too.
type ReadUsage struct {
	List
	Since time.Time `json:"since,omitzero"`
}

// Spending is what has been spent, with each reply of a model counted once.
type Spending struct {
	Agents   []AgentUsage   `json:"agents"`
	Projects []ProjectUsage `json:"projects"`
	Total    Usage          `json:"total"`
	Limits   []Limit        `json:"limits"`
}

// AgentUsage is one agent's part.
type AgentUsage struct {
	ID      string  `json:"id"`
	Name    string  `json:"name"`
	Host    *string `json:"host"`
	Project *string `json:"project"`
	Profile string  `json:"profile"`
	Removed bool    `json:"removed,omitempty"`
	Usage
}

// ProjectUsage is one project's part.
type ProjectUsage struct {
	Project *string `json:"project"`
	Usage
}

// Limit is how much of a provider's allowance is used, as an agent last told.
type Limit struct {
	Agent         string     `json:"agent"` // its name
	Profile       string     `json:"profile"`
	WindowMinutes int        `json:"window_minutes"`
	UsedPercent   float64    `json:"used_percent"`
	ResetsAt      *time.Time `json:"resets_at"`
}

// Add counts one more agent, in its project and in the total.
func (s *Spending) Add(a AgentUsage) {
	s.Agents = append(s.Agents, a)
	s.Total.add(a.Usage)
	for i, p := range s.Projects {
		if p.Project == a.Project || p.Project != nil && a.Project != nil && *p.Project == *a.Project {
			s.Projects[i].add(a.Usage)
			return
		}
	}
	p := ProjectUsage{Project: a.Project}
	p.add(a.Usage)
	s.Projects = append(s.Projects, p)
}

func (u *Usage) add(more Usage) {
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.UnpricedTokens += more.UnpricedTokens
	switch {
	case more.CostUSD == nil:
	case u.CostUSD == nil:
		u.CostUSD = new(*more.CostUSD)
	default:
		u.CostUSD = new(*u.CostUSD + *more.CostUSD)
	}
}
