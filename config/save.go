package config

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// SaveJSON replaces a private file, so that a crash leaves either the old one or the new.
func SaveJSON[T any](path string, value T) error {
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := errors.Join(json.NewEncoder(f).Encode(value), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
