package term

import (
	"sync"
	"time"

	"tiller/ptyio"
	"tiller/session/wire"
)

const (
	// maxQueued bounds the input that a program has not read yet, in bytes.
	maxQueued = 2 * wire.MaxPaste
	// chunkCost is what a chunk counts for beyond its bytes.
	chunkCost = 32
	// maxStroke is the most bytes that a key or a mouse report takes.
	maxStroke = 32

	// escapeGap follows a bare Esc, which a program would otherwise read with
	// the next key as an Alt chord.
	escapeGap = 30 * time.Millisecond
)

// writer is a queue that writes to a PTY in order without ever blocking its caller. Its
// goroutine exists only while there is something to write, and gives up when the
// PTY is closed. When the queue is full, add refuses.
type writer struct {
	pty *ptyio.PTY

	mu      sync.Mutex
	chunks  [][]byte
	size    int
	writing bool
}

// add queues all of the chunks or none. Each is written by itself.
func (q *writer) add(chunks ...[]byte) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	size := q.size
	for _, c := range chunks {
		size += len(c) + chunkCost
	}
	if size > maxQueued {
		return false
	}
	// A key should not wait for a goroutine to start.
	if !q.writing && len(chunks) == 1 && len(chunks[0]) <= maxStroke && !isEscape(chunks[0]) {
		n := q.pty.WriteNow(chunks[0])
		if n == len(chunks[0]) {
			return true
		}
		chunks, size = [][]byte{chunks[0][n:]}, size-n
	}
	q.chunks, q.size = append(q.chunks, chunks...), size
	if !q.writing {
		q.writing = true
		go q.drain()
	}
	return true
}

func isEscape(chunk []byte) bool { return string(chunk) == "\x1b" }

func (q *writer) empty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.size == 0
}

func (q *writer) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.chunks) > 0 {
		chunk := q.chunks[0]
		q.chunks = q.chunks[1:]
		q.mu.Unlock()
		if _, err := q.pty.Write(chunk); err == nil && isEscape(chunk) {
			time.Sleep(escapeGap)
		}
		q.mu.Lock()
		q.size -= len(chunk) + chunkCost
	}
	q.chunks, q.writing = nil, false
}
