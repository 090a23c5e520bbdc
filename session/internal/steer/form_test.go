package steer

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"tiller/detect"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

// checklist shows a few of its rows at a time. A digit selects a row and ticks it, as Enter or Space does the selected one.
type checklist struct {
	window    int
	submitKey string // if it has no row for that
	at, top   int
	ticked    []string
	submitted bool
}

var checks = []string{"Lint", "Types", "Tests", "Spelling", "Licences"}

func (c *checklist) show(s *term.Snapshot) {
	c.top = max(min(c.top, c.at), c.at-c.window+1)
	d := detect.Dialog{ID: 7, Kind: detect.KindQuestion, Layout: detect.LayoutNumbered, MoreOptions: c.window < len(checks)}
	for i := c.top; i < min(c.top+c.window, len(checks)); i++ {
		d.Options = append(d.Options, detect.Option{N: i + 1, Label: checks[i], Selected: i == c.at, Tickable: true, Ticked: slices.Contains(c.ticked, checks[i])})
	}
	last := d.Options[len(d.Options)-1].N
	d.Options = append(d.Options, detect.Option{N: last + 1, Label: "Submit", Meaning: detect.MeaningSubmit, Key: c.submitKey, Selected: c.at == len(checks)})
	openDialog(s, d)
}

func (c *checklist) react(s *term.Snapshot, key string) {
	n, err := strconv.Atoi(key)
	switch {
	case key == c.submitKey, key == "enter" && c.at == len(checks):
		c.submitted = true
		closeDialog(s)
		return
	case key == "down":
		c.at = min(c.at+1, len(checks))
	case key == "up":
		c.at = max(c.at-1, 0)
	case err == nil:
		c.at = n - 1
		fallthrough
	default:
		if i := slices.Index(c.ticked, checks[c.at]); i >= 0 {
			c.ticked = slices.Delete(c.ticked, i, i+1)
		} else {
			c.ticked = append(c.ticked, checks[c.at])
		}
	}
	c.show(s)
}

func TestAChecklistIsTickedAndHandedIn(t *testing.T) {
	for name, list := range map[string]checklist{
		"all on show": {window: 6}, "two at a time": {window: 2}, "handed in by Tab": {window: 6, submitKey: "tab"}, "handed in by Enter": {window: 6, submitKey: "enter"},
	} {
		for _, known := range []bool{true, false} {
			list, s := list, idleAgent()
			s.Input.Agent = known
			list.show(&s)
			try(t, name, s, list.react, func(p *pane) {
				for _, value := range strings.Fields("lint Spelling types lint Licences submit") {
					if result, err := p.driver.Answer(wire.Answer{Verdict: wire.Choose, Value: value}, operator); err != nil || !result.Confirmed {
						p.t.Fatalf("%s: %+v, %v", value, result, err)
					}
				}
				if !list.submitted || !slices.Equal(list.ticked, []string{"Spelling", "Types", "Licences"}) {
					p.t.Errorf("the checklist is %+v", list)
				}
			})
		}
	}
}

func TestAnOptionThatIsNotOnShowIsChosenOnlyByName(t *testing.T) {
	for value, refusal := range map[string]string{"5": "others that its pane does not show", "Coverage": "no option in the whole list"} {
		list, s := checklist{window: 2}, idleAgent()
		list.show(&s)
		try(t, value, s, list.react, func(p *pane) {
			_, err := p.driver.Answer(wire.Answer{Verdict: wire.Choose, Value: value}, operator)
			p.expectError(err, refusal)
			if list.submitted || len(list.ticked) > 0 {
				p.t.Errorf("the checklist is %+v", list)
			}
		})
	}
}
