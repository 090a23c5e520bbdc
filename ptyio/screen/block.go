package screen

import (
	"sort"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
)

// blockSize is in bytes: enough to compress well, yet quick to open for one row.
const blockSize = 32 << 10

// All screens share one encoder and one decoder, whose tables are larger than
// a whole history. Their options are constant, so making them cannot fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(blockSize),
			zstd.WithEncoderConcurrency(2), zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(2))
		return d
	})
)

// block is rows of history, packed end to end. Its data never changes and has
// no pointers, so a copy is free and the collector has nothing to scan.
type block struct {
	data       string
	compressed bool
	extent
}

// extent measures some rows.
type extent struct {
	rows   int
	lines  int // rows that end a line
	bytes  int // before compression
	widest int
}

func (e *extent) add(other extent) {
	e.rows, e.lines, e.bytes, e.widest = e.rows+other.rows, e.lines+other.lines, e.bytes+other.bytes, max(e.widest, other.widest)
}

func (e *extent) count(row packed) {
	e.rows, e.bytes, e.widest = e.rows+1, e.bytes+len(row), max(e.widest, row.width())
	if !row.wrapped() {
		e.lines++
	}
}

func (b *block) raw() string {
	if !b.compressed {
		return b.data
	}
	data, err := decoder().DecodeAll([]byte(b.data), make([]byte, 0, b.bytes))
	if err != nil {
		panic(err) // it never left this process's memory
	}
	return string(data)
}

func (b *block) split() []packed {
	rows := make([]packed, b.rows)
	for i, data := 0, b.raw(); data != ""; i++ {
		rows[i] = firstPacked(data)
		data = data[len(rows[i]):]
	}
	return rows
}

// Rows is a fixed copy of history.
type Rows struct {
	blocks []block
	ends   []int                   // for each block, the number of the row after it
	last   *atomic.Pointer[opened] // rows are mostly read in order
}

type opened struct {
	end  int
	rows []packed
}

// Len returns the number of rows.
func (r Rows) Len() int {
	if len(r.ends) == 0 {
		return 0
	}
	return r.ends[len(r.ends)-1]
}

// Line decodes row i.
func (r Rows) Line(i int) *Line { return r.row(i).line() }

func (r Rows) row(i int) packed {
	o := r.last.Load()
	if o == nil || i >= o.end || i < o.end-len(o.rows) {
		n := sort.SearchInts(r.ends, i+1)
		o = &opened{r.ends[n], r.blocks[n].split()}
		r.last.Store(o)
	}
	return o.rows[len(o.rows)-(o.end-i)]
}
