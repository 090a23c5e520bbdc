package wire

import "errors"

const (
	// Whole is all of a box, in the unit of a share. It is fine enough to name any cell.
	Whole = 10_000

	// MaxOwnLayouts is how many projects can have a layout of their own.
	MaxOwnLayouts = 100
	// maxLayoutItems bounds tiles, hidden panes and shares together. It is four times what a full workspace needs.
	maxLayoutItems = 16_000
	maxLayoutText  = 1 << 20 // bytes of ids and keys, together
)

// Layouts is what the operator has arranged by hand. It is never modified, so its pointer tells a change.
// An id in it may be that of an agent that has gone, or is yet to be resumed.
type Layouts struct {
	Projects []OwnLayout    `json:"projects,omitempty"` // the one changed last is last
	Hidden   []string       `json:"hidden,omitempty"`   // agents' ids
	Shares   map[string]int `json:"shares,omitempty"`   // by id: what an agent keeps of the box that it has with its shell
}

// OwnLayout is one project's.
type OwnLayout struct {
	Project string  `json:"project"` // the console's key for it
	Pages   []*Tile `json:"pages"`
	Cols    int     `json:"cols,omitempty"` // of the area in which it was last changed by hand
	Rows    int     `json:"rows,omitempty"`
	Off     bool    `json:"off,omitempty"` // an automatic layout shows in its place
}

// Tile is an agent's pane if it has an ID, or else a box split in two.
type Tile struct {
	ID string `json:"id,omitempty"`

	First  *Tile `json:"first,omitempty"`
	Second *Tile `json:"second,omitempty"`
	Down   bool  `json:"down,omitempty"`  // the second is below the first, not to its right
	Share  int   `json:"share,omitempty"` // the first's, of Whole
}

// Check says what is wrong with layouts from a client or a file, if anything. Nil is valid.
func (l *Layouts) Check() error {
	if l == nil {
		return nil
	}
	var c layoutCheck
	for _, id := range l.Hidden {
		c.count(id)
	}
	for id, share := range l.Shares {
		c.count(id)
		c.share(share)
	}
	for _, p := range l.Projects {
		c.count(p.Project)
		c.placed = map[string]bool{}
		for _, page := range p.Pages {
			c.tile(page)
		}
	}
	if len(l.Projects) > MaxOwnLayouts || c.tooLarge() {
		return errors.New("it is too large")
	}
	return c.problem
}

type layoutCheck struct {
	items, bytes int
	placed       map[string]bool // in the project at hand
	problem      error
}

func (c *layoutCheck) count(text string) { c.items, c.bytes = c.items+1, c.bytes+len(text) }

func (c *layoutCheck) tooLarge() bool { return c.items > maxLayoutItems || c.bytes > maxLayoutText }

func (c *layoutCheck) share(share int) {
	if share <= 0 || share >= Whole {
		c.problem = errors.New("a share is not between 1 and 9999")
	}
}

func (c *layoutCheck) tile(t *Tile) {
	if t == nil {
		c.problem = errors.New("a tile has neither an id nor two halves")
		return
	}
	c.count(t.ID)
	switch {
	case c.tooLarge():
	case t.ID == "":
		c.share(t.Share)
		c.tile(t.First)
		c.tile(t.Second)
	case t.First != nil || t.Second != nil:
		c.problem = errors.New("a tile has both an id and halves")
	case c.placed[t.ID]:
		c.problem = errors.New("an agent has two tiles")
	default:
		c.placed[t.ID] = true
	}
}
