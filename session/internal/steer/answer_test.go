package steer

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tiller/detect"
	"tiller/ptyio/screen"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

func permission(layout detect.Layout) term.Snapshot {
	s := idleAgent()
	openDialog(&s, detect.Dialog{ID: 7, Kind: detect.KindPermission, Question: "Run it?", Layout: layout, Options: []detect.Option{
		{N: 1, Label: "Always", Meaning: detect.MeaningAlways, Key: "a", Selected: true}, {N: 2, Label: "Allow once", Meaning: detect.MeaningYes, Key: "y"},
		{N: 3, Label: "No", Meaning: detect.MeaningNo, Key: "n"}, {N: 4, Label: "Something else", Meaning: detect.MeaningText},
	}})
	return s
}

// menu moves its selection with arrows and digits, shows words, and closes on any other key.
func menu(s *term.Snapshot, key string) {
	if s.Dialog == nil {
		return
	}
	at := slices.IndexFunc(s.Dialog.Options, func(o detect.Option) bool { return o.Selected })
	n, err := strconv.Atoi(key)
	switch {
	case key == "down" || key == "right":
		at++
	case key == "up" || key == "left":
		at--
	case err == nil:
		at = n - 1
	case key == "tab" || strings.Contains(key, " "):
		s.Screen = screen.View{Lines: []*screen.Line{{Text: key}}}
	default:
		closeDialog(s)
		return
	}
	moved := *s.Dialog
	moved.Options = slices.Clone(moved.Options)
	for i := range moved.Options {
		moved.Options[i].Selected = i == at
	}
	s.Dialog = &moved
}

