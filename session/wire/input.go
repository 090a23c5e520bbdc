package wire

import "time"

// MaxPaste is the most text that one request may type, in bytes.
const MaxPaste = 4 << 20

// SendInput types at an agent: Data as it is, then each of Input, encoded for
// the modes of the agent's terminal. Either all of it is queued or none.
type SendInput struct {
	Target
	Data  Bytes   `json:"data,omitempty"`
	Input []Input `json:"input,omitempty"`
	// Expires, by the server's clock, is when it is too late to type it.
	Expires time.Time `json:"expires,omitzero"`
}

// Input is one of a key, a paste and a mouse event.
type Input struct {
	Key   *Key   `json:"key,omitempty"`
	Paste Bytes  `json:"paste,omitempty"`
	Mouse *Mouse `json:"mouse,omitempty"`
}

// Mods are the modifier keys.
type Mods struct {
	Shift bool `json:"shift,omitempty"`
	Alt   bool `json:"alt,omitempty"`
	Ctrl  bool `json:"ctrl,omitempty"`
	Super bool `json:"super,omitempty"`
}

// Key is a key press.
type Key struct {
	// Name is the key's unshifted character, or one of enter, tab, esc,
	// backspace, space, up, down, left, right, home, end, begin, insert,
	// delete, pgup, pgdown and f1 to f12. It is empty for composed text.
	Name string `json:"name,omitempty"`
	Text string `json:"text,omitempty"` // what it types, if not simply Name
	Mods
}

// MouseAction is what a mouse did.
type MouseAction string

// The mouse actions. A turn of the wheel is a press.
const (
	MousePress   MouseAction = "press"
	MouseRelease MouseAction = "release"
	MouseMotion  MouseAction = "motion"
)

// Mouse is a mouse event at a cell of the pane, counted from 0.
type Mouse struct {
	X      int         `json:"x"`
	Y      int         `json:"y"`
	Button uint8       `json:"button"` // as in X11: 1 to 3 from the left, 4 and 5 the wheel; 0 for none
	Action MouseAction `json:"action"`
	Mods
}
