package layout

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPanesTileTheAreaAndTheFocusResizesNobody(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		area, n := Rect{random.IntN(30), 0, 20 + random.IntN(300), 5 + random.IntN(90)}, 1+random.IntN(30)
		for name, arrange := range map[string]func(Rect, int, int) Page{"grid": Grid, "main": Main} {
			sizes := map[int][2]int{}
			for focus := range n {
				page := arrange(area, n, focus)
				if !slices.ContainsFunc(page.Slots, func(s Slot) bool { return s.Index == focus }) {
					t.Fatalf("%s of %d in %v hides the focus %d", name, n, area, focus)
				}
				if !tiles(page, area) {
					t.Fatalf("%s of %d does not tile %v: %v", name, n, area, page)
				}
				for _, s := range page.Slots {
					size := [2]int{s.Size.W, s.Size.H}
					if old, seen := sizes[s.Index]; seen && old != size || s.Index >= n {
						t.Fatalf("%s of %d in %v: agent %d is %v, then %v", name, n, area, s.Index, old, size)
					}
					if name == "grid" && (s.Box.W < min(minWidth, area.W) || s.Box.H < min(minHeight, area.H)) {
						t.Fatalf("a grid of %d in %v has a box of %v", n, area, s.Box)
					}
					sizes[s.Index] = size
				}
			}
		}
	}
}

// tiles reports whether the boxes fill each row of the area, left to right.
func tiles(page Page, area Rect) bool {
	ends := slices.Repeat([]int{area.X}, area.H)
	for _, s := range page.Slots {
		for y := s.Box.Y; y < s.Box.Y+s.Box.H; y++ {
			if ends[y-area.Y] != s.Box.X {
				return false
			}
			ends[y-area.Y] += s.Box.W
		}
	}
	return slices.Min(ends) == area.X+area.W && slices.Max(ends) == area.X+area.W
}

func TestTwoAgentsStandSideBySideOnAWideTerminal(t *testing.T) {
	if slots := Grid(Rect{0, 0, 172, 49}, 2, 0).Slots; slots[1].Box != (Rect{86, 0, 86, 49}) {
		t.Errorf("got %v", slots)
	}
}
