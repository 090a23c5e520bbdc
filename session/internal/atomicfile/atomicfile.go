// Package atomicfile replaces files so that a reader finds the old or the new, never a part.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Write survives the death of the process. Calls for one path must not overlap.
func Write(path string, data []byte) error { return write(path, data, false) }

// WriteDurably also survives that of the machine.
func WriteDurably(path string, data []byte) error { return write(path, data, true) }

func write(path string, data []byte, sync bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil && sync {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		os.Remove(f.Name())
	}
	return err
}
