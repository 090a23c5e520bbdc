// Package store is what a workspace keeps on disk of its agents, and the only code that writes it.
//
// Each agent has a file, ID.json, which is replaced whole, so what is in it is
// saved as one. A long text is a file of its own in ID.texts, written once and
// before the agent's file names it, so that a save does not cost the whole queue.
//
// A save that fails leaves the last one, which must stay safe to go on from.
// So whoever accepts a prompt, types one, or ends an agent saves that first.
package store

import (
	"slices"
	"time"

	"tiller/config"
	"tiller/ptyio/keeper"
	"tiller/session/audit"
	"tiller/session/kind"
	"tiller/session/wire"
)

const agentVersion = 2

// Agent is an agent's file.
type Agent struct {
	Version int       `json:"v"`
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	Place
	// Spec has only the names of its variables. EnvChecks has a Check for each of Spec.Env.
	Spec         wire.Spec         `json:"spec"`
	EnvChecks    map[string]Check  `json:"env_checks,omitempty"`
	Parent       string            `json:"parent,omitempty"`
	Channels     []string          `json:"channels,omitempty"`
	Mailbox      config.Mailbox    `json:"mailbox"`
	FollowsAuth  bool              `json:"follows_auth,omitempty"`
	Muted        bool              `json:"muted,omitempty"`
	Driven       bool              `json:"driven,omitempty"` // it has had input or variables that may not be the operator's
	Snooze       *Snooze           `json:"snooze,omitempty"`
	Conversation kind.Conversation `json:"conversation"`
	Pairing      Pairing           `json:"pairing,omitzero"`
	Worktree     string            `json:"worktree,omitempty"` // that it has moved into
	Restarts     int               `json:"restarts,omitempty"`
	Dialogs      int               `json:"dialogs,omitempty"`
	Chatter      Chatter           `json:"chatter,omitzero"`
	Ladders      map[string]Ladder `json:"ladders,omitempty"` // by policy
	Queue        []Prompt          `json:"queue,omitempty"`
	Settled      []Prompt          `json:"settled,omitempty"` // without their texts
	Run          Run               `json:"run"`
	Ending       Ending            `json:"ending,omitempty"`

	SavedAt time.Time `json:"-"`
	// Behind says that there were later changes, which could not be saved.
	Behind bool `json:"-"`
}

// Place is how consoles list a pane. Its fields are as in wire.Agent.
type Place struct {
	Number int  `json:"number,omitempty"`
	Minor  bool `json:"minor,omitempty"`
}

// Ending is why a run is being ended. It is saved before the first signal, so
// that the next server finishes the job and does not take the exit for the agent's own.
type Ending string

// The endings.
const (
	Kill         Ending = "kill"
	Remove       Ending = "remove"
	Stop         Ending = "stop" // of the workspace; the agent can be resumed
	Restart      Ending = "restart"
	RestartFresh Ending = "restart-fresh"
)

// Run is an agent's latest process.
type Run struct {
	PID     int          `json:"pid"`
	Started int64        `json:"started,omitempty"` // tells it from a later process with that pid
	Cols    int          `json:"cols"`
	Rows    int          `json:"rows"`
	Exit    *keeper.Exit `json:"exit,omitempty"`
	Ended   bool         `json:"ended,omitempty"` // it did not exit by itself
	Dialog  *wire.Dialog `json:"dialog,omitempty"`

	LastProgram      string `json:"tenant,omitempty"`
	LastProgramAgent bool   `json:"tenant_agent,omitempty"`
	Draft            bool   `json:"draft,omitempty"` // version 1's; the recording has it now
	Answer           Text   `json:"answer,omitzero"`
	AnswerPartial    bool   `json:"answer_partial,omitempty"`
	Problem          string `json:"problem,omitempty"`

	TurnPrompt int           `json:"turn_prompt,omitempty"` // the id of the last prompt that was typed
	TurnText   Text          `json:"turn_text,omitzero"`
	TurnRow    int           `json:"turn_row"`
	TurnBegan  time.Duration `json:"turn_began,omitempty"`
}

