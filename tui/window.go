package tui

import (
	"fmt"
	"image/color"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/paint"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// resizeQuiet is how long the window must keep its size before agents get
// it, so that a drag costs them one repaint.
const resizeQuiet = 150 * time.Millisecond

// maxNotification is in columns; a desktop shows no more.
const maxNotification = 200

// colours is what the terminal has said of its own.
type colours struct {
	background string // a theme's name, or empty until it is known
	basic      bool   // it has only 16
}

func (c *colours) learnBackground(msg tea.BackgroundColorMsg) {
	switch {
	case msg.Color == nil:
	case msg.IsDark():
		c.background = config.ThemeDark
	default:
		c.background = config.ThemeLight
	}
}

func (c *colours) theme(setting string) *theme.Theme {
	if setting == config.ThemeAuto && c.background != "" {
		setting = c.background
	}
	if c.basic {
		return theme.Basic(setting)
	}
	return theme.New(setting)
}

// window is what is known of the operator's terminal.
type window struct {
	svc           *service.Services
	paste         func() string // returns the text of the paste that has just come
	width, height int
	resizes       int // counts changes of size
	dragging      bool
	blurred       bool
	painter       text.Painter
	colours       colours
	theme         *theme.Theme
	canvas        text.Canvas
}

func (w *window) usable() bool { return w.width >= minWidth && w.height >= minHeight }

func (w *window) update(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		w.width, w.height, w.dragging = msg.Width, msg.Height, w.resizes > 0
		w.resizes++
		count := w.resizes
		w.svc.After(resizeQuiet, func() { w.dragging = w.dragging && w.resizes != count })
	case tea.FocusMsg:
		w.blurred = false
	case tea.BlurMsg:
		w.blurred = true
	case tea.ForegroundColorMsg:
		w.painter.Foreground = colorOf(msg.Color)
	case tea.BackgroundColorMsg:
		w.painter.Background = colorOf(msg.Color)
		w.colours.learnBackground(msg)
		w.theme = w.colours.theme(w.svc.Settings.Theme)
	case tea.ColorProfileMsg:
		w.colours.basic = msg.Profile == colorprofile.ANSI
		w.theme = w.colours.theme(w.svc.Settings.Theme)
	case tea.ModeReportMsg:
		w.painter.Graphemes = w.painter.Graphemes || paint.HasGraphemes(msg)
	}
}

func colorOf(c color.Color) wire.Color {
	if c == nil {
		return ""
	}
	r, g, b, _ := c.RGBA()
	return wire.Color(fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8))
}

// notify rings the operator's own terminal.
func notify(svc *service.Services, e wire.Event) {
	settings := svc.Settings.Notify
	if settings.Bell {
		svc.Run(tea.Raw("\a"))
	}
	if settings.Terminal {
		svc.Run(tea.Notify(text.Clean(e.Title), text.Cut(text.Clean(string(e.Text)), maxNotification)))
	}
}

// overall sums the workspace up for the outer terminal's title and its status protocol.
func overall(workspace string, r *roster.Roster) (title string, status *tea.ProgramStatus) {
	var counts [roster.Ranks]int
	for _, e := range r.All {
		if !e.Snoozed {
			counts[e.Rank()]++
		}
	}
	status = &tea.ProgramStatus{App: "tiller", State: ansi.ProgramStateIdle}
	var parts []string
	for _, c := range [...]struct {
		rank  roster.Rank
		word  string
		state ansi.ProgramState
	}{
		{roster.Waiting, "waiting", ansi.ProgramStateBlocked}, {roster.Stuck, "stuck", ansi.ProgramStateError},
		{roster.Failed, "failed", ansi.ProgramStateError}, {roster.Done, "done", ansi.ProgramStateDone},
		{roster.Working, "working", ansi.ProgramStateWorking},
	} {
		if counts[c.rank] == 0 {
			continue
		}
		parts = append(parts, fmt.Sprintf("%d %s", counts[c.rank], c.word))
		if len(parts) == 1 {
			status.State = c.state
		}
	}
	title = "tiller " + text.Clean(workspace)
	status.Message = strings.Join(parts, ", ")
	if parts != nil {
		title += ": " + status.Message
	}
	return title, status
}
