package landing

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/host"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// The question has room for so many things to look at, and so many columns of the check's command, at 80x24.
const flagsInConsent, commandInConsent = 4, 120

func (d *Desk) offerLand(w Work, busy BusyShells) {
	svc := d.Services
	service.Await(svc, fleet.Bind(svc.Client, wire.ReqReview), w.target(), svc.Notices.Complain, func(report wire.ReviewReport) {
		if report.Base == "" {
			svc.NothingToOpen(w.Name + " has no worktree of tiller's, and so nothing to land; `tiller new --worktree` gives an agent its own")
			return
		}
		c := &consent{report: report, land: wire.Land{Target: w.target(), Tree: w.Tree}, yes: func(land wire.Land) { d.land(w, land) }}
		c.shellWarning, c.land.EndShell = busy.Warning(w.ID), busy.Agreed(w.ID).EndShell
		if other := d.Roster().Sharer(w.Entry); other != nil {
			c.sharer = other.Name
		}
		c.editMessage = func() {
			composer := &dialog.Composer{Title: "The commit's message", Verb: "keep"}
			composer.Submit = func(words string) {
				c.land.Message = words
				svc.Overlays.Close(composer)
			}
			svc.Overlays.Open(composer.Start(c.land.Message))
		}
		svc.Overlays.Open(c)
	})
}

// land holds no input and opens nothing when it ends, since a check can take minutes.
func (d *Desk) land(w Work, land wire.Land) {
	svc := d.Services
	if !svc.Client.Remote(w.ID) {
		land.Environ = d.Environ
	}
	if d.refusals == nil {
		d.refusals = map[string]string{}
	}
	d.lastID = w.ID
	delete(d.refusals, w.ID)
	svc.Notices.Inform("landing " + w.Name + "…")
	service.Request(svc, fleet.Bind(svc.Client, wire.ReqLand), land, func(landed wire.Landed, err error) {
		switch {
		case errors.Is(err, client.ErrInterrupted):
			d.complain(err)
		case err != nil:
			d.refusals[w.ID] = err.Error()
			first, _, more := strings.Cut(err.Error(), "\n")
			if more {
				first = fmt.Sprintf("%s (all of it: %s, then O)", strings.TrimSuffix(first, " Its output ends:"), svc.KeysFor(config.Diff))
			}
			svc.Notices.Complain(errors.New(first))
		case landed.PullRequest != nil:
			svc.Notices.Inform(fmt.Sprintf("pushed %s: %s", landed.Branch, landed.PullRequest.URL))
		default:
			d.done(fmt.Sprintf("landed %s on %s as %.7s", landed.Name, landed.Base, landed.Commit), landed.Notes...)
		}
	})
}

// consent says what a land will do, with the choices as they stand. Only y says yes.
type consent struct {
	report       wire.ReviewReport
	land         wire.Land
	shellWarning string
	sharer       string // the name of another agent in the worktree
	editMessage  func()
	yes          func(wire.Land)
}

// Traits implements overlay.Overlay.
func (*consent) Traits() overlay.Traits { return overlay.Traits{} }

// Update implements overlay.Overlay.
func (c *consent) Update(msg tea.Msg) bool {
	press, ok := msg.(tea.KeyPressMsg)
	if !ok {
		return false
	}
	key, l := strings.ToLower(host.Latin(press).String()), &c.land
	switch key {
	case "s":
		l.Squash, l.PR = !l.Squash, false
	case "k":
		l.Keep, l.PR = !l.Keep, false
	case "p":
		l.PR, l.Squash, l.Keep = !l.PR, false, false
	case "m":
		c.editMessage()
	case "y":
		c.yes(c.land)
	}
	return slices.Contains([]string{"y", "n", "esc", "ctrl+c"}, key)
}

func (c *consent) plan() string {
	r, l := c.report, c.land
	r.Command = text.Cut(text.Label(r.Command), commandInConsent)
	checked := "It has no check, so nothing is tested."
	if l.PR {
		if r.Command != "" {
			checked = "Nothing is pushed unless `" + r.Command + "` passes."
		}
		return fmt.Sprintf("This commits its work, pushes its branch, and opens a pull request against %s with gh. %s The agent stays. A push cannot be undone.", r.Base, checked)
	}
	how, after := "merges it into "+r.Base, "Then the agent is ended, and its worktree is put away."+c.shellWarning
	if l.Squash {
		how = "squashes it into one commit on " + r.Base
	}
	if r.Command != "" {
		checked = fmt.Sprintf("%s moves only if `%s` passes on the result.", r.Base, r.Command)
	}
	switch {
	case l.Keep:
		after = "The agent stays."
	case r.Comments > 0:
		after = "The agent stays, since it has comments that have not reached it."
	case c.sharer != "":
		after = fmt.Sprintf("The agent and its worktree stay, since %s runs there too; close %[1]s first to have them put away.", c.sharer)
	}
	return fmt.Sprintf("This commits its work and %s. %s %s Nothing is pushed, and it can be undone.", how, checked, after)
}

// Content implements overlay.Overlay.
func (c *consent) Content(t *theme.Theme, width, _ int) overlay.Content {
	box := func(key, label string, on bool) string {
		if on {
			return t.Accent.Render(key + " [x] " + label)
		}
		return t.Accent.Render(key) + " [ ] " + label
	}
	message := t.Muted.Render("its task")
	if c.land.Message != "" {
		message = dialog.Wrap(c.land.Message, lipgloss.NewStyle(), width)[0]
	}
	choices := []string{
		"", box("s", "squash", c.land.Squash), box("p", "open a pull request instead", c.land.PR), box("k", "keep the agent", c.land.Keep),
		t.Accent.Render("m") + " message: " + message,
	}
	verdict := Rows(&c.report.Review, t, width, flagsInConsent)
	if verdict != nil {
		verdict = append(verdict, "")
	}
	return overlay.Content{
		Title: "Land " + c.report.Name + "?", Keys: "y yes · n no",
		Rows: slices.Concat(verdict, dialog.Wrap(c.plan(), lipgloss.NewStyle(), width), choices),
	}
}
