package session

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tiller/config"
	"tiller/detect"
	"tiller/ptyio/screen"
	"tiller/session/wire"
)

// hand works one dialog. Its methods need the agent's mu.
type hand struct {
	agent  *Agent
	run    *run
	dialog *detect.Dialog
}

func (h hand) open(s sight) bool {
	return s.Verdict.Dialog != nil && s.Verdict.Dialog.ID == h.dialog.ID
}

func (h hand) selected(s sight) int {
	if !h.open(s) {
		return -1
	}
	return slices.IndexFunc(s.Verdict.Dialog.Options, func(o detect.Option) bool { return o.Selected })
}

func (h hand) press(text string, keys ...wire.Key) { h.agent.press(h.run, []byte(text), keys...) }

func (h hand) play(s sight, answer wire.Answer, option *detect.Option) error {
	switch {
	case answer.Verdict == wire.Deny && s.Keys.Deny != nil && (option == nil || h.dialog.Kind == detect.KindPermission):
		keys, err := parseKeys(s.Keys.Deny)
		h.press("", keys...)
		return err
	case answer.Verdict == wire.Write:
		return h.write(s, answer.Value, option)
	case h.dialog.Layout == detect.LayoutLine, h.dialog.Layout == detect.LayoutKeys && h.run.child.PTY.LineLimit() > 0:
		h.press(option.Key, enter)
		return nil
	case h.dialog.Layout == detect.LayoutKeys:
		h.press("", wire.Key{Name: option.Key})
		return nil
	}
	at, now := slices.Index(h.dialog.Options, *option), h.selected(s)
	// A program that we do not know may take no digits, but Enter takes what is selected.
	if h.dialog.Layout == detect.LayoutNumbered && option.N <= 9 && (s.Agent || now != at) {
		h.press("", wire.Key{Name: strconv.Itoa(option.N)})
		// Only a selection that moved proves that the digit did not answer.
		if s, _ = h.agent.await(h.run, digitWait, func(s sight) bool { return !h.open(s) }); now != at && h.selected(s) == at && option.Meaning != detect.MeaningText {
			h.press("", enter)
		}
		return nil
	}
	if err := h.moveTo(s, at); err != nil {
		return err
	}
	h.press("", enter)
	return nil
}

// moveTo selects an option with the arrow keys, and sees that it is selected.
func (h hand) moveTo(s sight, at int) error {
	back, forward := "up", "down"
	if h.dialog.Layout == detect.LayoutButtons {
		back, forward = "left", "right"
	}
	for now := h.selected(s); now != at; now = h.selected(s) {
		if now < 0 {
			return errors.New("it cannot be told which option is selected, so Enter was not pressed; answer it in its pane")
		}
		key, next := forward, now+1
		if at < now {
			key, next = back, now-1
		}
		h.press("", wire.Key{Name: key})
		var moved bool
		if s, moved = h.agent.await(h.run, moveLimit, func(s sight) bool { return h.selected(s) == next }); !moved {
			return errors.New("the selection did not follow the arrow key, so Enter was not pressed; answer it in its pane")
		}
	}
	return nil
}

// write answers in the operator's words, as one line.
func (h hand) write(s sight, text string, option *detect.Option) error {
	text, err := cleanPrompt(text)
	if err != nil {
		return err
	}
	if option != nil {
		if err := h.moveTo(s, slices.Index(h.dialog.Options, *option)); err != nil {
			return err
		}
		if err := h.openField(s); err != nil {
			return err
		}
	}
	r, question, changed := h.run, h.dialog.Question, h.watchForChange()
	h.press(string(r.watch.Screen().EncodePaste(strings.Join(strings.Fields(text), " "))))
	typed := r.now()
	s, _ = h.agent.await(r, echoLimit, func(s sight) bool {
		return r.input.empty() && r.now()-typed >= pasteGap && (option == nil || changed()) && s.InputState.Dialog == (s.Verdict.Dialog != nil)
	})
	// Typing changes a dialog's text, so it is known by the start of its question.
	if d := s.Verdict.Dialog; r.exit != nil || d != nil && !strings.HasPrefix(d.Question, question) {
		return errors.New("the dialog changed while the text was typed, so Enter was not pressed; look at its pane")
	}
	if option != nil && !changed() {
		return errors.New("the text did not show in the dialog, so Enter was not pressed; look at its pane")
	}
	h.press("", enter)
	return nil
}

// openField readies the selected option for words, in an agent that wants a key for that.
func (h hand) openField(s sight) error {
	keys, err := parseKeys(s.Keys.Text)
	if len(keys) == 0 {
		return err
	}
	changed := h.watchForChange()
	h.press("", keys...)
	if s, _ = h.agent.await(h.run, moveLimit, func(s sight) bool { return changed() && h.open(s) }); !h.open(s) {
		return errors.New("the dialog closed before the text was typed; look at its pane")
	}
	return nil
}

// watchForChange returns a test of whether the screen differs from what it is now.
func (h hand) watchForChange() (changed func() bool) {
	before := h.run.watch.Screen().View()
	return func() bool {
		return !slices.EqualFunc(before.Lines, h.run.watch.Screen().View().Lines, (*screen.Line).Equal)
	}
}

func parseKeys(names []string) (keys []wire.Key, err error) {
	for _, name := range names {
		k, err := config.ParseKey(name)
		if err != nil {
			return nil, fmt.Errorf("in its profile, %w", err)
		}
		keys = append(keys, wire.Key{Name: k.Name, Mods: wire.Mods{Shift: k.Shift, Alt: k.Alt, Ctrl: k.Ctrl, Super: k.Super}})
	}
	return keys, nil
}
