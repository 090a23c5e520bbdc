package backlog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tiller/session/internal/store"
	"tiller/session/internal/wake"
	"tiller/session/wire"
)

// book is the tasks as they stand: on the disk, in the listing, and which of them are in someone's hands.
type book struct {
	host   host
	path   string
	now    func() time.Time
	wake   chan struct{} // told when a pass is needed; holds at most one
	counts atomic.Pointer[wire.TaskCounts]

	mu      sync.Mutex
	file    file  // replaced, never modified
	broken  error // why the file cannot be read; then it is left as it is
	unsaved error // why the file is behind
	written []byte
	shown   wire.Backlog
	inHand  inHand
}

func openBook(h host, path string, now func() time.Time) *book {
	b := &book{host: h, path: path, now: now, wake: make(chan struct{}, 1), inHand: inHand{starts: map[int]*start{}}}
	if b.file, b.broken = load(path); b.broken != nil {
		h.warn(b.broken.Error())
	}
	b.shown = wire.Backlog{Tasks: []wire.Task{}, Limit: b.file.Limit, Argv: []string{}}
	b.counts.Store(&wire.TaskCounts{Limit: b.file.Limit})
	return b
}

func (b *book) current() file {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.file
}

func (b *book) poke() { wake.One(b.wake) }

// change makes a change only if it can be saved.
func (b *book) change(do func(*file) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.broken != nil {
		return b.broken
	}
	next := b.file.clone()
	if err := do(&next); err != nil {
		return err
	}
	if err := b.save(next); err != nil {
		return store.NotSaved(err, "the backlog was not changed")
	}
	b.file, b.unsaved = next, nil
	b.announce()
	b.poke()
	return nil
}

// note takes in what is so, whether or not it can be saved. The next server would find it out again.
func (b *book) note(do func(*file)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.noteLocked(do)
}

func (b *book) noteLocked(do func(*file)) {
	next := b.file.clone()
	do(&next)
	if b.unsaved != nil || !reflect.DeepEqual(next, b.file) {
		next.prune()
		b.file, b.unsaved = next, b.save(next)
	}
	b.announce()
}

// save writes nothing if the disk has it all. It needs b.mu.
func (b *book) save(f file) error {
	data, err := json.Marshal(f)
	if err != nil || bytes.Equal(data, b.written) {
		return err
	}
	b.written = nil
	if err := errors.Join(beforeSave("save the backlog"), os.MkdirAll(filepath.Dir(b.path), 0o700)); err != nil {
		return err
	}
	if err := replaceFile(b.path, data); err != nil {
		return err
	}
	b.written = data
	return nil
}

// announce tells of what has changed in the listing. It needs b.mu.
func (b *book) announce() {
	now := wire.Backlog{Tasks: []wire.Task{}, Limit: b.file.Limit, Argv: wire.Convert[string](b.file.Argv)}
	counts, waits := wire.TaskCounts{Limit: now.Limit}, b.schedule().waits
	for _, t := range b.file.Tasks {
		now.Tasks = append(now.Tasks, t.describe(waits[t.ID]))
		switch t.State {
		case wire.TaskQueued:
			counts.Queued++
		case wire.TaskRunning:
			counts.Running++
		case wire.TaskReview:
			counts.Review++
		case wire.TaskFailed:
			counts.Failed++
		}
		if waits[t.ID].blocked {
			counts.Blocked++
		}
	}
	if reflect.DeepEqual(now, b.shown) {
		return
	}
	if text := troubles(b.shown.Tasks, now.Tasks); text != "" {
		b.host.warn(text)
	}
	b.shown = now
	b.counts.Store(&counts)
	b.host.publish(counts)
}

// schedule needs b.mu.
func (b *book) schedule() plan {
	return b.file.schedule(b.now(), b.host.provider, b.unsaved)
}

func (b *book) listing() (wire.Backlog, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.shown, b.broken
}

// described leaves out those that have been removed meanwhile.
func (b *book) described(ids ...int) []wire.Task {
	all, _ := b.listing() // a broken one has none
	return slices.DeleteFunc(slices.Clone(all.Tasks), func(t wire.Task) bool { return !slices.Contains(ids, t.ID) })
}

func (b *book) awaitedByDue() (ids []int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range b.schedule().due {
		ids = append(ids, b.file.task(id).After...)
	}
	return ids
}

func (b *book) observeLimits() {
	b.note(func(f *file) {
		if len(f.Holds) > 0 || f.unfinished() {
			stateOf := func(id string) agentState { return b.host.agentState(task{Attempt: attempt{AgentID: id}}) }
			f.Holds = mergeHolds(b.host.limits(), f.Holds, b.now(), stateOf)
		}
	})
}

func (b *book) busy() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.inHand.starts) > 0 || slices.ContainsFunc(b.file.Tasks, func(t task) bool { return t.State == wire.TaskQueued && t.env != nil })
}

// troubles words the tasks that have newly failed or become blocked, in one line.
func troubles(before, now []wire.Task) string {
	troubled := func(t wire.Task) bool { return t.Blocked || t.State == wire.TaskFailed }
	known := map[int]bool{}
	for _, t := range before {
		known[t.ID] = troubled(t)
	}
	fresh := slices.DeleteFunc(slices.Clone(now), func(t wire.Task) bool { return known[t.ID] || !troubled(t) || t.Detail == nil })
	if len(fresh) == 0 {
		return ""
	}
	how := "has failed"
	if fresh[0].Blocked {
		how = "cannot start"
	}
	text := fmt.Sprintf("task %d %s: %s", fresh[0].ID, how, *fresh[0].Detail)
	if len(fresh) > 1 {
		text += fmt.Sprintf(" (and %d more in `tiller task ls`)", len(fresh)-1)
	}
	return text
}
