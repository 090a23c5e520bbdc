package wire

import "time"

// Attach makes a connection a console, to which the server sends events.
type Attach struct {
	AuthSocket Bytes `json:"auth_socket,omitempty"` // the console's SSH_AUTH_SOCK, for panes to follow
}

// Arrangement is how a console shows the workspace. The server keeps the last
// one, so that the next console finds every pane at the size that it has.
type Arrangement struct {
	Layout  string `json:"layout,omitempty"` // empty until a console has been attached
	Zoom    bool   `json:"zoom,omitempty"`
	Sidebar bool   `json:"sidebar,omitempty"`
	Focus   string `json:"focus,omitempty"` // an agent's id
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
	KindStopped   Kind = "stopped"   // the workspace has ended
)

// Event is something that the server says unasked. Rosters and frames give
// the latest state: a client that reads slowly gets fewer of them.
type Event struct {
	Kind   Kind      `json:"kind"`
	Seq    uint64    `json:"seq"`
	TS     time.Time `json:"ts"`
	ID     string    `json:"id,omitempty"`
	Roster *Roster   `json:"roster,omitempty"`
	Frame  *Frame    `json:"frame,omitempty"`
	Title  string    `json:"title,omitempty"`
	Text   Bytes     `json:"text,omitempty"`
	RunID  int       `json:"run_id,omitempty"`
	Run    *Run      `json:"run,omitempty"`
	Step   *Step     `json:"step,omitempty"`
}

// Roster is a change to the set of agents.
type Roster struct {
	Order   []string `json:"order"`   // the ids of all agents, oldest first
	Changed []Agent  `json:"changed"` // those that differ from the last roster
}
