package service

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

// ReadOnlyNotice answers a key that a read-only console does not take.
const ReadOnlyNotice = "this console is read-only; attach without --read-only to change anything"

// Notices is the passing message above the status bar. A new one replaces the last.
type Notices struct {
	text    string
	isError bool
	until   time.Time
}

// Inform shows a message.
func (n *Notices) Inform(text string) {
	*n = Notices{text: text, until: time.Now().Add(min(noticeTime+time.Duration(len(text))*noticePerByte, maxNoticeTime))}
}

// Complain shows an error.
func (n *Notices) Complain(err error) {
	n.Inform(err.Error())
	n.isError = true
}

// Current returns the last notice, and whether it still shows.
func (n *Notices) Current(now time.Time) (text string, isError, shows bool) {
	return n.text, n.isError, now.Before(n.until)
}

// clipboard runs one copy at a time, so that the last one wins however fast an agent sends them.
type clipboard struct {
	busy       bool
	next, from string
}

// Copy puts text on the operator's clipboard. The notice begins with from.
func (s *Services) Copy(text, from string) {
	c := &s.clipboard
	if text == "" {
		return
	}
	if c.busy {
		c.next, c.from = text, from
		return
	}
	c.busy = true
	s.Run(tea.SetClipboard(text), func() tea.Msg {
		result := host.Copy(text, s.Settings.CopyCommand)
		return Continuation(func() {
			s.Notices.Inform(from + result)
			waiting := *c
			*c = clipboard{}
			s.Copy(waiting.next, waiting.from)
		})
	})
}
