// Package record stores what an agent wrote and what its detector observed. It
// is a part of the tiller application, not an API.
//
// A recording is a folder with a meta.json and segments, each named by the time
// at which it begins. A segment is its magic and then blocks; the first is a
// keyframe, so any segment can be played, or deleted, by itself. A block is a
// header and compressed entries. An entry is its kind, the microseconds since
// the entry before and the length of its data as varints, and then the data.
// A segment ends at its first damaged block.
package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/minio/minlz"
)

const (
	magic   = "tillerC\x01" // the last byte is the format's version
	version = 1             // of meta.json

	segmentSuffix  = ".rec"
	metaName       = "meta.json"
	checkpointName = "checkpoint"

	// maxBlock bounds what a damaged header can make us allocate, in bytes. Only
	// the checkpoint of an enormous scrollback comes near it.
	maxBlock = 1 << 30
)

// Kind says what an entry holds.
type Kind uint8

// The kinds of entry. Readers pass over any other.
const (
	Output      Kind = 1
	Resize      Kind = 2 // see Entry.Size
	Observation Kind = 3 // in the encoding of session/watch
	Mark        Kind = 4 // a change of state, as JSON
	Keyframe    Kind = 5 // a snapshot of the screen, without history
	Checkpoint  Kind = 6 // all that is needed to go on from here
)

// Entry is one thing that happened. No two have the same Time.
type Entry struct {
	Kind  Kind
	Time  time.Time
	Clock time.Duration // awake time since its run began
	End   int64         // how many bytes the agent had written once it had happened
	Data  []byte
}

// Size returns the size that a Resize sets.
func (e Entry) Size() (cols, rows int) {
	_, _ = fmt.Sscanf(string(e.Data), "%dx%d", &cols, &rows) // a screen clamps nonsense
	return cols, rows
}

// Meta says whose a recording is.
type Meta struct {
	Version int      `json:"v"`
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Argv    []string `json:"argv"`
	Profile string   `json:"profile,omitempty"` // if it was pinned
}

type codec uint8

const (
	stored codec = iota
	quick        // MinLZ
	tight        // Zstandard
)

// header begins a block, in little-endian order. Times are in microseconds.
type header struct {
	Kind        Kind // Output stands for any mix of the first three
	Codec       codec
	Length      uint32
	Checksum    uint32 // CRC-32 of the header with this as zero, and the payload
	Time, Clock int64  // of the first entry
	Span        int64  // from that to the last
	Offset      int64  // of the agent's output, before the block
}

var headerSize = binary.Size(header{})

func (h header) encode() []byte {
	out, _ := binary.Append(nil, binary.LittleEndian, h) // its size is fixed
	return out
}

func decodeHeader(data []byte) (h header, ok bool) {
	_, err := binary.Decode(data, binary.LittleEndian, &h)
	return h, err == nil && h.Length <= maxBlock
}

var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(2*blockSize), zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false)) // only options can fail
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxBlock), zstd.WithDecoderLowmem(true))
		return d
	})
)

func appendEntry(entries []byte, kind Kind, after int64, data []byte) []byte {
	entries = binary.AppendUvarint(append(entries, byte(kind)), uint64(after))
	return append(binary.AppendUvarint(entries, uint64(len(data))), data...)
}

// seal appends a whole block.
func seal(dst []byte, h header, entries []byte, c codec) []byte {
	start := len(dst) + headerSize
	if c == quick && len(entries) > minlz.MaxBlockSize {
		c = tight
	}
	dst = slices.Grow(dst, headerSize+max(0, minlz.MaxEncodedLen(len(entries))))[:start]
	switch c {
	case quick:
		packed, _ := minlz.Encode(dst[start:cap(dst)], entries, minlz.LevelSuperFast) // only its size could fail it
		dst = append(dst, packed...)
	case tight:
		dst = encoder().EncodeAll(entries, dst)
	case stored:
	}
	if h.Codec = c; c == stored || len(dst)-start >= len(entries) {
		h.Codec, dst = stored, append(dst[:start], entries...)
	}
	block := dst[start-headerSize:]
	h.Length = uint32(len(dst) - start)
	copy(block, h.encode())
	h.Checksum = crc32.ChecksumIEEE(block)
	copy(block, h.encode())
	return dst
}

var errDamaged = errors.New("a damaged block")

// unseal returns the entries of a block.
func unseal(h header, payload []byte) (entries []Entry, err error) {
	unsigned := h
	if unsigned.Checksum = 0; crc32.Update(crc32.ChecksumIEEE(unsigned.encode()), crc32.IEEETable, payload) != h.Checksum {
		return nil, errDamaged
	}
	switch h.Codec {
	case quick:
		payload, err = minlz.Decode(nil, payload)
	case tight:
		payload, err = decoder().DecodeAll(payload, nil)
	case stored:
	}
	for after, end := int64(0), h.Offset; err == nil && len(payload) > 0; {
		step, n := binary.Uvarint(payload[1:])
		size, m := binary.Uvarint(payload[1+max(n, 0):])
		if n <= 0 || m <= 0 || size > uint64(len(payload)-1-n-m) {
			return nil, errDamaged
		}
		e := Entry{Kind: Kind(payload[0]), Data: payload[1+n+m:][:size:size]}
		if after += int64(step); e.Kind == Output {
			end += int64(size)
		}
		e.Time, e.Clock, e.End = time.UnixMicro(h.Time+after).UTC(), time.Duration(h.Clock+after)*time.Microsecond, end
		entries, payload = append(entries, e), payload[1+n+m+int(size):]
	}
	return entries, err
}
