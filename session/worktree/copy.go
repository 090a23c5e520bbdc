package worktree

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Copying is for settings and secrets. Anything the size of node_modules is for the set-up command.
const (
	maxCopiedFiles = 1000
	maxCopiedBytes = 256 << 20
)

var errTooMuch = fmt.Errorf("the files to copy are over the limit of %d, or of %d MiB; let the set-up command make or link them", maxCopiedFiles, maxCopiedBytes>>20)

// copyFiles copies what the patterns and the checkout's includeFile match, and never over a file of the tree.
func (t *Tree) copyFiles(ctx context.Context, origin, prefix string, patterns []string, warn func(string)) error {
	files, err := matchFiles(os.DirFS(origin), prefix, patterns, warn)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(t.Root) // a link in the tree cannot lead the copy out of it
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // only a directory's handle
	if t.Copied == nil {
		t.Copied = map[string]string{}
	}
	for _, name := range append(files, included(ctx, origin, warn)...) {
		if _, err := root.Lstat(name); err == nil {
			continue
		}
		source := filepath.Join(origin, name)
		info, statErr := os.Stat(source)
		data, readErr := os.ReadFile(source)
		if err = errors.Join(statErr, readErr, root.MkdirAll(path.Dir(name), 0o777)); err == nil {
			err = root.WriteFile(name, data, info.Mode().Perm())
		}
		if err != nil {
			return fmt.Errorf("copying %s: %w", name, err)
		}
		t.Copied[name] = digest(data)
	}
	return nil
}

func matchFiles(origin fs.FS, prefix string, patterns []string, warn func(string)) (files []string, err error) {
	var size int64
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := fs.Stat(origin, name); err == nil && info.Mode().IsRegular() && entry.Name() != ".git" {
			files, size = append(files, name), size+info.Size()
		}
		if len(files) > maxCopiedFiles || size > maxCopiedBytes {
			return errTooMuch
		}
		return nil
	}
	for _, pattern := range patterns {
		inside := path.Join(prefix, pattern)
		if path.IsAbs(pattern) || !filepath.IsLocal(inside) {
			return nil, fmt.Errorf("%.80q is not a relative path inside the repository, so it cannot be copied; use the set-up command", pattern)
		}
		matches := []string{inside}
		if _, err := fs.Stat(origin, inside); err != nil {
			if matches, err = fs.Glob(origin, inside); err != nil {
				return nil, fmt.Errorf("%.80q: %w", pattern, err)
			}
		}
		if len(matches) == 0 {
			warn(fmt.Sprintf("nothing to copy matches %.80q", pattern))
		}
		for _, match := range matches {
			if err := fs.WalkDir(origin, match, visit); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// copies parts the copied files into those that are as they came, and those that were edited.
func (t *Tree) copies() (intact, edited []string) {
	for name, sum := range t.Copied {
		path := filepath.Join(t.Root, name)
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		var data []byte
		if info.Mode().IsRegular() && info.Size() <= maxCopiedBytes {
			data, err = os.ReadFile(path)
		}
		if err == nil && data != nil && digest(data) == sum {
			intact = append(intact, name)
		} else {
			edited = append(edited, name)
		}
	}
	return intact, edited
}
