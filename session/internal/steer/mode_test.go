package steer

import (
	"testing"

	"tiller/detect"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

func TestAPromptWaitsForAModeToBeLeft(t *testing.T) {
	s := idleAgent()
	s.Input.Mode = "shell mode"
	try(t, "before it is typed", s, compose, func(p *pane) {
		ticket := p.send("touch base", Terms{})
		p.expect(ticket, wire.Queued, "leave shell mode")
		p.expectTyped()
		p.change(func(s *term.Snapshot) { s.Input.Mode = "" })
		p.expect(ticket, wire.Delivered, "")
	})
	switches := func(s *term.Snapshot, key string) { s.Draft, s.Input.Mode = key, "shell mode" }
	try(t, "before Enter", idleAgent(), switches, func(p *pane) {
		p.expect(p.send("touch base", Terms{}), wire.Failed, "shell mode")
		p.expectTyped("touch base")
	})
	try(t, "unless it was only a flicker", idleAgent(), compose, func(p *pane) {
		looks := 0
		p.change(func(*term.Snapshot) {
			p.beforeLook = func(s *term.Snapshot) {
				s.Input.Mode = ""
				if s.Draft != "" && looks < 5 {
					s.Input.Mode, looks = "a view", looks+1
				}
			}
		})
		p.expect(p.send("touch base", Terms{}), wire.Delivered, "")
	})
}

// vimKeys is a composer that keeps the first Esc for itself, and puts a stopped prompt back.
func vimKeys(s *term.Snapshot, key string) {
	switch {
	case s.Input.Vim == detect.VimInsert && key == "esc":
		s.Input.Vim = detect.VimNormal
	case s.Input.Vim == detect.VimInsert:
		compose(s, key)
	case key == "a":
		s.Input.Vim = detect.VimInsert
	case key == "esc":
		s.State = detect.Idle
		if s.Draft == "" {
			s.Draft = "the stopped prompt"
		}
	}
}

func TestOneInterruptStopsAComposerWithVimKeys(t *testing.T) {
	for name, c := range map[string]struct {
		from, to detect.Vim
		draft    string
		keys     []string
	}{
		"in insert mode":          {detect.VimInsert, detect.VimInsert, "", []string{"esc", "esc", "a", "u"}},
		"in normal mode":          {detect.VimNormal, detect.VimInsert, "", []string{"esc", "a", "u"}},
		"typing a draft":          {detect.VimInsert, detect.VimInsert, "mine", []string{"esc", "esc", "a"}},
		"giving a draft commands": {detect.VimNormal, detect.VimNormal, "mine", []string{"esc"}},
	} {
		s := idleAgent()
		s.State, s.Input.Vim, s.Draft = detect.Working, c.from, c.draft
		try(t, name, s, vimKeys, func(p *pane) {
			result, err := p.driver.Interrupt(operator)
			p.expectError(err, "")
			p.expectTyped(c.keys...)
			if now := (keyboard{p.fake}).look(); !result.Confirmed || now.Draft != c.draft || now.Input.Vim != c.to {
				p.t.Errorf("%+v left the draft %q in %s mode", result, now.Draft, now.Input.Vim)
			}
		})
	}
}

func TestAnInterruptPressesNoEscWhileOnlyABackgroundCommandRuns(t *testing.T) {
	s := idleAgent()
	s.State, s.Input.Behind = detect.Working, true
	rests := func(s *term.Snapshot, _ string) { s.State, s.Input.Behind = detect.Done, false }
	try(t, "it ends the wait", s, rests, func(p *pane) {
		result, err := p.driver.Interrupt(operator)
		p.expectError(err, "")
		p.expectTyped("end")
		if !result.Confirmed {
			p.t.Error("it was not confirmed")
		}
	})
}
