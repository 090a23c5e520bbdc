package worktree

// A removal only renames, so it is quick, needs next to no room, and keeps every
// file as it was. Its parts are:
//
//	WORKTREES/.removed/ID/STATE.json  the record
//	WORKTREES/.removed/ID/files       the checkout; see filePlaces for one on another file system
//	REPOSITORY/tiller/removed/ID      the shelf: the tree's git directory, and its branch's reflog
//	refs/tiller/removed/ID/*          pins, which keep its commits from git gc
//
// The record is written first and deleted last. Its name is its state, so that the
// state can change on a full disk. Whoever changes a removal holds lockRemovals, so
// one that is found moving or freeing under that lock was cut off.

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
	"syscall"
	"time"

	"tiller/config"
	"tiller/session/internal/fault"
	"tiller/session/wire"
)

const (
	removalVersion = 1
	// keepFor is how long a removal can be taken back.
	keepFor = 14 * 24 * time.Hour
)

type state string

const (
	moving  state = "moving"  // on its way out or back; if cut off, it is put back
	removed state = "removed" // all of it is aside
	freeing state = "freeing" // what is left of it is to be deleted
)

// removal is the record of a tree that was put aside.
type removal struct {
	V     int           `json:"v"`
	Kind  wire.UndoKind `json:"kind"`
	Step  string        `json:"step"` // shared by those that are taken back together
	At    time.Time     `json:"at"`
	Bytes int64         `json:"bytes"`

	Common  wire.Bytes `json:"common"`
	Root    wire.Bytes `json:"root"`
	Name    wire.Bytes `json:"name"`    // of its git directory
	Missing bool       `json:"missing"` // it had no folder
	Branch  string     `json:"branch"`

	Head    ref       `json:"head"`             // with no name if it was detached
	Deleted ref       `json:"deleted,omitzero"` // the branch, if that goes too
	Config  []setting `json:"config,omitempty"` // of that branch

	id    string
	state state
}

type ref struct {
	Name   wire.Bytes `json:"name"`
	Commit string     `json:"commit"`
}

type setting struct {
	Key   wire.Bytes `json:"key"`
	Value wire.Bytes `json:"value"`
}

func removalsDir() string { return filepath.Join(config.WorktreesDir(), ".removed") }

func shelves(common string) string { return filepath.Join(common, "tiller", "removed") }

func (r *removal) dir() string         { return filepath.Join(removalsDir(), r.id) }
func (r *removal) file(s state) string { return filepath.Join(r.dir(), string(s)+".json") }
func (r *removal) shelf() string       { return filepath.Join(shelves(string(r.Common)), r.id) }
func (r *removal) gitDirAside() string { return filepath.Join(r.shelf(), "git") }

// gitDir is where the tree's git directory was.
func (r *removal) gitDir() string {
	return filepath.Join(string(r.Common), "worktrees", string(r.Name))
}

// filePlaces are the folders that may hold the checkout, best first. A rename
// cannot leave a file system, and the last is always on the checkout's.
func (r *removal) filePlaces() []string {
	return []string{r.dir(), r.shelf(), filepath.Join(filepath.Dir(string(r.Root)), ".tiller-removed-"+r.id)}
}

// filesAside returns "" if they are in none of their places.
func (r *removal) filesAside() string {
	for _, place := range r.filePlaces() {
		if files := filepath.Join(place, "files"); present(files) {
			return files
		}
	}
	return ""
}

// lockRemovals takes turns with all that changes a removal, and then with those that add trees to the repositories.
func lockRemovals(repositories ...string) (unlock func(), err error) {
	if err := os.MkdirAll(removalsDir(), 0o700); err != nil {
		return nil, err
	}
	var held []func()
	unlock = func() {
		for _, release := range held {
			release()
		}
	}
	for _, dir := range append([]string{removalsDir()}, repositories...) {
		release, err := lock(dir)
		if err != nil {
			unlock()
			return nil, err
		}
		held = append(held, release)
	}
	return unlock, nil
}

// change is one step that alters the disk.
type change struct {
	name string
	do   func() error
}

// beforeChange is where tests inject faults.
var beforeChange = fault.Step

// perform stops at the first change that fails.
func perform(changes ...change) error {
	for _, c := range changes {
		err := beforeChange(c.name)
		if err == nil {
			err = c.do()
		}
		if err != nil {
			return fmt.Errorf("cannot %s: %w", c.name, err)
		}
	}
	return nil
}

