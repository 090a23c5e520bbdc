// Package inbox lists who needs the operator, and answers each with one key.
package inbox

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/session/wire"
	"tiller/tui/internal/host"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
)

// ReadingTime is how long after an item appears its answer keys are ignored,
// so that a double tap answers nothing unread.
const ReadingTime = 300 * time.Millisecond

// ReadKey opens the reader.
const ReadKey = "o"

// ConfirmKey is no key of an answer, so that a double tap confirms nothing.
const ConfirmKey = "!"

// Verb is something to do with an item.
type Verb int

// The verbs.
const (
	Jump Verb = iota
	Approve
	Deny
	Choose
	Reply
	Nudge
	Interrupt
	Snooze
	Dismiss
	Read
	Refused // the console is read-only
)

var verbs = map[string]Verb{"y": Approve, "n": Deny, "s": Reply, "i": Interrupt, "z": Snooze, "x": Dismiss}

// Action is what a key asks for.
type Action struct {
	Verb   Verb
	Option string // Choose's, by number
	Unseen bool   // the operator has confirmed a yes to what is cut off
}

// Model is the inbox. Give it a roster first.
type Model struct {
	ReadOnly bool
	// Act does what a key asks for, to the agent as it was shown.
	Act func(action Action, e *roster.Entry)
	// Preview draws an agent's live screen.
	Preview func(e *roster.Entry, box layout.Rect) []string
	// Work takes the keys for reviewing and landing. The agent is nil if the inbox is empty.
	Work func(key string, e *roster.Entry)
	// LastTurn fetches an agent's, and calls back on the main loop if it has one.
	LastTurn func(e *roster.Entry, then func(wire.Turn))

	roster   *roster.Roster
	items    []*roster.Entry
	selected int
	showing  string          // the key of the selected item
	shownAt  time.Time       // when that last changed
	inHand   map[string]bool // items whose answer is on its way
	awaited  *roster.Entry   // a question whose answer is on its way, and which keeps its place for the next
	result   result
	reading
}

// reading is how far the operator has got with the selected item.
type reading struct {
	scrolled int     // rows of a long command that are above the top
	more     bool    // there are rows below the bottom
	step     int     // how far one key scrolls, which skips no row
	seen     int     // rows from the first that have been on show
	unread   bool    // some rows of the question or the command have not
	held     *Action // a yes to what has not been seen, which waits for a second key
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
	old, answered, inHand := m.current(), m.answering(), map[string]bool{}
	m.items = slices.DeleteFunc(slices.Clone(m.roster.Needy()), func(e *roster.Entry) bool {
		inHand[key(e)] = m.inHand[key(e)]
		return inHand[key(e)]
	})
	m.inHand = inHand
	m.keepAwaited()
	if i := slices.IndexFunc(m.items, func(e *roster.Entry) bool { return old != nil && e.ID == old.ID }); i >= 0 {
		// After its last question the inbox moves on, although the agent may be done by now.
		if !answered || m.items[i].Dialog != nil {
			m.selected = i
		}
	}
	m.choose(m.selected)
}

// keepAwaited holds an answered question's place until its agent shows the next, or has finished its turn.
func (m *Model) keepAwaited() {
	if m.awaited == nil {
		return
	}
	at := slices.IndexFunc(m.items, func(e *roster.Entry) bool { return e.ID == m.awaited.ID })
	switch {
	case at < 0:
		m.items = slices.Insert(m.items, min(m.selected, len(m.items)), m.awaited)
	case m.items[at].Dialog == nil || ticks(m.items[at]) != ticks(m.awaited):
		m.awaited = nil
	}
}

// ticks changes when an answer to a question has taken effect.
func ticks(e *roster.Entry) string {
	state := strconv.Itoa(e.Dialog.ID)
	for _, o := range e.Dialog.Options {
		if o.Ticked != nil && *o.Ticked {
			state += " " + o.Label
		}
	}
	return state
}

func (m *Model) choose(i int) {
	m.selected = max(0, min(i, len(m.items)-1))
	showing := ""
	if e := m.current(); e != nil {
		showing = key(e)
	}
	if showing != m.showing {
		m.showing, m.shownAt, m.reading = showing, time.Now(), reading{}
	}
	m.fetchResult()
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

// Await is Take for an answer. At a question, which may be one of several, the inbox
// stays with the agent until it shows the next or the returned function is called.
func (m *Model) Await(e *roster.Entry) (giveUp func()) {
	if e.Dialog == nil || e.Dialog.Kind != "question" {
		return m.Take(e)
	}
	m.awaited = e
	return func() {
		if m.awaited == e {
			m.awaited = nil
			m.sync()
		}
	}
}

// answering reports whether the selected item's answer is on its way.
func (m *Model) answering() bool {
	e := m.current()
	return e != nil && m.awaited != nil && e.ID == m.awaited.ID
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
		return m.press(host.Latin(msg).String())
	}
	return false
}

func (m *Model) press(name string) (done bool) {
	e := m.current()
	verb, isVerb := verbs[name]
	held := m.held
	m.held = nil
	switch {
	case name == "esc", name == "q", name == "ctrl+c":
		return true
	case isWorkKey(name):
		m.Work(name, e)
	case e == nil:
	case name == "enter":
		m.Act(Action{Verb: Jump}, e)
		return true
	case name == ReadKey:
		m.Act(Action{Verb: Read}, e)
	case name == "down", name == "j", name == "tab":
		m.choose(m.selected + 1)
	case name == "up", name == "k", name == "shift+tab":
		m.choose(m.selected - 1)
	case name == "pgdown", name == "space":
		if m.more {
			m.scrolled += m.step
		}
	case name == "pgup":
		m.scrolled = max(0, m.scrolled-m.step)
	case m.ReadOnly:
		m.Act(Action{Verb: Refused}, e)
	case m.answering():
	case held != nil && name == ConfirmKey:
		m.Act(*held, e)
	case time.Since(m.shownAt) < ReadingTime:
		m.shownAt = time.Now() // a key that is held down never gets through
	case len(name) == 1 && name >= "1" && name <= "9":
		m.actIfSeen(Action{Verb: Choose, Option: name}, e)
	case name == nudgeKey && NudgeFor(e) != "":
		m.Act(Action{Verb: Nudge}, e)
	case sendsWork(name):
		m.Work(name, e)
	case isVerb:
		m.actIfSeen(Action{Verb: verb}, e)
	}
	return false
}

// actIfSeen holds back a yes to a command that is cut off, or whose end has not been on show, and to a plan, which only the reader shows.
func (m *Model) actIfSeen(action Action, e *roster.Entry) {
	if e.Dialog != nil {
		shown := *e.Dialog
		shown.Truncated = shown.Truncated || m.unread
		approves := action.Verb == Approve && shown.Kind == "permission"
		grants := func(o wire.Option) bool {
			chosen := approves && o.Meaning == "yes" || action.Option == strconv.Itoa(o.N)
			takesPlan := shown.Kind == "plan" && o.Meaning != "no" && o.Meaning != "text"
			return chosen && (takesPlan || shown.GrantsUnseen(o))
		}
		if slices.ContainsFunc(shown.Options, grants) {
			action.Unseen = true
			m.held = &action
			return
		}
	}
	m.Act(action, e)
}
