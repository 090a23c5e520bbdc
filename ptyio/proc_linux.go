package ptyio

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	getTermios       = unix.TCGETS
	bytesToRead      = unix.TIOCINQ
	maxCanonicalLine = 4095

	clockTick = 10 * time.Millisecond // USER_HZ is 100 on every Linux

	forkedNoExec = 0x40 // PF_FORKNOEXEC in linux/sched.h
)

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// procFile is empty for a process that is gone or not ours to see. os.ReadFile
// would make twice the system calls, several times a second for each busy agent.
func procFile(pid int, name string) string {
	fd, err := unix.Open(procPath(pid, name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd) //nolint:errcheck // it was only read
	var text strings.Builder
	for buf := make([]byte, 512); ; {
		if n, err := unix.Read(fd, buf); n > 0 {
			text.Write(buf[:n])
		} else if !errors.Is(err, unix.EINTR) {
			return text.String()
		}
	}
}

func nulSeparated(text string) []string {
	if text = strings.TrimRight(text, "\x00"); text == "" {
		return nil
	}
	return strings.Split(text, "\x00")
}

// Argv returns the arguments of a process, or nil if it is gone.
func Argv(pid int) []string { return nulSeparated(procFile(pid, "cmdline")) }

func environ(pid int) []string { return nulSeparated(procFile(pid, "environ")) }

// lookUp reads /proc/PID/stat. See proc_pid_stat(5) for the field numbers.
func lookUp(pid int) (process, bool) {
	stat := procFile(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]) // the name may hold anything
	if len(fields) < 31 || fields[0] == "Z" {
		return process{}, false
	}
	field := func(n int) int64 {
		v, _ := strconv.ParseInt(fields[n-3], 10, 64)
		return v
	}
	return process{
		pid: pid, parent: int(field(4)), session: int(field(6)), terminal: field(7) != 0, start: field(22),
		forked: field(9)&forkedNoExec != 0, ignored: uint64(field(33)),
		cpu: time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick,
	}, true
}

func processes() ([]process, error) {
	names, err := os.ReadDir("/proc")
	var all []process
	for _, name := range names {
		if pid, err := strconv.Atoi(name.Name()); err == nil {
			if p, ok := lookUp(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all, err
}

// listsChildren is false for a kernel that was built without those lists.
var listsChildren = sync.OnceValue(func() bool { return unix.Access("/proc/thread-self/children", unix.F_OK) == nil })

// descendants follows the kernel's lists of children, which costs the same
// however many processes the machine has.
func descendants(pid int) []int {
	if !listsChildren() {
		return descendantsByScan(pid)
	}
	tree := []int{pid}
	for i := 0; i < len(tree); i++ {
		threads, _ := os.ReadDir(procPath(tree[i], "task")) // one that has just ended has none
		for _, thread := range threads {
			for word := range strings.FieldsSeq(procFile(tree[i], "task/"+thread.Name()+"/children")) {
				if child, err := strconv.Atoi(word); err == nil {
					tree = append(tree, child)
				}
			}
		}
	}
	return tree[1:]
}

// SeesWaiting says that Reader and Sleeping can tell.
const SeesWaiting = true

// Reader returns a process, or the only child that it waits for, if that is
// known to be blocked reading a terminal, and otherwise 0. With anyThread it looks at more than
// the first: a Go or Java program reads a line on whichever it likes.
func Reader(pid int, anyThread bool) int {
	for !readsTerminal(pid) && (!anyThread || !slices.ContainsFunc(otherThreads(pid), readsTerminal)) {
		children := strings.Fields(procFile(pid, "task/"+strconv.Itoa(pid)+"/children"))
		if len(children) != 1 {
			return 0
		}
		pid, _ = strconv.Atoi(children[0])
	}
	return pid
}

// maxThreads bounds the cost of a look at a busy server, which reads no lines anyway.
const maxThreads = 64

func otherThreads(pid int) (threads []int) {
	entries, _ := os.ReadDir(procPath(pid, "task"))
	for _, e := range entries {
		if tid, err := strconv.Atoi(e.Name()); err == nil && tid != pid && len(entries) <= maxThreads {
			threads = append(threads, tid)
		}
	}
	return threads
}

func readsTerminal(pid int) bool {
	fd := int64(0)
	if call := strings.Fields(procFile(pid, "syscall")); len(call) > 1 {
		if call[0] != strconv.Itoa(unix.SYS_READ) {
			return false
		}
		fd, _ = strconv.ParseInt(call[1], 0, 64)
	} else if wait := procFile(pid, "wchan"); wait != "wait_woken" && wait != "n_tty_read" {
		// Yama shows the system call only to ancestors; the wait channel is open to all.
		return false
	}
	return isTerminal(pid, strconv.FormatInt(fd, 10))
}

func isTerminal(pid int, fd string) bool {
	target, _ := os.Readlink(procPath(pid, "fd/"+fd))
	return strings.HasPrefix(target, "/dev/pts/") || target == "/dev/tty"
}

// An event loop opens its epoll early. One that watches more than a few things is a server.
const lastEpoll, maxWatched = 20, 32

// Polling reports whether a process, or the only child that it waits for, is known to wait
// for a terminal's input through epoll or select. It may be waiting for other things too.
func Polling(pid int) bool {
	pid, wait := waiter(pid)
	if strings.Contains(wait, "ep_poll") || strings.Contains(wait, "epoll") {
		return epollsTerminal(pid)
	}
	// The first argument of select is one more than the highest descriptor.
	call := strings.Fields(procFile(pid, "syscall"))
	return len(call) > 2 && call[0] == strconv.Itoa(unix.SYS_PSELECT6) && call[1] == "0x1" && call[2] != "0x0" && isTerminal(pid, "0")
}

func epollsTerminal(pid int) bool {
	for fd := 3; fd <= lastEpoll; fd++ {
		// Each thing watched has a line "tfd: FD events: MASK ...".
		watched := strings.Split(procFile(pid, "fdinfo/"+strconv.Itoa(fd)), "tfd:")[1:]
		for _, line := range watched[:min(len(watched), maxWatched)] {
			var target string
			var events uint32
			if _, err := fmt.Sscanf(line, "%s events: %x", &target, &events); err == nil && events&unix.EPOLLIN != 0 && isTerminal(pid, target) {
				return true
			}
		}
	}
	return false
}

// waiter follows a process to the only child that it waits for, and returns what that one waits in.
func waiter(pid int) (_ int, wait string) {
	for {
		wait = procFile(pid, "wchan")
		if wait != "do_wait" {
			return pid, wait
		}
		children := strings.Fields(procFile(pid, "task/"+strconv.Itoa(pid)+"/children"))
		if len(children) != 1 {
			return pid, wait
		}
		pid, _ = strconv.Atoi(children[0])
	}
}

// Sleeping reports whether a process is known to be waiting for time to pass,
// itself or through the only child that it waits for, and so is reading nothing.
func Sleeping(pid int) bool {
	_, wait := waiter(pid)
	return strings.Contains(wait, "nanosleep")
}

const awakeClock = unix.CLOCK_MONOTONIC

func peerOf(fd int) (Peer, error) {
	cred, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return Peer{}, err
	}
	return Peer{UID: int(cred.Uid), PID: int(cred.Pid)}, nil
}
