package wire

import "time"

// MaxPrompt is the longest prompt in bytes.
const MaxPrompt = 1 << 20

// Until is how long a SendPrompt request waits for its reply.
type Until string

// With neither of these, the reply comes once the prompt is delivered or something holds it up.
const (
	UntilDelivered Until = "delivered"
	UntilDone      Until = "done" // the end of the turn that the prompt began
)

// SendPrompt queues text for an agent, to be typed and submitted when it is safe.
type SendPrompt struct {
	Target
	Text      string `json:"text"`
	Interrupt bool   `json:"interrupt,omitempty"` // stop its turn, and go ahead of the queue
	Until     Until  `json:"until,omitempty"`
	TimeoutMS int64  `json:"timeout_ms,omitempty"` // then it is cancelled, if not yet typed
	Priority  int32  `json:"priority,omitempty"`   // a lower one goes first
	// Expires, by the server's clock, takes the place of TimeoutMS, which counts only from when the request is read.
	Expires time.Time `json:"expires,omitzero"`
	// NoShell is for words, which must not run as a command: it fails if the pane is at a shell when its time comes.
	NoShell bool `json:"no_shell,omitempty"`
	// AgentOnly is for a pane that was not named: the prompt is typed only at an agent.
	AgentOnly bool `json:"agent_only,omitempty"`
	// Key makes it safe to send again: with the key of a recent prompt, the reply is about that one.
	Key string `json:"key,omitempty"`
	// Again marks such a repeat. It is refused if the server cannot know what became of the first.
	Again bool `json:"again,omitempty"`
}

// Delivery is what became of a prompt.
type Delivery string

// The deliveries.
const (
	Queued     Delivery = "queued"
	Delivering Delivery = "delivering"
	Delivered  Delivery = "delivered"
	Uncertain  Delivery = "uncertain" // it may have been submitted; it is never typed again
	Failed     Delivery = "failed"    // it was not submitted
	Cancelled  Delivery = "cancelled"
	Expired    Delivery = "expired"
)

// Prompt is a prompt and its receipt.
type Prompt struct {
	ID       int       `json:"id"`
	AgentID  string    `json:"agent_id"`
	Name     string    `json:"name"`
	Text     string    `json:"text"`
	By       string    `json:"by"`
	QueuedAt time.Time `json:"queued_at"`
	Status   Delivery  `json:"status"`
	Reason   *string   `json:"reason"` // what it waits for, or what went wrong

	// With UntilDone: how its turn ended (done, waiting, stuck, exited or
	// timeout), and the answer if it is done.
	Turn   *string `json:"turn"`
	Answer *string `json:"answer"`
	// Partial says that the answer was read from a screen which its start may have left.
	Partial bool `json:"partial,omitempty"`
}

// Prompts are in the order of their agents, and then of their delivery.
type Prompts struct {
	Prompts []Prompt `json:"prompts"`
}

// EditPrompt gives a queued prompt new text, or cancels it.
type EditPrompt struct {
	ID     int    `json:"id"`
	Text   string `json:"text,omitempty"`
	Cancel bool   `json:"cancel,omitempty"`
}

// Verdict is a kind of answer to a dialog.
type Verdict string

// The kinds of answer.
const (
	Approve Verdict = "approve" // the one-time yes of a permission dialog
	Deny    Verdict = "deny"
	Choose  Verdict = "choose" // the option that Value names, by number, label or meaning
	Write   Verdict = "write"  // Value, in the operator's own words
)

// Answer answers a dialog. If Dialog is set and is not the id of the one on
// the screen, nothing is typed.
type Answer struct {
	Target
	Dialog  int     `json:"dialog,omitempty"`
	Verdict Verdict `json:"verdict"`
	Value   string  `json:"value,omitempty"`
	// Unseen lets the answer be a yes although the dialog is Truncated.
	Unseen bool `json:"unseen,omitempty"`
}

// Answered says what was answered.
type Answered struct {
	Name      string  `json:"name"`
	Dialog    Dialog  `json:"dialog"`
	Option    *Option `json:"option"`
	Confirmed bool    `json:"confirmed"` // the dialog was seen to close, or the tick to change
}

// Interrupted says what came of an interrupt.
type Interrupted struct {
	Name      string `json:"name"`
	Typed     bool   `json:"typed"`     // false if it was not working
	Confirmed bool   `json:"confirmed"` // it is not working now
}

// LastAnswer is what an agent said in its last finished turn.
type LastAnswer struct {
	Text    string `json:"text"`
	Source  string `json:"source,omitempty"`  // SourceTranscript, SourceHooks or SourceScreen
	Partial bool   `json:"partial,omitempty"` // its start may have left the screen
}

// Mute turns an agent's notifications off, or on again.
type Mute struct {
	Target
	Off bool `json:"off,omitempty"`
}

// Pulse is a glance at an agent.
type Pulse struct {
	ID   string `json:"id"`
	Line string `json:"line"` // the last that says something
	// Progress has a value from 0 to 5 for each five seconds, oldest first: in
	// how many of them the agent showed something new.
	Progress []int `json:"progress"`
}

// Pulses are in the order of the agents' creation.
type Pulses struct {
	Pulses []Pulse `json:"pulses"`
}

// Intervention is an entry of the audit log.
type Intervention struct {
	V       int       `json:"v"`
	TS      time.Time `json:"ts"`
	AgentID string    `json:"agent_id"`
	Name    string    `json:"name"`
	Action  string    `json:"action"`
	By      string    `json:"by"`
	Why     string    `json:"why"`     // a policy's reason, or the state that the agent was in
	Detail  string    `json:"detail"`  // the prompt, or the question and its answer
	Outcome string    `json:"outcome"` // "ok", a prompt's status, or an error
}

// ReadLog asks for the interventions on the agents that have, or have had, some names. With none it asks for all.
type ReadLog struct {
	Names []string `json:"names,omitempty"`
}

// Interventions are oldest first.
type Interventions struct {
	Entries []Intervention `json:"entries"`
}
