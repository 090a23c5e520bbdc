package detect

import (
	"slices"
	"time"
)

// Observation is something learnt about an agent other than from its rows.
type Observation interface {
	tell(d *Detector)
}

// Input says that the operator typed.
type Input struct {
	Fresh bool `json:"fresh,omitempty"` // it ended with a key that leaves an empty line, such as Enter
}

// Seen says that the operator looked at the agent, which turns Done into Idle.
type Seen struct{}

// Ack dismisses the alert for the rest of its episode or, with For, hides alerts for that long.
type Ack struct{ For time.Duration }

// Exit says that the agent's process has ended.
type Exit struct{}

// Foreground describes the terminal's foreground process, at the start and on each change.
type Foreground struct {
	Argv     []string
	Reading  bool   // known to be blocked reading the terminal
	Child    string `json:",omitempty"` // the name of the process that is, if it is one that the foreground waits for
	Polling  bool   `json:",omitempty"` // known to wait for the terminal in line mode, maybe among other things
	Sleeping bool   `json:",omitempty"` // known to be waiting for time to pass
	Blind    bool   `json:",omitempty"` // the system tells none of that
	Raw      bool   `json:",omitempty"` // the terminal is not in line mode
	Echoes   bool   `json:",omitempty"` // it is, and shows what is typed
	Command  bool   `json:",omitempty"` // it is not the pane's own program, which gets what it leaves unread
}

// Activity describes the descendants of the foreground process.
type Activity struct {
	Children int
	CPU      time.Duration // their total so far
}

// Report is a program's own statement of its status. An empty State withdraws it.
type Report struct {
	State   State
	Class   Class
	Message string
}

// Configure replaces the rules and thresholds. Nil Rules keeps those in use.
type Configure struct {
	Rules *Rules `json:"-"`
	Thresholds
}

// Title is a new window title.
type Title struct{ Text string }

// Bell is the terminal bell.
type Bell struct{}

// OSC is a status or notification sequence: its code, and what follows "code;".
type OSC struct {
	Code int
	Data string
}

// Reset is a full reset of the terminal.
type Reset struct{}

func (in Input) tell(d *Detector) {
	d.inputAt = d.now
	d.reader.typed(in, &d.screen.page)
}

func (Seen) tell(d *Detector) { d.turn.unseen = false }

func (a Ack) tell(d *Detector) {
	if a.For > 0 {
		d.alert.snoozedUntil = d.now + a.For
		return
	}
	d.alert.dismissed, d.alert.ended = d.alert.stuck != nil, nil
}

func (Exit) tell(d *Detector) { d.exited = true }

func (f Foreground) tell(d *Detector) {
	if !slices.Equal(f.Argv, d.foreground.Argv) {
		d.reader.Entered, d.reader.Filters, d.reader.Composes = false, false, false
	}
	d.foreground = f
	d.chooseProfile()
	d.reader.named = d.nameOf(f)
}

func (a Activity) tell(d *Detector) { d.children.sample(d.now, a, d.screen.showsWork) }

func (c Configure) tell(d *Detector) {
	d.limits = c.orDefaults()
	if c.Rules != nil {
		d.rules = c.Rules
		d.chooseProfile()
	}
}

// Frame is one whole picture of the screen. Rows that the terminal wrapped are joined.
type Frame struct {
	Cols   int
	Rows   []Row
	Cursor Cursor
	Alt    bool // the alternate screen
	Pastes bool // the program takes bracketed pastes

	// Scrolled holds the last of the rows that left the top since the frame before.
	Scrolled []Row
	// Lines and Bytes count all rows that left, and all output, since then.
	Lines, Bytes int
	// Cleared says that the program erased the screen, and may have drawn old text again.
	Cleared bool
	// Resized says that the frame is a repaint at a new size.
	Resized bool
}

// Row is a line of the screen, with the little of its style that carries meaning.
type Row struct {
	Text      string
	Red       bool   // it starts in red
	Highlight string // the part that stands out by its background
	// Side is how many bytes at the end stand far to the right. In a full-screen
	// program they are a sidebar or a toast, which stays put while the rest scrolls.
	Side int
}

// Cursor is a position in a Frame's Rows.
type Cursor struct {
	X, Y    int
	Visible bool
}