// Terms say who sent a prompt, and when and where it may be typed.
type Terms struct {
	audit.Actor `json:"actor"`
	Interrupt   bool      `json:"interrupt,omitempty"`
	Priority    int32     `json:"priority,omitempty"` // a lower one goes first
	NotBefore   time.Time `json:"not_before,omitzero"`
	Expires     time.Time `json:"expires,omitzero"` // it is cancelled if not typed by then
	// Key makes it safe to order again, also after a crash: the key of a recent prompt leads to that one.
	Key     string `json:"key,omitempty"`
	Again   bool   `json:"-"`                  // an earlier server may have had it
	EventID string `json:"event_id,omitempty"` // of the message that it carries
	// NoShell is for words. A pane that is busy now may be back at its shell when their time comes.
	NoShell bool `json:"no_shell,omitempty"`
	// AgentOnly is for words that mean nothing to any other program.
	AgentOnly bool `json:"agent_only,omitempty"`
	// Awaited says that its sender waits to hear what became of it.
	Awaited bool `json:"awaited,omitempty"`
}

// Prompt is a prompt in a queue, or one that has left it.
type Prompt struct {
	Terms
	ID       int           `json:"id"`
	Text     Text          `json:"text"`
	QueuedAt time.Time     `json:"queued_at"`
	Status   wire.Delivery `json:"status"`           // "delivering" from just before it is
	MeantFor string        `json:"tenant,omitempty"` // the program that had the pane while it waited
	Reason   string        `json:"reason,omitempty"`
	Turn     string        `json:"turn,omitempty"`
}

// Snooze keeps an agent out of the inbox while it needs the same thing.
type Snooze struct {
	Need  string    `json:"need"`
	Until time.Time `json:"until,omitzero"`
}

// Chatter counts the rounds of an exchange that no operator has had a part in.
type Chatter struct {
	Rounds map[string]int `json:"rounds,omitempty"` // by the sender's id; replaced, never modified
	Since  time.Time      `json:"since"`
	Last   time.Time      `json:"last"`
	Spoke  int64          `json:"spoke"` // how many prompts this agent had sent at the last round
	Flag   *wire.Stuck    `json:"flag,omitempty"`
}

// Ladder is how far one policy has gone with one agent. It outlasts an
// episode, because a nudge ends the episode whether or not it has helped.
type Ladder struct {
	Step    int       `json:"step,omitempty"`
	Times   int       `json:"times,omitempty"`   // that the step has been taken
	ReadyAt time.Time `json:"ready_at,omitzero"` // the end of its cooldown
	Since   time.Time `json:"since,omitzero"`    // zero while the condition does not hold
	EndedAt time.Time `json:"ended_at,omitzero"` // when it last ceased to
	Prompt  int       `json:"prompt,omitempty"`  // which waits for a limit to lift
}

// InTurn reports whether the turn of the last prompt that was typed has yet to be seen to end.
func (a *Agent) InTurn() bool {
	return slices.ContainsFunc(a.Settled, func(p Prompt) bool { return p.ID == a.Run.TurnPrompt && p.Turn == "" })
}

// CutOff reports whether a prompt may have been typed in part.
func (a *Agent) CutOff() bool {
	return slices.ContainsFunc(a.Queue, func(p Prompt) bool { return p.Status == wire.Delivering })
}

// Restarts reports whether another run is to follow.
func (e Ending) Restarts() bool { return e == Restart || e == RestartFresh }

// interrupted reports whether an agent that is not running was cut off, and did not finish.
func (a *Agent) interrupted() bool {
	const hangUp, terminate = 128 + 1, 128 + 15 // as a shell reports them
	switch exit := a.Run.Exit; {
	case a.Spec.Job != nil: // its workflow is what is resumed
		return false
	case a.Spec.Popup != nil: // its command was for that moment
		return false
	case a.Ending != "":
		return a.Ending != Kill && a.Ending != Remove
	case exit == nil || len(a.Queue) > 0:
		return true
	case a.Run.Ended:
		return false
	default:
		return exit.Code == nil || *exit.Code == hangUp || *exit.Code == terminate
	}
}
