package server

import (
	"time"

	quickjson "github.com/segmentio/encoding/json"

	"tiller/session/wire"
)

// A first change goes out at once, and those in the pause after it are coalesced.
const (
	focusedPause = 8 * time.Millisecond
	// othersPause is shared by all other panes, so that they wake the console together.
	othersPause = 40 * time.Millisecond
	// rowPause is added for each row that was sent. A flood is then painted some
	// 30 times a second, and the processor goes to reading it.
	rowPause = 500 * time.Microsecond
	// emptyPause follows output that changed nothing, such as that of `yes`.
	emptyPause = 2 * time.Millisecond
	// typingTime is how long after a key the focused pane is spared those two, so that paging stays smooth.
	// The other panes pause for twice as long then, as an echo that comes during their paint must wait for it.
	typingTime = 100 * time.Millisecond
)

// lane paces the frames of some panes. Nobody listens to it during a pause, so
// an agent's output then wakes no goroutine.
type lane struct {
	painted chan struct{}
	pause   time.Duration
	resume  <-chan time.Time // nil unless it is paused; the pump's own
}

func newLane(pause time.Duration) lane { return lane{painted: make(chan struct{}, 1), pause: pause} }

func (l *lane) open() <-chan struct{} {
	if l.resume != nil {
		return nil
	}
	return l.painted
}

func (c *console) laneOf(p *pane, view wire.View) *lane {
	if p.agent.ID() == view.Focus || p.agent.Info().Popup != nil {
		return &c.focused
	}
	return &c.others
}

func (c *console) sendFrames(l *lane) {
	c.mu.Lock()
	panes, view, typing := c.panes, c.view, time.Since(c.typed) < typingTime
	c.mu.Unlock()
	sent, rows := false, 0
	for _, p := range panes {
		if c.laneOf(p, view) != l {
			continue
		}
		if frame := p.agent.Term().Frame(&p.sent); frame != nil {
			c.sendFrame(p.agent.ID(), frame)
			sent, rows = true, rows+len(frame.Changed)
		}
	}
	switch pause := l.pause + time.Duration(rows)*rowPause; {
	case typing && l == &c.focused:
		if sent {
			l.resume = time.After(l.pause)
		}
	case !sent:
		l.resume = time.After(emptyPause)
	case typing:
		l.resume = time.After(2 * pause)
	default:
		l.resume = time.After(pause)
	}
}

// frameEvent is a wire.Event with only a frame's fields, as an echo would wait for the encoder to pass over the rest.
type frameEvent struct {
	V       int       `json:"v"`
	Type    wire.Type `json:"type"`
	Payload struct {
		Kind  wire.Kind   `json:"kind"`
		Seq   uint64      `json:"seq"`
		TS    time.Time   `json:"ts"`
		ID    string      `json:"id"`
		Frame *wire.Frame `json:"frame"`
	} `json:"payload"`
}

func (c *console) sendFrame(id string, frame *wire.Frame) {
	e := frameEvent{V: wire.Version, Type: wire.TypeEvent}
	e.Payload.Kind, e.Payload.ID, e.Payload.Frame = wire.KindFrame, id, frame
	e.Payload.Seq, e.Payload.TS = c.conn.stamp()
	c.line, _ = quickjson.Append(c.line[:0], &e, 0) // it holds only text, numbers and a time of today
	c.conn.writeLine(c.line)
}
