package worktree

// This file changes a checkout's files from one tree to another, and overwrites nothing that neither has.

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tiller/session/wire"
)

// An editor or a prompt takes the index's lock for a moment, so it is tried so many times, this far apart.
const (
	indexTries = 20
	indexPause = 100 * time.Millisecond
)

// switchTree changes the files and the index as a fast-forward would, and leaves HEAD.
// It does all or nothing, and nothing to a path that is already as it should be.
func (g git) switchTree(from, to string) (err error) {
	if from == to {
		return nil
	}
	for range indexTries {
		_, _ = g.raw("update-index", "-q", "--refresh") // without it, a touched file counts as edited
		_, err = g.raw("read-tree", "-m", "-u", "--no-recurse-submodules", from, to)
		if err == nil || !strings.Contains(err.Error(), "index.lock") {
			break
		}
		time.Sleep(indexPause)
	}
	return err
}

// checkClear says what in the checkout a switch would overwrite. git by itself overwrites ignored files.
func (c Checkout) checkClear(ctx context.Context, from, to string) error {
	changes, err := c.Changes(ctx, from, to)
	if err != nil || len(changes) == 0 {
		return err
	}
	status, err := git{ctx: ctx, dir: c.Root}.raw("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
	if err != nil {
		return err
	}
	edited, deleted := map[string]bool{}, map[string]bool{}
	for _, entry := range splitNUL(status) {
		edited[entry[3:]] = true
	}
	for _, change := range changes {
		deleted[change.Path] = change.Deleted
	}
	var inTheWay []string
	for _, change := range changes {
		switch {
		case edited[change.Path]:
			inTheWay = append(inTheWay, change.Path)
		case change.Added && change.mode != modeSubmodule:
			found, err := c.occupants(change.Path)
			if err != nil {
				return err
			}
			inTheWay = append(inTheWay, slices.DeleteFunc(found, func(name string) bool { return deleted[name] })...)
		}
	}
	if len(inTheWay) > 0 {
		return wire.Errorf(wire.CodeRefused, "uncommitted files in %s are in the way (%.300s); commit, stash or move them", c.Root, strings.Join(slices.Compact(inTheWay), ", "))
	}
	return nil
}

// occupants returns the files that a file at a path would replace: itself, all below it, or one in the place of its folder.
func (c Checkout) occupants(name string) (found []string, err error) {
	at := ""
	for part := range strings.SplitSeq(name, "/") {
		at = path.Join(at, part)
		info, err := os.Lstat(filepath.Join(c.Root, at))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err != nil:
			return nil, err
		case !info.IsDir():
			return []string{at}, nil
		}
	}
	err = filepath.WalkDir(filepath.Join(c.Root, name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" {
			return wire.Errorf(wire.CodeRefused, "the repository in %s is in the way; move it", filepath.Dir(file))
		}
		if !entry.IsDir() {
			found = append(found, strings.TrimPrefix(file, c.Root+"/"))
		}
		return nil
	})
	return found, err
}

// paused returns the git command that is halfway in the checkout, or "".
func (c Checkout) paused() (command string) {
	for _, mark := range pausedMarks {
		if present(filepath.Join(c.own, mark.file)) {
			command = mark.command
		}
	}
	return command
}
