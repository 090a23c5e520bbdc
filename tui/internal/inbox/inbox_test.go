package inbox

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/theme"
)

// desk is an inbox at 80x24, less the console's status bar, with an operator who takes time to read.
type desk struct {
	Model
	acts   []string
	giveUp func()
}

func newDesk(agents ...wire.Agent) *desk {
	d := &desk{}
	d.Preview = func(*roster.Entry, layout.Rect) []string { return nil }
	d.Act = func(a Action, e *roster.Entry) {
		d.acts = append(d.acts, fmt.Sprintf("%s %d %v", e.Name, e.Dialog.ID, a))
		d.giveUp = d.Await(e)
	}
	d.show(agents...)
	return d
}

func (d *desk) show(agents ...wire.Agent) {
	all := wire.Roster{Changed: agents}
	for _, a := range agents {
		all.Order = append(all.Order, a.ID)
	}
	d.Update(new(roster.Roster).Apply(&all))
}

func (d *desk) screen() string {
	return ansi.Strip(strings.Join(d.Content(theme.New(config.ThemeAuto), 80, 23).Rows, "\n"))
}

func (d *desk) keys(names ...string) {
	for _, name := range names {
		d.screen()
		d.shownAt = time.Time{}
		d.press(name)
	}
}

func asking(name string, d wire.Dialog) wire.Agent {
	return wire.Agent{ID: name, Name: name, State: wire.Waiting, Dialog: &d}
}

func permission(subject string) wire.Dialog {
	return wire.Dialog{ID: 1, Kind: "permission", Question: "Proceed?", Subject: &subject, Options: []wire.Option{
		{N: 1, Label: "Yes", Meaning: "yes"}, {N: 2, Label: "Yes, always", Meaning: "always"}, {N: 3, Label: "No, never", Meaning: "no"},
	}}
}

func TestNoSingleKeySaysYesToWhatWasNotSeen(t *testing.T) {
	cutOff, long := permission("&& make"), permission(strings.Repeat("echo step\n", 20)+"rm -rf /")
	cutOff.Truncated = true
	plan := permission("")
	plan.Kind = "plan"
	for _, c := range []struct {
		dialog wire.Dialog
		keys   string
		want   []Action
	}{
		{permission("make"), "y", []Action{{Verb: Approve}}},
		{cutOff, "y y 1 2", nil},
		{cutOff, "!", nil},
		{cutOff, "y j !", nil},
		{cutOff, "y !", []Action{{Verb: Approve, Unseen: true}}},
		{cutOff, "2 !", []Action{{Verb: Choose, Option: "2", Unseen: true}}},
		{cutOff, "3", []Action{{Verb: Choose, Option: "3"}}},
		{cutOff, "y n", []Action{{Verb: Deny}}},
		{plan, "1 2", nil},
		{plan, "1 !", []Action{{Verb: Choose, Option: "1", Unseen: true}}},
		{plan, "3", []Action{{Verb: Choose, Option: "3"}}},
		{long, "y", nil},
		{long, "space space pgup y", []Action{{Verb: Approve}}},
	} {
		d := newDesk(asking("a", c.dialog))
		d.keys(strings.Fields(c.keys)...)
		var want []string
		for _, a := range c.want {
			want = append(want, fmt.Sprintf("a 1 %v", a))
		}
		if !slices.Equal(d.acts, want) {
			t.Errorf("%q at %.10q did %q, want %q", c.keys, *c.dialog.Subject, d.acts, want)
		}
	}
}

func TestAFilesPathAndOptionsStayOnShowAroundItsExcerpt(t *testing.T) {
	write := permission("/shop/notes.txt")
	for i := range 40 {
		write.Excerpt += fmt.Sprintf("+   note %d.\n", i)
	}
	d := newDesk(asking("a", write), asking("b", write), asking("c", write))
	for _, want := range []string{"/shop/notes.txt", "+   note 0.", "+   note 5.", "more rows: Space", "1  Yes", "3  No, never"} {
		if !strings.Contains(d.screen(), want) {
			t.Errorf("no %q in\n%s", want, d.screen())
		}
	}
	if d.keys("y"); len(d.acts) != 1 {
		t.Errorf("y did %q", d.acts)
	}
}

func TestTheInboxMovesOnWhenAnAnswerEndsTheTurn(t *testing.T) {
	other := asking("other", permission("make"))
	d := newDesk(asking("form", wire.Dialog{ID: 1, Kind: "question"}), other)
	d.keys("1")
	d.show(wire.Agent{ID: "form", Name: "form", State: wire.Done}, other)
	if name := d.current().Name; name != "other" {
		t.Errorf("%s is selected", name)
	}
}

func TestTheInboxStaysWithAnAgentThroughItsQuestions(t *testing.T) {
	ticked, empty := true, false
	page := func(id int, box *bool) wire.Agent {
		return asking("form", wire.Dialog{ID: id, Kind: "question", Options: []wire.Option{{N: 1, Label: "Lint", Description: "Style.", Ticked: box}}})
	}
	other, between := asking("other", permission("rm -rf /")), wire.Agent{ID: "form", Name: "form", State: wire.Unknown}
	d := newDesk(page(1, nil), other)
	d.keys("1", "1")
	d.show(between, other)
	d.keys("1")
	d.show(other, page(2, &empty))
	d.keys("1")
	d.show(other, page(2, &ticked))
	if !strings.Contains(d.screen(), "1  [x] Lint  Style.") {
		t.Errorf("it shows\n%s", d.screen())
	}
	d.keys("2")
	d.show(between, other)
	d.giveUp()
	d.keys("n")
	pick := func(option string) Action { return Action{Verb: Choose, Option: option} }
	want := []string{fmt.Sprint("form 1 ", pick("1")), fmt.Sprint("form 2 ", pick("1")), fmt.Sprint("form 2 ", pick("2")), fmt.Sprint("other 1 ", Action{Verb: Deny})}
	if !slices.Equal(d.acts, want) {
		t.Errorf("it did %q, want %q", d.acts, want)
	}
}
