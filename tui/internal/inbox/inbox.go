// Package inbox lists who needs the operator, and answers each with one key.
package inbox

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/tui/internal/roster"
)

// readingTime is how long after an item appears its answer keys are ignored,
// so that a double tap answers nothing unread.
const readingTime = 300 * time.Millisecond

// Verb is something to do with an item.
type Verb int

// The verbs.
const (
	None Verb = iota
	Close
	Jump
	Approve
	Deny
	Choose
	Reply
	Interrupt
	Snooze
	Dismiss
	Refused // the console is read-only
)

var verbs = map[string]Verb{"y": Approve, "n": Deny, "s": Reply, "i": Interrupt, "z": Snooze, "x": Dismiss}

// Act is what a key asks for, with the agent as it was shown.
type Act struct {
	Verb   Verb
	Agent  *roster.Entry
	Option string
}

// Model is the inbox.
type Model struct {
	ReadOnly bool

	items    []*roster.Entry
	selected int
	showing  string          // the key of the selected item
	shownAt  time.Time       // when that last changed
	inHand   map[string]bool // items whose answer is on its way
	scrolled int             // rows of a long command that are above the top
	more     bool            // and there are rows below the bottom
}

// key changes whenever an answer would mean something else.
func key(e *roster.Entry) string {
	dialog := 0
	if e.Dialog != nil {
		dialog = e.Dialog.ID
	}
	return fmt.Sprint(e.ID, e.Rank(), dialog, e.Since())
}

// Sync follows the roster. The selection stays on its agent, so a newcomer
// never slides under the operator's finger.
func (m *Model) Sync(r *roster.Roster, now time.Time) {
	old, inHand := m.Selected(), map[string]bool{}
	m.items = slices.DeleteFunc(slices.Clone(r.Needy()), func(e *roster.Entry) bool {
		inHand[key(e)] = m.inHand[key(e)]
		return inHand[key(e)]
	})
	m.inHand = inHand
	if i := slices.IndexFunc(m.items, func(e *roster.Entry) bool { return old != nil && e.ID == old.ID }); i >= 0 {
		m.selected = i
	}
	m.choose(m.selected, now)
}

func (m *Model) choose(i int, now time.Time) {
	m.selected = max(0, min(i, len(m.items)-1))
	showing := ""
	if e := m.Selected(); e != nil {
		showing = key(e)
	}
	if showing != m.showing {
		m.showing, m.shownAt, m.scrolled = showing, now, 0
	}
}

// Selected returns the item that keys act on, or nil.
func (m *Model) Selected() *roster.Entry {
	if m.selected < len(m.items) {
		return m.items[m.selected]
	}
	return nil
}

// Take hides an item while it is dealt with, so that the inbox moves on at
// once. The returned function brings it back, if it is still needed.
func (m *Model) Take(e *roster.Entry) (giveBack func()) {
	k := key(e)
	m.inHand[k] = true
	return func() { delete(m.inHand, k) }
}

// Update takes a key.
func (m *Model) Update(press tea.KeyPressMsg, now time.Time) Act {
	act, name := Act{Agent: m.Selected()}, press.String()
	switch {
	case name == "esc", name == "q", name == "ctrl+c":
		act.Verb = Close
	case act.Agent == nil:
	case name == "enter":
		act.Verb = Jump
	case name == "down", name == "j", name == "tab":
		m.choose(m.selected+1, now)
	case name == "up", name == "k", name == "shift+tab":
		m.choose(m.selected-1, now)
	case name == "pgdown", name == "space":
		if m.more {
			m.scrolled += scrollStep
		}
	case name == "pgup":
		m.scrolled = max(0, m.scrolled-scrollStep)
	case m.ReadOnly:
		act.Verb = Refused
	case now.Sub(m.shownAt) < readingTime:
		m.shownAt = now // a key that is held down never gets through
	case len(name) == 1 && name >= "1" && name <= "9":
		act.Verb, act.Option = Choose, name
	default:
		act.Verb = verbs[name]
	}
	return act
}
