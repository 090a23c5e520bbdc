// Package worktree makes, compares and removes git worktrees, by running git.
// It is a part of the tiller application, not an API.
//
// A tree is tiller's if its record is in the tree's own git directory, which git
// removes with the tree: one that someone else later makes in the same place has
// none. An index of links to those directories serves the listing.
//
// Removing a tree deletes nothing: see removal.go for what is kept, and where.
package worktree

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"tiller/config"
)

const (
	recordName    = "tiller.json"
	recordVersion = 1
)

// record is what is stored of a tree.
type record struct {
	V          int               `json:"v"`
	Origin     string            `json:"origin"` // the checkout that it was made from
	Branch     string            `json:"branch"`
	MadeBranch bool              `json:"made_branch"`
	Base       string            `json:"base"` // a branch, if it was made from one
	BaseCommit string            `json:"base_commit"`
	Copied     map[string]string `json:"copied"` // each file's SHA-256
	Ready      bool              `json:"ready"`  // its files are copied and its set-up has passed
	CreatedAt  time.Time         `json:"created_at"`

	Port     int    `json:"port,omitempty"`
	WorkDir  string `json:"workdir,omitempty"`  // in which its commands run
	Setup    string `json:"setup,omitempty"`    // that has passed, for when it is needed again
	Teardown string `json:"teardown,omitempty"` // if it was given its own
}

// Tree is a worktree that tiller made.
type Tree struct {
	record
	Checkout
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}

func indexDir() string { return filepath.Join(config.WorktreesDir(), ".index") }

func (t *Tree) link() string {
	return filepath.Join(indexDir(), filepath.Base(t.own)+"-"+shortHash(t.own))
}

func (t *Tree) save() error {
	if err := config.SaveJSON(filepath.Join(t.own, recordName), t.record); err != nil {
		return err
	}
	return t.addToIndex()
}

func (t *Tree) addToIndex() error {
	if err := os.MkdirAll(indexDir(), 0o700); err != nil {
		return err
	}
	if err := os.Symlink(t.own, t.link()); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// load returns nil unless a git directory is that of one of tiller's trees.
func load(own string) *Tree {
	t := &Tree{Checkout: Checkout{own: own, Common: filepath.Dir(filepath.Dir(own))}}
	data, err := os.ReadFile(filepath.Join(own, recordName))
	if err != nil || json.Unmarshal(data, &t.record) != nil || t.V != recordVersion {
		return nil
	}
	// git keeps this up to date when a tree is moved.
	pointer, err := os.ReadFile(filepath.Join(own, "gitdir"))
	if err != nil {
		return nil
	}
	if t.Root = filepath.Dir(strings.TrimSuffix(string(pointer), "\n")); !filepath.IsAbs(t.Root) {
		t.Root = filepath.Join(own, t.Root)
	}
	return t
}

// Tree returns nil unless tiller made the checkout.
func (c Checkout) Tree() *Tree { return load(c.own) }

// List returns the trees that tiller has made for this user, oldest first.
func List() (trees []*Tree) {
	links, _ := os.ReadDir(indexDir()) // there is none before the first tree
	for _, link := range links {
		if own, err := os.Readlink(filepath.Join(indexDir(), link.Name())); err == nil {
			if t := load(own); t != nil {
				trees = append(trees, t)
			}
		}
	}
	slices.SortFunc(trees, func(a, b *Tree) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return trees
}

// Holds reports whether a directory is in the checkout.
func (c Checkout) Holds(dir string) bool {
	_, ok := c.relative(dir)
	return ok
}

func (c Checkout) relative(dir string) (rel string, inside bool) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	rel, err := filepath.Rel(c.Root, dir)
	return rel, err == nil && filepath.IsLocal(rel)
}

func (c Checkout) missing() bool { return !present(c.Root) }

// present holds unless a path is known not to exist.
func present(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}
