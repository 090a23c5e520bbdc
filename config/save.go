package config

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// ReplaceFile writes a file so that a crash or a power cut leaves either the old one or the new.
func ReplaceFile(path string, data []byte, mode fs.FileMode) error {
	dir := filepath.Dir(path)
	if err := renameio.WriteFile(path, data, mode, renameio.WithTempDir(dir)); err != nil {
		return err
	}
	// The new name is only safe once its folder is. Some file systems cannot do that, and need not.
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
	return nil
}

// SaveJSON replaces a private file with a value.
func SaveJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return ReplaceFile(path, append(data, '\n'), 0o600)
}

// ReplaceUnsynced is for a private file that is written often and may be lost in a power cut.
// It does not wait for the disk, as renameio always does. Calls for one path must not overlap.
func ReplaceUnsynced(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	fresh := path + ".new"
	err := os.WriteFile(fresh, data, 0o600)
	if err == nil {
		err = os.Rename(fresh, path)
	}
	if err != nil {
		os.Remove(fresh)
	}
	return err
}
