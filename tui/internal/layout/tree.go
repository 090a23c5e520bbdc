package layout

import (
	"slices"

	"tiller/session/wire"
)

// A layout of the operator's own is a tree of wire.Tile. No function here modifies one: each returns a new
// tree that shares what has not changed. A pane that does not show keeps its tile, and its sibling has the room.

// The smallest box of such a layout, border included: that of a preview.
const leastWidth, leastHeight = minStackWidth, minStackHeight

// Shows reports whether a pane is to be given room.
type Shows func(id string) bool

// Box is a pane's place.
type Box struct {
	ID string
	Rect
}

// Divider is the line between the halves of a box.
type Divider struct {
	Tile     *wire.Tile
	Area     Rect // of both halves
	Down     bool
	At       int // the first column or row of the second half
	Min, Max int // how far At can go
}

// along returns the start and the length of a side.
func (r Rect) along(down bool) (start, length int) {
	if down {
		return r.Y, r.H
	}
	return r.X, r.W
}

// Halves returns the area on either side of the divider.
func (d Divider) Halves() (first, second Rect) {
	first, second = d.Area, d.Area
	if d.Down {
		first.H, second.Y, second.H = d.At-first.Y, d.At, first.Y+first.H-d.At
	} else {
		first.W, second.X, second.W = d.At-first.X, d.At, first.X+first.W-d.At
	}
	return first, second
}

// withShare puts the divider as near to a share as it can go.
func (d Divider) withShare(share int) Divider {
	start, length := d.Area.along(d.Down)
	d.At = max(d.Min, min(start+(length*share+wire.Whole/2)/wire.Whole, d.Max))
	return d
}

// ShareAt returns the share that puts the divider as near to a column or row as it can go.
func (d Divider) ShareAt(at int) int {
	start, length := d.Area.along(d.Down)
	return ((max(d.Min, min(at, d.Max))-start)*wire.Whole + length/2) / length
}

// Covers reports whether a cell is on the border of either half, where they meet.
func (d Divider) Covers(x, y int) bool {
	at := x
	if d.Down {
		at = y
	}
	return d.Area.Contains(x, y) && (at == d.At || at == d.At-1)
}

// Nearest returns the divider that resizes a box: the one after it, or else the one before it, as in tmux.
func Nearest(dividers []Divider, box Rect, down bool) (Divider, bool) {
	start, length := box.along(down)
	for _, edge := range []int{start + length, start} {
		touches := func(d Divider) bool { return d.Down == down && d.At == edge && d.Area.Contains(box.X, box.Y) }
		if i := slices.IndexFunc(dividers, touches); i >= 0 {
			return dividers[i], true
		}
	}
	return Divider{}, false
}

// Tiling is a tree laid out. Boxes that share a row come left to right.
type Tiling struct {
	Boxes    []Box
	Dividers []Divider
}

// Squeezed reports whether a layout that was made for a much larger area leaves a pane of this one too small to work in.
func (tiling Tiling) Squeezed(area Rect, madeCols, madeRows int) bool {
	const workWidth, workHeight = 40, 9
	narrower, lower := 4*area.W < 3*madeCols, 4*area.H < 3*madeRows
	return slices.ContainsFunc(tiling.Boxes, func(b Box) bool {
		return narrower && b.W < min(workWidth, area.W) || lower && b.H < min(workHeight, area.H)
	})
}

// least returns the smallest area that a tree fits in, which is empty if none of it shows.
func least(t *wire.Tile, shows Shows) Rect {
	if t.ID != "" {
		if shows(t.ID) {
			return Rect{W: leastWidth, H: leastHeight}
		}
		return Rect{}
	}
	a, b := least(t.First, shows), least(t.Second, shows)
	if t.Down {
		return Rect{W: max(a.W, b.W), H: a.H + b.H}
	}
	return Rect{W: a.W + b.W, H: max(a.H, b.H)}
}

// Tile lays a tree out, unless the area is too small for it.
func Tile(t *wire.Tile, area Rect, shows Shows) (tiling Tiling, fits bool) {
	if need := least(t, shows); need.W > area.W || need.H > area.H {
		return tiling, false
	}
	tiling.add(t, area, shows)
	return tiling, true
}

func (tiling *Tiling) add(t *wire.Tile, area Rect, shows Shows) {
	if t.ID != "" {
		if shows(t.ID) {
			tiling.Boxes = append(tiling.Boxes, Box{t.ID, area})
		}
		return
	}
	first, second := area, area
	_, before := least(t.First, shows).along(t.Down)
	_, after := least(t.Second, shows).along(t.Down)
	if before > 0 && after > 0 {
		start, length := area.along(t.Down)
		d := Divider{Tile: t, Area: area, Down: t.Down, Min: start + before, Max: start + length - after}.withShare(t.Share)
		tiling.Dividers = append(tiling.Dividers, d)
		first, second = d.Halves()
	}
	tiling.add(t.First, first, shows)
	tiling.add(t.Second, second, shows)
}

// TreeOf returns the tree that gives exactly these boxes, which must be those of an automatic layout.
func TreeOf(boxes []Box, area Rect) *wire.Tile {
	for _, down := range []bool{true, false} {
		start, length := area.along(down)
		for i := 1; i < len(boxes); i++ {
			at, _ := boxes[i].along(down)
			d := Divider{Area: area, Down: down, At: at, Min: start, Max: start + length}
			if first, second := d.Halves(); allIn(boxes[:i], first) && allIn(boxes[i:], second) {
				return &wire.Tile{Down: down, Share: d.ShareAt(at), First: TreeOf(boxes[:i], first), Second: TreeOf(boxes[i:], second)}
			}
		}
	}
	return &wire.Tile{ID: boxes[0].ID}
}

func allIn(boxes []Box, area Rect) bool {
	return !slices.ContainsFunc(boxes, func(b Box) bool { return !area.Contains(b.X, b.Y) || !area.Contains(b.X+b.W-1, b.Y+b.H-1) })
}
