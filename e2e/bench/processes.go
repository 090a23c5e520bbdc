package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func procFile(pid int, name string) string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name)) // one that has just ended has none
	return string(data)
}

// processes returns all that were started in the home, which includes daemons.
func (h *home) processes() (pids []int) {
	entries, _ := os.ReadDir("/proc") // the callers notice an empty list
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err == nil && slices.Contains(strings.Split(procFile(pid, "environ"), "\x00"), h.mark()) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// own returns the multiplexer's processes: all but the panes' programs.
func (h *home) own() ([]int, error) {
	pids := slices.DeleteFunc(h.processes(), func(pid int) bool {
		exe, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
		return pid != h.term.cmd.Process.Pid && filepath.Base(exe) != h.mux.String()
	})
	if len(pids) < 2 {
		return nil, fmt.Errorf("found %d processes of %s; want a server and a client at least", len(pids), h.mux)
	}
	return pids, nil
}

func (h *home) endProcesses() error {
	return until(context.WithoutCancel(h.ctx), func() error {
		left := h.processes()
		for _, pid := range left {
			_ = unix.Kill(pid, unix.SIGKILL) // it may have gone by itself
		}
		if len(left) > 0 {
			return fmt.Errorf("processes %v will not end", left)
		}
		return nil
	})
}

// memory returns the multiplexer's proportional set size in megabytes.
func (h *home) memory() (megabytes float64, err error) {
	pids, err := h.own()
	for _, pid := range pids {
		var kibibytes float64
		_, rest, _ := strings.Cut(procFile(pid, "smaps_rollup"), "\nPss:")
		if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
			return 0, fmt.Errorf("reading the memory of process %d: %w", pid, err)
		}
		megabytes += kibibytes * 1024 / 1e6
	}
	return megabytes, err
}

// cpu returns the percentage of a core that the multiplexer uses in the next while.
func (h *home) cpu(window time.Duration) (float64, error) {
	pids, err := h.own()
	if err != nil {
		return 0, err
	}
	start := time.Now()
	before, errBefore := cpuTime(pids)
	pause(h.ctx, window)
	after, errAfter := cpuTime(pids)
	return 100 * (after - before).Seconds() / time.Since(start).Seconds(), errors.Join(errBefore, errAfter, h.ctx.Err())
}

// cpuTime reads the processes' CPU clocks, as /proc counts only in hundredths of a second.
func cpuTime(pids []int) (total time.Duration, err error) {
	const schedulerClock = 2 // as in clock_getcpuclockid(3)
	for _, pid := range pids {
		var t unix.Timespec
		if err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &t); err != nil {
			return 0, fmt.Errorf("reading the CPU time of process %d: %w", pid, err)
		}
		total += time.Duration(t.Nano())
	}
	return total, nil
}

// settle waits, for a while at most, until the multiplexer has finished starting.
func (h *home) settle() {
	const step, limit, calm = 300 * time.Millisecond, 30, 10 // calm is in percent of a core
	for range limit {
		if used, err := h.cpu(step); err != nil || used < calm { // a bare PTY has nothing to wait for
			return
		}
	}
}
