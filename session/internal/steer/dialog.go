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

// maxMoves is more options than a list has, and ends the walk through one that wraps round.
const maxMoves = 50

var (
	errDialogChanged  = errors.New("the dialog changed before it could be answered; look at its pane")
	errSelectionStays = errors.New("the selection did not follow the arrow key, so Enter was not pressed; answer it in its pane")
	errNotInList      = errors.New("no option in the whole list fits that answer, so none was chosen")
)

// dialogDriver works one dialog.
type dialogDriver struct {
	keyboard
	first term.Snapshot // which shows it
}

func (d dialogDriver) open(s term.Snapshot) bool {
	return s.Dialog != nil && s.Dialog.ID == d.first.Dialog.ID
}

func (d dialogDriver) closed(s term.Snapshot) bool { return !d.open(s) }

// option returns the first of the open dialog's options that matches, or one whose N is 0.
func (d dialogDriver) option(s term.Snapshot, match func(detect.Option) bool) detect.Option {
	if d.open(s) {
		if at := slices.IndexFunc(s.Dialog.Options, match); at >= 0 {
			return s.Dialog.Options[at]
		}
	}
	return detect.Option{}
}

func (d dialogDriver) selected(s term.Snapshot) detect.Option {
	return d.option(s, func(o detect.Option) bool { return o.Selected })
}

// same goes by number, but for the row that hands in a checklist, whose number follows the last on show.
func same(a, b detect.Option) bool {
	if a.Meaning == detect.MeaningSubmit || b.Meaning == detect.MeaningSubmit {
		return a.Meaning == b.Meaning && a.N != 0 && b.N != 0
	}
	return a.N == b.N
}

func (d dialogDriver) selects(o detect.Option) test {
	return func(s term.Snapshot) bool { return d.open(s) && same(d.selected(s), o) }
}

func (d dialogDriver) typeWhile(safe test, keys term.Keys) error {
	if _, typed := d.typeIf(safe, keys); !typed {
		return errDialogChanged
	}
	return nil
}

// play gives an answer, with its option, or nil if it needs none.
func (d dialogDriver) play(answer wire.Answer, option *detect.Option) error {
	dialog, deny := d.first.Dialog, d.first.Input.Keys.Deny
	switch {
	case answer.Verdict == wire.Deny && deny != nil && (option == nil || dialog.Kind == detect.KindPermission):
		keys, err := parseKeys(deny)
		if err != nil {
			return err
		}
		return d.typeWhile(d.open, press(keys...))
	case answer.Verdict == wire.Write:
		return d.write(answer.Value, option)
	case option.Key == "enter" || option.Key == "tab":
		return d.typeWhile(d.open, press(wire.Key{Name: option.Key}))
	case dialog.Layout == detect.LayoutLine, dialog.Layout == detect.LayoutKeys && d.first.LineLimit > 0:
		return d.typeWhile(d.open, term.Keys{Text: option.Key, Press: enter.Press})
	case dialog.Layout == detect.LayoutKeys:
		return d.typeWhile(d.open, press(wire.Key{Name: option.Key}))
	case d.takesDigit(*option):
		return d.pressDigit(*option)
	}
	if err := d.moveTo(*option); err != nil {
		return err
	}
	return d.typeWhile(d.selects(*option), enter)
}

// takesDigit reports whether an option's number is the way to choose it.
func (d dialogDriver) takesDigit(option detect.Option) bool {
	s := d.look()
	selected := d.selected(s)
	numbered := d.first.Dialog.Layout == detect.LayoutNumbered && option.N <= 9
	unnumbered := option.Meaning == detect.MeaningSubmit && option.Key == ""
	// A field for words would take the digit as one of them.
	inField := selected.Meaning == detect.MeaningText || d.mayBeDraft(s, selected)
	// A program that we do not know may take no digits, and at Codex's question of trust one only selects. Enter takes what is selected.
	digitAnswers := s.Input.Agent && d.first.Dialog.Kind != detect.KindTrust
	return numbered && !unnumbered && !inField && (digitAnswers || !same(selected, option))
}

// mayBeDraft reports whether a question's selection is at its end, where words that were typed take the place of the field's label.
func (d dialogDriver) mayBeDraft(s term.Snapshot, selected detect.Option) bool {
	later := d.option(s, func(o detect.Option) bool { return o.N > selected.N && o.Meaning != detect.MeaningSubmit })
	takesWords := d.first.Dialog.Kind == detect.KindQuestion || d.first.Dialog.Kind == detect.KindPlan
	return takesWords && selected.N > 1 && later.N == 0
}

func digitOf(option detect.Option) term.Keys { return press(wire.Key{Name: strconv.Itoa(option.N)}) }

