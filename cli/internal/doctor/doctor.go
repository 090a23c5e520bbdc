// Package doctor examines what tiller depends on. Each exported function looks
// at one area and returns its findings. None starts a server or writes a file.
package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// programTimeout bounds a program that is asked for a version or an option.
const programTimeout = 3 * time.Second

// Status is how a check came out.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Note    Status = "note" // worth knowing, and nothing is wrong
	Warning Status = "warn" // tiller works, but less well than it could
	Failure Status = "fail" // tiller, or a part of it, cannot work
)

// Check is one finding. Its texts may quote anything, so clean them for a terminal.
type Check struct {
	Name   string  `json:"name"`
	Status Status  `json:"status"`
	Detail string  `json:"detail"`
	Fix    *string `json:"fix"`
}

// Found returns a finding.
func Found(status Status, name, format string, args ...any) Check {
	return Check{Name: name, Status: status, Detail: fmt.Sprintf(format, args...)}
}

// FixBy adds the way out.
func (c Check) FixBy(format string, args ...any) Check {
	c.Fix = new(fmt.Sprintf(format, args...))
	return c
}

// FromError makes a finding of one of tiller's errors, which read "cause; way
// out". The given fix is for an error that names none.
func FromError(status Status, name string, err error, fix string) Check {
	cause := err.Error()
	if at := strings.LastIndex(cause, "; "); at >= 0 {
		cause, fix = cause[:at], cause[at+len("; "):]
	}
	return Found(status, name, "%s", cause).FixBy("%s", fix)
}

func output(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, programTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second // a wrapper script's child may keep the pipe open
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}
