package bars

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	maxWorkspaceWidth = 20
	// alertShare is the width that an alert may claim from the other parts.
	alertShare = 70
)

// StatusLook is what the status bar is drawn from.
type StatusLook struct {
	Roster    *roster.Roster
	Theme     *theme.Theme
	Workspace string
	Focus     string
	Mode      string // such as "zoom" or the page
	Trouble   string // with a host
	Notes     Notes
	GoKeys    string // that go to an alert
	HelpKeys  string
	Width     int
}

// Status is the bottom row.
type Status struct {
	look StatusLook
	row  string
}

// View draws the status bar. It gives up the least needed parts until the
// alert has room for its evidence.
func (s *Status) View(look StatusLook) string {
	if look == s.look {
		return s.row
	}
	s.look = look
	t := look.Theme
	bar := t.Border.Render(" │ ")
	alert := s.alert(bar, math.MaxInt)
	help := t.Muted.Render(look.HelpKeys + " keys ")
	hints := help
	if alert != "" && look.GoKeys != "" {
		hints = t.Muted.Render(look.GoKeys+" go · ") + help
	}
	longPlace, shortPlace := s.place()

	fits := [][2]string{{longPlace, hints}, {shortPlace, hints}, {shortPlace, help}, {shortPlace, ""}, {"", ""}}
	if long, short := look.Notes.words(t); long != "" {
		withSpent := [][2]string{{longPlace, long + bar + hints}, {shortPlace, long + bar + hints}, {shortPlace, short + bar + help}, {shortPlace, short + " "}}
		fits = append(withSpent, fits[1:]...)
	}

	var left, right string
	for _, fit := range fits {
		left = t.Chip.Render(" "+text.Cut(text.Label(look.Workspace), maxWorkspaceWidth)+" ") + fit[0] + s.counts()
		if right = fit[1]; right != "" {
			right = bar + right
		}
		want := min(text.Width(alert), alertShare)
		if fit[1] == "" {
			want = min(want, look.Width/2) // the place goes only if little of the alert would show
		}
		if text.Width(left)+want+text.Width(right) <= look.Width {
			break
		}
	}
	room := look.Width - text.Width(right)
	s.row = text.Fit(left+s.alert(bar, room-text.Width(left)), room) + right
	return s.row
}

// place returns the focused agent's directory and branch, in full and in short.
func (s *Status) place() (long, short string) {
	e := s.look.Roster.Get(s.look.Focus)
	if e == nil {
		return "", ""
	}
	branch := ""
	if e.Branch != nil {
		branch = " " + s.look.Theme.Accent.Render(text.Label(*e.Branch))
	}
	return " " + text.Label(text.Place(e.Dir())) + branch, " " + text.Label(filepath.Base(e.Dir())) + branch
}

func (s *Status) counts() string {
	var b strings.Builder
	b.WriteString(tally(s.look.Theme, s.look.Roster.Tally, roster.Ranks-1))
	if s.look.Mode != "" {
		b.WriteString("  " + s.look.Theme.Muted.Render(s.look.Mode))
	}
	if s.look.Trouble != "" {
		b.WriteString("  " + s.look.Theme.Error.Render(s.look.Trouble))
	}
	return " " + b.String()
}

func (s *Status) alert(bar string, width int) string {
	alerts := s.look.Roster.Alerts()
	if len(alerts) == 0 {
		return ""
	}
	e, verb := alerts[0], ""
	rank, waste := e.Rank(), ""
	if e.Stuck != nil {
		rank, verb = roster.Stuck, " stuck"
		// It goes first, since the end of the evidence may be cut off.
		if wasted := e.Stuck.Wasted; wasted != nil {
			waste = "[" + wasted.String() + "] "
		}
	}
	head := bar + s.look.Theme.Mark(rank, fmt.Sprintf(" %s%s:", text.Label(e.Name), verb)) + " "
	return head + text.Label(waste+e.AlertIn(width-text.Width(head)))
}
