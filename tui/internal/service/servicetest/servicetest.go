// Package servicetest stands in for the console's root, in the tests of its overlays.
package servicetest

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/tui/internal/input"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/service"
	"tiller/tui/internal/theme"
)

// Console routes input to a stack of overlays. Requests and timers run in goroutines, as under Bubble Tea.
type Console struct {
	*service.Services
	Stack overlay.Stack
	Loose string // the keys that no overlay took, which a pane would get

	t       *testing.T
	input   input.Model
	results chan tea.Msg
}

// New returns a console with nothing open.
func New(t *testing.T) *Console {
	c := &Console{t: t, results: make(chan tea.Msg, 1000)}
	c.Services = &service.Services{Context: t.Context(), Settings: config.Defaults(), Notices: &service.Notices{}, Overlays: &c.Stack, Input: &c.input}
	return c
}

var named = map[rune]tea.KeyPressMsg{
	'\r': {Code: tea.KeyEnter}, '\t': {Code: tea.KeyTab}, '\x1b': {Code: tea.KeyEscape}, '↑': {Code: tea.KeyUp}, '↓': {Code: tea.KeyDown}, '→': {Code: tea.KeyRight},
}

// Type presses a key for each character, without waiting for any request. Arrows stand for their keys.
func (c *Console) Type(keys string) {
	for _, r := range keys {
		key, ok := named[r]
		if !ok && r < ' ' {
			key = tea.KeyPressMsg{Code: r + 'a' - 1, Mod: tea.ModCtrl}
		} else if !ok {
			key = tea.KeyPressMsg{Code: r, Text: string(r)}
		}
		c.input.Keep(key)
	}
	c.route()
}

// Paste is Type for a paste.
func (c *Console) Paste(text string) {
	c.input.Keep(tea.PasteMsg{Content: text})
	c.route()
}

func (c *Console) route() {
	for msg := c.input.Next(time.Now()); msg != nil; msg = c.input.Next(time.Now()) {
		c.input.Deliver()
		if top := c.Stack.Top(); top != nil {
			c.Stack.Send(top, msg)
		} else if key, ok := msg.(tea.KeyPressMsg); ok {
			c.Loose += key.Text
		}
	}
	c.start(c.Flush())
}

func (c *Console) start(cmd tea.Cmd) {
	if cmd != nil {
		go func() { c.results <- cmd() }()
	}
}

// Until handles results and timers until something holds.
func (c *Console) Until(what string, holds func() bool) {
	c.t.Helper()
	limit := time.After(20 * time.Second)
	for c.route(); !holds(); c.route() {
		select {
		case <-limit:
			c.t.Fatalf("waited in vain for %s:\n%s", what, c.Screen(80, 23))
		case msg := <-c.results:
			if then, ok := msg.(service.Continuation); ok {
				then()
			} else if batch, ok := msg.(tea.BatchMsg); ok {
				for _, cmd := range batch {
					c.start(cmd)
				}
			}
		}
	}
}

// Expect waits until a terminal of 80x24 would show all of some texts.
func (c *Console) Expect(texts ...string) {
	c.t.Helper()
	for _, text := range texts {
		c.Until(text, func() bool { return strings.Contains(c.Screen(80, 23), text) })
	}
}

// Settle waits until no input is held.
func (c *Console) Settle() {
	c.t.Helper()
	c.Until("input to be free", func() bool { return !c.input.Holding() })
}

// Screen draws the overlays without their styles, and then the last notice.
func (c *Console) Screen(width, height int) string {
	t, rows := theme.New(config.ThemeDark), make([]string, height)
	if page := c.Stack.Page(); page != nil {
		rows = page.Content(t, width, height).Rows
	}
	c.Stack.DrawDialog(rows, t, width)
	notice, _, _ := c.Notices.Current(time.Now())
	return ansi.Strip(strings.Join(append(rows, notice), "\n"))
}
