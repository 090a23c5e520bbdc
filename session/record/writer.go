package record

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// A block is written once it has this many bytes or is this old. Until then,
	// its output is safe in the agent's ring.
	blockSize = 64 << 10
	blockAge  = 2 * time.Second

	// A keyframe follows this much output or this many entries, which bounds the cost of a seek.
	keyframeBytes   = 512 << 10
	keyframeEntries = 4096
	// checkpointGap keeps a flood from writing its whole scrollback at every keyframe.
	checkpointGap = time.Second

	// maxBacklog is how many bytes may wait for a slow disk. Past it there is a gap.
	maxBacklog = 8 << 20
	// patience is how long the agent is held up for one write. It covers a busy
	// processor; a disk that takes longer is not waited for.
	patience = 200 * time.Millisecond
)

// Options configure a Writer.
type Options struct {
	// Archive is the recording's folder. Journal holds the checkpoint and, while
	// nothing can be archived, the entries since then.
	Archive, Journal string
	Offset           int64     // how much the agent has written before
	After            time.Time // of the recording's last entry

	// Time dates a moment of the run's clock.
	Time func(clock time.Duration) time.Time
	// Store is the workspace's budget.
	Store *Store
}

// job is a block on its way to the disk.
type job struct {
	header
	entries []byte
	end     int64 // the offset after it

	// For a keyframe. They are called by the writing goroutine.
	screen, checkpoint func() []byte
}

// Writer records one run. Only Pace and Sync ever wait for the disk; a
// goroutine writes to it while there is something to write.
type Writer struct {
	opt  Options
	disk disk // that goroutine's

	mu      sync.Mutex
	meta    *Meta // until it has been written
	open    job
	timer   *time.Timer
	jobs    []job
	backlog int
	writing bool
	wrote   chan struct{} // closed after each job
	stalled bool          // the job in hand has taken too long

	offset, saved int64
	clock, time   int64 // of the last entry
	dropping      bool  // until the next checkpoint

	keyBytes, keyEntries int // since the last keyframe
	checkpointAt         time.Duration
	needs                needs
}

// NewWriter returns a writer, whose first entry must be a keyframe with a checkpoint.
func NewWriter(opt Options) *Writer {
	return &Writer{
		opt: opt, disk: disk{opt: opt}, wrote: make(chan struct{}),
		offset: opt.Offset, saved: opt.Offset, clock: -1, time: opt.After.UnixMicro(),
	}
}

// SetMeta says whose recording it is.
func (w *Writer) SetMeta(m Meta) {
	w.mu.Lock()
	defer w.mu.Unlock()
	m.Version, w.meta = version, &m
	w.push(job{end: w.saved})
}

// Offset returns how much the agent has written.
func (w *Writer) Offset() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.offset
}

// Last returns the time of the last entry.
func (w *Writer) Last() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.UnixMicro(w.time)
}

// begin returns the header of a block that starts now.
func (w *Writer) begin(kind Kind, now time.Duration) header {
	w.clock = max(w.clock+1, now.Microseconds())
	w.time = max(w.time+1, w.opt.Time(now).UnixMicro())
	return header{Kind: kind, Time: w.time, Clock: w.clock, Offset: w.offset}
}

func (w *Writer) add(kind Kind, now time.Duration, data []byte) {
	var step int64
	if w.open.entries == nil {
		w.open = job{header: w.begin(Output, now)}
		if w.timer == nil {
			w.timer = time.AfterFunc(blockAge, w.Flush)
		} else {
			w.timer.Reset(blockAge)
		}
	} else {
		step = max(1, now.Microseconds()-w.clock)
		w.clock, w.time, w.open.Span = w.clock+step, w.time+step, w.open.Span+step
	}
	if size := len(w.open.entries) + len(data); size > smallBlock && cap(w.open.entries) < bufferSize {
		w.open.entries = append(takeBuffer(), w.open.entries...)
	}
	if w.open.entries = appendEntry(w.open.entries, kind, step, data); kind == Output {
		w.offset += int64(len(data))
	}
	if w.keyBytes, w.keyEntries = w.keyBytes+len(data), w.keyEntries+1; len(w.open.entries) >= blockSize {
		w.flush()
	}
}

