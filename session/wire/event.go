package wire

import "time"

// Attach makes a connection a console, to which the server sends events.
type Attach struct {
	AuthSocket Bytes `json:"auth_socket,omitempty"` // the console's SSH_AUTH_SOCK, for panes to follow
	ReadOnly   bool  `json:"read_only,omitempty"`   // as in Defaults; its views also resize nothing
}

// Arrangement is how a console shows the workspace. The server keeps the last
// one, so that the next console finds every pane at the size that it has.
type Arrangement struct {
	Layout  string `json:"layout,omitempty"` // empty until a console has been attached
	Zoom    bool   `json:"zoom,omitempty"`
	Sidebar bool   `json:"sidebar,omitempty"`
	Focus   string `json:"focus,omitempty"` // an agent's id
	// Own is kept apart from the rest: a view replaces it only by differing from that console's last, and never by nil.
	Own *Layouts `json:"own,omitempty"`
}

// Attached is what a new console starts from.
type Attached struct {
	Arrangement
	ReadOnly  bool      `json:"read_only,omitempty"` // as asked, or because the client is an agent
	Version   string    `json:"version"`             // of the server
	LastUsed  time.Time `json:"last_used,omitzero"`  // when the operator was last at a console
	Resumable []string  `json:"resumable,omitempty"` // names
}

// View says what a console shows now.
type View struct {
	Arrangement
	Panes   []Pane `json:"panes"`
	Active  bool   `json:"active,omitempty"`  // the console's terminal has the focus
	Looking bool   `json:"looking,omitempty"` // and the operator has just used it

	// The default colours of the console's terminal, if known.
	Foreground Color `json:"foreground,omitempty"`
	Background Color `json:"background,omitempty"`
}

// Pane asks for an agent's frames, and gives its terminal a size unless that is zero.
type Pane struct {
	ID   string `json:"id"`
	Cols int    `json:"cols"`
	Rows int    `json:"rows"`
}

// Kind says what an event reports.
type Kind string

// The kinds of event.
const (
	KindRoster    Kind = "roster"    // Roster
	KindFrame     Kind = "frame"     // ID and Frame
	KindClipboard Kind = "clipboard" // ID and Text: an agent copied it
	KindNotice    Kind = "notice"    // Text, and ID if it is about an agent
	KindNotify    Kind = "notify"    // ID, Title and Text: for the bell and the terminal's own notification
	KindStopped   Kind = "stopped"   // the workspace has ended; sent to every connection

	// A client that has lost its server tells its own reader, and then that it has one again.
	KindReconnecting Kind = "reconnecting"
	KindReconnected  Kind = "reconnected"
)

// Event is something that the server says unasked. Its Kind says which other
// fields are set. Rosters and frames give the latest state: a client that reads
// slowly gets fewer of them.
type Event struct {
	Kind Kind `json:"kind"`
	// Seq rises through a workspace's events. What a subscriber is sent from a
	// recording, and a console's own events, repeat an earlier one.
	Seq  uint64    `json:"seq"`
	TS   time.Time `json:"ts"`
	ID   string    `json:"id,omitempty"`
	Name string    `json:"name,omitempty"`

	Roster *Roster `json:"roster,omitempty"`
	Frame  *Frame  `json:"frame,omitempty"`
	Title  string  `json:"title,omitempty"`
	Text   Bytes   `json:"text,omitempty"`

	Stream   string  `json:"stream,omitempty"`
	Chunk    string  `json:"chunk,omitempty" plain:"exact"`
	ChunkB64 []byte  `json:"chunk_b64,omitempty"` // only if the chunk is not UTF-8
	Offset   int64   `json:"offset,omitempty"`    // the bytes that the agent has written, to the chunk's end
	Missed   *Missed `json:"missed,omitempty"`

	Runtime      string `json:"runtime,omitempty"`
	CLI          string `json:"cli,omitempty"`
	PID          int    `json:"pid,omitempty"`
	Parent       string `json:"parent,omitempty"`
	RestartCount int    `json:"restart_count,omitempty"`
	Code         *int   `json:"code,omitempty"`
	Signal       string `json:"signal,omitempty"`

	State    State   `json:"state,omitempty"`
	Previous string  `json:"previous,omitempty"`
	Dialog   *Dialog `json:"dialog,omitempty"`
	Stuck    *Stuck  `json:"stuck,omitempty"`
	Reason   string  `json:"reason,omitempty"`

	DeliveryID string   `json:"delivery_id,omitempty"` // the prompt's id
	EventID    string   `json:"event_id,omitempty"`    // the message's
	Status     Delivery `json:"status,omitempty"`
	From       string   `json:"from,omitempty"`
	Target     string   `json:"target,omitempty"`
	Body       string   `json:"body,omitempty"`
	ThreadID   string   `json:"thread_id,omitempty"`

	RunID int   `json:"run_id,omitempty"`
	Run   *Run  `json:"run,omitempty"`
	Step  *Step `json:"step,omitempty"`

	Tasks *TaskCounts `json:"tasks,omitempty"`
}

// Roster is a change to the set of agents.
type Roster struct {
	Order   []string `json:"order"`   // the ids of all agents, oldest first
	Changed []Agent  `json:"changed"` // those that differ from the last roster
}
