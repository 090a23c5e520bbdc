package wire

import (
	"cmp"
	"time"
)

// The requests about conversations that agents have stored.
var (
	ReqEarlier  = Request[ListEarlier, EarlierList]{"list_conversations", Anyone, Repeatable}
	ReqContinue = Request[Continue, Agent]{"continue_conversation", ByRight, Once}
	ReqFork     = Request[Fork, Agent]{"fork_agent", ByRight, Once}
)

// ListEarlier asks for the conversations of a directory's repository, with all its worktrees.
type ListEarlier struct {
	Dir Bytes `json:"dir,omitempty"` // as a Spec's Cwd
	// Environ and Env are as a Spec's, and say where the agents' stores are.
	Environ []Bytes `json:"environ,omitempty"`
	Env     []Bytes `json:"env,omitempty"`
	Limit   int     `json:"limit,omitempty"` // at most 1,000, which is the default
}

// EarlierList has the latest first.
type EarlierList struct {
	Conversations []Earlier `json:"conversations"`
	More          bool      `json:"more"`
}

// Earlier is a conversation that an agent has stored.
type Earlier struct {
	ID        string    `json:"id"`
	Profile   string    `json:"profile"`
	Title     string    `json:"title"` // the agent's own, or else the first prompt
	Dir       string    `json:"dir"`
	UpdatedAt time.Time `json:"updated_at"`
	Open      bool      `json:"open"`  // a live process is writing it, or may be
	Agent     *string   `json:"agent"` // the pane that has it open
}

// Continue starts an agent in an earlier conversation of the repository of the Spec's
// directory, and in that conversation's own directory. The Spec needs no command.
type Continue struct {
	Conversation string `json:"conversation"` // its id, or a start that no other has
	Agent        Spec   `json:"agent"`
}

// Fork starts an agent like the target, in a copy of its conversation.
type Fork struct {
	Target
	To string `json:"to,omitempty"` // the new one's name
}

// Comeback says what a restart, a resume or a fork has come back to.
type Comeback struct {
	Conversation *string `json:"conversation"`   // as a Revival's
	Note         string  `json:"note,omitempty"` // what is not as it was
}

// Dir returns the directory in which the agent works.
func (a *Agent) Dir() string { return cmp.Or(a.Worktree, a.Cwd) }
