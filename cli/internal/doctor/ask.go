package doctor

import (
	"errors"
	"os"
	"os/signal"
	"regexp"
	"time"

	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"
)

const (
	// askTimeout covers a slow ssh link. Only a terminal that answers nothing takes it all.
	askTimeout = 2 * time.Second
	maxReplies = 16 << 10 // bytes; real ones come to about a hundred
)

// questions end with the one that every terminal answers. Replies come in
// order, so once that one is in, whatever has no reply is not supported.
const questions = "\x1b[>q" + // name and version
	"\x1b[?u" + // kitty keyboard
	"\x1b[?2026$p\x1b[?2027$p" + // synchronized output, grapheme widths
	"\x1b[48;2;1;2;3m\x1bP$qm\x1b\\\x1b[m" + // does a 24-bit colour read back?
	"\r\x1b[K" + // some terminals print a question that they do not know
	"\x1b[c"

// reply is a pattern. It is compiled when it is used, since every verb would pay for it at start-up.
type reply string

// in returns the match and its groups, or nil.
func (r reply) in(replies []byte) [][]byte {
	return regexp.MustCompile(string(r)).FindSubmatch(replies)
}

// A mode's state is 0 if it is unknown, and 4 if it can never be set.
const (
	nameReply      reply = `\x1bP>\|([^\x1b]{1,80})\x1b\\`
	kittyReply     reply = `\x1b\[\?\d+u`
	syncReply      reply = `\x1b\[\?2026;[123]\$y`
	graphemesReply reply = `\x1b\[\?2027;[123]\$y`
	colorReply     reply = `\x1bP1\$r[\d;:]*48[;:]2[;:][\d:]*1[;:]2[;:]3m`
	lastReply      reply = `\x1b\[\?[\d;]*c`
)

var errSilent = errors.New("it did not answer within " + askTimeout.String())

// openTerminal returns the terminal if it is ours alone to ask, and else nil.
// A pager at the end of a pipe would take the replies, and a job in the
// background would be stopped.
func openTerminal() *os.File {
	out, err := os.Stdout.Stat()
	if err != nil || !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) && !out.Mode().IsRegular() {
		return nil
	}
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	if group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP); err != nil || group != unix.Getpgrp() {
		tty.Close()
		return nil
	}
	return tty
}

// ask returns the terminal's replies to the questions, and leaves it as it was.
func ask(tty *os.File) (replies []byte, err error) {
	defer holdSignals()()
	state, err := term.MakeRaw(tty.Fd())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, term.Restore(tty.Fd(), state)) }()
	if _, err := tty.WriteString(questions); err != nil {
		return nil, err
	}
	fd, buf := int(tty.Fd()), make([]byte, 1024)
	for deadline := time.Now().Add(askTimeout); lastReply.in(replies) == nil; {
		left := time.Until(deadline)
		if left <= 0 || len(replies) > maxReplies {
			return nil, errSilent
		}
		// On macOS only select works on /dev/tty.
		var ready unix.FdSet
		ready.Set(fd)
		if n, err := unix.Select(fd+1, &ready, nil, nil, new(unix.NsecToTimeval(int64(left)))); err != nil && !errors.Is(err, unix.EINTR) {
			return nil, err
		} else if n <= 0 {
			continue
		}
		n, err := tty.Read(buf)
		if err != nil {
			return nil, err
		}
		replies = append(replies, buf[:n]...)
	}
	return replies, nil
}

// holdSignals puts off a signal that would end us with the terminal raw.
func holdSignals() (release func()) {
	held := make(chan os.Signal, 1)
	signal.Notify(held, unix.SIGINT, unix.SIGTERM, unix.SIGHUP)
	return func() {
		signal.Stop(held)
		if len(held) > 0 {
			_ = unix.Kill(os.Getpid(), (<-held).(unix.Signal)) // our own process is always there
		}
	}
}
