package rig

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"tiller/ptyio"
	"tiller/ptyio/screen"
)

// Prefix is the console's default prefix, Ctrl+Q.
const Prefix = "\x11"

// Terminal is the operator's terminal, with a program running on it.
type Terminal struct {
	Cmd *exec.Cmd
	TTY *os.File // the program's side, which outlives it as it would under a shell

	rig    *Rig
	pty    *ptyio.PTY
	exited chan struct{}

	mu     sync.Mutex
	screen *screen.Screen
	output []byte
	closed bool
}

// Host describes a terminal.
type Host struct {
	Cols, Rows int
	Mute       bool // it answers no queries
	Colors     *screen.Colors
}

// Console runs tiller on a terminal, and waits for its status bar.
func (r *Rig) Console(cols, rows int, args ...string) *Terminal {
	r.T.Helper()
	term := r.Open(Host{Cols: cols, Rows: rows}, args...)
	term.AwaitConsole()
	return term
}

// Open runs tiller on a terminal.
func (r *Rig) Open(host Host, args ...string) *Terminal {
	r.T.Helper()
	master, tty, err := pty.Open()
	r.must(err)
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	r.must(err)
	r.must(master.Close())
	term := &Terminal{Cmd: r.Command(r.T.Context(), Binary, args...), TTY: tty, rig: r, exited: make(chan struct{})}
	term.pty, err = ptyio.Adopt(fd)
	r.must(err)
	r.must(term.pty.Resize(host.Cols, host.Rows))

	options := screen.Options{Cols: host.Cols, Rows: host.Rows}
	if !host.Mute {
		options.Reply = func(reply []byte) { _, _ = term.pty.Write(reply) }
	}
	if term.screen = screen.New(options); host.Colors != nil {
		term.screen.SetColors(*host.Colors)
	}
	term.Cmd.Stdin, term.Cmd.Stdout, term.Cmd.Stderr = tty, tty, tty
	term.Cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	r.must(term.Cmd.Start())
	go term.read()
	go func() {
		_ = term.Cmd.Wait() // Wait reports the status
		close(term.exited)
	}()
	r.T.Cleanup(func() {
		<-term.exited // the test's context has killed it by now
		term.HangUp()
		_ = tty.Close()
	})
	return term
}

func (r *Rig) must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

func (term *Terminal) read() {
	for buf := make([]byte, 32<<10); ; {
		n, err := term.pty.Read(buf)
		term.mu.Lock()
		if term.closed = err != nil; term.closed {
			term.mu.Unlock()
			return
		}
		term.output = append(term.output, buf[:n]...)
		_ = term.screen.Write(buf[:n]) // a failure shows as a wrong screen
		term.mu.Unlock()
	}
}

// Type sends bytes as the terminal would.
func (term *Terminal) Type(input string) {
	term.rig.T.Helper()
	_, err := term.pty.Write([]byte(input))
	term.rig.must(err)
}

// Mouse sends an SGR mouse report for a cell counted from 0.
func (term *Terminal) Mouse(button, x, y int, release bool) {
	term.Type(ansi.MouseSgr(byte(button), x, y, release))
}

// Click presses and releases the left button.
func (term *Terminal) Click(x, y int) {
	term.Mouse(0, x, y, false)
	term.Mouse(0, x, y, true)
}

// Resize changes the size of the window.
func (term *Terminal) Resize(cols, rows int) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.screen.Resize(cols, rows)
	term.rig.must(term.pty.Resize(cols, rows))
}

// HangUp closes the window.
func (term *Terminal) HangUp() { _ = term.pty.Close() }

// View returns what the terminal shows.
func (term *Terminal) View() screen.View {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.View()
}

// Rows returns the text of each row.
func (term *Terminal) Rows() (rows []string) {
	for _, l := range term.View().Lines {
		rows = append(rows, l.Text)
	}
	return rows
}

// Text returns all rows as one text.
func (term *Terminal) Text() string { return strings.Join(term.Rows(), "\n") }

// Output returns every byte that the program has written.
func (term *Terminal) Output() []byte {
	term.mu.Lock()
	defer term.mu.Unlock()
	return bytes.Clone(term.output)
}

// AwaitConsole waits for the console's status bar.
func (term *Terminal) AwaitConsole() {
	term.rig.T.Helper()
	term.rig.Until("the status bar", func() (string, bool) {
		v := term.View()
		return term.Text(), v.Alt && v.Lines[len(v.Lines)-1].Text != ""
	})
}

// Expect waits until the screen shows all of the texts at once.
func (term *Terminal) Expect(texts ...string) {
	term.rig.T.Helper()
	term.rig.Until(fmt.Sprintf("%q", texts), func() (string, bool) {
		shown := term.Text()
		for _, text := range texts {
			if !strings.Contains(shown, text) {
				return shown, false
			}
		}
		return shown, true
	})
}

// ExpectGone waits until the screen no longer shows a text.
func (term *Terminal) ExpectGone(text string) {
	term.rig.T.Helper()
	term.rig.Until(fmt.Sprintf("%q to go", text), func() (string, bool) {
		shown := term.Text()
		return shown, !strings.Contains(shown, text)
	})
}

// ExpectStatus waits until the status bar shows a text.
func (term *Terminal) ExpectStatus(text string) {
	term.rig.T.Helper()
	term.rig.Until(fmt.Sprintf("%q in the status bar", text), func() (string, bool) {
		rows := term.Rows()
		return term.Text(), strings.Contains(rows[len(rows)-1], text)
	})
}

// Find waits for a text, and returns the cell where it first begins.
func (term *Terminal) Find(text string) (x, y int) {
	term.rig.T.Helper()
	term.rig.Until(fmt.Sprintf("%q", text), func() (string, bool) {
		for i, row := range term.Rows() {
			if before, _, found := strings.Cut(row, text); found {
				x, y = ansi.StringWidth(before), i
				return "", true
			}
		}
		return term.Text(), false
	})
	return x, y
}

// drain waits until all that the program wrote has been read, by writing after it.
func (term *Terminal) drain() {
	term.rig.T.Helper()
	const mark = "\x1b_drained\x1b\\"
	if _, err := term.TTY.WriteString(mark); err != nil {
		return // the window is closed
	}
	term.rig.Until("the program's last output", func() (string, bool) {
		term.mu.Lock()
		defer term.mu.Unlock()
		found := bytes.Contains(term.output, []byte(mark))
		term.output = bytes.Replace(term.output, []byte(mark), nil, 1)
		return "", found || term.closed
	})
}

// Wait returns the program's exit status.
func (term *Terminal) Wait() int {
	term.rig.T.Helper()
	term.rig.Until("the program to exit", func() (string, bool) {
		select {
		case <-term.exited:
			return "", true
		default:
			return term.Text(), false
		}
	})
	term.drain()
	return term.Cmd.ProcessState.ExitCode()
}

// Detach leaves the console by its key.
func (term *Terminal) Detach() {
	term.rig.T.Helper()
	term.Type(Prefix + "d")
	if code := term.Wait(); code != 0 {
		term.rig.T.Fatalf("detaching exited with %d:\n%s", code, term.Text())
	}
}
