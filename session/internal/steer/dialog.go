package steer

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"tiller/detect"
	"tiller/ptyio/screen"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

var errDialogChanged = errors.New("the dialog changed before it could be answered; look at its pane")

// dialogDriver works one dialog.
type dialogDriver struct {
	keyboard
	first term.Snapshot // which shows it
}

func (d dialogDriver) open(s term.Snapshot) bool {
	return s.Dialog != nil && s.Dialog.ID == d.first.Dialog.ID
}

func (d dialogDriver) closed(s term.Snapshot) bool { return !d.open(s) }

func (d dialogDriver) selected(s term.Snapshot) int {
	if !d.open(s) {
		return -1
	}
	return slices.IndexFunc(s.Dialog.Options, func(o detect.Option) bool { return o.Selected })
}

func (d dialogDriver) selects(at int) test {
	return func(s term.Snapshot) bool { return d.selected(s) == at }
}

func (d dialogDriver) typeWhile(safe test, keys term.Keys) error {
	if _, typed := d.typeIf(safe, keys); !typed {
		return errDialogChanged
	}
	return nil
}

// play gives an answer, with the index of its option, or -1 if it needs none.
func (d dialogDriver) play(answer wire.Answer, at int) error {
	dialog, deny := d.first.Dialog, d.first.Input.Keys.Deny
	switch {
	case answer.Verdict == wire.Deny && deny != nil && (at < 0 || dialog.Kind == detect.KindPermission):
		keys, err := parseKeys(deny)
		if err != nil {
			return err
		}
		return d.typeWhile(d.open, press(keys...))
	case answer.Verdict == wire.Write:
		return d.write(answer.Value, at)
	}
	option := dialog.Options[at]
	// A program that we do not know may take no digits, but Enter takes what is selected.
	takesDigit := option.N <= 9 && (d.first.Input.Agent || d.selected(d.first) != at)
	switch {
	case dialog.Layout == detect.LayoutLine, dialog.Layout == detect.LayoutKeys && d.first.LineLimit > 0:
		return d.typeWhile(d.open, term.Keys{Text: option.Key, Press: enter.Press})
	case dialog.Layout == detect.LayoutKeys:
		return d.typeWhile(d.open, press(wire.Key{Name: option.Key}))
	case dialog.Layout == detect.LayoutNumbered && takesDigit:
		return d.pressDigit(option, at)
	}
	if err := d.moveTo(at); err != nil {
		return err
	}
	return d.typeWhile(d.selects(at), enter)
}

func (d dialogDriver) pressDigit(option detect.Option, at int) error {
	before, typed := d.typeIf(d.open, press(wire.Key{Name: strconv.Itoa(option.N)}))
	if !typed {
		return errDialogChanged
	}
	d.awaitThen(digitWait, d.closed, func(s term.Snapshot, _ bool) term.Keys {
		// Only a selection that moved proves that the digit did not answer.
		if d.selected(before) != at && d.selected(s) == at && option.Meaning != detect.MeaningText {
			return enter
		}
		return term.Keys{}
	})
	return nil
}

// moveTo selects an option with the arrow keys, and sees that it is selected.
func (d dialogDriver) moveTo(at int) error {
	back, forward := "up", "down"
	if d.first.Dialog.Layout == detect.LayoutButtons {
		back, forward = "left", "right"
	}
	now := d.selected(d.first)
	if now < 0 {
		return errors.New("it cannot be told which option is selected, so Enter was not pressed; answer it in its pane")
	}
	for now != at {
		key, next := forward, now+1
		if at < now {
			key, next = back, now-1
		}
		if err := d.typeWhile(d.selects(now), press(wire.Key{Name: key})); err != nil {
			return err
		}
		if _, moved := d.await(moveLimit, d.selects(next)); !moved {
			return errors.New("the selection did not follow the arrow key, so Enter was not pressed; answer it in its pane")
		}
		now = next
	}
	return nil
}

// write answers in the operator's words, as one line.
func (d dialogDriver) write(text string, at int) error {
	text, err := Clean(text)
	if err == nil && at >= 0 {
		err = d.openField(at)
	}
	if err != nil {
		return err
	}
	before, typed := d.typeIf(d.open, term.Keys{Paste: strings.Join(strings.Fields(text), " ")})
	if !typed {
		return errDialogChanged
	}
	shown := func(s term.Snapshot) bool { return at < 0 || differ(before, s) }
	ready := func(s term.Snapshot) bool {
		steady := s.Asking == (s.Dialog != nil)
		return !s.Unread && s.Now-before.Now >= pasteGap && shown(s) && steady
	}
	d.awaitThen(echoLimit, ready, func(s term.Snapshot, _ bool) term.Keys {
		switch {
		// Typing changes a dialog's text, so it is known by the start of its question.
		case s.Exited || s.Dialog != nil && !strings.HasPrefix(s.Dialog.Question, d.first.Dialog.Question):
			err = errors.New("the dialog changed while the text was typed, so Enter was not pressed; look at its pane")
		case !shown(s):
			err = errors.New("the text did not show in the dialog, so Enter was not pressed; look at its pane")
		default:
			return enter
		}
		return term.Keys{}
	})
	return err
}

// openField selects the option for words, and readies it in an agent that wants a key for that.
func (d dialogDriver) openField(at int) error {
	keys, err := parseKeys(d.first.Input.Keys.Text)
	if err == nil {
		err = d.moveTo(at)
	}
	if err != nil || len(keys) == 0 {
		return err
	}
	before, typed := d.typeIf(d.selects(at), press(keys...))
	if !typed {
		return errDialogChanged
	}
	if s, _ := d.await(moveLimit, func(s term.Snapshot) bool { return differ(before, s) && d.open(s) }); !d.open(s) {
		return errors.New("the dialog closed before the text was typed; look at its pane")
	}
	return nil
}

func differ(a, b term.Snapshot) bool {
	return !slices.EqualFunc(a.Screen.Lines, b.Screen.Lines, (*screen.Line).Equal)
}
