package ptyio

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	termGrace = 3 * time.Second // to clean up after TERM
	killGrace = 2 * time.Second // only a process stuck in the kernel outlasts KILL
	firstPoll = 5 * time.Millisecond
	lastPoll  = 100 * time.Millisecond
)

// process is a live process. Its start tells it from a later one with its pid.
type process struct {
	pid, parent, session int
	terminal             bool   // it has a controlling one
	forked               bool   // it has not called exec
	ignored              uint64 // a bit for each signal
	start                int64
	cpu                  time.Duration
}

// Tree is an agent's processes: the leader, its session, whatever carries its
// marker (a helper that detached itself), and the descendants of all those.
// Shared daemons and all that runs under them are no part of it.
type Tree struct {
	Leader int    // 0 once it has exited, as its pid may be another's by now
	Marker string // a NAME=value of its environment
	Shared Shared // may be nil
}

// End sends TERM to the whole tree, then KILL to what is left after termGrace.
func (t Tree) End() error {
	known := map[int]int64{} // pid to start: a child stays ours when its parent goes
	begun := time.Now()
	for pause := firstPoll; ; pause = min(2*pause, lastPoll) {
		first := len(known) == 0
		members, err := t.members(known)
		if err != nil || len(members) == 0 {
			return err
		}
		waited := time.Since(begun)
		if waited > termGrace+killGrace {
			return fmt.Errorf("processes %v survived KILL; they may belong to another user", members)
		}
		// A failed signal shows at the next look. What a TERM handler starts
		// gets no TERM of its own, so that it can finish cleaning up.
		for _, pid := range members {
			if first {
				terminate(pid)
			} else if waited > termGrace {
				_ = unix.Kill(pid, unix.SIGKILL)
			}
		}
		time.Sleep(pause)
	}
}

func terminate(pid int) {
	if interactiveShell(Argv(pid)) { // it ignores TERM
		_ = unix.Kill(pid, unix.SIGHUP)
	}
	_ = unix.Kill(pid, unix.SIGTERM)
	_ = unix.Kill(pid, unix.SIGCONT) // a stopped process cannot act on TERM
}

func interactiveShell(argv []string) bool {
	shells := []string{"sh", "bash", "dash", "zsh", "fish", "ksh", "tcsh", "csh", "ash"}
	return len(argv) > 0 && slices.Contains(shells, strings.TrimPrefix(filepath.Base(argv[0]), "-")) &&
		!slices.ContainsFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}

// members lists the tree, parents first, and adds it to known.
func (t Tree) members(known map[int]int64) ([]int, error) {
	c := takeCensus()
	if c.err != nil {
		return nil, fmt.Errorf("listing processes: %w", c.err)
	}
	var roots []process
	children := map[int][]process{}
	for _, p := range c.all {
		start, seen := known[p.pid]
		inSession := t.Leader != 0 && p.session == t.Leader
		switch {
		case p.pid == os.Getpid():
		case seen && start == p.start, inSession, slices.Contains(c.environs[p.pid], t.Marker):
			roots = append(roots, p)
		default:
			children[p.parent] = append(children[p.parent], p)
		}
	}
	var pids []int
	for queue := roots; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if _, spared := t.Shared.daemonOver(p, c.lookUp, t.Leader); spared {
			continue
		}
		queue, pids = append(queue, children[p.pid]...), append(pids, p.pid)
		known[p.pid] = p.start
	}
	return pids, nil
}

// Alive reports whether a process exists and has not exited.
func Alive(pid int) bool {
	_, ok := lookUp(pid)
	return ok
}

// GroupAlive reports whether a process group still has members.
func GroupAlive(group int) bool { return !errors.Is(unix.Kill(-group, 0), unix.ESRCH) }

// Activity counts the descendants of a process and the CPU time they have used.
func Activity(pid int) (count int, cpu time.Duration) {
	for _, child := range descendants(pid) {
		if p, ok := lookUp(child); ok {
			count, cpu = count+1, cpu+p.cpu
		}
	}
	return count, cpu
}

// descendantsByScan finds descendants in the table of all processes.
func descendantsByScan(pid int) []int {
	all, _ := processes() // with no table there are none to report
	tree := []int{pid}
	for i := 0; i < len(tree) && i <= len(all); i++ {
		for _, p := range all {
			if p.parent == tree[i] {
				tree = append(tree, p.pid)
			}
		}
	}
	return tree[1:]
}
