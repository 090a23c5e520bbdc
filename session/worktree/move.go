package worktree

// A move is a land or a rollback. Its parts are:
//
//	WORKTREES/.moves/STEP/STATE.json  the record
//	refs/tiller/moves/STEP/*          pins, which keep what it replaced from git gc
//
// The record is written before anything changes, and its name is its state. Whoever works
// on a move holds a lock on its folder, so one that is found halfway with no lock was cut off.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"tiller/config"
	"tiller/session/wire"
)

const moveVersion = 1

// A move is first moving and last freeing, as a removal is. Between those it is one of these.
const (
	leaving state = "leaving" // it has landed, and its agent and tree are yet to be put away
	made    state = "made"
	undoing state = "undoing"
)

type move struct {
	V    int           `json:"v"`
	Kind wire.UndoKind `json:"kind"`
	At   time.Time     `json:"at"`
	Did  string        `json:"did"`

	Common wire.Bytes `json:"common"`
	Root   wire.Bytes `json:"root"` // of the agent's tree
	// Old and New are the base's commits, or for a rollback trees of only the files that it changed.
	Old string `json:"old"`
	New string `json:"new"`

	// Of a land.
	Base     wire.Bytes `json:"base,omitempty"`
	Branch   ref        `json:"branch,omitzero"`    // before the merge
	Merged   string     `json:"merged,omitempty"`   // the tree of New, which is known before that is
	Checkout wire.Bytes `json:"checkout,omitempty"` // that is on the base, from just before its files change
	Leaver   Leaver     `json:"leaver,omitzero"`

	// Of a rollback.
	Left   string       `json:"left,omitempty"` // the tree of all files after it
	Limit  int64        `json:"limit,omitempty"`
	Except []wire.Bytes `json:"except,omitempty"`

	step  string
	state state
}

// Leaver is the agent that is put away with its tree once that has landed.
type Leaver struct {
	Workspace string `json:"workspace"`
	Agent     string `json:"agent"`
}

func movesDir() string { return filepath.Join(config.WorktreesDir(), ".moves") }

func (m *move) dir() string         { return filepath.Join(movesDir(), m.step) }
func (m *move) file(s state) string { return filepath.Join(m.dir(), string(s)+".json") }
func (m *move) pins() string        { return "moves/" + m.step + "/" }
func (m *move) save() error         { return config.SaveJSON(m.file(m.state), m) }

func (m *move) git(ctx context.Context) git { return inGitDir(ctx, string(m.Common)) }

func (t *Tree) newMove(kind wire.UndoKind, did string) *move {
	return &move{
		V: moveVersion, Kind: kind, At: time.Now().UTC(), Did: did, Common: wire.Bytes(t.Common), Root: wire.Bytes(t.Root),
		step: NewStep(), state: moving,
	}
}

