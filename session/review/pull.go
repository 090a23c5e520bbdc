package review

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"tiller/config/plain"
	"tiller/session/internal/launch"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	pullOpen  = "open"
	ghTimeout = time.Minute
	// gh is asked soon after a push, and then half as often each time, down to once in lastPullPoll.
	firstPullPoll, lastPullPoll = time.Second, time.Minute
)

var pullURL = pattern(`https?://\S+/pull/\d+`)

// pullWatch owns the following of an agent's pull request.
type pullWatch struct {
	mu     sync.Mutex
	stop   context.CancelFunc
	failed string // why gh last could not tell of it
}

func (w *pullWatch) problem() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.failed
}

func (w *pullWatch) setProblem(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failed = text
}

func (w *pullWatch) replace(stop context.CancelFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stop != nil {
		w.stop()
	}
	w.stop = stop
}

// findGH passes over folders of the PATH that start from the current one, as that is the agent's to fill.
func findGH(runner worktree.Runner) (string, error) {
	program, err := launch.Find("gh", "/", runner.Environ)
	if err != nil {
		return "", wire.Errorf(wire.CodeRefused, "a pull request needs GitHub's gh, which is not on PATH; install it, and run `gh auth login`")
	}
	return program, nil
}

// gh has no errand's marker, or the end of a check would end it too.
func (t *tracker) gh(ctx context.Context, runner worktree.Runner, args ...string) (string, error) {
	program, err := findGH(runner)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, ghTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.at.Root, &stdout, &stderr, pipeGrace
	cmd.Env = slices.Concat(runner.Environ, []string{envErrand + "=", "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "NO_COLOR=1", "CLICOLOR_FORCE=0", "GH_FORCE_TTY="})
	if err := runner.Run(cmd); err != nil {
		return "", fmt.Errorf("gh: %.500s", cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return stdout.String(), nil
}

// openPull pushes the branch, and opens a pull request unless it has one.
func (t *tracker) openPull(ctx context.Context, tree *worktree.Tree, l worktree.Landing, out *wire.Landed) error {
	if _, err := findGH(l.Runner); err != nil {
		return err
	}
	pushed, err := tree.Push(ctx, l)
	if err != nil {
		return err
	}
	out.Branch, out.Base, out.Commit = pushed.Branch, pushed.Base, pushed.Commit
	l.Progress("opening a pull request")
	title, body, _ := strings.Cut(pushed.Message, "\n")
	said, err := t.gh(ctx, l.Runner, "pr", "create", "--head", pushed.Branch, "--base", pushed.Base, "--title", title, "--body", strings.TrimSpace(body))
	if err != nil && strings.Contains(err.Error(), "already exists") { // gh then names that one
		said = err.Error()
	}
	url := pullURL().FindString(said)
	if url == "" {
		return fmt.Errorf("%s is pushed, but has no pull request: %w", pushed.Branch, cmp.Or(err, errors.New("gh printed no URL")))
	}
	number, _ := strconv.Atoi(path.Base(url)) // the pattern has only digits there
	out.PullRequest = &wire.PullRequest{URL: plain.Line(url), Number: number, State: pullOpen, Failing: []string{}}
	t.record.note(func(s *stored) { s.PullRequest = out.PullRequest })
	t.watchPull(l.Runner)
	return nil
}

// watchPull asks gh about the agent's pull request for as long as that is open.
func (t *tracker) watchPull(runner worktree.Runner) {
	ctx, stop := context.WithCancel(t.ctx)
	t.pull.replace(stop)
	go func() {
		for pause := firstPullPoll; t.askAboutPull(ctx, runner); pause = min(2*pause, lastPullPoll) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
		}
	}()
}

func (t *tracker) askAboutPull(ctx context.Context, runner worktree.Runner) (open bool) {
	last := t.record.get().PullRequest
	said, err := t.gh(ctx, runner, "pr", "view", last.URL, "--json", "state,statusCheckRollup")
	var now *wire.PullRequest
	if err == nil {
		now, err = readPull(*last, said)
	}
	switch {
	case ctx.Err() != nil:
		return false
	case err != nil: // the last word on its checks may no longer hold
		t.pull.setProblem("its pull request cannot be followed: " + err.Error())
		now = &wire.PullRequest{URL: last.URL, Number: last.Number, State: last.State, Failing: []string{}}
	default:
		t.pull.setProblem("")
	}
	if !reflect.DeepEqual(now, last) {
		t.record.note(func(s *stored) { s.PullRequest = now })
		t.publish()
	}
	return now.State == pullOpen
}

// readPull takes what `gh pr view --json` prints. A check run has a name and, once it is complete,
// a conclusion. A commit status has a context and a state.
func readPull(pr wire.PullRequest, said string) (*wire.PullRequest, error) {
	var view struct {
		State  string `json:"state"`
		Checks []struct {
			Name       string `json:"name"`
			Conclusion string `json:"conclusion"`
			Context    string `json:"context"`
			State      string `json:"state"`
		} `json:"statusCheckRollup"`
	}
	if err := json.Unmarshal([]byte(said), &view); err != nil {
		return nil, fmt.Errorf("gh printed no JSON: %w", err)
	}
	pr.State, pr.Checks, pr.Failing = cmp.Or(plain.Line(strings.ToLower(view.State)), pr.State), nil, []string{}
	running := false
	for _, check := range view.Checks {
		switch cmp.Or(check.Conclusion, check.State) {
		case "SUCCESS", "NEUTRAL", "SKIPPED":
		case "", "PENDING", "EXPECTED", "STALE":
			running = true
		default:
			pr.Failing = append(pr.Failing, plain.Line(cmp.Or(check.Name, check.Context)))
		}
	}
	switch {
	case len(pr.Failing) > 0:
		pr.Checks = new(wire.CheckFailed)
	case running:
		pr.Checks = new(wire.CheckRunning)
	case len(view.Checks) > 0:
		pr.Checks = new(wire.CheckPassed)
	}
	return &pr, nil
}
