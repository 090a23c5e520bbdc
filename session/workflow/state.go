package workflow

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"tiller/config"
	"tiller/session/internal/stamp"
	"tiller/session/wire"
)

const (
	stateFile    = "run.json"
	stateVersion = 1
)

// state is all that is stored of a run, apart from its jobs' folders.
type state struct {
	V       int           `json:"v"`
	ID      int           `json:"id"`
	Request wire.StartRun `json:"request"` // its Environ goes when the run ends

	State     wire.Progress `json:"state"`
	Detail    string        `json:"detail,omitempty"`
	Halt      wire.Progress `json:"halt,omitempty"` // what it becomes once its steps have stopped
	StartedAt time.Time     `json:"started_at"`
	EndedAt   *time.Time    `json:"ended_at,omitempty"`

	Jobs      int          `json:"jobs"`   // the last job's number
	Passed    int          `json:"passed"` // preflight checks
	Preflight jobRef       `json:"preflight,omitzero"`
	Steps     []*stepState `json:"steps"`
}

// jobRef is one pane of a run, and its folder. The number is saved before the pane starts.
type jobRef struct {
	Number  int    `json:"number"`
	AgentID string `json:"agent_id,omitempty"`
}

// outcome is how a step is about to end.
type outcome struct {
	State     wire.Progress `json:"state"`
	Detail    string        `json:"detail,omitempty"`
	Dismissed bool          `json:"dismissed,omitempty"`
	TimedOut  bool          `json:"timed_out,omitempty"`
}

type stepState struct {
	wire.Step
	Job   jobRef `json:"job,omitzero"`
	Check jobRef `json:"check,omitzero"` // its custom verification

	AttemptAt time.Time `json:"attempt_at,omitzero"` // zero between attempts
	Given     int       `json:"given,omitempty"`     // how many of the task and the nudges have been typed
	Nudges    int       `json:"nudges,omitempty"`
	Hint      string    `json:"hint,omitempty"` // what the agent is told of the last failure

	FalseStarts int      `json:"false_starts,omitempty"`
	Outcome     *outcome `json:"outcome,omitempty"`
}

// run is a run in memory. While it is driven, each step's goroutine alone changes
// that step's state, through update.
type run struct {
	host  Host
	paths config.Workspace
	dir   string
	flow  *Workflow
	// life ends when the run is halted. It is set before any step starts.
	life       context.Context
	unreadable error // why its stored state could not be loaded

	mu      sync.Mutex
	told    wire.Run
	unsaved *unsaved      // nil while the stored state is the latest
	holdUp  string        // why a step's result or output cannot be saved
	stop    func()        // makes its steps stop
	done    chan struct{} // closed when it is no longer driven
	state
}

func now() *time.Time { return new(stamp.Now()) }

func (r *run) load() error {
	data, err := os.ReadFile(filepath.Join(r.dir, stateFile))
	if err != nil {
		return err
	}
	var stored state
	if err := json.Unmarshal(data, &stored); err != nil {
		return fmt.Errorf("%s is damaged: %w", filepath.Join(r.dir, stateFile), err)
	}
	switch {
	case stored.V > stateVersion:
		return fmt.Errorf("its format is version %d, and this tiller reads %d", stored.V, stateVersion)
	case !stored.whole() || stored.ID != r.ID:
		return fmt.Errorf("%s is damaged: a part is missing", filepath.Join(r.dir, stateFile))
	}
	r.state = stored
	r.told = r.describe()
	return nil
}

func (s *state) whole() bool {
	hasSteps := len(s.Steps) > 0 && !slices.ContainsFunc(s.Steps, func(st *stepState) bool { return st == nil || st.State == "" })
	hasRequest := s.Request.Source != "" && s.Request.Cwd != ""
	return s.V == stateVersion && s.State != "" && hasSteps && hasRequest
}

// markUnreadable keeps a run in the list as failed, or the one before it would be taken for the latest.
func (r *run) markUnreadable(cause error, at time.Time) {
	r.unreadable = fmt.Errorf("run %d cannot be read, so it is not known which of its steps have run: %w; `tiller workflow run` starts afresh", r.ID, cause)
	r.State, r.Detail, r.StartedAt, r.EndedAt = wire.ProgressFailed, r.unreadable.Error(), at, &at
	r.told = r.describe()
}

// update changes the state, saves it, and then tells of it.
func (r *run) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	r.noteSave(r.save())
	was, is := r.told, r.describe()
	r.told = is
	for i := range is.Steps {
		if len(was.Steps) == len(is.Steps) && !reflect.DeepEqual(was.Steps[i], is.Steps[i]) {
			r.host.Changed(is, &is.Steps[i])
		}
	}
	if was.State != is.State || !reflect.DeepEqual(was.Detail, is.Detail) {
		r.host.Changed(is, nil)
	}
}

// describe needs r.mu.
func (r *run) describe() wire.Run {
	out := wire.Run{
		ID: r.ID, Name: r.Request.Name, File: r.Request.File, Cwd: r.Request.Cwd,
		State: r.State, Detail: wire.OrNil(r.Detail), StartedAt: r.StartedAt, EndedAt: r.EndedAt,
	}
	if r.unsaved != nil {
		out.Detail = new(strings.TrimPrefix(r.Detail+"; "+r.unsaved.String(), "; "))
	} else if r.holdUp != "" {
		out.Detail = new(r.holdUp)
	}
	out.Steps = []wire.Step{}
	for _, s := range r.Steps {
		step := s.Step
		step.AgentID = wire.OrNil(s.Job.AgentID)
		out.Steps = append(out.Steps, step)
	}
	return out
}

func (r *run) status() wire.Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.told
}

func (r *run) jobDir(j jobRef) string { return filepath.Join(r.dir, strconv.Itoa(j.Number)) }

// newJob needs r.mu.
func (r *run) newJob() jobRef {
	r.Jobs++
	return jobRef{Number: r.Jobs}
}

// stepState returns nil if there is no such step. It needs r.mu.
func (r *run) stepState(name string) *stepState {
	for _, s := range r.Steps {
		if s.Name == name {
			return s
		}
	}
	return nil
}
