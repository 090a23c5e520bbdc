package ptyio

import (
	"encoding/binary"
	"errors"
	"strings"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

const (
	getTermios       = unix.TIOCGETA
	bytesToRead      = unix.TIOCOUTQ // both ends share one terminal here, so FIONREAD counts the program's input
	maxCanonicalLine = 1023

	stateZombie = 5      // SZOMB in sys/proc.h
	noDevice    = -1     // NODEV in sys/param.h
	calledExec  = 0x4000 // P_EXEC in sys/proc.h
)

// arguments reads kern.procargs2: a count, the program's path, padding, then
// the arguments and the environment, each ending in NUL.
func arguments(pid int) (argv, env []string) {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.Trim(rest, "\x00"), "\x00")
	count := min(int(binary.NativeEndian.Uint32(data)), len(words))
	return words[:count], words[count:]
}

// Argv returns the arguments of a process, or nil if it is gone.
func Argv(pid int) []string {
	argv, _ := arguments(pid)
	return argv
}

func environ(pid int) []string {
	_, env := arguments(pid)
	return env
}

func fromKernel(k *unix.KinfoProc) (process, bool) {
	pid := int(k.Proc.P_pid)
	session, _ := unix.Getsid(pid) // -1 for a process that has just gone
	return process{
		pid: pid, parent: int(k.Eproc.Ppid), session: session, terminal: k.Eproc.Tdev != noDevice, start: k.Proc.P_starttime.Nano(),
		forked: k.Proc.P_flag&calledExec == 0, ignored: uint64(k.Proc.P_sigignore),
	}, pid != 0 && k.Proc.P_stat != stateZombie
}

func lookUp(pid int) (process, bool) {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	p, ok := fromKernel(k)
	if times, err := (&ps.Process{Pid: int32(pid)}).Times(); err == nil {
		p.cpu = time.Duration((times.User + times.System) * float64(time.Second))
	}
	return p, ok
}

func processes() ([]process, error) {
	list, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []process
	for i := range list {
		if p, ok := fromKernel(&list[i]); ok {
			all = append(all, p)
		}
	}
	return all, err
}

func descendants(pid int) []int { return descendantsByScan(pid) }

// SeesWaiting says that Reader and Sleeping cannot tell.
const SeesWaiting = false

// Reader is always 0: macOS does not say what a process is blocked on.
func Reader(int, bool) int { return 0 }

// Polling is always false, for the same reason.
func Polling(int) bool { return false }

// Sleeping is always false, for the same reason.
func Sleeping(int) bool { return false }

const awakeClock = unix.CLOCK_UPTIME_RAW

func peerOf(fd int) (Peer, error) {
	cred, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return Peer{}, err
	}
	pid, err := unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	if errors.Is(err, unix.ENOTCONN) { // it has written and hung up; its user is remembered, its pid is not
		pid, err = UnknownPID, nil
	}
	return Peer{UID: int(cred.Uid), PID: pid}, err
}
