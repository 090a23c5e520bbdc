package ptyio

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// promptHelpers run for as long as the shell whose prompt they draw, and are nobody's work.
var promptHelpers = []string{"gitstatusd"}

// Jobs names what a shell's tree of processes is running, one for each process group.
// It leaves out the shell itself, and the job of a process that asks, which may be 0.
func Jobs(tree []int, shell, asker int) (titles []string) {
	var jobs []Process
	passed := map[int]bool{}
	for _, pid := range tree {
		found, ok := lookUp(pid)
		p := found.describe()
		switch {
		case !ok, pid == shell && (found.ignoresStop() || interactiveShell(p.Argv)):
		case pid == asker || slices.ContainsFunc(promptHelpers, func(name string) bool { return strings.HasPrefix(p.Title(), name) }):
			passed[p.Group] = true
		default:
			jobs = append(jobs, p)
		}
	}
	for _, p := range jobs {
		if !passed[p.Group] {
			titles, passed[p.Group] = append(titles, p.Title()), true
		}
	}
	return titles
}

// Title is the start of the process's command line, for a message.
func (p Process) Title() string {
	if len(p.Argv) == 0 {
		return fmt.Sprint("process ", p.PID)
	}
	return fmt.Sprintf("%.40s", strings.Join(append([]string{filepath.Base(p.Argv[0])}, p.Argv[1:]...), " "))
}
