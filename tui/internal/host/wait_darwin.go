package host

import "os"

// waiter leaves the waiting to Bubble Tea, which does it for an input that has a name.
type waiter struct{ name string }

func newWaiter(tty *os.File) (waiter, error) { return waiter{tty.Name()}, nil }

// Name is the terminal's.
func (w waiter) Name() string { return w.name }

func (waiter) await() bool { return true }
func (waiter) stop()       {}
