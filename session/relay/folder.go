package relay

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"tiller/config"
)

const sharedMode = 0o777 | fs.ModeSticky

func ours(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}

func sameFile(path string, file fs.FileInfo) bool {
	info, err := os.Lstat(path)
	return err == nil && os.SameFile(info, file)
}

// openFolder makes a folder below a mailbox's root. Each step is opened from
// the one above and then checked, so nobody can swap a link in between.
func openFolder(place config.Mailbox, path string) (*os.Root, error) {
	dir, err := os.OpenRoot(place.Root)
	if err != nil || path == "." {
		return dir, err
	}
	for i, name := range strings.Split(path, string(filepath.Separator)) {
		inner, err := enter(dir, name, i == 0 && name == place.Shared)
		if _ = dir.Close(); err != nil {
			return nil, err
		}
		dir = inner
	}
	return dir, nil
}

func enter(parent *os.Root, name string, shared bool) (*os.Root, error) {
	path := filepath.Join(parent.Name(), name)
	err := parent.Mkdir(name, 0o700)
	made := err == nil
	if !made && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s cannot be made (%w)", path, errors.Unwrap(err))
	}
	info, err := parent.Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, fmt.Errorf("%s is a link or a file, not a folder", path)
	case !shared && !ours(info):
		return nil, fmt.Errorf("%s is someone else's", path)
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be opened (%w)", path, errors.Unwrap(err))
	}
	opened, err := dir.Stat(".")
	switch {
	case err != nil:
	case !os.SameFile(info, opened):
		err = fmt.Errorf("%s was replaced while it was opened", path)
	case shared && made:
		err = dir.Chmod(".", sharedMode)
	case !shared && opened.Mode().Perm() != 0o700: // as Agent Relay leaves them
		err = dir.Chmod(".", 0o700)
	}
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

// removeEmpty removes a folder and those above it while they are empty, short of the shared one.
func removeEmpty(place config.Mailbox, path string) {
	for path != "." && path != place.Shared && syscall.Rmdir(filepath.Join(place.Root, path)) == nil {
		path = filepath.Dir(path)
	}
}
