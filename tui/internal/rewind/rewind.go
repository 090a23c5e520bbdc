// Package rewind scrubs through an agent's recording.
package rewind

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/session/wire"
	"tiller/tui/internal/host"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/text"
)

const (
	// beat is the step by which a recording plays.
	beat = 100 * time.Millisecond
	// longestPause is how much of a silence is played.
	longestPause = time.Second
)

var steps = map[string]time.Duration{
	"left": -time.Second, "h": -time.Second, "right": time.Second, "l": time.Second,
	"shift+left": -10 * time.Second, "H": -10 * time.Second, "shift+right": 10 * time.Second, "L": 10 * time.Second,
	"pgup": -time.Minute, "pgdown": time.Minute,
}

// Model is an overlay that takes the whole window.
type Model struct {
	Painter text.Painter
	Closed  func() // may be nil

	playing  bool
	timeline wire.Timeline
	fetch    func(wire.Rewind) // its answer comes to Show
	want     wire.Rewind
	asked    wire.Rewind
	fetching bool
	moment   wire.Moment
	line     string // to highlight
	problem  string
}

// New returns a model that has asked for its first screen.
func New(timeline wire.Timeline, first wire.Rewind, fetch func(wire.Rewind)) *Model {
	m := &Model{timeline: timeline, fetch: fetch, line: first.Line}
	m.want.ID = timeline.ID
	m.seek(first.At, first.Line)
	return m
}

// seek has one request out at a time, so a held key skips and never lags.
func (m *Model) seek(at time.Time, line string) {
	if at.After(m.timeline.End) {
		at = m.timeline.End
	} else if at.Before(m.timeline.Start) {
		at = m.timeline.Start
	}
	m.want.At, m.want.Line = at, line
	if !m.fetching && m.asked != m.want {
		m.asked, m.fetching = m.want, true
		m.fetch(m.asked)
	}
}

// Show takes the answer to the last fetch.
func (m *Model) Show(moment wire.Moment, err error) {
	m.fetching, m.problem = false, ""
	if err != nil {
		m.problem, m.playing = err.Error(), false
	} else {
		m.moment = moment
	}
	m.seek(m.want.At, m.want.Line)
}

func (m *Model) play() {
	next := m.want.At.Add(beat)
	if after := m.moment.After; !m.fetching && after != nil && after.Sub(next) > longestPause {
		next = after.Add(-longestPause)
	}
	m.playing = m.playing && next.Before(m.timeline.End)
	m.seek(next, "")
}

// jump goes to the nearest mark in a direction, or only to an alert or a dialog.
func (m *Model) jump(forward, alerts bool) {
	marks := slices.All(m.timeline.Marks)
	if !forward {
		marks = slices.Backward(m.timeline.Marks)
	}
	for _, mark := range marks {
		if order := mark.At.Compare(m.want.At); order != 0 && order > 0 == forward && (!alerts || isAlert(mark)) {
			m.seek(mark.At, "")
			return
		}
	}
	m.problem = "there is no such mark in that direction"
}

func isAlert(m wire.Mark) bool { return m.Stuck != "" || m.State == wire.Waiting }

// Update implements overlay.Overlay.
func (m *Model) Update(msg tea.Msg) (done bool) {
	if msg == (overlay.Beat{}) && m.playing {
		m.play()
	}
	press, ok := msg.(tea.KeyPressMsg)
	if !ok {
		return false
	}
	key := host.Latin(press).String()
	m.playing, m.problem = key == "space" && !m.playing, ""
	switch key {
	case "esc", "q", "ctrl+c":
		if m.Closed != nil {
			m.Closed()
		}
		return true
	case "space":
		if m.playing && m.want.At.Equal(m.timeline.End) {
			m.seek(m.timeline.Start, "")
		}
	case "home", "g":
		m.seek(m.timeline.Start, "")
	case "end", "G":
		m.seek(m.timeline.End, "")
	case "up", "k", "p", "[", "down", "j", "n", "]":
		m.jump(slices.Contains([]string{"down", "j", "n", "]"}, key), false)
	case "a", "A":
		m.jump(key == "A", true)
	case ",", ".":
		if to := map[string]*time.Time{",": m.moment.Before, ".": m.moment.After}[key]; to != nil && !m.fetching {
			m.seek(*to, "")
		}
	default:
		if step, ok := steps[key]; ok {
			m.seek(m.want.At.Add(step), "")
		}
	}
	return false
}
