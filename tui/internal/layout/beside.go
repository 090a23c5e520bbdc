package layout

import "cmp"

const (
	// An agent's shell goes to its right in a box this wide, or in a low one that is nearly so.
	besideWidth, lowBesideWidth, lowHeight = 100, 76, 18
	// The least that an agent or its shell is left, border included.
	leastSharedHeight = 4
	agentShare        = 6200
)

// Beside divides a box between an agent and its shell, unless it is too small. A share of 0 is the usual one.
func Beside(box Rect, share int) (d Divider, fits bool) {
	d = Divider{Area: box, Min: box.X + leastWidth, Max: box.X + box.W - leastWidth}
	if wide := box.W >= besideWidth || box.W >= lowBesideWidth && box.H < lowHeight; !wide {
		d = Divider{Area: box, Down: true, Min: box.Y + leastSharedHeight, Max: box.Y + box.H - leastSharedHeight}
	}
	return d.withShare(cmp.Or(share, agentShare)), d.Min <= d.Max
}
