package ptyio

import (
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Process is one that was live when it was looked up.
type Process struct {
	PID      int
	Group    int
	Started  int64 // see Started
	Argv     []string
	Terminal bool // it has a controlling one
}

// LookUp returns a process, unless it is gone.
func LookUp(pid int) (Process, bool) {
	p, ok := lookUp(pid)
	p.pid = pid
	return p.describe(), ok
}

func (p process) describe() Process {
	group, _ := unix.Getpgid(p.pid) // -1 for one that has just gone
	return Process{PID: p.pid, Group: group, Started: p.start, Argv: Argv(p.pid), Terminal: p.terminal}
}

// Family returns a process and its descendants, parents first. It leaves out
// shared daemons and what runs under them, and stops at a limit.
func Family(pid, limit int, shared func(argv []string) bool) (family []Process) {
	pids := append([]int{pid}, descendants(pid)...)
	var daemons []int
	for _, member := range pids[:min(len(pids), limit)] {
		p, ok := LookUp(member)
		if !ok {
			continue
		}
		if shared(p.Argv) || len(daemons) > 0 && slices.Contains(daemons, parentOf(member)) {
			daemons = append(daemons, member)
		} else {
			family = append(family, p)
		}
	}
	return family
}

func parentOf(pid int) int {
	p, _ := lookUp(pid)
	return p.parent
}

// Everyone returns all the processes that can be seen.
func Everyone() (all []Process) {
	list, _ := processes() // with no table there are none to report
	for _, p := range list {
		if found, ok := LookUp(p.pid); ok {
			all = append(all, found)
		}
	}
	return all
}

// Getenv returns a way to look up the variables that the process started with.
func (p Process) Getenv() func(name string) string {
	env := environ(p.PID)
	return func(name string) string {
		for _, entry := range env {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	}
}
