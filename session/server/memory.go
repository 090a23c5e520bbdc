package server

import (
	"runtime/debug"
	"runtime/metrics"
)

// In bytes.
const (
	// quietAllocation is the most that a server at rest allocates between two chores.
	quietAllocation = 256 << 10
	// worthReleasing is how much must have been allocated since the last release.
	worthReleasing = 8 << 20
	// largeHeap is where letting the heap double begins to cost more than collecting
	// it often, which is cheap, as screens and history hold no pointers.
	largeHeap = 24 << 20
)

const smallHeapPercent, largeHeapPercent = 100, 30

// heap keeps the server's memory close to what it uses. Left alone, Go would
// hold on to a burst's garbage for minutes.
type heap struct {
	allocated, released uint64 // all bytes ever allocated, as of the last chore and the last release
	large               bool
}

func (h *heap) tend() {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	allocated, large := samples[0].Value.Uint64(), samples[1].Value.Uint64() > largeHeap
	if large && !h.large {
		debug.SetGCPercent(largeHeapPercent)
	} else if !large && h.large {
		debug.SetGCPercent(smallHeapPercent)
	}
	if allocated-h.allocated < quietAllocation && allocated-h.released > worthReleasing {
		h.released = allocated
		go debug.FreeOSMemory()
	}
	h.allocated, h.large = allocated, large
}
