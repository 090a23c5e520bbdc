package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tiller/detect"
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
func (a *Agent) Question() (Question, bool) {
	r := a.current()
	s := a.see(r)
	defer a.mu.Unlock()
	if s.Verdict.Dialog == nil {
		return Question{}, false
	}
	return Question{*r.dialogOf(s.Verdict.Dialog), s.Verdict.Dialog.File, s.Asked}, true
}

// Answer answers the agent's dialog with the agent's own keys.
func (a *Agent) Answer(answer wire.Answer, by Actor) (wire.Answered, error) {
	a.steering.Lock()
	defer a.steering.Unlock()
	r := a.current()
	s := a.see(r)
	if s.Verdict.Dialog == nil && s.InputState.Dialog {
		s, _ = a.await(r, moveLimit, func(s sight) bool { return s.Verdict.Dialog != nil || !s.InputState.Dialog })
	}
	if d := s.Verdict.Dialog; d != nil && r.now()-s.DialogAt < dialogRipe {
		answer.Dialog = cmp.Or(answer.Dialog, r.dialogOf(d).ID) // another may take its place meanwhile
		s, _ = a.await(r, dialogRipe, func(s sight) bool { return r.now()-s.DialogAt >= dialogRipe })
	}
	by.Why = a.why(by)
	result, err := a.answer(r, s, answer)
	a.mu.Unlock()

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
	a.Record(by, string(answer.Verdict), detail, outcome) // not the words: they may be a password
	return result, err
}

func (a *Agent) answer(r *run, s sight, answer wire.Answer) (wire.Answered, error) {
	result, d := wire.Answered{Name: a.name}, s.Verdict.Dialog
	refuse := func(err error) (wire.Answered, error) {
		return result, refusal(wire.CodeRefused, "%s: %v", a.name, err)
	}
	switch {
	case r.exit != nil:
		return result, a.exitedError()
	case d == nil:
		return refuse(errors.New("no dialog is open, so nothing was typed"))
	}
	switch result.Dialog = *r.dialogOf(d); {
	case answer.Dialog != 0 && answer.Dialog != result.Dialog.ID:
		return refuse(fmt.Errorf("dialog %d has gone and it now asks %q, so nothing was typed", answer.Dialog, d.Question))
	case r.answered == d.ID && r.now()-r.answeredAt < 2*closeLimit:
		return refuse(errors.New("that dialog has just been answered, so nothing was typed"))
	case d.Layout == "" && answer.Verdict != wire.Write:
		return refuse(errors.New("its options could not be read from the screen, so nothing was typed; answer it in its pane"))
	}
	option, err := choose(d, answer, s.Keys)
	if err != nil {
		return refuse(fmt.Errorf("%w; nothing was typed", err))
	}
	if option != nil {
		result.Option = &result.Dialog.Options[slices.Index(d.Options, *option)]
	}

	defer a.holdKeys(r)()
	hand := hand{a, r, d}
	if err := hand.play(s, answer, option); err != nil {
		return refuse(err)
	}
	r.answered, r.answeredAt = d.ID, r.now()
	_, result.Confirmed = a.await(r, closeLimit, func(s sight) bool { return !hand.open(s) })
	return result, nil
}

// choose goes by an option's meaning, never its position. It returns nil for
// an answer that needs no option.
func choose(d *detect.Dialog, answer wire.Answer, keys detect.Keys) (*detect.Option, error) {
	find := func(match func(detect.Option) bool) (found []*detect.Option) {
		for i, o := range d.Options {
			if match(o) {
				found = append(found, &d.Options[i])
			}
		}
		return found
	}
	meaning := func(m detect.Meaning) []*detect.Option {
		return find(func(o detect.Option) bool { return o.Meaning == m })
	}
	var found []*detect.Option
	switch want := strings.ToLower(strings.TrimSpace(answer.Value)); answer.Verdict {
	case wire.Approve:
		if d.Kind != detect.KindPermission {
			return nil, fmt.Errorf("this is a %s dialog, not a permission, so it takes `tiller answer` with one of %s", d.Kind, listOptions(d))
		}
		found = meaning(detect.MeaningYes)
	case wire.Deny:
		if found = meaning(detect.MeaningNo); len(found) == 0 && keys.Deny != nil {
			return nil, nil
		}
		found = found[:min(len(found), 1)]
	case wire.Write:
		if found = meaning(detect.MeaningText); len(d.Options) == 0 {
			return nil, nil
		}
	case wire.Choose:
		found = find(func(o detect.Option) bool { return strconv.Itoa(o.N) == want })
		for _, match := range []func(detect.Option) bool{
			func(o detect.Option) bool { return strings.ToLower(o.Label) == want },
			func(o detect.Option) bool { return string(o.Meaning) == want },
			func(o detect.Option) bool { return want != "" && strings.HasPrefix(strings.ToLower(o.Label), want) },
		} {
			if len(found) == 0 {
				found = find(match)
			}
		}
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("no single option fits that answer; the options are %s", listOptions(d))
	}
	return found[0], nil
}

func listOptions(d *detect.Dialog) string {
	var list []string
	for _, o := range d.Options {
		list = append(list, fmt.Sprintf("%d %q", o.N, o.Label))
	}
	if list == nil {
		return "none: it wants --text"
	}
	return strings.Join(list, ", ")
}