// begin stores the record, and holds its lock.
func (m *move) begin() (unlock func(), err error) {
	if err := os.MkdirAll(m.dir(), 0o700); err != nil {
		return nil, err
	}
	if unlock, err = lock(m.dir()); err != nil {
		return nil, err
	}
	err = perform(change{"record the " + string(m.Kind), func() error { return errors.Join(m.save(), syncDir(movesDir())) }})
	if err != nil {
		_ = deleteAll(m.dir()) // without a record it is passed over
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (m *move) become(next state) error {
	if err := os.Rename(m.file(m.state), m.file(next)); err != nil {
		return err
	}
	m.state = next
	return nil
}

func (m *move) pin(ctx context.Context, objects ...string) error {
	var updates []string
	for _, id := range slices.Compact(objects) {
		updates = append(updates, "update refs/tiller/"+m.pins()+id+" "+id)
	}
	_, err := m.git(ctx).feed(updates, "update-ref", "--stdin")
	return err
}

func (m *move) free(ctx context.Context) error {
	return perform(
		change{"give up the step", func() error { return m.become(freeing) }},
		change{"unpin the step", func() error { return Unpin(ctx, string(m.Common), m.pins()) }},
		change{"delete the step", func() error { return deleteAll(m.dir()) }},
	)
}

// loadMove returns nil if there is no record.
func loadMove(step string) (*move, error) {
	for _, s := range []state{moving, leaving, made, undoing, freeing} {
		m := &move{step: step, state: s}
		data, err := os.ReadFile(m.file(s))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		err = json.Unmarshal(data, m)
		known := m.Kind == wire.UndoLand || m.Kind == wire.UndoRollback
		switch {
		case err == nil && m.V > moveVersion:
			return nil, fmt.Errorf("%s was written by a later tiller; use that tiller", m.file(s))
		case err != nil || !known || !filepath.IsAbs(string(m.Common)):
			return nil, fmt.Errorf("%s is damaged; delete its folder", m.file(s))
		}
		return m, nil
	}
	return nil, nil
}

// loadMoves leaves one that cannot be read as it is, and names it in the error.
func loadMoves() (all []*move, problems error) {
	entries, _ := os.ReadDir(movesDir()) // there is none before the first move
	for _, entry := range entries {
		m, err := loadMove(entry.Name())
		problems = errors.Join(problems, err)
		if m != nil {
			all = append(all, m)
		}
	}
	return all, problems
}

var errBusy = &wire.Error{Code: wire.CodeRefused, Message: "another command is at work on that step; try again"}

// tryLock is lock, but fails with errBusy in place of waiting.
func tryLock(dir string) (unlock func(), err error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		f.Close()
		return nil, errBusy
	}
	return func() { unlockAndClose(f) }, nil
}

// withLock calls do with the move as it is once nobody else can change it.
func (m *move) withLock(ctx context.Context, do func(*move, context.Context) error) error {
	unlock, err := tryLock(m.dir())
	if err != nil {
		return err
	}
	defer unlock()
	current, err := loadMove(m.step)
	if current == nil {
		return cmp.Or(err, wire.Errorf(wire.CodeRefused, "another command has just taken that step back, or purged it"))
	}
	return do(current, context.WithoutCancel(ctx)) // a caller that leaves must not stop it halfway
}

func (m *move) halfway() bool { return m.state == moving || m.state == undoing }

// settle takes a move that is halfway to whichever end it is nearer.
func (m *move) settle(ctx context.Context) error {
	switch {
	case !m.halfway():
		return nil
	case m.Kind == wire.UndoLand:
		return m.settleLand(ctx)
	}
	return m.settleRollback(ctx)
}

// recoverMoves leaves a failure for the next look.
func recoverMoves(ctx context.Context) {
	all, _ := loadMoves() // Steps tells of a damaged one
	for _, m := range all {
		if m.halfway() {
			_ = m.withLock(ctx, (*move).settle)
		}
	}
}

func expireMoves(ctx context.Context, now time.Time) {
	all, _ := loadMoves()
	for _, m := range all {
		if m.state == freeing || now.Sub(m.At) > keepFor {
			_ = m.withLock(ctx, (*move).free)
		}
	}
}

// checkUndo says why the move cannot be taken back as things stand.
func (m *move) checkUndo(ctx context.Context) error {
	switch {
	case !present(string(m.Common)):
		return wire.Errorf(wire.CodeRefused, "its repository is no longer at %s; if that has moved, run `tiller undo` there", repositoryFolder(string(m.Common)))
	case m.halfway():
		return wire.Errorf(wire.CodeRefused, "it is under way, or was cut off and git cannot yet finish it; see `git status`, and try again")
	case m.Kind == wire.UndoLand:
		return m.checkUnland(ctx)
	}
	return m.checkUnroll(ctx)
}

func (m *move) undo(ctx context.Context) error {
	if err := m.checkUndo(ctx); err != nil {
		return err
	}
	if m.Kind == wire.UndoLand {
		return m.unland(ctx)
	}
	return m.unroll(ctx)
}

// adoptMoves follows a repository that has moved, by the pins that moved with it.
func adoptMoves(ctx context.Context, common string) {
	all, _ := loadMoves()
	for _, m := range all {
		if present(string(m.Common)) {
			continue
		}
		if pins, _ := inGitDir(ctx, common).line("for-each-ref", "refs/tiller/"+m.pins()); pins != "" {
			_ = m.withLock(ctx, func(m *move, _ context.Context) error { // the next look tries again
				m.Common = wire.Bytes(common)
				return m.save()
			})
		}
	}
}
