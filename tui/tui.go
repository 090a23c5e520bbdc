// Package tui is the console. It is a part of the tiller application, not an API.
//
// The root model routes messages and keeps the stack of overlays. Input goes to the
// top overlay, or else to the panes. Each part owns its state and has no pointer to
// the root: what it may do outside itself is in internal/service. After every
// message the root arranges the panes and tells the server, if it has changed, what is on show.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/host"
	"tiller/tui/internal/paint"
	"tiller/tui/internal/service"
)

const (
	minWidth, minHeight = 20, 6

	framesPerSecond = 120
	// flushTimeout is how long the last keys may take to reach the server on detach.
	flushTimeout = 2 * time.Second
	// maxEventBatch bounds the events that are applied before the next paint.
	maxEventBatch = 256
)

// Options configure a console.
type Options struct {
	Workspace string
	Settings  *config.Settings
	Zoom      string // the id of an agent to open on
	Demo      bool   // greet a newcomer
	ReadOnly  bool
	Version   string       // of this binary, to compare with the server's
	Replay    *wire.Rewind // show only this recording

	FormFile   string      // where the form keeps what it remembers; may be empty
	Playground *Playground // nil but in the demo

	Workspaces func(context.Context) []Workspace // may be nil
}

// Result is how a console ended.
type Result struct {
	Outcome   Outcome
	Workspace string // to open next, if Switched
}

// Outcome says why a console ended.
type Outcome int

// The outcomes.
const (
	Detached Outcome = iota
	Stopped          // the workspace was stopped
	Lost             // the server went away without a word
	Switched
)

// CheckTerminal says why a console cannot open here, if it cannot.
func CheckTerminal() error {
	if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) {
		return errors.New("the console needs a terminal; run it in one (over ssh, add -t), or use `tiller ls` and `tiller read` from a script")
	}
	if w, h, err := term.GetSize(os.Stdout.Fd()); err == nil && w > 0 && (w < minWidth || h < minHeight) {
		return errors.New(tooSmall(w, h))
	}
	return nil
}

func tooSmall(width, height int) string {
	return fmt.Sprintf("the terminal is too small at %dx%d; make it at least %dx%d", width, height, minWidth, minHeight)
}

// Run shows the console until it detaches, loses its terminal or loses its server.
func Run(ctx context.Context, c *fleet.Fleet, opt Options) (Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	last, err := c.Attach(ctx, wire.Attach{AuthSocket: wire.Bytes(os.Getenv("SSH_AUTH_SOCK")), ReadOnly: opt.ReadOnly})
	if err != nil {
		return Result{Outcome: Lost}, err
	}
	hangUp, hungUp := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT)
	defer hungUp()
	gone, lose := context.WithCancel(hangUp)
	defer lose()

	input, err := host.NewInput(os.Stdin, lose)
	if err != nil {
		return Result{}, fmt.Errorf("watching the terminal: %w", err)
	}
	defer input.Stop()
	stopOnQuit := func(_ tea.Model, msg tea.Msg) tea.Msg {
		if _, quits := msg.(tea.QuitMsg); quits {
			input.Stop()
		}
		return msg
	}
	m := newModel(ctx, c, opt, last, input.Paste)
	screen := paint.New(os.Stdout)
	program := tea.NewProgram(screen.Showing(m), tea.WithInput(input), tea.WithOutput(screen),
		tea.WithFilter(stopOnQuit), tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler())
	context.AfterFunc(gone, func() { program.Send(tea.Quit()) })
	go forward(c.Events(), program)
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		m.showing.uplink.Run(ctx, c, func(err error) { program.Send(service.Continuation(func() { m.svc.Notices.Complain(err) })) })
	}()

	_, err = program.Run()
	// Bubble Tea leaves a blinking block as it is, whatever the operator had.
	_, _ = os.Stdout.WriteString(ansi.SetCursorStyle(0))
	m.showing.uplink.Close()
	select {
	case <-flushed:
	case <-time.After(flushTimeout):
	}
	if err := m.starting.form.Close(); err != nil {
		fmt.Fprintln(os.Stderr, "tiller: the task that you had typed could not be kept:", err)
	}
	if gone.Err() != nil || errors.Is(err, syscall.EIO) {
		return Result{}, nil // whatever failed, failed because the terminal went
	}
	return m.result, err
}

// forward gives the model all waiting events at once, as it paints after each message.
func forward(events <-chan wire.Event, program *tea.Program) {
	for first := range events {
		batch := eventBatch{first}
		for len(events) > 0 && len(batch) < maxEventBatch {
			batch = append(batch, <-events)
		}
		program.Send(batch)
	}
	program.Send(disconnected{})
}