// Add records an Output or an Observation.
func (w *Writer) Add(kind Kind, now time.Duration, data []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.add(kind, now, data)
}

// Resize records a change of size.
func (w *Writer) Resize(now time.Duration, cols, rows int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.add(Resize, now, fmt.Appendf(nil, "%dx%d", cols, rows))
	w.flush()
}

// Mark records a change of state, in a block of its own so that marks can be listed quickly.
func (w *Writer) Mark(now time.Duration, data []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
	w.push(job{header: w.begin(Mark, now), entries: appendEntry(nil, Mark, 0, data), end: w.offset})
}

// Due says whether a keyframe should be recorded now, and a checkpoint with it.
func (w *Writer) Due(now time.Duration) (keyframe, checkpoint bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.dropping || w.needs.urgent(w.opt.Store) {
		return !w.writing, !w.writing
	}
	keyframe = w.keyBytes >= keyframeBytes || w.keyEntries >= keyframeEntries || w.needs.full && w.keyBytes >= blockSize
	return keyframe, keyframe && (w.needs.full || now-w.checkpointAt >= checkpointGap)
}

// Aged says that a checkpoint should end the segment in use, which the age limit cannot delete. Due says that only of a busy agent's.
func (w *Writer) Aged() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return !w.needs.endsAt.IsZero() && time.Now().After(w.needs.endsAt)
}

// Keyframe records the screen, and a checkpoint unless that is nil.
func (w *Writer) Keyframe(now time.Duration, screen, checkpoint func() []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
	if w.keyBytes, w.keyEntries = 0, 0; checkpoint != nil {
		w.checkpointAt, w.dropping, w.needs = now, false, needs{}
	}
	w.push(job{header: w.begin(Keyframe, now), end: w.offset, screen: screen, checkpoint: checkpoint})
}

// Flush starts writing all that has been added.
func (w *Writer) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
}

func (w *Writer) flush() {
	if w.open.entries != nil {
		w.open.end = w.offset
		w.push(w.open)
		w.open = job{}
		w.timer.Stop()
	}
}

func (w *Writer) push(j job) {
	if w.dropping = w.dropping || w.backlog > maxBacklog; w.dropping && j.Kind != 0 {
		return
	}
	if w.jobs, w.backlog = append(w.jobs, j), w.backlog+len(j.entries); !w.writing {
		w.writing = true
		go w.write()
	}
}

func (w *Writer) write() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.jobs) > 0 {
		j, meta := w.jobs[0], w.meta
		w.jobs, w.meta = slices.Delete(w.jobs, 0, 1), nil
		w.mu.Unlock()
		needs := w.disk.write(j, meta)
		w.mu.Lock()
		if !slices.ContainsFunc(w.jobs, func(j job) bool { return j.checkpoint != nil }) {
			w.needs = needs
		}
		w.backlog, w.saved, w.stalled = w.backlog-len(j.entries), max(w.saved, j.end), false
		giveBuffer(j.entries)
		close(w.wrote)
		w.wrote = make(chan struct{})
	}
	w.writing = false
}

// await waits for the job in hand. It lets go of w.mu meanwhile.
func (w *Writer) await(limit time.Duration) bool {
	wrote := w.wrote
	w.mu.Unlock()
	defer w.mu.Lock()
	select {
	case <-wrote:
		return true
	case <-time.After(limit):
		return false
	}
}

// Pace waits until at most spare bytes of output are not yet written.
func (w *Writer) Pace(spare int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.offset-w.saved > spare && w.writing && !w.stalled {
		if wrote := w.wrote; !w.await(patience) && wrote == w.wrote {
			w.stalled = true
		}
	}
}

// Sync waits until all that has been added is written, or the disk has stalled for the given time.
func (w *Writer) Sync(limit time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
	for left := len(w.jobs) + 1; left > 0 && w.writing && w.await(limit); {
		left--
	}
}
