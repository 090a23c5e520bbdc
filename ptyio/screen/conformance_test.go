package screen

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The cases that we fail on purpose. docs/terminal.md gives the reasons.
var (
	xtermMisses = []string{"t0055-EL", "t0084-CBT", "t0103-reverse_wrap"}
	vt100Misses = []string{
		"alternate_buffer/4", "alternate_buffer/6", "alternate_buffer/11", "attrs/7", "attrs/10",
		"colors/11", "colors/12", "combining/14", "wide/24", "lf/5", "vt/5", "ff/5",
		"ich_dch_ech/15", "wide/9", "il_dl/12", "il_dl/17",
	}
)

// verdict fails on a new miss, and on a listed one that passes after all.
func verdict(t *testing.T, misses []string, name, difference string) {
	t.Helper()
	if listed := slices.Contains(misses, name); difference != "" && !listed {
		t.Errorf("%s: %s", name, difference)
	} else if difference == "" && listed {
		t.Errorf("%s passes; take it off the list of misses", name)
	}
}

func firstDifference(got, want string) string {
	g, w := append(strings.Split(got, "\n"), "<end>"), append(strings.Split(want, "\n"), "<end>")
	for i := range min(len(g), len(w)) {
		if g[i] != w[i] {
			return fmt.Sprintf("row %d is %q, want %q", i, g[i], w[i])
		}
	}
	return ""
}

func TestXtermJSConformance(t *testing.T) {
	inputs := shared(t, "conformance/xtermjs/*.in")
	for _, path := range inputs {
		stem := strings.TrimSuffix(path, ".in")
		x := newTerm(t, 80, 25, strings.ReplaceAll(readFile(t, path), "\n", "\r\n"))
		verdict(t, xtermMisses, filepath.Base(stem), firstDifference(x.text(), trimRows(readFile(t, stem+".text"))))
	}
	t.Logf("%d of %d", len(inputs)-len(xtermMisses), len(inputs))
}

type vt100Cell struct {
	Contents                              string
	FG                                    string `json:"fgcolor"`
	BG                                    string `json:"bgcolor"`
	Bold, Dim, Italic, Underline, Inverse bool
	Wide                                  bool `json:"is_wide"`
}

func vt100Color(c Color) string {
	if index, ok := c.Palette(); ok {
		return strconv.Itoa(int(index))
	}
	if rgb, ok := c.RGB(); ok {
		return fmt.Sprintf("#%06x", rgb)
	}
	return ""
}

// vt100Difference compares every cell. A blank is a blank, written or erased.
func vt100Difference(v View, want map[string]vt100Cell) string {
	for y, l := range v.Lines {
		got, x := make([]vt100Cell, v.Cols), 0
		for c := range l.cells() {
			a := c.style.Attrs
			got[x] = vt100Cell{
				c.text, vt100Color(c.style.FG), vt100Color(c.style.BG),
				a&Bold != 0, a&Dim != 0, a&Italic != 0, c.style.Underline != 0, a&Reverse != 0, c.width == 2,
			}
			x += c.width
		}
		for x, g := range got {
			w := want[fmt.Sprintf("%d,%d", y, x)]
			g.Contents, w.Contents = strings.TrimRight(g.Contents, " "), strings.TrimRight(w.Contents, " ")
			if g != w {
				return fmt.Sprintf("cell %d,%d is %+v, want %+v", y, x, g, w)
			}
		}
	}
	return ""
}

func TestVT100RustConformance(t *testing.T) {
	steps := 0
	for _, first := range shared(t, "conformance/vt100-rust/*/1.json") {
		dir, x := filepath.Dir(first), newTerm(t, 80, 24)
		for n := 1; ; n++ {
			stem := filepath.Join(dir, strconv.Itoa(n))
			if _, err := os.Stat(stem + ".json"); err != nil {
				break
			}
			var want struct{ Cells map[string]vt100Cell }
			if err := json.Unmarshal([]byte(readFile(t, stem+".json")), &want); err != nil {
				t.Fatal(err)
			}
			x.feed(t, readFile(t, stem+".typescript"))
			verdict(t, vt100Misses, fmt.Sprintf("%s/%d", filepath.Base(dir), n), vt100Difference(x.View(), want.Cells))
			steps++
		}
	}
	t.Logf("%d of %d", steps-len(vt100Misses), steps)
}
