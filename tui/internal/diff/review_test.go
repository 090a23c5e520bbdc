package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/input"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const cartPatch = `diff --git a/cart.py b/cart.py
index 1..2 100644
--- a/cart.py
+++ b/cart.py
@@ -8,3 +8,4 @@ def total():
 sum = 0
--- gone
+tax = 8
+return sum
 done
diff --git a/my notes b/my notes
new file mode 100644
--- /dev/null
+++ b/my notes	
@@ -0,0 +1 @@
+about tax
\ No newline at end of file
`

var dark = theme.New(config.ThemeDark)

// desk is a review with a fake server, whose requests are answered at once.
type desk struct {
	testing.TB
	svc      *service.Services
	stack    overlay.Stack
	roster   *roster.Roster
	patch    string
	comments []wire.Comment
	refusal  error
	scopes   []wire.ReadDiff
	seen     []string
	acted    []landing.Work
}

func open(t testing.TB, patch string, comments ...wire.Comment) *desk {
	d := &desk{TB: t, patch: patch, comments: comments}
	d.svc = &service.Services{Context: t.Context(), Settings: config.Defaults(), Notices: &service.Notices{}, Overlays: &d.stack, Input: &input.Model{}}
	d.roster = new(roster.Roster).Apply(&wire.Roster{Order: []string{"a"}, Changed: []wire.Agent{{ID: "a", Name: "api", State: wire.Done}}})
	server := Server{
		Diff: func(_ context.Context, scope wire.ReadDiff) (wire.Diff, error) {
			d.scopes = append(d.scopes, scope)
			return wire.Diff{Base: "main", Patch: wire.Bytes(d.patch), Tree: fmt.Sprint("tree", len(d.scopes))}, nil
		},
		Snapshots: func(context.Context, wire.Target) (wire.Snapshots, error) {
			return wire.Snapshots{Snapshots: []wire.Snapshot{{Turn: 2}, {Turn: 5}}}, nil
		},
		MarkSeen: func(_ context.Context, seen wire.MarkSeen) (*wire.None, error) {
			d.seen = append(d.seen, seen.Tree)
			return &wire.None{}, nil
		},
		Comments: func(context.Context, wire.Target) (wire.Comments, error) {
			return wire.Comments{Comments: slices.Clone(d.comments)}, nil
		},
		Add: func(_ context.Context, add wire.AddComment) (wire.Comment, error) {
			c := wire.Comment{ID: len(d.comments) + 1, Anchor: add.Anchor, Text: add.Text}
			if d.refusal == nil {
				d.comments = append(d.comments, c)
			}
			return c, d.refusal
		},
	}
	Open(d.svc, server, d.roster.All[0], func() *roster.Roster { return d.roster }, func(_ landing.Verb, w landing.Work) { d.acted = append(d.acted, w) })
	d.run(d.svc.Flush())
	d.rows(80, 23)
	return d
}

func (d *desk) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			d.run(cmd)
		}
	case service.Continuation:
		msg()
		d.run(d.svc.Flush())
	}
}

func (d *desk) press(keys string) {
	for _, r := range keys {
		key := tea.KeyPressMsg{Code: r}
		if r >= ' ' {
			key.Text = string(r)
		}
		d.stack.Send(d.stack.Top(), key)
		d.run(d.svc.Flush())
	}
}

func (d *desk) rows(width, height int) []string {
	return d.stack.Top().Content(dark, width, height).Rows
}

// expect wants texts on show, in this order.
func (d *desk) expect(texts ...string) {
	d.Helper()
	screen := ansi.Strip(strings.Join(d.rows(80, 23), "\n"))
	rest := screen
	for _, want := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			d.Fatalf("no %q in its place in\n%s", want, screen)
		}
	}
}

func TestFilesAreListedAndLinesNumbered(t *testing.T) {
	open(t, cartPatch).expect("api against main: +3 -1", "+2 -1 cart.py", "+1 -0 my notes",
		"8   8   sum = 0", "9     - -- gone", "9 + tax = 8", "10  11   done", "my notes +1 -0, new file", "1 + about tax", "No newline")
}

func TestOddNamesAreRead(t *testing.T) {
	var got []string
	for _, f := range parse(`diff --git "a/a\tb" "b/a\tb"
