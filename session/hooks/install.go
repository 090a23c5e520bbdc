package hooks

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"tiller/config"
)

// State is how much of tiller's hooks an agent's file has.
type State string

// The states.
const (
	Absent    State = "absent"
	Outdated  State = "outdated" // some are missing, or are another version's
	Installed State = "installed"
)

// State reads the agent's file.
func (a Agent) State() (State, error) {
	text, with, err := a.edited(a.Format.With)
	if err != nil {
		return "", err
	}
	switch without, err := a.Format.Without(text); {
	case err != nil:
		return "", err
	case bytes.Equal(text, with):
		return Installed, nil
	case bytes.Equal(text, without):
		return Absent, nil
	}
	return Outdated, nil
}

// Install adds the hooks that the agent's file lacks.
func (a Agent) Install() (changed bool, err error) { return a.change(a.Format.With) }

// Uninstall takes them out, and removes a file that held nothing else.
func (a Agent) Uninstall() (changed bool, err error) { return a.change(a.Format.Without) }

func (a Agent) edited(edit func([]byte) ([]byte, error)) (before, after []byte, err error) {
	path := a.Path()
	if !filepath.IsAbs(path) {
		return nil, nil, fmt.Errorf("the settings of %s would be at the relative path %s; set HOME, or its own variable, to a full path", a.Name, path)
	}
	if before, err = ReadRegular(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	if after, err = edit(before); err != nil {
		return nil, nil, fmt.Errorf("%s: %w; it was left as it is, so fix or move it and try again", path, err)
	}
	return before, after, nil
}

func (a Agent) change(edit func([]byte) ([]byte, error)) (bool, error) {
	before, after, err := a.edited(edit)
	if err != nil || bytes.Equal(before, after) {
		return false, err
	}
	path := a.Path()
	if _, notLink := os.Readlink(path); notLink == nil {
		// A dotfile manager's link stays, and so does the file behind it.
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return false, fmt.Errorf("%s is a broken link: %w", a.Path(), err)
		}
		if after == nil {
			after = []byte("{}\n")
		}
	}
	if err := unix.Access(path, unix.W_OK); before != nil && err != nil {
		return false, fmt.Errorf("%s is read-only, so it was left as it is: %w", path, err)
	}
	if after == nil {
		err = os.Remove(path)
	} else {
		err = Replace(path, after)
	}
	return err == nil, err
}

// ReadRegular refuses a pipe or a device, which could block or never end.
func ReadRegular(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return os.ReadFile(path)
}

// Replace writes a file whole or not at all. It keeps the mode; a new file is private.
func Replace(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return config.ReplaceFile(path, text, 0o600)
}
