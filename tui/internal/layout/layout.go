// Package layout divides an area among panes.
package layout

// The smallest box that the grid makes before it turns to pages, border
// included. At 80x24 that is one beside the sidebar: in half of that height,
// agents hide the conversation and the command that they ask about.
const minWidth, minHeight = 56, 12

const (
	// The grid keeps its boxes as near to this shape as it can.
	idealWidth, idealHeight = 100, 30

	stackShare     = 3 // the stack gets a third of the width
	minStackWidth  = 24
	minStackHeight = 6
)

// Rect is an area of the terminal.
type Rect struct{ X, Y, W, H int }

// Contains reports whether a cell is in the area.
func (r Rect) Contains(x, y int) bool { return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H }

// Inner returns the area inside a border.
func (r Rect) Inner() Rect { return Rect{r.X + 1, r.Y + 1, r.W - 2, r.H - 2} }

// Outer returns the area with a border around it.
func (r Rect) Outer() Rect { return Rect{r.X - 1, r.Y - 1, r.W + 2, r.H + 2} }

// Slot is the place of one pane. Slots that share a row come left to right.
type Slot struct {
	Index int  // of the agent
	Box   Rect // with its border
	Size  Rect // whose W and H its terminal should have; a preview shows only a part
}

// Page is what is on show.
type Page struct {
	Slots         []Slot
	Number, Count int // from 1
}

// part returns the start and length of the ith of n shares.
func part(start, length, i, n int) (int, int) {
	from, to := length*i/n, length*(i+1)/n
	return start + from, to - from
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// Zoom gives the focused agent the whole area.
func Zoom(area Rect, focus int) Page {
	return Page{Slots: []Slot{{focus, area, area.Inner()}}, Number: 1, Count: 1}
}

// Grid returns the page of an even grid that holds the focused agent. An
// agent's box does not depend on the focus, so moving it resizes nothing.
// Each page is filled before the next, so one more agent changes only the last.
func Grid(area Rect, n, focus int) Page {
	maxCols, maxRows := max(1, area.W/minWidth), max(1, area.H/minHeight)
	room := maxCols * maxRows
	page, first := Page{Number: focus/room + 1, Count: divideUp(n, room)}, focus/room*room
	count := min(room, n-first)

	rows, best := maxRows, -1
	for cols := maxCols; cols >= 1; cols-- {
		r := divideUp(count, cols)
		if score := min(area.W/divideUp(count, r)*idealHeight, area.H/r*idealWidth); r <= maxRows && score > best {
			rows, best = r, score
		}
	}
	for row := range rows {
		// The fuller rows come first.
		start, end := divideUp(count*row, rows), divideUp(count*(row+1), rows)
		for i := start; i < end; i++ {
			var box Rect
			box.X, box.W = part(area.X, area.W, i-start, end-start)
			box.Y, box.H = part(area.Y, area.H, row, rows)
			page.Slots = append(page.Slots, Slot{first + i, box, box.Inner()})
		}
	}
	return page
}

// AgentsFirst is Grid for n panes of which the first are agents. The rest share
// a page with them only if all fit on one, so that they cost no agent its page.
func AgentsFirst(area Rect, agents, n, focus int) Page {
	page := Grid(area, n, focus)
	if page.Count == 1 || agents == 0 || agents == n {
		return page
	}
	first, rest := Grid(area, agents, min(focus, agents-1)), Grid(area, n-agents, max(focus-agents, 0))
	page = first
	if focus >= agents {
		page = rest
		page.Number += first.Count
		for i := range page.Slots {
			page.Slots[i].Index += agents
		}
	}
	page.Count = first.Count + rest.Count
	return page
}

// Main puts the focused agent in a large pane, and previews of the others in a
// stack beside it, or below it if the area is narrow. All keep the large pane's
// size, so moving the focus resizes nothing.
func Main(area Rect, n, focus int) Page {
	main, stack, room := area, area, 0
	beside := area.W-max(area.W/stackShare, minStackWidth) >= minWidth
	if beside {
		stack.W, room = max(area.W/stackShare, minStackWidth), area.H/minStackHeight
		main.W -= stack.W
		stack.X += main.W
	} else if area.H-minStackHeight >= minHeight {
		stack.H, room = minStackHeight, area.W/minStackWidth
		main.H -= stack.H
		stack.Y += main.H
	}
	count := min(n-1, room)
	if count == 0 {
		return Zoom(area, focus)
	}
	page := Zoom(main, focus)
	first := max(0, min(focus-count/2, n-1-count)) // among the others
	for i := range count {
		slot := Slot{Index: first + i, Box: stack, Size: main.Inner()}
		if slot.Index >= focus {
			slot.Index++
		}
		if beside {
			slot.Box.Y, slot.Box.H = part(stack.Y, stack.H, i, count)
		} else {
			slot.Box.X, slot.Box.W = part(stack.X, stack.W, i, count)
		}
		page.Slots = append(page.Slots, slot)
	}
	return page
}
