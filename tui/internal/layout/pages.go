package layout

import (
	"slices"

	"tiller/session/wire"
)

// Pages is a layout of the operator's own: a tree for each page.
type Pages []*wire.Tile

// IDs lists the panes in order, whether they show or not.
func (pages Pages) IDs() (ids []string) {
	for _, t := range pages {
		if t.ID != "" {
			ids = append(ids, t.ID)
		} else {
			ids = append(ids, Pages{t.First, t.Second}.IDs()...)
		}
	}
	return ids
}

// rewrite offers each tile for replacement, from the top down. In place of nil, its sibling takes the room.
func (pages Pages) rewrite(replace func(*wire.Tile) *wire.Tile) (next Pages) {
	for _, t := range pages {
		replacement := replace(t)
		if replacement == nil {
			continue
		}
		if replacement != t || t.ID != "" {
			next = append(next, replacement)
			continue
		}
		halves := Pages{t.First, t.Second}.rewrite(replace)
		if len(halves) == 2 {
			halves = Pages{{First: halves[0], Second: halves[1], Down: t.Down, Share: t.Share}}
		}
		next = append(next, halves...)
	}
	return next
}

// Without takes panes out.
func (pages Pages) Without(gone func(id string) bool) Pages {
	return pages.rewrite(func(t *wire.Tile) *wire.Tile {
		if t.ID != "" && gone(t.ID) {
			return nil
		}
		return t
	})
}

// Split gives half of one pane's box to another, which leaves any that it had.
func (pages Pages) Split(id, other string, down bool) Pages {
	return pages.Without(func(id string) bool { return id == other }).rewrite(func(t *wire.Tile) *wire.Tile {
		if t.ID == id {
			return &wire.Tile{First: t, Second: &wire.Tile{ID: other}, Down: down, Share: wire.Whole / 2}
		}
		return t
	})
}

// CanSplit reports whether a box has room for two.
func CanSplit(box Rect, down bool) bool {
	return down && box.H >= 2*leastHeight || !down && box.W >= 2*leastWidth
}

// Swap exchanges two panes.
func (pages Pages) Swap(a, b string) Pages {
	return pages.rewrite(func(t *wire.Tile) *wire.Tile {
		switch t.ID {
		case a:
			return &wire.Tile{ID: b}
		case b:
			return &wire.Tile{ID: a}
		}
		return t
	})
}

// Move puts a divider of these pages at a column or row, or as near as it can go.
func (pages Pages) Move(d Divider, at int) Pages {
	return pages.rewrite(func(t *wire.Tile) *wire.Tile {
		if t == d.Tile {
			return &wire.Tile{First: t.First, Second: t.Second, Down: t.Down, Share: d.ShareAt(at)}
		}
		return t
	})
}

// Admit gives a new pane the tile of one that has closed, if that is as large as the grid's, and else is Add.
func (pages Pages) Admit(id string, area Rect, shows Shows, closed func(id string) bool) Pages {
	for i, page := range pages {
		for _, old := range slices.DeleteFunc(pages[i:i+1].IDs(), func(id string) bool { return !closed(id) }) {
			tiling, _ := Tile(page, area, func(id string) bool { return id == old || shows(id) })
			roomy := func(b Box) bool { return b.ID == old && b.W >= min(minWidth, area.W) && b.H >= min(minHeight, area.H) }
			if slices.ContainsFunc(tiling.Boxes, roomy) {
				return pages.Swap(old, id)
			}
		}
	}
	return pages.Add(id, area, shows)
}

// Add finds a new pane a place: half of the largest box that leaves both as large as the grid's, or else a new page.
// Of the others, it resizes only that one.
func (pages Pages) Add(id string, area Rect, shows Shows) Pages {
	for _, page := range pages {
		tiling, _ := Tile(page, area, shows)
		var largest Box
		for _, b := range tiling.Boxes {
			if roomy := b.W >= 2*minWidth || b.H >= 2*minHeight && b.W >= minWidth; roomy && b.W*b.H >= largest.W*largest.H {
				largest = b
			}
		}
		if largest.ID != "" {
			wide := largest.W*idealHeight >= largest.H*idealWidth || largest.H < 2*minHeight
			return pages.Split(largest.ID, id, largest.W < 2*minWidth || !wide)
		}
	}
	return append(slices.Clip(pages), &wire.Tile{ID: id})
}
