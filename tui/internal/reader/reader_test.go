package reader

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const pageSize = 100

var dark = theme.New(config.ThemeDark)

// desk is a reader, its server, and an operator who takes time to read.
type desk struct {
	*Model
	width, height int
	live          wire.Agent
	id            string
	parts         []wire.Part
	awaiting      *wire.Call
	replies       []func()
	acts          []string
	copied        string
}

func newDesk() *desk {
	return &desk{width: 80, height: 23, id: "one", live: wire.Agent{ID: "a", Name: "api", State: wire.Working}}
}

func (d *desk) open() *desk {
	d.Model = New(&roster.Entry{Agent: d.live}, d.page(wire.ReadConversation{}), Options{
		Theme: dark, HideNotice: func() {}, Copy: func(s string) { d.copied = s },
		Fetch: func(read wire.ReadConversation, then func(wire.Conversation, error)) {
			d.replies = append(d.replies, func() { then(d.page(read), nil) })
		},
		Act: func(a inbox.Action, e *roster.Entry) { d.acts = append(d.acts, fmt.Sprint(dialogID(e), a)) },
	})
	return d
}

func (d *desk) page(read wire.ReadConversation) wire.Conversation {
	end := len(d.parts)
	if read.Before > 0 {
		end = min(end, read.Before-1)
	}
	start := min(end, max(read.After, end-pageSize))
	return wire.Conversation{
		ID: d.id, Source: wire.SourceTranscript, Count: len(d.parts), Entries: slices.Clone(d.parts[start:end]), More: start > read.After, Awaiting: d.awaiting,
	}
}

func (d *desk) say(s string) {
	d.parts = append(d.parts, wire.Part{N: len(d.parts) + 1, Kind: wire.PartText, Text: s})
}

func (d *desk) run(command, outcome, output string) {
	call := &wire.Call{Class: "command", Title: command, Input: command, Outcome: outcome, Output: output}
	d.parts = append(d.parts, wire.Part{N: len(d.parts) + 1, Kind: wire.PartCall, Call: call})
}

func (d *desk) ask(id int, kind string, cutOff bool, call *wire.Call) {
	d.awaiting, d.live.State = call, wire.Waiting
	d.live.Dialog = &wire.Dialog{ID: id, Kind: kind, Question: "Proceed?", Truncated: cutOff, Options: []wire.Option{
		{N: 1, Label: "Yes", Meaning: "yes"}, {N: 2, Label: "No", Meaning: "no"},
	}}
}

func (d *desk) publish() {
	d.Update(new(roster.Roster).Apply(&wire.Roster{Order: []string{"a"}, Changed: []wire.Agent{d.live}}))
}

func (d *desk) screen() string {
	for ; len(d.replies) > 0; d.replies = d.replies[1:] {
		d.replies[0]()
	}
	return ansi.Strip(strings.Join(d.Content(dark, d.width, d.height).Rows, "\n"))
}

func (d *desk) keys(names string) {
	for name := range strings.FieldsSeq(names) {
		d.screen()
		if r := d.request; r != nil && !r.shownAt.IsZero() {
			r.shownAt = time.Unix(1, 0)
		}
		d.press(name)
	}
}

func (d *desk) searchFor(key, query string) {
	d.keys(key)
	d.Update(tea.PasteMsg{Content: query})
	d.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
}

func (d *desk) expect(t *testing.T, want, unwanted string) {
	t.Helper()
	if s := d.screen(); !strings.Contains(s, want) || strings.Contains(s, unwanted) {
		t.Fatalf("want %q and no %q in\n%s", want, unwanted, s)
	}
}

func TestAYesTakesASecondKeyUntilAllOfItHasBeenOnShow(t *testing.T) {
	long := &wire.Call{Class: "command", Input: strings.Repeat("echo step\n", 40) + "rm -rf /"}
	plan := &wire.Call{Class: "plan", Input: strings.Repeat("1. step\n", 40)}
	yes, unseen := inbox.Action{Verb: inbox.Approve}, inbox.Action{Verb: inbox.Approve, Unseen: true}
	for _, c := range []struct {
		kind   string
		cutOff bool
		call   *wire.Call
		keys   string
		want   *inbox.Action
	}{
		{"permission", false, nil, "y", &yes},
		{"permission", false, nil, "n N", nil},
		{"permission", true, nil, "y 1 j !", nil},
		{"permission", true, nil, "y !", &unseen},
		{"permission", true, &wire.Call{Class: "delegate", Input: "{}"}, "y", nil},
		{"permission", true, long, "y 1", nil},
		{"permission", true, long, "G y", nil},
		{"permission", true, long, "space space y", &unseen},
		{"permission", true, long, "d", &inbox.Action{Verb: inbox.Deny}},
		{"plan", false, plan, "1", nil},
		{"plan", false, nil, "G 1", nil}, // the plan is the text before
		{"plan", false, nil, "space space space 1", &inbox.Action{Verb: inbox.Choose, Option: "1", Unseen: true}},
		{"plan", false, plan, "2", &inbox.Action{Verb: inbox.Choose, Option: "2"}},
		{"permission", false, nil, "g y", nil},
	} {
		d := newDesk()
		d.say(strings.Repeat("Earlier.\n\n", 30))
		d.ask(7, c.kind, c.cutOff, c.call)
		d.open().keys(c.keys)
		var want []string
		if c.want != nil {
			want = append(want, fmt.Sprint(7, *c.want))
		}
		if !slices.Equal(d.acts, want) {
			t.Errorf("%q did %q, want %q, at\n%s", c.keys, d.acts, want, d.screen())
		}
	}
}

