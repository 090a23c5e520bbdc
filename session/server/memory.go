package server

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// In bytes.
const (
	// quietAllocation is the most that a server at rest allocates between two chores.
	quietAllocation = 256 << 10
	// worthReleasing is how much must have been allocated since the last release.
	worthReleasing = 8 << 20
	// headroom is how much garbage may gather. Collecting often is cheap, as screens and history hold no pointers.
	headroom = 8 << 20
)

// The bounds of the collector's percentage. The upper is Go's default.
const leastPercent, mostPercent = 10, 100

// paceCollector sets how far the heap may grow, now and after every collection.
func paceCollector(percent int) {
	want := min(max(int(100*headroom/(readMetric("/gc/heap/live:bytes")+1)), leastPercent), mostPercent)
	if want != percent {
		debug.SetGCPercent(want)
	}
	runtime.AddCleanup(new(*int), paceCollector, want) // a pointer, as tiny objects without one are freed together
}

func readMetric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// heap keeps the server's memory close to what it uses. Left alone, Go would
// hold on to a burst's garbage for minutes.
type heap struct {
	allocated, released uint64 // all bytes ever allocated, as of the last chore and the last release
}

func (h *heap) tend() {
	allocated := readMetric("/gc/heap/allocs:bytes")
	if allocated-h.allocated < quietAllocation && allocated-h.released > worthReleasing {
		h.released = allocated
		go debug.FreeOSMemory()
	}
	h.allocated = allocated
}
