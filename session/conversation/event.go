// Package conversation is what an agent was asked, did, answered and spent, in
// one form for every agent. A reader in session/kind turns a transcript, or a
// hook, into Events. A Log folds them into turns and entries, and keeps only as
// much as its bounds allow. Nothing here does I/O.
//
// It is a part of the tiller application, not an API.
package conversation

import "time"

// Kind says what an Event tells of, and so which of its fields are set.
type Kind uint8

// The kinds of event.
const (
	Prompted Kind = iota + 1 // Text, from the user; it begins a turn
	Said                     // Text, from the model
	Called                   // Call
	Returned                 // Result
	Ended                    // Outcome. Text is the error, or the answer if the agent names it
	Replied                  // Reply
	Noted                    // Text, about the conversation itself, such as a compaction
	Stated                   // Facts
)

// Event is one thing that happened. Its texts are as the agent wrote them, and not safe to show.
type Event struct {
	Kind     Kind
	At       time.Time // zero if no record has had a time yet
	Subagent string    // the id of the one that did it; empty for the agent itself
	Text     string
	Outcome  Outcome
	Call     Call
	Result   Result
	Reply    Reply
	Facts    Facts
}

// Outcome is how a turn or a call has ended.
type Outcome string

// The outcomes.
const (
	Running     Outcome = "running" // or waiting for approval, which no transcript tells apart
	Done        Outcome = "done"
	Failed      Outcome = "failed"
	Interrupted Outcome = "interrupted" // or denied
)

// Class is what kind of work a tool does.
type Class string

// The classes.
const (
	Command  Class = "command"
	Edit     Class = "edit"
	Plan     Class = "plan"
	Question Class = "question"
	Delegate Class = "delegate"
	Other    Class = "other"
)

// Call is a use of a tool.
type Call struct {
	ID      string
	Tool    string
	Class   Class
	Subject string   // the command, file or pattern
	Input   string   // whole, for a person: a command, a diff, a plan's Markdown, or else JSON
	Key     string   // equal for two calls that do the same, however the model explains them
	Files   []string // that it would change
}

// Result ends a call.
type Result struct {
	CallID  string
	Outcome Outcome
	Output  string
	Files   []string // that it changed, if that is known better than from the call
}

// Step is a call and its result.
type Step struct {
	Call
	Subagent           string
	Reply              string // the id of the reply that asked for it, as far as is known
	StartedAt, EndedAt time.Time
	Outcome            Outcome
	Output             string
}

// Tokens count each token once. Input is without the cache, and Output is with the reasoning.
type Tokens struct {
	Input      int64 `json:"input,omitempty"`
	CacheRead  int64 `json:"cache_read,omitempty"`
	CacheWrite int64 `json:"cache_write,omitempty"`
	Output     int64 `json:"output,omitempty"`
}

// AllInput is all that the model read.
func (t Tokens) AllInput() int64 { return t.Input + t.CacheRead + t.CacheWrite }

// Total is all that the model read and wrote.
func (t Tokens) Total() int64 { return t.AllInput() + t.Output }

// Plus returns the sum.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite, t.Output + u.Output}
}

// Minus returns the difference.
func (t Tokens) Minus(u Tokens) Tokens {
	return Tokens{t.Input - u.Input, t.CacheRead - u.CacheRead, t.CacheWrite - u.CacheWrite, t.Output - u.Output}
}

// Reply is one request to a model. It may be told again, and the last telling counts.
type Reply struct {
	ID     string // the same in every copy of the conversation
	Model  string
	Tokens Tokens
	Cost   float64 // in dollars, by the agent's own reckoning; 0 if it gives none
}

// Facts are what an agent states of a conversation as a whole. A zero value leaves a fact as it was.
type Facts struct {
	Title  string
	Dir    string
	Window int64   // the size of the model's context, in tokens
	Cost   float64 // in dollars, of the whole conversation so far
	Limits []Limit
	// Compacted says that the context is no longer what the last reply read.
	Compacted bool
}

// Limit is how much of a provider's allowance is used.
type Limit struct {
	Period      time.Duration
	UsedPercent float64
	ResetsAt    time.Time
}
