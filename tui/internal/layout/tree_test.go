package layout

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"tiller/session/wire"
)

func all(string) bool { return true }

func boxesOf(page Page) (boxes []Box) {
	for _, s := range page.Slots {
		boxes = append(boxes, Box{strconv.Itoa(s.Index), s.Box})
	}
	return boxes
}

func TestAnAutomaticLayoutBecomesATreeWithTheSameBoxes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		area, n := Rect{random.IntN(30), random.IntN(2), leastWidth + random.IntN(400), leastHeight + random.IntN(120)}, 1+random.IntN(30)
		for _, arrange := range []func(Rect, int, int) Page{Grid, Main} {
			boxes := boxesOf(arrange(area, n, random.IntN(n)))
			if tiling, _ := Tile(TreeOf(boxes, area), area, all); !slices.Equal(tiling.Boxes, boxes) {
				t.Fatalf("in %v, %v became %v", area, boxes, tiling.Boxes)
			}
		}
	}
}

func TestAnyEditsLeavePagesThatTileTheAreaWithEachPaneOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		area, ids, hidden := Rect{28, 1, 60 + random.IntN(200), 20 + random.IntN(60)}, []string{"0"}, map[string]bool{}
		pages, shows := Pages{{ID: "0"}}, func(id string) bool { return !hidden[id] }
		for step := 1; step < 60; step++ {
			id, other, fresh := ids[random.IntN(len(ids))], ids[random.IntN(len(ids))], strconv.Itoa(step)
			switch tiling, _ := Tile(pages[0], area, shows); random.IntN(7) {
			case 0:
				pages, ids = pages.Add(fresh, area, shows), append(ids, fresh)
			case 1:
				pages, ids = pages.Split(id, fresh, step%2 == 0), append(ids, fresh)
			case 2:
				pages = pages.Swap(id, other)
			case 3:
				hidden[id] = !hidden[id]
			case 4:
				if id != other {
					pages = pages.Split(id, other, step%2 == 0)
				}
			case 5:
				if gone := func(s string) bool { return s == id }; id != other {
					pages, ids = pages.Without(gone), slices.DeleteFunc(ids, gone)
				}
			case 6:
				if n := len(tiling.Dividers); n > 0 {
					at, to := random.IntN(n), random.IntN(300)-20
					pages = pages.Move(tiling.Dividers[at], to)
					moved, _ := Tile(pages[0], area, shows)
					if d := moved.Dividers[at]; d.At != max(d.Min, min(to, d.Max)) {
						t.Fatalf("moved to %d, it is %+v", to, d)
					}
				}
			}
			if got := pages.IDs(); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(ids))) {
				t.Fatalf("the pages have %v, want %v", got, ids)
			}
			if err := (&wire.Layouts{Projects: []wire.OwnLayout{{Pages: pages}}}).Check(); err != nil {
				t.Fatal(err)
			}
			for _, tree := range pages {
				checkTiling(t, tree, area, shows)
				checkTiling(t, tree, Rect{W: 20 + random.IntN(200), H: 5 + random.IntN(60)}, shows)
			}
		}
	}
}

func checkTiling(t *testing.T, tree *wire.Tile, area Rect, shows Shows) {
	t.Helper()
	tiling, fits := Tile(tree, area, shows)
	want := slices.DeleteFunc(Pages{tree}.IDs(), func(id string) bool { return !shows(id) })
	if !fits || len(want) == 0 {
		return
	}
	var page Page
	var got []string
	for _, b := range tiling.Boxes {
		page.Slots, got = append(page.Slots, Slot{Box: b.Rect}), append(got, b.ID)
		if b.W < leastWidth || b.H < leastHeight {
			t.Fatalf("in %v there is a box of %v", area, b)
		}
	}
	if !slices.Equal(got, want) || !tiles(page, area) {
		t.Fatalf("%v does not tile %v with %v", tiling.Boxes, area, want)
	}
}

func TestShellsCostNoAgentItsPage(t *testing.T) {
	area := Rect{W: 120, H: 24} // room for four
	if page := AgentsFirst(area, 4, 6, 0); len(page.Slots) != 4 || page.Count != 2 {
		t.Errorf("the agents' page is %+v", page)
	}
	if page := AgentsFirst(area, 4, 6, 5); page.Slots[0].Index != 4 || page.Number != 2 {
		t.Errorf("the shells' page is %+v", page)
	}
	if page := AgentsFirst(area, 2, 4, 0); len(page.Slots) != 4 {
		t.Errorf("with room for all, the page is %+v", page)
	}
}