func TestHowADialogIsAnswered(t *testing.T) {
	type snapshot = term.Snapshot
	approve, deny, write := wire.Answer{Verdict: wire.Approve}, wire.Answer{Verdict: wire.Deny}, wire.Answer{Verdict: wire.Write, Value: "use\nstaging"}
	pick := func(value string) wire.Answer { return wire.Answer{Verdict: wire.Choose, Value: value} }
	closes := func(s *snapshot, _ string) { closeDialog(s) }
	same := func(*snapshot) {}
	menuBut := func(key string, then func(*snapshot)) func(*snapshot, string) {
		return func(s *snapshot, typed string) {
			if typed == key {
				then(s)
			} else {
				menu(s, typed)
			}
		}
	}
	cutOff := func(s *snapshot) { s.Dialog.Truncated, s.Shown.Truncated = true, true }
	offScreen := func(s *snapshot) {
		s.Dialog.Kind, s.Dialog.Options, s.Dialog.MoreOptions, s.Input.Keys.Deny = detect.KindQuestion, nil, true, []string{"Escape"}
	}
	textKey := func(s *snapshot) { s.Input.Keys.Text = []string{"Tab"} }
	for _, c := range []struct {
		name    string
		layout  detect.Layout
		change  func(*snapshot)
		react   func(*snapshot, string)
		answer  wire.Answer
		typed   string
		refusal string
	}{
		{"a digit that answers", detect.LayoutNumbered, same, closes, approve, "2", ""},
		{"a digit that only selects", detect.LayoutNumbered, same, menu, approve, "2|enter", ""},
		{"no digit for a stranger's selection", detect.LayoutNumbered, func(s *snapshot) { s.Input.Agent = false }, menu, pick("1"), "enter", ""},
		{"no digit for a selected trust", detect.LayoutNumbered, func(s *snapshot) { s.Dialog.Kind = detect.KindTrust }, menu, pick("1"), "enter", ""},
		{"arrows", detect.LayoutList, same, menu, pick("no"), "down|down|enter", ""},
		{"arrows back", detect.LayoutButtons, func(s *snapshot) { menu(s, "3") }, menu, pick("allow"), "left|enter", ""},
		{"a key", detect.LayoutKeys, same, menu, pick("always"), "a", ""},
		{"a key in line mode", detect.LayoutKeys, func(s *snapshot) { s.LineLimit = 40 }, menu, pick("yes"), "y|enter", ""},
		{"a line", detect.LayoutLine, same, menu, deny, "n|enter", ""},
		{"the agent's own refusal", detect.LayoutList, func(s *snapshot) { s.Input.Keys.Deny = []string{"Escape"} }, menu, deny, "esc", ""},
		{"words", detect.LayoutList, textKey, menu, write, "down|down|down|tab|use staging|enter", ""},
		{"words with no options", "", func(s *snapshot) { s.Dialog.Kind, s.Dialog.Options = detect.KindQuestion, nil }, menuBut("use staging", same), write, "use staging|enter", ""},
		{"a yes that is meant unseen", detect.LayoutNumbered, cutOff, closes, wire.Answer{Verdict: wire.Approve, Unseen: true}, "2", ""},
		{"a no to what is cut off", detect.LayoutNumbered, cutOff, closes, pick("no"), "3", ""},
		{"a refusal of options off the screen", "", offScreen, closes, deny, "esc", ""},
		{"no digit into a field for words", detect.LayoutNumbered, func(s *snapshot) { menu(s, "4") }, menu, pick("no"), "up|enter", ""},
		{"a refusal that is no option", detect.LayoutList, func(s *snapshot) { s.Input.Keys.Deny, s.Dialog.Options = []string{"Escape"}, nil }, closes, deny, "esc", ""},

		{"only words will do", detect.LayoutLine, func(s *snapshot) { s.Dialog.Options = nil }, menu, pick("1"), "", "it wants --text"},
		{"a yes to what is cut off", detect.LayoutNumbered, cutOff, closes, approve, "", "cut off"},
		{"an always to what is cut off", detect.LayoutNumbered, cutOff, closes, pick("1"), "", "cut off"},
		{"words whose Enter would approve", "", func(s *snapshot) { s.Dialog.Options = nil }, menu, write, "", "could not be read"},
		{"words for options off the screen", "", offScreen, menu, write, "", "could not be read"},
		{"no dialog", "", closeDialog, menu, approve, "", "no dialog is open"},
		{"none opens after all", "", func(s *snapshot) { s.Dialog = nil }, menu, approve, "", "no dialog is open"},
		{"it has exited", "", func(s *snapshot) { s.Exited, s.Dialog = true, nil }, menu, approve, "", "has exited"},
		{"another dialog", detect.LayoutList, same, menu, wire.Answer{Verdict: wire.Approve, Dialog: 6}, "", "dialog 6 has gone"},
		{"unread options", "", same, menu, approve, "", "could not be read"},
		{"no permission", detect.LayoutList, func(s *snapshot) { s.Dialog.Kind = detect.KindPlan }, menu, approve, "", "not a permission"},
		{"two options fit", detect.LayoutList, same, menu, pick("al"), "", "no single option"},
		{"a bad key in the profile", detect.LayoutList, func(s *snapshot) { s.Input.Keys.Deny = []string{"Nonsense"} }, menu, deny, "", "in its profile"},
		{"no selection", detect.LayoutList, func(s *snapshot) { menu(s, "9") }, menu, approve, "", "which option is selected"},
		{"a selection that stays", detect.LayoutList, same, ignore, approve, "down", "did not follow"},
		{"no words", detect.LayoutList, same, menu, wire.Answer{Verdict: wire.Write}, "", "empty"},
		{"words that do not show", detect.LayoutList, same, menuBut("use staging", same), write, "down|down|down|use staging", "did not show"},
		{"words under another question", detect.LayoutList, same, menuBut("use staging", ask), write, "down|down|down|use staging", "changed while"},
		{"a field that closes it", detect.LayoutList, textKey, menuBut("tab", closeDialog), write, "down|down|down|tab", "closed before"},
	} {
		s := permission(c.layout)
		c.change(&s)
		try(t, c.name, s, c.react, func(p *pane) {
			result, err := p.driver.Answer(c.answer, operator)
			p.expectError(err, c.refusal)
			p.expectTyped(strings.FieldsFunc(c.typed, func(r rune) bool { return r == '|' })...)
			if result.Confirmed != (c.refusal == "") {
				p.t.Errorf("the result is %+v", result)
			}
		})
	}
}

func TestAnAnswerNeverReachesTheNextDialog(t *testing.T) {
	for _, layout := range []detect.Layout{detect.LayoutNumbered, detect.LayoutList, detect.LayoutKeys} {
		for _, answer := range []wire.Answer{{Verdict: wire.Approve, Dialog: 7}, {Verdict: wire.Write, Value: "two words", Dialog: 7}} {
			for replacedAt := range 30 {
				react := func(s *term.Snapshot, key string) {
					if s.Dialog != nil && s.Dialog.ID != 7 {
						t.Errorf("%s, at look %d: %q went to the next dialog", layout, replacedAt, key)
					}
					menu(s, key)
				}
				try(t, "", permission(layout), react, func(p *pane) {
					looks := 0
					p.beforeLook = func(s *term.Snapshot) {
						s.Input.Keys.Text = []string{"Tab"}
						if looks == replacedAt && s.Dialog != nil {
							next := *s.Dialog
							next.ID, next.Question = 8, "Delete it?"
							openDialog(s, next)
						}
						looks++
					}
					_, _ = p.driver.Answer(answer, operator)
				})
			}
		}
	}
}

