package record

import "sync"

// In bytes.
const (
	// bufferSize holds a full block and the read that filled it.
	bufferSize = 2 * blockSize
	// smallBlock is how far a block grows in memory of its own, so that a slow agent holds little.
	smallBlock = blockSize / 4
)

// buffers are shared by all writers, so that a flood makes no garbage.
var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

func takeBuffer() []byte { return buffers.Get().(*[bufferSize]byte)[:0] }

// giveBuffer takes memory that nobody uses any more, whatever its size.
func giveBuffer(b []byte) {
	if cap(b) == bufferSize {
		buffers.Put((*[bufferSize]byte)(b[:bufferSize]))
	}
}
