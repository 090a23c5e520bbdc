package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/tui/internal/host"
)

const (
	// A notice stays for a moment, and then as long as it takes to read.
	noticeTime    = 2 * time.Second
	noticePerByte = 50 * time.Millisecond
	maxNoticeTime = 15 * time.Second
)

// notice is a passing message above the status bar.
type notice struct {
	text    string
	isError bool
	until   time.Time
}

func (m *model) inform(text string) {
	m.notice = notice{text: text, until: time.Now().Add(min(noticeTime+time.Duration(len(text))*noticePerByte, maxNoticeTime))}
}

func (m *model) complain(err error) {
	m.inform(err.Error())
	m.notice.isError = true
}

// clipboard runs one copy at a time, so that the last one wins however fast an agent sends them.
type clipboard struct {
	busy       bool
	next, from string
}

// copy puts text on the operator's clipboard. The notice begins with from.
func (m *model) copy(text, from string) {
	c := &m.clipboard
	if text == "" {
		return
	}
	if c.busy {
		c.next, c.from = text, from
		return
	}
	c.busy = true
	m.cmds = append(m.cmds, tea.SetClipboard(text), func() tea.Msg {
		result := host.Copy(text, m.opt.Settings.CopyCommand)
		return later(func() {
			m.inform(from + result)
			waiting := *c
			*c = clipboard{}
			m.copy(waiting.next, waiting.from)
		})
	})
}
