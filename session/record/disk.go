package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"tiller/config"
)

const (
	// segmentAge lets the age limit take a slow agent's recording a part at a time.
	segmentAge = time.Hour
	// Blocks that come faster than this are a flood, and are compressed the quick way.
	floodGap = 50 * time.Millisecond

	// How long after a failure the archive, and the journal, are tried again.
	archivePause = 30 * time.Second
	journalPause = 5 * time.Second
)

// needs is what the disk asks of the writer.
type needs struct {
	known    bool
	full     bool      // the segment should end
	endsAt   time.Time // when its age ends it; zero while it holds only the screen that it began with
	archived bool
	broken   bool      // there is no segment to write to
	retryAt  time.Time // not before this
}

// urgent reports whether a checkpoint is needed to start another segment.
func (n needs) urgent(s *Store) bool {
	return n.known && (n.broken || n.archived != s.Limits().Enabled) && !time.Now().Before(n.retryAt)
}

// disk writes a run's jobs to its files. None stays open, so an agent costs no descriptor.
type disk struct {
	opt       Options
	meta      Meta
	metaSaved bool

	segment            string // empty after a failure
	archived, flooded  bool
	size               int64
	used               bool // it holds more than its first keyframe
	began, last        time.Time
	archiveAt, retryAt time.Time
}

func (d *disk) write(j job, meta *Meta) needs {
	if meta != nil {
		d.meta, d.metaSaved = *meta, false
	}
	if j.checkpoint != nil {
		d.checkpoint(j)
	}
	if j.screen != nil {
		j.entries = appendEntry(nil, Keyframe, 0, j.screen())
	}
	if err := d.append(j); err != nil {
		if d.segment, d.retryAt = "", time.Now().Add(journalPause); d.archived {
			d.archiveAt, d.retryAt = time.Now().Add(archivePause), time.Time{}
			d.opt.Store.failed(err)
		}
	}
	n := needs{known: !d.began.IsZero(), full: d.full(), archived: d.archived, broken: d.segment == "", retryAt: d.retryAt}
	if d.used && d.archived {
		n.endsAt = d.endsAt()
	}
	if !n.broken && !n.archived {
		n.retryAt = d.archiveAt
	}
	return n
}

func (d *disk) full() bool {
	return d.size >= d.opt.Store.segmentSize() || time.Now().After(d.endsAt())
}

func (d *disk) endsAt() time.Time {
	return d.began.Add(min(segmentAge, time.Duration(d.opt.Store.Limits().MaxAge)))
}

// checkpoint comes before the segment that it may start, so that it never needs an older one.
func (d *disk) checkpoint(j job) {
	j.Kind = Checkpoint
	block := seal([]byte(magic), j.header, appendEntry(nil, Checkpoint, 0, j.checkpoint()), quick)
	if err := config.ReplaceUnsynced(filepath.Join(d.opt.Journal, checkpointName), block); err != nil {
		os.Remove(filepath.Join(d.opt.Journal, checkpointName)) // it would be taken for the latest
		slog.Warn("writing a checkpoint", "error", err)
	}
	archive := d.opt.Store.Limits().Enabled && !time.Now().Before(d.archiveAt)
	if d.segment != "" && archive && d.archived && !d.full() {
		return
	}
	for _, old := range segmentsIn(d.opt.Journal) {
		os.Remove(old.Path)
	}
	dir := d.opt.Journal
	if d.archived = archive; archive {
		dir = d.opt.Archive
	}
	d.used = false
	d.segment, d.size, d.began = filepath.Join(dir, fmt.Sprintf("%017d%s", j.Time, segmentSuffix)), 0, time.Now()
}

func (d *disk) append(j job) error {
	if d.segment == "" {
		return nil
	}
	if d.archived && (!d.metaSaved || d.size == 0) {
		data, err := json.Marshal(d.meta)
		if err = errors.Join(err, config.ReplaceUnsynced(filepath.Join(d.opt.Archive, metaName), data)); err != nil {
			return err
		}
		d.metaSaved = true
	}
	if j.entries == nil {
		return nil
	}
	c := tight
	d.flooded = time.Since(d.last) < floodGap && (d.flooded || len(j.entries) >= blockSize)
	if j.Kind == Mark {
		c = stored
	} else if d.flooded {
		c = quick
	}
	room := takeBuffer()
	defer giveBuffer(room)
	block, flags := room, os.O_WRONLY|os.O_APPEND
	if d.last = time.Now(); d.size == 0 {
		block, flags = append(block, magic...), flags|os.O_CREATE|os.O_EXCL
	}
	block = seal(block, j.header, j.entries, c)
	f, err := os.OpenFile(d.segment, flags, 0o600)
	if err != nil {
		return err
	}
	n, err := f.Write(block)
	d.size, d.used = d.size+int64(n), d.size > 0
	if err = errors.Join(err, f.Close()); err == nil && d.archived {
		d.opt.Store.grew(n)
	}
	return err
}
