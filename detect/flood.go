package detect

import (
	"fmt"
	"time"
)

const (
	// floodWindow is the time over which a rate is measured.
	floodWindow = time.Second
	// Output that says nothing new is a flood at this rate, after this long.
	staleLines = 300
	staleBytes = 256 << 10
	staleSpan  = 5 * time.Second
	// Any output is a flood at this rate, after this long. The most talkative build is ten times slower.
	torrentLines = 20000
	torrentBytes = 2 << 20
	torrentSpan  = 30 * time.Second
)

// floodMeter measures how fast output comes.
type floodMeter struct {
	start        time.Duration // of the window being filled
	lines, bytes int
	novel        bool

	at             time.Duration // the end of the last full window
	rate           float64       // lines a second in it
	byteRate       float64
	stale, torrent time.Duration // for how long each has held
}

func (m *floodMeter) add(now time.Duration, f Frame, novel bool) {
	m.lines, m.bytes, m.novel = m.lines+f.Lines, m.bytes+f.Bytes, m.novel || novel
	took := now - m.start
	if took < floodWindow {
		return
	}
	m.rate, m.byteRate = float64(m.lines)/took.Seconds(), float64(m.bytes)/took.Seconds()
	lasted := func(before time.Duration, holds bool) time.Duration {
		if holds {
			return before + min(took, 2*floodWindow)
		}
		return 0
	}
	// A full-screen program that redraws a lot scrolls nothing.
	m.stale = lasted(m.stale, !m.novel && (m.rate >= staleLines || m.byteRate >= staleBytes && m.lines > 0))
	m.torrent = lasted(m.torrent, m.rate >= torrentLines || m.byteRate >= torrentBytes)
	m.start, m.at, m.lines, m.bytes, m.novel = now, now, 0, 0, false
}

func (m *floodMeter) fast() bool { return m.rate >= staleLines }

func (d *Detector) checkFlood() {
	m, a := &d.flood, &d.alert
	flooding := m.stale > 0 || m.torrent > 0 || a.cause == byFlood && m.fast()
	if !flooding || !d.within(m.at, 3*floodWindow) {
		a.clear(d.now, byFlood)
		return
	}
	if a.cause >= byLoop || m.stale < staleSpan && m.torrent < torrentSpan {
		return
	}
	evidence := fmt.Sprintf("%.0f lines (%.0f kB) a second", m.rate, m.byteRate/1000)
	if run := d.screen.history.Run(d.turn.start, d.now, false); m.stale >= staleSpan && len(run.Repeats) > 0 {
		if d.failureIn(run) != nil && m.torrent < torrentSpan {
			return // it will be raised as an error loop, which tells more
		}
		evidence += ", repeating " + quote(run.Typical().Text)
	}
	a.raise(d.now, byFlood, Stuck{Reason: OutputFlood, Since: d.now - max(m.stale, m.torrent), Evidence: evidence})
}
