package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/config/plain"
	"tiller/ptyio"
	"tiller/session/internal/clip"
)

// teardownTimeout is enough to stop containers and drop a database.
var teardownTimeout = 2 * time.Minute

// Teardown says how a tree's teardown command is run. With the zero value, only the tree's own is, as this process's.
type Teardown struct {
	Usual  string // for a tree that was given none
	Runner Runner
	Failed func(error) // the tree is put aside all the same
}

// setUpMarker is in the environment of all that makes a tree and sets it up, and so of what that leaves running.
func setUpMarker(common, branch string) string {
	return config.EnvSetUp + "=" + shortHash(common) + shortHash(branch)
}

func setUpProcesses(common, branch string) ptyio.Tree {
	return ptyio.Tree{Marker: setUpMarker(common, branch), Shared: ptyio.CommonDaemon}
}

func endSetUp(common, branch string) error { return setUpProcesses(common, branch).End() }

// shell runs a set-up or a teardown command in the tree.
func (t *Tree) shell(ctx context.Context, command string, runner Runner, output io.Writer) error {
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = filepath.Join(t.Root, t.WorkDir), output, output, time.Second
	if !present(cmd.Dir) {
		cmd.Dir = t.Root
	}
	cmd.Env = slices.Concat(runner.Environ, t.variables(), []string{"PWD=" + cmd.Dir, "TILLER_ORIGIN=" + t.Origin, setUpMarker(t.Common, t.Branch)})
	run := runner.Run
	if run == nil {
		run = (*exec.Cmd).Run
	}
	if err := run(cmd); !errors.Is(err, exec.ErrWaitDelay) { // it has left something running
		return err
	}
	return nil
}

func (t *Tree) teardownCommand(d Teardown) string {
	if t.missing() {
		return ""
	}
	return cmp.Or(t.Teardown, d.Usual)
}

// tearDown runs the command once nothing else keeps the tree, and then ends what it and the set-up have left running.
// It holds no lock that other trees need.
func (t *Tree) tearDown(ctx context.Context, terms Terms) error {
	d := terms.Teardown
	command := t.teardownCommand(d)
	if command == "" || !present(t.own) {
		return nil
	}
	unlock, err := lock(t.own)
	if err != nil {
		return err
	}
	defer unlock()
	if load(t.own) == nil { // another removal was first
		return nil
	}
	if err := t.CheckRemovable(ctx, terms); err != nil {
		return err
	}
	// If the tree stays or comes back, it is set up again for its next agent.
	t.Ready = false
	if err := perform(change{"record the teardown", t.save}); err != nil {
		return err
	}
	limited, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), teardownTimeout, fmt.Errorf("it was stopped after %v", teardownTimeout))
	defer cancel()
	if d.Runner.Environ == nil {
		d.Runner.Environ = os.Environ()
	}
	output := clip.Buffer{Tail: keptOutput}
	if err := t.shell(limited, command, d.Runner, &output); err != nil && d.Failed != nil {
		d.Failed(explainFailure(fmt.Sprintf("the teardown command %.80q of %s", command, t.Branch), cmp.Or(context.Cause(limited), err), &output))
	}
	return endSetUp(t.Common, t.Branch)
}

// keptOutput is how much of the end of a set-up's or a teardown's output is kept: a few lines, in bytes.
const keptOutput = 400

// explainFailure words a command's failure in one line.
func explainFailure(command string, cause error, output *clip.Buffer) error {
	_, tail, _ := output.Ends()
	var said []string
	for line := range strings.Lines(ansi.Strip(strings.ToValidUTF8(tail, ""))) {
		if !strings.HasPrefix(line, "tiller: setting up") {
			said = append(said, strings.Fields(plain.Spaced(line))...)
		}
	}
	if len(said) == 0 {
		return fmt.Errorf("%s failed: %w", command, cause)
	}
	return fmt.Errorf("%s failed: %w; it said: %s", command, cause, strings.Join(said, " "))
}
