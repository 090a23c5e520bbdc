package backlog

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"tiller/config"
	"tiller/session/internal/fault"
	"tiller/session/wire"
)

const (
	fileVersion = 1
	// defaultLimit is as many agents as fit a screen, and as one person keeps up with.
	defaultLimit = 4
	// keptFinished is how many landed and discarded tasks stay in the list.
	keptFinished = 100
)

// file is all that is stored of a backlog. It is replaced whole.
type file struct {
	V      int          `json:"v"`
	Salt   string       `json:"salt"` // of the checks of environments
	LastID int          `json:"last_id"`
	Limit  int          `json:"limit"`
	Argv   []wire.Bytes `json:"argv,omitempty"` // that the operator last gave
	Tasks  []task       `json:"tasks"`
	Holds  []hold       `json:"holds,omitempty"`
}

func load(path string) (file, error) {
	empty := file{V: fileVersion, Salt: rand.Text(), Limit: defaultLimit}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return empty, nil
	}
	if err != nil {
		return empty, fmt.Errorf("the backlog cannot be read: %w; mend that, and run `tiller upgrade` to have it read again", err)
	}
	var f file
	switch err := json.Unmarshal(data, &f); {
	case f.V > fileVersion:
		return empty, fmt.Errorf("%s was written by a later tiller; use that tiller", path)
	case err != nil || f.V < 1:
		return empty, fmt.Errorf("%s is damaged, and was left as it is; mend or delete it, and run `tiller upgrade` to have it read again", path)
	}
	return f, nil
}

// These are where tests inject faults, and spare the disk.
var (
	beforeSave  = fault.Step
	replaceFile = func(path string, data []byte) error { return config.ReplaceFile(path, data, 0o600) }
)

func (f *file) index(id int) int {
	return slices.IndexFunc(f.Tasks, func(t task) bool { return t.ID == id })
}

// task returns nil if there is none with that id.
func (f *file) task(id int) *task {
	if at := f.index(id); at >= 0 {
		return &f.Tasks[at]
	}
	return nil
}

func (f *file) find(id int) (*task, error) {
	if t := f.task(id); t != nil {
		return t, nil
	}
	return nil, wire.Errorf(wire.CodeNotFound, "there is no task %d; `tiller task ls` lists them", id)
}

func (f *file) unfinished() bool {
	return slices.ContainsFunc(f.Tasks, func(t task) bool { return !t.State.Finished() })
}

// awaited reports whether a task that may yet start comes after this one.
func (f *file) awaited(id int) bool {
	return slices.ContainsFunc(f.Tasks, func(t task) bool {
		return (t.State == wire.TaskQueued || t.State == wire.TaskFailed) && slices.Contains(t.After, id)
	})
}

// drop takes a task out. Once it has landed, nothing has to wait for it any more.
func (f *file) drop(id int) {
	at := f.index(id)
	settled := f.Tasks[at].settled()
	f.Tasks = slices.Delete(f.Tasks, at, at+1)
	for i := range f.Tasks {
		if t := &f.Tasks[i]; settled && slices.Contains(t.After, id) {
			t.After = slices.DeleteFunc(slices.Clone(t.After), func(other int) bool { return other == id })
		}
	}
}

// prune drops the tasks that finished longest ago.
func (f *file) prune() {
	finished := slices.DeleteFunc(slices.Clone(f.Tasks), func(t task) bool { return !t.State.Finished() })
	slices.SortStableFunc(finished, func(a, b task) int { return b.EndedAt.Compare(a.EndedAt) })
	for _, t := range finished[min(len(finished), keptFinished):] {
		if !f.awaited(t.ID) {
			f.drop(t.ID)
		}
	}
}

func (f *file) clone() file {
	next := *f
	next.Tasks, next.Holds = slices.Clone(f.Tasks), slices.Clone(f.Holds)
	return next
}
