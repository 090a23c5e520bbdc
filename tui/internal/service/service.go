// Package service is all that a part of the console may do outside itself: make a request,
// set a timer, show a notice, copy text, open or close an overlay, and hold input.
// Everything here is for the main loop only.
package service

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/tui/internal/overlay"
)

// Services is handed to each part. Its fields are set once.
type Services struct {
	Context  context.Context // ends with the console
	Client   *fleet.Fleet
	Settings *config.Settings
	ReadOnly bool
	Notices  *Notices
	Overlays interface {
		Open(overlay.Overlay)
		Close(overlay.Overlay)
		Top() overlay.Overlay
	}
	Input interface {
		Hold()
		Release()
		Drop()
		Delivered() int
	}

	pending   []tea.Cmd
	clipboard clipboard
	spelled   map[config.Action]string
}

// Continuation is a message that the root calls. It is how a command hands back its result.
type Continuation func()

// Run has Bubble Tea run commands once this message has been handled.
func (s *Services) Run(cmds ...tea.Cmd) { s.pending = append(s.pending, cmds...) }

// Flush returns the commands given to Run since the last time.
func (s *Services) Flush() tea.Cmd {
	cmds := s.pending
	s.pending = nil
	return tea.Batch(cmds...)
}

// After calls a function on the main loop after a while.
func (s *Services) After(d time.Duration, do func()) {
	s.Run(tea.Tick(d, func(time.Time) tea.Msg { return Continuation(do) }))
}

// Quit ends the console.
func (s *Services) Quit() {
	s.Input.Hold() // what is typed next is for the operator's shell
	s.Run(tea.Quit)
}

// KeysFor spells how to do an action, through the palette if it has no key.
func (s *Services) KeysFor(action config.Action) string {
	if s.spelled == nil {
		s.spelled = map[config.Action]string{}
	}
	if s.spelled[action] == "" { // each paint asks for a dozen
		s.spelled[action] = s.spell(action)
	}
	return s.spelled[action]
}

func (s *Services) spell(action config.Action) string {
	if keys := s.Settings.Keys[action]; len(keys) > 0 {
		return s.Settings.Prefix.String() + " " + keys[0].String()
	}
	if action == config.Palette {
		return "(no key)"
	}
	return s.KeysFor(config.Palette) + " " + string(action)
}

// Request runs a call off the main loop, and its continuation on it.
func Request[Arg, Result any](s *Services, call func(context.Context, Arg) (Result, error), arg Arg, then func(Result, error)) {
	s.Run(func() tea.Msg {
		result, err := call(s.Context, arg)
		return Continuation(func() { then(result, err) })
	})
}

// Tell is a Request of which only a failure is shown.
func Tell[Arg, Result any](s *Services, call func(context.Context, Arg) (Result, error), arg Arg) {
	Request(s, call, arg, func(_ Result, err error) {
		if err != nil {
			s.Notices.Complain(err)
		}
	})
}

// Await fetches something that will take the keyboard. Input is held meanwhile, and dropped if it fails.
// A hold runs out, and if the operator has then gone on typing, the result is not used: their next key is not meant for it.
func Await[Arg, Result any](s *Services, call func(context.Context, Arg) (Result, error), arg Arg, failed func(error), then func(Result)) {
	before := s.Input.Delivered()
	Submit(s, call, arg, failed, func(result Result) {
		if s.Input.Delivered() != before {
			s.Notices.Inform("that was slow to load, and you had gone on typing; ask for it again")
			return
		}
		then(result)
	})
}

// Submit makes a change whose result decides where input belongs. Input is held meanwhile, and dropped if it fails.
func Submit[Arg, Result any](s *Services, call func(context.Context, Arg) (Result, error), arg Arg, failed func(error), then func(Result)) {
	s.Input.Hold()
	Request(s, call, arg, func(result Result, err error) {
		if err != nil {
			s.Input.Drop()
			failed(err)
			return
		}
		s.Input.Release()
		then(result)
	})
}

// NothingToOpen says why an Await opens no overlay after all, and drops what was typed for it.
func (s *Services) NothingToOpen(why string) {
	s.Input.Drop()
	s.Notices.Inform(why)
}