func (t *Tree) planRemoval(ctx context.Context, step string, kind wire.UndoKind, withBranch bool) (*removal, error) {
	r := &removal{
		V: removalVersion, Kind: kind, Step: step, At: time.Now().UTC(), Bytes: diskUse(t.Root) + diskUse(t.own),
		Common: wire.Bytes(t.Common), Root: wire.Bytes(t.Root), Name: wire.Bytes(filepath.Base(t.own)), Missing: t.missing(), Branch: t.Branch,
		id: step + "-" + shortHash(t.own), state: moving,
	}
	g := inGitDir(ctx, t.own)
	headName, nameErr := g.headRef()
	head, headErr := g.resolve("HEAD")
	tip, tipErr := g.resolve(t.branchRef())
	if err := errors.Join(nameErr, headErr, tipErr); err != nil {
		return nil, err
	}
	r.Head = ref{wire.Bytes(headName), head}
	if !withBranch || tip == "" {
		return r, nil
	}
	r.Deleted = ref{wire.Bytes(t.branchRef()), tip}
	var err error
	r.Config, err = g.branchSettings(t.Branch)
	return r, err
}

// diskUse counts what it can read.
func diskUse(root string) (bytes int64) {
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		var stat syscall.Stat_t
		if syscall.Lstat(path, &stat) == nil {
			bytes += stat.Blocks * 512
		}
		return nil
	})
	return bytes
}

func (r *removal) create() error {
	if err := os.Mkdir(r.dir(), 0o700); err != nil {
		return err
	}
	if err := r.save(); err != nil {
		os.Remove(r.dir())
		return err
	}
	// The record must outlast a power cut that the renames after it outlast.
	return errors.Join(syncDir(r.dir()), syncDir(removalsDir()))
}

func syncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	_ = f.Sync() // not every file system can
	return f.Close()
}

func (r *removal) save() error { return config.SaveJSON(r.file(r.state), r) }

func (r *removal) become(next state) error {
	if err := os.Rename(r.file(r.state), r.file(next)); err != nil {
		return err
	}
	r.state = next
	return nil
}

// loadRemovals returns them newest first. One that cannot be read is left as it is, and named in the error.
func loadRemovals() (all []*removal, problems error) {
	entries, err := os.ReadDir(removalsDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		r, err := loadRemoval(entry.Name())
		problems = errors.Join(problems, err)
		if r != nil {
			all = append(all, r)
		}
	}
	slices.SortFunc(all, func(a, b *removal) int { return b.At.Compare(a.At) })
	return all, problems
}

// loadRemoval returns nil if there is no record.
func loadRemoval(id string) (*removal, error) {
	for _, s := range []state{moving, removed, freeing} {
		r := &removal{id: id, state: s}
		if !present(r.file(s)) {
			continue
		}
		data, err := os.ReadFile(r.file(s))
		if err != nil {
			return nil, err
		}
		err = json.Unmarshal(data, r)
		switch {
		case err == nil && (r.V > removalVersion || !slices.Contains([]wire.UndoKind{wire.UndoRemoval, wire.UndoDiscard, ""}, r.Kind)):
			return nil, fmt.Errorf("%s was written by a later tiller; use that tiller", r.file(s))
		case err != nil || !r.wellFormed():
			return nil, fmt.Errorf("%s is damaged; take what you need from its folder, and delete that", r.file(s))
		}
		return r, nil
	}
	return nil, nil
}

func (r *removal) wellFormed() bool {
	hasPaths := filepath.IsAbs(string(r.Common)) && filepath.IsAbs(string(r.Root)) && filepath.IsLocal(string(r.Name))
	return hasPaths && !r.At.IsZero() && strings.HasPrefix(r.id, r.Step+"-")
}

func (r *removal) makeShelf() error {
	if err := os.MkdirAll(r.shelf(), 0o777); err != nil {
		return err
	}
	return r.saveReflog()
}

// rename is where tests put a checkout on another file system.
var rename = os.Rename

func (r *removal) moveFilesAside() (err error) {
	if r.Missing {
		return nil
	}
	for _, place := range r.filePlaces() {
		if err := os.MkdirAll(place, 0o700); err != nil {
			return err
		}
		err = rename(string(r.Root), filepath.Join(place, "files"))
		if !errors.Is(err, syscall.EXDEV) {
			break
		}
	}
	return err
}

// free deletes all that is left of a removal. It needs lockRemovals.
func (r *removal) free(ctx context.Context) error {
	return perform(
		change{"give up the removal", func() error { return r.become(freeing) }},
		change{"delete the files", func() error { return deleteAll(r.filesAside()) }},
		change{"unpin the commits", func() error { return r.unpin(ctx) }},
		change{"delete the git directory", func() error { return deleteAll(r.shelf()) }},
		change{"delete the record", func() error {
			for _, place := range r.filePlaces() {
				os.Remove(place) // if it is there, and empty
			}
			return deleteAll(r.dir())
		}},
	)
}

// deleteAll also deletes read-only folders, such as those of Go's module cache.
func deleteAll(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll names what stays
		}
		return nil
	})
	return os.RemoveAll(root)
}
