package host

import (
	"errors"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// waiter waits for the terminal in Go's poller. Bubble Tea would block a thread, and each key
// would then wait for another to wake. The terminal is shared with the operator's shell and
// must stay blocking, so the poller gets an epoll descriptor that holds it.
type waiter struct{ poll *os.File }

func newWaiter(tty *os.File) (waiter, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return waiter{}, err
	}
	err = errors.Join(unix.EpollCtl(fd, unix.EPOLL_CTL_ADD, int(tty.Fd()), &unix.EpollEvent{Events: unix.EPOLLIN}), unix.SetNonblock(fd, true))
	if err != nil {
		return waiter{}, errors.Join(err, unix.Close(fd))
	}
	// No thread blocks now, so one is enough. A key then passes through the console without waking a second.
	runtime.GOMAXPROCS(1)
	return waiter{os.NewFile(uintptr(fd), "terminal")}, nil
}

// await returns once the terminal is readable, or false after stop.
func (w waiter) await() bool {
	raw, err := w.poll.SyscallConn()
	if err != nil {
		return false
	}
	return raw.Read(func(fd uintptr) bool {
		var events [1]unix.EpollEvent
		n, _ := unix.EpollWait(int(fd), events[:], 0) // with no timeout, no signal interrupts it
		return n > 0
	}) == nil
}

func (w waiter) stop() { w.poll.Close() }
