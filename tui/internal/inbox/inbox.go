// Package inbox lists who needs the operator, and answers each with one key.
package inbox

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/tui/internal/layout"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
)

// readingTime is how long after an item appears its answer keys are ignored,
// so that a double tap answers nothing unread.
const readingTime = 300 * time.Millisecond

// Verb is something to do with an item.
type Verb int

// The verbs.
const (
	Jump Verb = iota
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

// Model is the inbox. Give it a roster first.
type Model struct {
	ReadOnly bool
	// Act does what a key asks for, to the agent as it was shown. Choose's option is the key.
	Act func(verb Verb, e *roster.Entry, key string)
	// Preview draws an agent's live screen.
	Preview func(e *roster.Entry, box layout.Rect) []string

	roster   *roster.Roster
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

// sync follows the roster. The selection stays on its agent, so a newcomer
// never slides under the operator's finger.
func (m *Model) sync() {
	old, inHand := m.current(), map[string]bool{}
	m.items = slices.DeleteFunc(slices.Clone(m.roster.Needy()), func(e *roster.Entry) bool {
		inHand[key(e)] = m.inHand[key(e)]
		return inHand[key(e)]
	})
	m.inHand = inHand
	if i := slices.IndexFunc(m.items, func(e *roster.Entry) bool { return old != nil && e.ID == old.ID }); i >= 0 {
		m.selected = i
	}
	m.choose(m.selected)
}

func (m *Model) choose(i int) {
	m.selected = max(0, min(i, len(m.items)-1))
	showing := ""
	if e := m.current(); e != nil {
		showing = key(e)
	}
	if showing != m.showing {
		m.showing, m.shownAt, m.scrolled = showing, time.Now(), 0
	}
}

// current returns the item that keys act on, or nil.
func (m *Model) current() *roster.Entry {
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
	m.sync()
	return func() {
		delete(m.inHand, k)
		m.sync()
	}
}

// Traits implements overlay.Overlay.
func (m *Model) Traits() overlay.Traits {
	if e := m.current(); e != nil {
		return overlay.Traits{Shape: overlay.Page, Agent: e.ID}
	}
	return overlay.Traits{Shape: overlay.Page}
}

// Update implements overlay.Overlay.
func (m *Model) Update(msg tea.Msg) (done bool) {
	switch msg := msg.(type) {
	case *roster.Roster:
		m.roster = msg
		m.sync()
	case tea.KeyPressMsg:
		return m.press(msg.String())
	}
	return false
}

func (m *Model) press(name string) (done bool) {
	e := m.current()
	verb, isVerb := verbs[name]
	switch {
	case name == "esc", name == "q", name == "ctrl+c":
		return true
	case e == nil:
	case name == "enter":
		m.Act(Jump, e, name)
		return true
	case name == "down", name == "j", name == "tab":
		m.choose(m.selected + 1)
	case name == "up", name == "k", name == "shift+tab":
		m.choose(m.selected - 1)
	case name == "pgdown", name == "space":
		if m.more {
			m.scrolled += scrollStep
		}
	case name == "pgup":
		m.scrolled = max(0, m.scrolled-scrollStep)
	case m.ReadOnly:
		m.Act(Refused, e, name)
	case time.Since(m.shownAt) < readingTime:
		m.shownAt = time.Now() // a key that is held down never gets through
	case len(name) == 1 && name >= "1" && name <= "9":
		m.Act(Choose, e, name)
	case isVerb:
		m.Act(verb, e, name)
	}
	return false
}
