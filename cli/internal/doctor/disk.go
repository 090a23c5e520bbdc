package doctor

import (
	"fmt"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"

	"tiller/config"
)

// In bytes.
const (
	noRoom     = 1 << 20  // not even one agent's files fit
	littleRoom = 64 << 20 // the server's copy of the binary and a few agents fill it
)

type disk struct {
	free   int64 // bytes, for a user who is not root
	noExec bool
}

// diskOf describes the file system that a path is on, or would be.
func diskOf(path string) (disk, error) {
	var s unix.Statfs_t
	err := unix.Statfs(nearest(path), &s)
	return disk{free: int64(s.Bavail * uint64(s.Bsize)), noExec: s.Flags&noExecFlag != 0}, err
}

func budget(w config.Workspace, settings config.Recording) Check {
	const name = "recordings"
	if !settings.Enabled {
		return Found(Note, name, "off, so there is no rewind, search or export").FixBy("to have them, set `enabled = true` under [recording]")
	}
	var used int64
	// What cannot be read, or is pruned meanwhile, is left out of the sum.
	_ = filepath.WalkDir(w.Recordings(), func(_ string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() {
			if info, err := e.Info(); err == nil {
				used += info.Size()
			}
		}
		return nil
	})
	limit := int64(settings.MaxSize)
	if d, err := diskOf(w.Recordings()); err == nil && limit-used > d.free {
		return Found(Warning, name, "they may grow from %s to %s, and the disk has only %s free", Amount(used), Amount(limit), Amount(d.free)).
			FixBy("lower `max_size` under [recording], or make room")
	}
	return Found(OK, name, "%s of %s used", Amount(used), Amount(limit))
}

// Amount words a size in the units of the settings.
func Amount(bytes int64) string {
	if bytes >= 1<<30 {
		return fmt.Sprintf("%.1fGB", float64(bytes)/(1<<30))
	}
	return fmt.Sprintf("%.1fMB", float64(bytes)/(1<<20))
}
