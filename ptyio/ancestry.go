package ptyio

import "golang.org/x/sys/unix"

// Ancestor is a process with what tells a shell that a person types at from one that runs a script.
type Ancestor struct {
	Process
	// Forked says that it is a copy of its parent that has run no program of its own, as a subshell is.
	Forked bool
	// ControlsJobs says that it leads its group and ignores Ctrl+Z, as a shell does only when it is interactive.
	ControlsJobs bool
}

// Ancestry returns a process and its ancestors up to top, nearest first. It is nil if top is not among them.
func Ancestry(pid, top int) (line []Ancestor) {
	for p, ok := lookUp(pid); ok && len(line) < maxAncestors; p, ok = lookUp(p.parent) {
		found := p.describe()
		line = append(line, Ancestor{Process: found, Forked: p.forked && !readsScript(p.pid), ControlsJobs: p.ignoresStop() && found.Group == p.pid})
		if p.pid == top {
			return line
		}
	}
	return nil
}

func (p process) ignoresStop() bool { return p.ignored&(1<<(unix.SIGTSTP-1)) != 0 }
