package text

import (
	"slices"
	"strings"
)

// Canvas joins blocks of rows side by side. The console draws after every key
// and frame, so a row whose pieces are as last time is not joined again.
type Canvas struct{ rows []canvasRow }

type canvasRow struct {
	pieces []string
	joined []string // the pieces that text was made from
	text   string
}

// Reset begins a picture.
func (c *Canvas) Reset(height int) {
	if len(c.rows) != height {
		c.rows = make([]canvasRow, height)
	}
	for y := range c.rows {
		c.rows[y].pieces = c.rows[y].pieces[:0]
	}
}

// Add puts a block to the right of what its rows have so far.
func (c *Canvas) Add(top int, block []string) {
	for i, piece := range block {
		c.rows[top+i].pieces = append(c.rows[top+i].pieces, piece)
	}
}

// Rows returns the picture, for the caller to keep or change.
func (c *Canvas) Rows() []string {
	rows := make([]string, len(c.rows), len(c.rows)+1)
	for y := range c.rows {
		r := &c.rows[y]
		if !slices.Equal(r.pieces, r.joined) {
			r.text, r.joined = strings.Join(r.pieces, ""), append(r.joined[:0], r.pieces...)
		}
		rows[y] = r.text
	}
	return rows
}
