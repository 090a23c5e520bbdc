package review

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tiller/config/plain"
	"tiller/ptyio"
	"tiller/session/internal/clip"
	"tiller/session/internal/launch"
	"tiller/session/internal/stamp"
	"tiller/session/rights"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	// Of a check's output, so many bytes are kept from its start and from its end.
	keptHead, keptTail = 16 << 10, 48 << 10
	// pipeGrace is how long what a command has left running may hold its output open.
	pipeGrace = time.Second
	// envErrand marks the processes that the server runs on an agent's files, so that they can all be ended.
	envErrand = "TILLER_CHECK"
)

func (t *tracker) marker() string { return envErrand + "=" + t.agent.ID() }

// runner runs commands with the agent's rights, and in its environment unless there is another.
func (t *tracker) runner(environ []wire.Bytes) worktree.Runner {
	env := t.agent.Environ()
	if environ != nil {
		env = slices.Concat(launch.Scrub(wire.Convert[string](environ)), worktree.Variables(t.dir), []string{launch.Marker(t.agent.ID())})
	}
	if !t.record.get().Errand {
		t.record.note(func(s *stored) { s.Errand = true })
	}
	return worktree.Runner{
		Environ: append(worktree.WithoutGitVariables(env), t.marker()),
		Run:     t.service.ws.Errand(t.agent.ID()),
	}
}

// endErrands ends whatever carries the marker, and a leader's session unless that is 0.
func (t *tracker) endErrands(leader int) {
	tree := ptyio.Tree{Leader: leader, Marker: t.marker(), Shared: rights.SharedDaemon}
	if err := tree.End(); err != nil {
		slog.Warn("ending a check", "agent", t.agent.ID(), "error", err)
	}
}

// execute runs a check once, in the agent's directory, and leaves nothing of it running.
func (t *tracker) execute(ctx context.Context, command string) wire.CheckResult {
	limit := time.Duration(t.service.settings().CheckTimeout)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	output := clip.Buffer{Head: keptHead, Tail: keptTail}
	runner := t.runner(nil)
	cmd := exec.CommandContext(limited, "/bin/sh", "-c", command)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.dir, &output, &output, pipeGrace
	// Python trusts its caches within a second, which is longer than a merge takes.
	cmd.Env = slices.Concat(runner.Environ, []string{"TERM=dumb", "PYTHONDONTWRITEBYTECODE=1"})
	cmd.Cancel = func() error {
		t.endErrands(cmd.Process.Pid)
		return nil
	}
	result := wire.CheckResult{Command: command, State: wire.CheckFailed, StartedAt: stamp.Now()}
	err := runner.Run(cmd)
	result.EndedAt, result.Output = stamp.Now(), plainOutput(&output)
	result.TimedOut = errors.Is(limited.Err(), context.DeadlineExceeded)
	t.endErrands(0)
	switch state := cmd.ProcessState; {
	case result.TimedOut:
		result.Output += fmt.Sprintf("tiller: stopped after %v; check_timeout under [review] sets that\n", limit)
	case state == nil || !state.Exited():
		result.Output += fmt.Sprintf("tiller: %v\n", err)
	case state.Success():
		result.State, result.ExitCode = wire.CheckPassed, new(0)
	default:
		result.ExitCode = new(state.ExitCode())
	}
	return result
}

// plainOutput has only the last state of a line that was redrawn.
func plainOutput(output *clip.Buffer) string {
	raw, tail, skipped := output.Ends()
	if skipped > 0 {
		raw += fmt.Sprintf("\n[%d bytes left out]\n", skipped)
	}
	var b strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(raw+tail, "\uFFFD")) {
		line = strings.TrimRight(line, "\r\n")
		b.WriteString(plain.Text(ansi.Strip(line[strings.LastIndexByte(line, '\r')+1:])) + "\n")
	}
	return b.String()
}

// lastLines returns the end of a text, within a number of lines and of bytes.
func lastLines(text string, lines, bytes int) string {
	all := strings.Split(strings.TrimRight(text, "\n"), "\n")
	end := strings.Join(all[max(0, len(all)-lines):], "\n")
	return strings.ToValidUTF8(end[max(0, len(end)-bytes):], "")
}