old mode 100644
diff --git a/x b/y b/x b/y
Binary files a/x b/y and b/x b/y differ
diff --git a/old b/a longer name
rename from old
rename to a longer name
`) {
		got = append(got, f.path)
	}
	if want := []string{"a\tb", "x b/y", "a longer name"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestACommentHasItsLinesAndTheirText(t *testing.T) {
	d := open(t, cartPatch)
	d.press("/gone\rcwhy\r" + "/tax =\rkkkvjjjjcround\r" + "\x1bncall\r")
	want := []wire.Anchor{
		{Path: "cart.py", Line: 9, Old: true, Quote: "-- gone"},
		{Path: "cart.py", Line: 9, EndLine: 10, Quote: "tax = 8\nreturn sum"},
		{Path: "my notes"},
	}
	for i, c := range d.comments {
		if c.Anchor != want[i] {
			t.Errorf("comment %d is on %+v", i, c.Anchor)
		}
	}
	d.expect("gone", "[not sent] cart.py:9 (before the change)", "why", "return sum", "cart.py:9-10", "round", "done", "my notes", "all")
}

func TestACommentThatIsRefusedStaysInItsBox(t *testing.T) {
	d := open(t, cartPatch)
	d.refusal = errors.New("the disk is full")
	d.press("cmy words\r")
	d.expect("my words", "the disk is full")
}

func TestCommentsFollowTheirLinesAndNoDraftIsHidden(t *testing.T) {
	d := open(t, cartPatch,
		wire.Comment{Anchor: wire.Anchor{Path: "cart.py", Line: 2, Quote: "tax = 8"}, Text: "moved", Status: wire.Uncertain, Reason: "no echo"},
		wire.Comment{Anchor: wire.Anchor{Path: "cart.py", Line: 8, Quote: "rewritten"}, Text: "line gone"},
		wire.Comment{Anchor: wire.Anchor{Path: "other.py", Line: 1}, Text: "file gone"},
		wire.Comment{Anchor: wire.Anchor{Path: "cart.py", Line: 8, Quote: "rewritten"}, Text: "dealt with", Status: wire.Delivered})
	d.expect("file gone", "── cart.py", "line gone", "tax = 8", "[uncertain: no echo]", "moved", "return sum")
	if strings.Contains(strings.Join(d.rows(80, 40), ""), "dealt with") {
		t.Error("a delivered comment on a line that has changed is on show")
	}
}

func TestOnlyWhatWasReadIsMarkedSeenOrLanded(t *testing.T) {
	d := open(t, cartPatch)
	d.press("\t\t[")
	if s := d.scopes; !s[1].Unseen || s[2].Turn != 5 || s[3].Turn != 2 || d.seen != nil {
		t.Fatalf("it asked for %+v, and marked %q", s, d.seen)
	}
	d.press("\t")
	d.stack.Broadcast(d.roster.Apply(&wire.Roster{Order: []string{"a"}, Changed: []wire.Agent{{ID: "a", State: wire.Working}}}))
	d.expect("it has worked since")
	d.press("Lq")
	if d.acted[0].Tree != "tree5" || !slices.Equal(d.seen, []string{"tree5"}) {
		t.Errorf("it would land %q, and marked %q", d.acted[0].Tree, d.seen)
	}
}

func TestTheDiffStaysTextAndFitsAnySize(t *testing.T) {
	const attack = "\x1b]52;c;eA==\a\x1b[2J\u009b\u202e\r"
	d := open(t, cartPatch+"diff --git a/"+attack+".go b/"+attack+".go\n@@ -1 +1 @@"+attack+"\n-"+attack+"\n+\"日本"+attack+strings.Repeat("x", 9000)+"\n\n",
		wire.Comment{Text: attack, Reason: attack})
	for _, size := range [][2]int{{20, 5}, {80, 23}, {120, 39}} {
		for _, key := range "gGlkvkn" {
			d.press(string(key))
			rows := d.rows(size[0], size[1])
			for _, row := range rows {
				leaks := strings.ContainsAny(row, "\a\u009b\u202e\r") || strings.Contains(row, "\x1b]") || strings.Contains(row, "\x1b[2J")
				if leaks || text.Width(row) != size[0] || len(rows) != size[1] {
					t.Fatalf("at %v, of %d rows: %q", size, len(rows), row)
				}
			}
		}
	}
}

func longPatch() string {
	var b strings.Builder
	b.WriteString("diff --git a/big.go b/big.go\n@@ -0,0 +1,10000 @@\n")
	for i := range 10000 {
		fmt.Fprintf(&b, "+\tif total := add(cart, %d); total > limit { return \"over\" } // line %[1]d\n", i)
	}
	return b.String()
}

func TestOnlyLinesNearTheViewAreColoured(t *testing.T) {
	d := open(t, longPatch())
	d.press("G")
	d.expect("10000 +", "add(cart, 9999)")
	coloured := 0
	for _, l := range d.stack.Top().(*Model).files[0].lines {
		if len(l.spans) > 1 {
			coloured++
		}
	}
	if coloured == 0 || coloured > 3*colourRun {
		t.Errorf("%d lines are coloured", coloured)
	}
}

func BenchmarkOpeningTenThousandLines(b *testing.B) {
	patch := longPatch()
	for b.Loop() {
		open(b, patch)
	}
}