func TestWhenADialogTakesAnAnswer(t *testing.T) {
	try(t, "not while it is new", permission(detect.LayoutKeys), menu, func(p *pane) {
		p.change(func(s *term.Snapshot) { s.Input.DialogAt = s.Now })
		start := time.Now()
		_, err := p.driver.Answer(wire.Answer{Verdict: wire.Approve}, operator)
		if err != nil || time.Since(start) < dialogRipe {
			p.t.Errorf("after %v: %v", time.Since(start), err)
		}
	})
	try(t, "not once it has closed", permission(detect.LayoutKeys), menu, func(p *pane) {
		p.change(closeDialog)
		if q, ok := p.driver.Question(); ok {
			p.t.Errorf("the question is %+v", q)
		}
	})
	try(t, "not from a policy on a hook's word alone", permission(detect.LayoutKeys), menu, func(p *pane) {
		p.change(func(s *term.Snapshot) { s.Dialog.FromHook = true })
		if q, _ := p.driver.Question(); !q.Truncated {
			p.t.Errorf("the question is %+v", q)
		}
	})
	try(t, "not twice while it is slow to close", permission(detect.LayoutKeys), ignore, func(p *pane) {
		if q, ok := p.driver.Question(); !ok || q.ID != 7 {
			p.t.Errorf("the question is %+v", q)
		}
		result, err := p.driver.Answer(wire.Answer{Verdict: wire.Approve}, operator)
		if err != nil || result.Confirmed || result.Option.N != 2 {
			p.t.Errorf("the result is %+v (%v)", result, err)
		}
		_, err = p.driver.Answer(wire.Answer{Verdict: wire.Approve}, operator)
		p.expectError(err, "just been answered")
		p.expectTyped("y")
	})
}

func TestInterrupting(t *testing.T) {
	type snapshot = term.Snapshot
	givesBack := after("esc", func(s *snapshot) { s.Draft += "the prompt" })
	twice := func(s *snapshot) { s.Input.Keys.Interrupt = []string{"Escape", "Escape"} }
	for _, c := range []struct {
		name    string
		change  func(*snapshot)
		react   func(*snapshot, string)
		typed   string
		stopped bool
		refusal string
	}{
		{"idle", closeDialog, compose, "", true, ""},
		{"the prompt comes back", func(*snapshot) {}, givesBack, "esc u", true, ""},
		{"it will not be cleared", func(*snapshot) {}, func(s *snapshot, _ string) { s.State, s.Draft = detect.Idle, "stays" }, "esc u", true, ""},
		{"the operator has a draft", func(s *snapshot) { s.Draft = "mine" }, givesBack, "esc", true, ""},
		{"the first key is enough", twice, compose, "esc", true, ""},
		{"it goes on", twice, ignore, "esc esc", false, ""},
		{"a dialog", ask, compose, "", true, "shows a dialog"},
		{"exited", func(s *snapshot) { s.Exited = true }, compose, "", true, "has exited"},
		{"a bad key", func(s *snapshot) { s.Input.Keys.Interrupt = []string{"Nonsense"} }, compose, "", true, "in its profile"},
	} {
		try(t, c.name, working(), c.react, func(p *pane) {
			p.change(c.change)
			result, err := p.driver.Interrupt(operator)
			p.expectError(err, c.refusal)
			p.expectTyped(strings.Fields(c.typed)...)
			if result.Confirmed != c.stopped || result.Typed != (c.typed != "") {
				p.t.Errorf("the result is %+v", result)
			}
		})
	}
	try(t, "a draft that is begun at the last moment stays", working(), givesBack, func(p *pane) {
		p.beforeLook = func(s *snapshot) {
			if p.held && s.Draft == "" {
				s.Draft = "mine"
			}
		}
		_, _ = p.driver.Interrupt(operator)
		p.expectTyped("esc")
	})
	try(t, "an agent may not end a program", lineReader(), ignore, func(p *pane) {
		_, err := p.driver.Interrupt(anAgent)
		p.expectError(err, "may not")
	})
	try(t, "held keys that are lost are told of", working(), compose, func(p *pane) {
		p.lostKeys = errors.New("has no room")
		news := p.agent.Events.Join()
		_, _ = news.Subscribe(wire.Subscribe{Filter: wire.Filter{Kinds: []wire.Kind{wire.KindNotice}}})
		_, _ = p.driver.Interrupt(operator)
		told := ""
		news.Drain(func(e wire.Event) bool {
			told += string(e.Text)
			return true
		})
		if told != "a has no room" {
			p.t.Errorf("the operator is told %q", told)
		}
	})
}

func TestEnterAloneAnswersNothing(t *testing.T) {
	try(t, "", idleAgent(), ignore, func(p *pane) {
		p.expectError(p.driver.PressEnter(operator), "")
		p.change(func(*term.Snapshot) { p.full = true })
		p.expectError(p.driver.PressEnter(operator), "not reading")
		p.change(ask)
		p.expectError(p.driver.PressEnter(operator), "shows a dialog")
		p.exit()
		p.expectError(p.driver.PressEnter(operator), "has exited")
		p.expectTyped("enter")
	})
}