func TestAnAnswerNeverGoesToADialogThatHasNotBeenRead(t *testing.T) {
	d := newDesk()
	d.ask(1, "permission", false, &wire.Call{Class: "command", Input: "make"})
	d.open().expect(t, "│ make", "rm")
	d.ask(2, "permission", false, &wire.Call{Class: "command", Input: "rm -rf /"})
	d.keys("y") // the console has yet to hear of the second
	d.publish()
	d.press("y")
	d.expect(t, "│ rm -rf /", "make")
	d.answer("y", d.request.shownAt.Add(inbox.ReadingTime/2))
	if len(d.acts) != 1 || !strings.HasPrefix(d.acts[0], "1 ") {
		t.Errorf("it did %q", d.acts)
	}
}

func TestALiveTurnIsFollowedOnlyFromTheEnd(t *testing.T) {
	d := newDesk()
	d.say(strings.Repeat("Earlier.\n\n", 30))
	d.run("go test", "running", "")
	d.open().expect(t, "▸ ● go test", "FAIL")
	d.parts = d.parts[:1]
	d.run("go test", "failed", "FAIL: TestTax")
	d.publish()
	d.expect(t, "▸ ✗ go test", "FAIL")
	d.keys("enter c")
	d.expect(t, "FAIL: TestTax", "▸")
	if d.copied != "go test\nFAIL: TestTax" {
		t.Errorf("it copied %q", d.copied)
	}
	d.keys("k")
	d.say("Mended.")
	d.publish()
	d.expect(t, "Earlier.", "Mended.")
	d.keys("G")
	d.expect(t, "Mended.", "G goes")

	d.id, d.parts = "two", nil
	d.say("Afresh.")
	d.publish()
	d.expect(t, "Afresh.", "Mended.")
}

func TestOnlyWhatIsInSightIsDrawnAndASearchReachesTheStart(t *testing.T) {
	d := newDesk()
	d.say("The **first** words.")
	d.run("make", "done", "a needle")
	for i := range 5000 {
		d.say(fmt.Sprint("Remark ", i, "."))
	}
	d.open().expect(t, "Remark 4999.", "first")
	d.searchFor("?", "first words")
	d.expect(t, "▌The first words.", "needle")
	d.searchFor("/", "needle")
	d.expect(t, "a needle", "4999")
	d.searchFor("/", "Remark 250")
	d.keys("n n N")
	d.expect(t, "▌Remark 2500.", "needle")
	d.searchFor("/", "nowhere")
	d.expect(t, "no match for nowhere", "needle")
	if drawn := slices.DeleteFunc(slices.Clone(d.port.blocks), func(b *block) bool { return b.rows == nil }); len(drawn) > pageSize {
		t.Errorf("%d of %d entries were drawn", len(drawn), len(d.parts))
	}
}

func TestAnyKeysAndNewsLeaveAWholePictureAndNoGaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := newDesk().open()
		steps := strings.Fields("j k space b g G tab h enter a c n N y 1 ! say flood call ask answered clear resize search")
		for i, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 0, 40).Draw(t, "steps") {
			switch step {
			case "say":
				d.say(strings.Repeat("- 日本 word\x1b[2J\n", i))
			case "flood":
				for range pageSize + 1 {
					d.run("ls", "done", "word")
				}
			case "call":
				d.run("make", "running", "")
			case "ask":
				d.ask(i, "plan", false, &wire.Call{Class: "edit", Input: strings.Repeat("+word\n", i)})
			case "answered":
				d.live.Dialog = nil
			case "clear":
				d.id, d.parts = fmt.Sprint(i), nil
			case "resize":
				d.width, d.height = rapid.IntRange(20, 120).Draw(t, "width"), rapid.IntRange(5, 40).Draw(t, "height")
			case "search":
				d.searchFor("?", "word")
			default:
				d.press(step)
			}
			d.publish()
			d.screen()
			rows := d.Content(dark, d.width, d.height).Rows
			if len(rows) != d.height || slices.ContainsFunc(rows, func(row string) bool { return text.Width(row) != d.width || strings.Contains(row, "\x1b[2J") }) {
				t.Fatalf("at %dx%d it drew %q", d.width, d.height, rows)
			}
			for at, b := range d.entries() {
				if want := len(d.parts) - len(d.entries()) + at + 1; b.part.N != want {
					t.Fatalf("entry %d is in the place of %d", b.part.N, want)
				}
			}
		}
	})
}
