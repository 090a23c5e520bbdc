package rights

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"tiller/config/plain"
	"tiller/detect"
	"tiller/ptyio"
	"tiller/session/audit"
	"tiller/session/wire"
)

// waiters run the command that they are given and wait for it. Wrappers such as env and nice become their command, and leave no trace.
var waiters = []string{"time", "gtime", "timeout", "gtimeout", "xargs", "gxargs", "flock", "caffeinate"}

// InShell returns the operator as one who has typed a command in a pane.
func InShell(id, name string, pid int) audit.Actor {
	return audit.Actor{By: "operator in " + name, Shell: id, PID: pid}
}

// actorIn returns who a process of a pane is. It is the operator only if nothing
// but the operator's own shell stands between it and the keyboard.
func (r Rights) actorIn(pane *wire.Agent, pid int) audit.Actor {
	by := ActorFor(pane)
	switch {
	case pane.Popup == nil && !isShell(pane.Argv):
	case pane.Parent != "" || pane.Job != nil:
		by.Doubt = fmt.Sprintf("the operator did not open %s; `tiller new -- $SHELL` outside it opens a shell with their rights", pane.Name)
	case r.Agents.Driven(pane.ID):
		by.Doubt = fmt.Sprintf("%s has had input or variables that may not be the operator's; close it, and open another shell", pane.Name)
	default:
		by.Doubt = doubtOf(ptyio.Ancestry(pid, pane.PID), pane)
		if by.Doubt == "" {
			return InShell(pane.ID, pane.Name, pid)
		}
	}
	return by
}

// doubtOf says why the first of a line of processes may not be a command that the operator typed, if it may not.
func doubtOf(line []ptyio.Ancestor, pane *wire.Agent) string {
	const wayOut = "; a `tiller` command is the operator's when it is typed at the shell's prompt"
	if line == nil {
		return "this has outlived what started it, which may have been an agent" + wayOut
	}
	if !isTiller(line[0].Process) {
		return fmt.Sprintf("this comes from `%s`, which may be an agent%s", commandOf(line[0].Process), wayOut)
	}
	for _, p := range line[1:] {
		typedAt := isShell(p.Argv) && (p.ControlsJobs || p.Forked)
		ownCommand := pane.Popup != nil && slices.Equal(p.Argv, pane.Argv)
		waits := len(p.Argv) > 0 && slices.Contains(waiters, filepath.Base(p.Argv[0]))
		if !typedAt && !ownCommand && !waits {
			return fmt.Sprintf("this was run by `%s`, which may be an agent%s", commandOf(p.Process), wayOut)
		}
	}
	return ""
}

func isShell(argv []string) bool { return detect.Recognise(argv).Name == wire.RoleShell }

// isTiller knows the program under another name by its size, since the server runs from a copy.
func isTiller(p ptyio.Process) bool {
	if len(p.Argv) > 0 && filepath.Base(p.Argv[0]) == "tiller" {
		return true
	}
	self, _ := os.Executable() // Stat fails without it
	ours, ourErr := os.Stat(self)
	theirs, err := os.Stat(p.Executable())
	return ourErr == nil && err == nil && ours.Size() == theirs.Size()
}

func commandOf(p ptyio.Process) string { return plain.Line(p.Title()) }
