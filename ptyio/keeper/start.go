package keeper

import (
	"errors"
	"fmt"
	"os/exec"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// start keeps the PTY as a bare descriptor: an os.File would change its
// blocking mode, which the server's copy shares.
func start(s *spec) (pid, fd int, err error) {
	master, tty, err := pty.Open()
	if err != nil {
		return 0, noFD, explainOpen(err)
	}
	defer master.Close()
	defer tty.Close()
	if err := pty.Setsize(master, &pty.Winsize{Cols: uint16(s.Cols), Rows: uint16(s.Rows)}); err != nil {
		return 0, noFD, err
	}
	if err := eraseWholeCharacters(int(tty.Fd())); err != nil {
		return 0, noFD, err
	}
	if fd, err = unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0); err != nil {
		return 0, noFD, err
	}
	cmd := &exec.Cmd{
		Path: string(s.Path), Args: convert[string](s.Argv), Env: convert[string](s.Env), Dir: string(s.Dir),
		Stdin: tty, Stdout: tty, Stderr: tty,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	}
	if err := cmd.Start(); err != nil {
		return 0, noFD, errors.Join(err, unix.Close(fd))
	}
	pid = cmd.Process.Pid
	_ = cmd.Process.Release() // reap does the waiting
	return pid, fd, nil
}

// explainOpen names the limit behind the kernel's "no such device" or "no space".
func explainOpen(err error) error {
	if errors.Is(err, outOfPTYs) {
		return fmt.Errorf("the system has no terminal left to give; remove some agents, or raise the sysctl %s", ptyLimit)
	}
	return err
}

// eraseWholeCharacters makes Backspace on a line take back a character, not a byte.
func eraseWholeCharacters(fd int) error {
	t, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	t.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(fd, setTermios, t)
}
