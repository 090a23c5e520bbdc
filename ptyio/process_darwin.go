package ptyio

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
)

// lsofLimit is how long a hung file system may hold up a look.
const lsofLimit = 2 * time.Second

// Dir returns the process's working directory, or "".
func (p Process) Dir() string {
	dir, _ := (&ps.Process{Pid: int32(p.PID)}).Cwd()
	return dir
}

// Files returns the paths that the process has open. Only lsof tells, without cgo.
func (p Process) Files() (paths []string) {
	ctx, cancel := context.WithTimeout(context.Background(), lsofLimit)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", "-nPw", "-Fn", "-p", strconv.Itoa(p.PID)).Output()
	for line := range strings.SplitSeq(string(out), "\n") {
		if path, ok := strings.CutPrefix(line, "n"); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

// StartTime returns when the process began.
func (p Process) StartTime() time.Time { return time.Unix(0, p.Started) }

// Executable returns a path that leads to the process's program, or "".
func (p Process) Executable() string {
	path, _ := (&ps.Process{Pid: int32(p.PID)}).Exe()
	return path
}

// readsScript cannot tell: macOS does not say what one descriptor leads to without cgo.
func readsScript(int) bool { return false }
