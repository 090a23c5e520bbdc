package steer

import (
	"strings"
	"testing"
	"time"

	"tiller/detect"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

// after is compose, and then something else once a key has been typed.
func after(key string, then func(*term.Snapshot)) func(*term.Snapshot, string) {
	return func(s *term.Snapshot, typed string) {
		compose(s, typed)
		if typed == key {
			then(s)
		}
	}
}

// instead is compose but for one key.
func instead(key string, then func(*term.Snapshot)) func(*term.Snapshot, string) {
	return func(s *term.Snapshot, typed string) {
		if typed == key {
			then(s)
		} else {
			compose(s, typed)
		}
	}
}

func ask(s *term.Snapshot) { openDialog(s, detect.Dialog{Question: "Sure?"}) }

func TestHowADeliveryEnds(t *testing.T) {
	type snapshot = term.Snapshot
	with := func(s snapshot, change func(*snapshot)) snapshot {
		change(&s)
		return s
	}
	on := func(key string, then func(*snapshot)) func(*snapshot, string) {
		return func(s *snapshot, typed string) {
			if typed == key {
				then(s)
			}
		}
	}
	nothing := func(*snapshot) {}
	newLine := func(s *snapshot) { s.Input.Bottom++ }
	rawLine := with(lineReader(), func(s *snapshot) { s.LineLimit = 0 })
	for _, c := range []struct {
		name   string
		s      snapshot
		react  func(*snapshot, string)
		text   string
		status wire.Delivery
		reason string
		typed  string
	}{
		{"pasted whole", idleAgent(), compose, "a\nb", wire.Delivered, "", "a\nb|enter"},
		{"a composer with no pastes", with(idleAgent(), func(s *snapshot) { s.Pastes = false }), compose, "a\n\tb", wire.Delivered, "", "a\n    b|enter"},
		{"a line at a time", lineReader(), ignore, "a\nb", wire.Delivered, "", "a|enter|b|enter"},
		{"a line too long", lineReader(), ignore, strings.Repeat("a", 41), wire.Failed, "cuts at 40 bytes", ""},
		{"a dialog after the paste", idleAgent(), after("a", ask), "a", wire.Failed, "a dialog opened; Enter was not pressed", "a"},
		{"an exit after the paste", idleAgent(), after("a", func(s *snapshot) { s.Exited = true }), "a", wire.Failed, "the agent exited", "a"},
		{"a shell after the paste", idleAgent(), after("a", func(s *snapshot) { s.Input.Shell = true }), "a", wire.Failed, "left a shell", "a"},
		{"a question after a line", lineReader(), on("enter", ask), "a\nb", wire.Uncertain, "1 of its 2 lines", "a|enter"},
		{"a question in the second line", lineReader(), on("b", ask), "a\nb", wire.Uncertain, "1 of its 2 lines", "a|enter|b"},
		{"a line that starts a command", shell(), on("enter", func(s *snapshot) { s.Input.Line = detect.LineUnseen }), "a\nb", wire.Uncertain, "did not come back", "a|enter"},
		{"a line that is to be continued", shell(), on("enter", func(s *snapshot) { s.Input.Line = detect.LineContinued }), "a\nb", wire.Delivered, "", "a|enter|b|enter"},
		{"a shell escape", idleAgent(), compose, "!rm x", wire.Delivered, "", "\\!rm x|enter"},
		{"the operator's command", idleAgent(), compose, "/clear", wire.Delivered, "", "/clear|enter"},
		{"a last word that completes", idleAgent(), compose, "read @a", wire.Delivered, "", "read @a |enter"},
		{"a shell gets it as it is", shell(), ignore, "! ls $x", wire.Delivered, "", "! ls $x|enter"},
		{"each line for an agent that reads lines", with(lineReader(), func(s *snapshot) { s.Role = detect.RoleAgent }), ignore, "a\n!b", wire.Delivered, "", "a|enter|\\!b|enter"},
		{"a dialog is a sign", idleAgent(), instead("enter", ask), "a", wire.Delivered, "", "a|enter"},
		{"a hook is a sign", idleAgent(), instead("enter", func(s *snapshot) { s.Hooked = true }), "a", wire.Delivered, "", "a|enter"},
		{"Enter does nothing", idleAgent(), instead("enter", nothing), "a", wire.Uncertain, "no sign", "a|enter"},
		{"Enter only makes lines", idleAgent(), instead("enter", newLine), "a", wire.Uncertain, "no sign", "a|enter|enter|enter"},
		{"Enter first makes a line", idleAgent(), func(s *snapshot, key string) {
			if key == "enter" && s.Input.Bottom == 0 {
				newLine(s)
			} else {
				compose(s, key)
			}
		}, "a", wire.Delivered, "", "a|enter|enter"},
		{"a paste that is swallowed", idleAgent(), func(s *snapshot, _ string) { s.OutputAt = s.Now + 1 }, "a", wire.Uncertain, "no sign", "a|enter"},
		{"a paste that never shows", idleAgent(), instead("a", nothing), "a", wire.Delivered, "", "a|enter"},
		{"a composer that grows too tall", idleAgent(), instead("a", func(s *snapshot) { s.Input.Composer = false }), "a", wire.Delivered, "", "a|enter"},
		{"Enter is never read", rawLine, on("enter", func(s *snapshot) { s.Unread = true }), "a", wire.Uncertain, "no sign", "a|enter"},
	} {
		try(t, c.name, c.s, c.react, func(p *pane) {
			p.expect(p.send(c.text, Terms{}), c.status, c.reason)
			p.expectTyped(strings.FieldsFunc(c.typed, func(r rune) bool { return r == '|' })...)
			if c.typed != "" && (len(p.submitted) != 1 || p.submitted[0] != (c.status == wire.Delivered)) {
				p.t.Errorf("the terminal was told %v", p.submitted)
			}
		})
	}
}

func TestAProgramThatDoesNotTakeTheText(t *testing.T) {
	try(t, "its input is full", idleAgent(), compose, func(p *pane) {
		p.change(func(*term.Snapshot) { p.full = true })
		p.expect(p.send("a", Terms{}), wire.Failed, notReading)
	})
	try(t, "it fills before Enter", idleAgent(), compose, func(p *pane) {
		p.beforeLook = func(s *term.Snapshot) { p.full = s.Draft != "" }
		p.expect(p.send("a", Terms{}), wire.Failed, notReading)
	})
	try(t, "it never reads", idleAgent(), after("a", func(s *term.Snapshot) { s.Unread = true }), func(p *pane) {
		ticket := p.send("a", Terms{})
		pass(readLimit)
		p.expect(ticket, wire.Failed, notReading)
		p.expectTyped("a")
	})
	try(t, "its line never settles", lineReader(), ignore, func(p *pane) {
		p.beforeLook = func(s *term.Snapshot) { s.Row++ }
		p.expect(p.send("a", Terms{}), wire.Failed, "did not settle")
	})
}

func TestEnterComesApartAndOutsideAFrame(t *testing.T) {
	var pasted, entered time.Duration
	react := func(s *term.Snapshot, key string) {
		compose(s, key)
		if key == "enter" {
			entered = s.Now
		} else {
			pasted = s.Now
		}
	}
	try(t, "apart", idleAgent(), react, func(p *pane) {
		p.expect(p.send("a", Terms{}), wire.Delivered, "")
		if entered-pasted < pasteGap {
			p.t.Errorf("Enter came %v after the paste", entered-pasted)
		}
	})
	try(t, "in a frame", idleAgent(), react, func(p *pane) {
		p.beforeLook = func(s *term.Snapshot) { s.MidFrame = s.Draft != "" && s.Now-pasted < time.Second }
		p.expect(p.send("a", Terms{}), wire.Delivered, "")
		if entered-pasted < time.Second {
			p.t.Errorf("Enter came %v after the paste", entered-pasted)
		}
	})
}

// Whichever look a dialog opens at, the key that is decided on it and all later ones stay out.
func TestNoKeyGoesToADialogThatOpensAtAnyLook(t *testing.T) {
	for opensAt := range 30 {
		react := func(s *term.Snapshot, key string) {
			if s.Asking {
				t.Errorf("at look %d, %q went to the dialog", opensAt, key)
			}
			compose(s, key)
		}
		try(t, "", idleAgent(), react, func(p *pane) {
			looks := 0
			p.beforeLook = func(s *term.Snapshot) {
				if looks == opensAt {
					ask(s)
				}
				looks++
			}
			p.send("a", Terms{})
			pass(time.Minute)
		})
	}
}

func TestAPromptIsSavedAsTypedBeforeItIs(t *testing.T) {
	armed := func(a store.Agent) bool { return len(a.Queue) == 1 && a.Queue[0].Status == wire.Delivering }
	try(t, "in order", idleAgent(), compose, func(p *pane) {
		p.react = func(s *term.Snapshot, key string) {
			if !armed(p.file.saved()) {
				p.t.Errorf("%q was typed with %+v on the disk", key, p.file.saved())
			}
			compose(s, key)
		}
		p.expect(p.send("a", Terms{}), wire.Delivered, "")
	})
	try(t, "a dialog opens during the save", idleAgent(), compose, func(p *pane) {
		p.file.set(nil, func(a store.Agent) {
			if armed(a) {
				p.change(ask)
			}
		})
		p.expect(p.send("a", Terms{}), wire.Queued, "Sure?")
		p.expectTyped()
		if armed(p.file.saved()) {
			p.t.Error("a crash would now call it uncertain")
		}
	})
	try(t, "a stop begins during the save", idleAgent(), compose, func(p *pane) {
		p.file.set(nil, func(a store.Agent) {
			if armed(a) {
				p.agent.Status.SetEnding(store.Stop)
				p.queue.Park()
			}
		})
		p.expect(p.send("a", Terms{}), wire.Queued, "tiller resume")
		p.expectTyped()
		_, err := p.queue.Enqueue("b", Terms{})
		p.expectError(err, "stopping")
	})
	try(t, "the disk fills while it waits", idleAgent(), compose, func(p *pane) {
		p.change(ask)
		ticket := p.send("a", Terms{})
		p.file.set(errDiskFull, nil)
		p.change(closeDialog)
		p.expect(ticket, wire.Queued, "the disk is full")
		p.expectTyped()
		p.file.set(nil, nil)
		p.expect(ticket, wire.Delivered, "")
	})
}
