package steer

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"tiller/detect"
	"tiller/session/audit"
	"tiller/session/internal/term"
	"tiller/session/watch"
	"tiller/session/wire"
)

const (
	// dialogRipe is how old a dialog must be to take a key. Agents drop earlier ones,
	// as meant for the composer: Claude Code for about 150 ms.
	dialogRipe = 400 * time.Millisecond
	// moveLimit is how long a dialog may take to show that its selection moved.
	moveLimit = 1500 * time.Millisecond
	// closeLimit is how long it may take to close, and so how long a second answer to it is refused.
	closeLimit = 2 * time.Second
	// focusLag is how long after its pointer has moved a field for words may take to gain or lose the keys. Gemini CLI's does so a frame later.
	focusLag = 300 * time.Millisecond
	// digitWait tells a menu in which a digit only selects from one that is slow to close.
	digitWait = 500 * time.Millisecond
)

// Question is a dialog with what a policy needs to judge it.
type Question struct {
	wire.Dialog
	File  bool   // its subject is a file, not a command
	Asked string // the subject as a hook gave it, if one did
}

// Question returns the dialog on the agent's screen, if there is one.
func (d *Driver) Question() (Question, bool) {
	s := keyboard{d.agent.Terminal()}.look()
	if s.Dialog == nil {
		return Question{}, false
	}
	q := Question{*s.Shown, s.Dialog.File, s.Input.Asked}
	// Any process in the pane can run a hook, so a policy goes only by what the screen bears out.
	q.Truncated = q.Truncated || s.Dialog.FromHook
	return q, true
}

// Answer answers the agent's dialog with the agent's own keys.
func (d *Driver) Answer(answer wire.Answer, by audit.Actor) (wire.Answered, error) {
	k, done := d.take()
	defer done()
	s := k.look()
	if s.Dialog == nil && s.Asking {
		s, _ = k.await(moveLimit, func(s term.Snapshot) bool { return s.Dialog != nil || !s.Asking })
	}
	ripe := func(s term.Snapshot) bool { return s.Now-s.Input.DialogAt >= dialogRipe }
	if s.Dialog != nil && !ripe(s) {
		answer.Dialog = cmp.Or(answer.Dialog, s.Shown.ID) // another may take its place meanwhile
		s, _ = k.await(dialogRipe, ripe)
	}
	by.Why = d.agent.Audit.Why(by)
	result := wire.Answered{Name: d.agent.Status.Info().Name}
	var err error
	if s.Dialog != nil {
		err = d.NoteTypist(by, s.Role)
	}
	if err == nil {
		err = d.answer(k, s, answer, &result)
	}
	switch {
	case s.Exited:
		err = d.agent.Status.Exited()
	case err != nil:
		err = wire.Errorf(wire.CodeRefused, "%s: %v", result.Name, err)
	}
	d.record(by, answer.Verdict, result, err)
	return result, err
}

// record leaves out the operator's words, as they may be a password.
func (d *Driver) record(by audit.Actor, verdict wire.Verdict, result wire.Answered, err error) {
	detail, outcome := result.Dialog.Question, "ok"
	if result.Dialog.Subject != nil {
		detail += " " + *result.Dialog.Subject
	}
	if result.Option != nil {
		detail += " → " + result.Option.Label
	}
	if err != nil {
		outcome = "refused: " + err.Error()
	} else if !result.Confirmed {
		outcome = "typed, but the dialog was not seen to close"
	}
	d.agent.Audit.Record(by, string(verdict), detail, outcome)
}

func (d *Driver) answer(k keyboard, s term.Snapshot, answer wire.Answer, result *wire.Answered) error {
	if s.Dialog == nil {
		return errors.New("no dialog is open, so nothing was typed")
	}
	result.Dialog = *s.Shown
	switch {
	case answer.Dialog != 0 && answer.Dialog != s.Shown.ID:
		return fmt.Errorf("dialog %d has gone and it now asks %q, so nothing was typed", answer.Dialog, s.Dialog.Question)
	case d.answered == s.Shown.ID && time.Since(d.answeredAt) < 2*closeLimit:
		return errors.New("that dialog has just been answered, so nothing was typed")
	case s.Dialog.Layout == "" && !needsNoOptions(s, answer.Verdict):
		return errors.New("its options could not be read from the screen, so nothing was typed; answer it in its pane")
	}
	option, err := choose(s.Dialog, answer, s.Input.Keys)
	below := errors.Is(err, errNoneFits) && mayScrollTo(s.Dialog, answer)
	if err != nil && !below {
		return fmt.Errorf("%w; nothing was typed", err)
	}
	if option != nil && s.Shown.GrantsUnseen(watch.OptionOf(*option)) && !answer.Unseen {
		return errors.New("a part of what it asks is cut off, so nothing was typed; read it in its pane or in a larger one, or add --unseen")
	}

	defer d.holdKeys(k)()
	dialog := dialogDriver{k, s}
	if below {
		option, err = dialog.scrollTo(answer)
		if err != nil {
			return err
		}
	}
	if option != nil {
		chosen := watch.OptionOf(*option)
		result.Option = &chosen
	}
	if option != nil && option.Tickable && answer.Verdict == wire.Choose {
		result.Confirmed, err = dialog.tick(*option)
		return err
	}
	if err := dialog.play(answer, option); err != nil {
		return err
	}
	if option != nil && option.Tickable {
		result.Confirmed = true // its words are in the checklist, which stays open
		return nil
	}
	d.answered, d.answeredAt = s.Shown.ID, time.Now()
	_, result.Confirmed = k.await(closeLimit, dialog.closed)
	return nil
}

// needsNoOptions reports whether an answer is safe for a dialog whose options are not on show.
// Words end in Enter, which would take whichever option is selected.
func needsNoOptions(s term.Snapshot, verdict wire.Verdict) bool {
	if s.Dialog.MoreOptions {
		return verdict == wire.Deny && s.Input.Keys.Deny != nil
	}
	return verdict == wire.Write && s.Dialog.Kind != detect.KindPermission
}
