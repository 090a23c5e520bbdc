package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"tiller/config"
	"tiller/session/internal/fault"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const recordVersion = 1

// stored is an agent's file, REVIEWS/ID.json, which is replaced whole.
type stored struct {
	V        int        `json:"v"`
	Common   wire.Bytes `json:"common"`             // the repository that has its pins
	Worktree wire.Bytes `json:"worktree,omitempty"` // the one that the agent has moved into, and that the rest is of

	Start     string     `json:"start,omitempty"` // the tree that it was given
	Seen      string     `json:"seen,omitempty"`  // the tree that the operator last read
	Snapshots []snapshot `json:"snapshots,omitempty"`
	LastSeq   int        `json:"last_seq,omitempty"`

	Result  *wire.CheckResult `json:"result,omitempty"`
	Tried   string            `json:"tried,omitempty"`   // the tree that the last check left, which is not checked again unasked
	Outputs []wire.Bytes      `json:"outputs,omitempty"` // files that its check writes, and git does not ignore
	Refused *refusal          `json:"refused,omitempty"`
	Errand  bool              `json:"errand,omitempty"` // a check or a land has run, which a crash may have left running

	Comments    []comment         `json:"comments,omitempty"`
	LastComment int               `json:"last_comment,omitempty"`
	PullRequest *wire.PullRequest `json:"pull_request,omitempty"`
}

// refusal is a check that failed on a merged result.
type refusal struct {
	Tree   string           `json:"tree"` // the agent's own
	Base   string           `json:"base"` // the commit that it was merged with
	Result wire.CheckResult `json:"result"`
}

// record owns an agent's file.
type record struct {
	path string

	mu  sync.Mutex
	now stored // its lists are replaced or copied, never modified
}

// openRecord sets a file that cannot be read aside, and says so.
func openRecord(dir, agentID, common string) (*record, error) {
	r := &record{path: filepath.Join(dir, agentID+".json"), now: stored{V: recordVersion, Common: wire.Bytes(common)}}
	saved, err := readRecord(r.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return r, nil
	case err != nil:
		aside := r.path + ".unread"
		return r, errors.Join(fmt.Errorf("its comments and snapshots are set aside in %s: %w", aside, err), os.Rename(r.path, aside))
	}
	r.now = saved
	return r, nil
}

func readRecord(path string) (s stored, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return s, err
	}
	if err := json.Unmarshal(data, &s); err != nil {
		return s, err
	}
	if s.V != recordVersion {
		return s, fmt.Errorf("it has version %d, and this tiller reads %d", s.V, recordVersion)
	}
	return s, nil
}

func (r *record) get() stored {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.now
}

// update changes nothing unless the change succeeds and is saved.
func (r *record) update(change func(*stored) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	next := r.copy()
	if err := change(&next); err != nil {
		return err
	}
	if err := r.save(next); err != nil {
		return fmt.Errorf("it cannot be saved, so nothing was changed: %w", err)
	}
	r.now = next
	return nil
}

// note is update for what is so whether or not it can be saved. The next save has it too.
func (r *record) note(change func(*stored)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.now = r.copy()
	change(&r.now)
	_ = r.save(r.now) // the agent's own file warns of a full disk
}

func (r *record) copy() stored {
	next := r.now
	next.Snapshots, next.Comments, next.Outputs = slices.Clone(next.Snapshots), slices.Clone(next.Comments), slices.Clone(next.Outputs)
	return next
}

func (r *record) save(s stored) error {
	if err := fault.Step("save the review"); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.path), 0o700); err != nil {
		return err
	}
	return config.SaveJSON(r.path, s)
}

// pinsOf is the folder of an agent's refs, under refs/tiller.
func pinsOf(agentID string) string { return "snapshots/" + agentID + "/" }

// sweepRecords deletes the files and pins of other agents than those to keep, once they are old.
func sweepRecords(ctx context.Context, dir string, keep map[string]bool, oldest time.Time) {
	entries, _ := os.ReadDir(dir) // there is none before the first record
	for _, entry := range entries {
		id, isRecord := strings.CutSuffix(entry.Name(), ".json")
		info, err := entry.Info()
		if err != nil || !isRecord || keep[id] || info.ModTime().After(oldest) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if s, err := readRecord(path); err == nil && worktree.Unpin(ctx, string(s.Common), pinsOf(id)) == nil {
			os.Remove(path) // or the next time
		}
	}
}