func (d dialogDriver) pressDigit(option detect.Option) error {
	before, typed := d.typeIf(d.open, digitOf(option))
	if !typed {
		return errDialogChanged
	}
	d.awaitThen(digitWait, d.closed, func(s term.Snapshot, _ bool) term.Keys {
		// Only a selection that moved proves that the digit did not answer.
		if !d.selects(option)(before) && d.selects(option)(s) && option.Meaning != detect.MeaningText {
			return enter
		}
		return term.Keys{}
	})
	return nil
}

// tick changes an option's tick box, and reports whether that was seen.
func (d dialogDriver) tick(option detect.Option) (seen bool, err error) {
	if d.takesDigit(option) {
		err = d.typeWhile(d.open, digitOf(option))
	} else if err = d.moveTo(option); err == nil {
		err = d.typeWhile(d.selects(option), d.tickKey())
	}
	if err != nil {
		return false, err
	}
	_, seen = d.await(closeLimit, func(s term.Snapshot) bool {
		now := d.option(s, func(o detect.Option) bool { return same(o, option) })
		return now.Tickable && now.Ticked != option.Ticked
	})
	return seen, nil
}

// tickKey is Enter, unless that would hand the checklist in.
func (d dialogDriver) tickKey() term.Keys {
	if d.option(d.first, func(o detect.Option) bool { return o.Key == "enter" }).N != 0 {
		return press(wire.Key{Name: "space"})
	}
	return enter
}

// moveTo selects an option with the arrow keys, and sees that it is selected.
func (d dialogDriver) moveTo(option detect.Option) error {
	back, forward := "up", "down"
	if d.first.Dialog.Layout == detect.LayoutButtons {
		back, forward = "left", "right"
	}
	for range maxMoves {
		now := d.selected(d.look())
		if same(now, option) {
			return nil
		}
		key := forward
		if now.Meaning == detect.MeaningSubmit || option.N < now.N && option.Meaning != detect.MeaningSubmit {
			key = back
		}
		if _, err := d.move(now, key); err != nil {
			return err
		}
	}
	return errSelectionStays
}

// move presses an arrow key once, and returns the screen on which the selection has left an option.
func (d dialogDriver) move(from detect.Option, key string) (term.Snapshot, error) {
	if from.N == 0 {
		return term.Snapshot{}, errors.New("it cannot be told which option is selected, so Enter was not pressed; answer it in its pane")
	}
	if err := d.typeWhile(d.selects(from), press(wire.Key{Name: key})); err != nil {
		return term.Snapshot{}, err
	}
	s, moved := d.await(moveLimit, func(s term.Snapshot) bool { return d.selected(s).N != 0 && !d.selects(from)(s) })
	if !moved {
		return s, errSelectionStays
	}
	if from.Meaning == detect.MeaningText || d.selected(s).Meaning == detect.MeaningText {
		movedAt := s.Now
		s, _ = d.await(moveLimit, func(s term.Snapshot) bool { return s.Now-max(movedAt, s.OutputAt) >= focusLag })
		if !d.open(s) {
			return s, errDialogChanged
		}
	}
	return s, nil
}

// scrollTo goes through a list that shows only some of its options, until one fits the answer.
func (d dialogDriver) scrollTo(answer wire.Answer) (*detect.Option, error) {
	s := d.first
	for _, key := range []string{"down", "up"} { // not every list wraps round at its end
		start := d.selected(s)
		for range maxMoves {
			moved, err := d.move(d.selected(s), key)
			if errors.Is(err, errSelectionStays) {
				break
			} else if err != nil {
				return nil, err
			}
			s = moved
			if option, err := choose(s.Dialog, answer, s.Input.Keys); err == nil {
				return option, nil
			}
			if d.selects(start)(s) {
				return nil, errNotInList
			}
		}
	}
	return nil, errNotInList
}

// write answers in the operator's words, as one line.
func (d dialogDriver) write(text string, option *detect.Option) error {
	text, err := Clean(text)
	if err == nil && option != nil {
		err = d.openField(*option)
	}
	if err != nil {
		return err
	}
	before, typed := d.typeIf(d.open, term.Keys{Paste: strings.Join(strings.Fields(text), " ")})
	if !typed {
		return errDialogChanged
	}
	shown := func(s term.Snapshot) bool { return option == nil || differ(before, s) }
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
		case option != nil && option.Tickable && d.first.Input.Keys.Text == nil:
			// A field that needs no key to open it is ticked by its words, and Enter would clear the tick.
		default:
			return enter
		}
		return term.Keys{}
	})
	return err
}

// openField selects the option for words, and readies it in an agent that wants a key for that.
func (d dialogDriver) openField(option detect.Option) error {
	keys, err := parseKeys(d.first.Input.Keys.Text)
	if err == nil {
		err = d.moveTo(option)
	}
	if err != nil || len(keys) == 0 {
		return err
	}
	before, typed := d.typeIf(d.selects(option), press(keys...))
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
