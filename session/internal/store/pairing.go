package store

import (
	"time"

	"tiller/session/kind"
)

// Pairing ties a pane to a conversation. It has no text of that, or of what was typed.
type Pairing struct {
	kind.Store
	kind.Transcript
	Tie Tie `json:"tie,omitempty"`
	// The outermost of the agent's processes.
	PID      int   `json:"pid,omitempty"`
	Started  int64 `json:"started,omitempty"`
	OneShot  bool  `json:"one_shot,omitempty"`
	Prompted bool  `json:"prompted,omitempty"` // on its command line

	Window int64  `json:"window,omitempty"` // as its status line gave it
	Lines  []Line `json:"lines,omitempty"`  // the latest, oldest first
}

// Tie is how a conversation is known to be a pane's.
type Tie string

// The ties.
const (
	ByProcess Tie = "process"
	ByHook    Tie = "hook"
	ByCommand Tie = "command"
	ByPrompt  Tie = "prompt"
	Left      Tie = "left" // the agent has gone on to one that is not known
)

// Line is one that was entered in the pane.
type Line struct {
	At     time.Time `json:"at"`
	Prompt int       `json:"prompt,omitempty"` // its id, if it came through the queue
	// Sums are short hashes of what it may have been.
	Sums    []uint32 `json:"sums"`
	Command bool     `json:"command,omitempty"` // for the agent's program, and not for its model
	// Turn is the one that it began: 0 until that is found, and -1 if it is of another conversation.
	Turn int `json:"turn,omitempty"`
}
