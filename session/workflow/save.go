package workflow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"tiller/config"
)

// savePause is between two tries to save, as on a full disk.
const savePause = time.Second

// unsaved is a spell in which a run's state is newer than its file. Nothing is started
// or cleared away meanwhile, so the next server would still find out what has run.
type unsaved struct {
	cause error
	over  chan struct{} // closed when it ends
}

func (u *unsaved) String() string {
	return fmt.Sprintf("the run cannot be saved (%v), and waits until it can", u.cause)
}

// rootCause drops the name of the temporary file, which differs at each try.
func rootCause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

// save needs r.mu.
func (r *run) save() error {
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	return config.SaveJSON(filepath.Join(r.dir, stateFile), &r.state)
}

// noteSave begins or ends a spell of being unsaved. It needs r.mu.
func (r *run) noteSave(err error) {
	switch {
	case err == nil && r.unsaved != nil:
		close(r.unsaved.over)
		r.unsaved = nil
	case err != nil && r.unsaved == nil:
		slog.Warn("a run cannot be saved, and waits until it can", "run", r.ID, "error", err)
		r.unsaved = &unsaved{cause: rootCause(err), over: make(chan struct{})}
		go r.keepSaving(r.unsaved.over)
	}
}

func (r *run) keepSaving(over <-chan struct{}) {
	for {
		select {
		case <-over:
			return
		case <-time.After(savePause):
			r.update(func() {})
		}
	}
}

func (r *run) unsavedNow() *unsaved {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.unsaved
}

// awaitSaved returns once every change so far is on the disk.
func (r *run) awaitSaved(ctx context.Context) error {
	spell := r.unsavedNow()
	if spell == nil {
		return nil
	}
	select {
	case <-spell.over:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("%w, while the run could not be saved: %w", context.Cause(ctx), spell.cause)
	}
}

// holdUpBy tells what a finished step waits for, until release is called.
func (r *run) holdUpBy(what, cause string) (release func()) {
	detail := fmt.Sprintf("%s cannot be saved (%s), and the run waits until it can", what, cause)
	r.update(func() { r.holdUp = detail })
	return func() {
		r.update(func() {
			if r.holdUp == detail {
				r.holdUp = ""
			}
		})
	}
}

// keepOutput waits for room rather than fail a step that has done its work.
func (t *task) keepOutput(text string) error {
	err := t.saveOutput(t.progress.Job, text)
	if err == nil {
		return nil
	}
	defer t.holdUpBy("the output of "+t.progress.Name, rootCause(err).Error())()
	for err != nil && !errors.Is(err, fs.ErrNotExist) {
		select {
		case <-time.After(savePause):
			err = t.saveOutput(t.progress.Job, text)
		case <-t.life.Done():
			return err
		}
	}
	if err != nil {
		return fmt.Errorf("its output %w (%w)", errLost, err)
	}
	return nil
}
