package workflow

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"sync"
	"time"

	"tiller/config"
	"tiller/session/wire"
)

const (
	stateFile    = "run.json"
	stateVersion = 1
	outputFile   = "output.json"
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

	mu   sync.Mutex
	told wire.Run
	stop func()        // makes its steps stop
	done chan struct{} // closed when it is no longer driven
	state
}

func now() *time.Time { return new(time.Now().UTC().Truncate(time.Millisecond)) }

func orNil(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (r *run) load() error {
	data, err := os.ReadFile(filepath.Join(r.dir, stateFile))
	if err == nil {
		err = json.Unmarshal(data, &r.state)
	}
	if err == nil && r.V != stateVersion {
		err = fmt.Errorf("its format is version %d, and this tiller reads %d", r.V, stateVersion)
	}
	r.told = r.describe()
	return err
}

// save needs r.mu.
func (r *run) save() error { return config.SaveJSON(filepath.Join(r.dir, stateFile), &r.state) }

// update changes the state, saves it, and then tells of it.
func (r *run) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	if err := r.save(); err != nil {
		slog.Error("a run goes on unsaved, and would not survive a crash", "run", r.ID, "error", err)
	}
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
		State: r.State, Detail: orNil(r.Detail), StartedAt: r.StartedAt, EndedAt: r.EndedAt,
	}
	for _, s := range r.Steps {
		step := s.Step
		step.AgentID = orNil(s.Job.AgentID)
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

type storedOutput struct {
	V    int        `json:"v"`
	Text wire.Bytes `json:"text"`
}

// output returns what a step's latest attempt has given.
func (r *run) output(name string) string {
	r.mu.Lock()
	dir := r.jobDir(r.stepState(name).Job)
	r.mu.Unlock()
	var out storedOutput
	if data, err := os.ReadFile(filepath.Join(dir, outputFile)); err == nil {
		_ = json.Unmarshal(data, &out) // it was replaced whole
	}
	return string(out.Text)
}

func (r *run) saveOutput(j jobRef, text string) error {
	return config.SaveJSON(filepath.Join(r.jobDir(j), outputFile), storedOutput{stateVersion, wire.Bytes(text)})
}
