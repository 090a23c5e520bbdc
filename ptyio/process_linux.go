package ptyio

import (
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// Dir returns the process's working directory, or "".
func (p Process) Dir() string {
	dir, _ := os.Readlink(procPath(p.PID, "cwd"))
	return dir
}

// Files returns the paths that the process has open.
func (p Process) Files() (paths []string) {
	entries, _ := os.ReadDir(procPath(p.PID, "fd"))
	for _, e := range entries {
		if path, err := os.Readlink(procPath(p.PID, "fd/"+e.Name())); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// StartTime returns when the process began, by the wall clock as it is set now.
func (p Process) StartTime() time.Time {
	var sinceBoot unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &sinceBoot) // every supported kernel has it
	return time.Now().Add(time.Duration(p.Started)*clockTick - time.Duration(sinceBoot.Nano())).Round(0)
}

// Executable returns a path that leads to the process's program.
func (p Process) Executable() string { return procPath(p.PID, "exe") }

// readsScript knows a copy of bash that runs a script with no #! line, which it keeps at the highest free descriptor under 256.
func readsScript(pid int) bool {
	return slices.ContainsFunc([]string{"fd/255", "fd/254"}, func(fd string) bool {
		info, err := os.Stat(procPath(pid, fd))
		return err == nil && info.Mode().IsRegular()
	})
}
