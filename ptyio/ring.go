package ptyio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// A ring file is a header, then ringSize bytes of output. The header is
// ringMagic, whose last byte is the format's version, and at headOffset the
// count of all bytes that the agent has ever written, as a little-endian uint64.
// At baseOffset is that count as of the ring's making.
const (
	ringMagic  = "tillerR\x01"
	headOffset = 8
	baseOffset = 16
	ringHeader = 64
	ringSize   = 256 << 10

	// ringWindow is the most that one read takes. That much past the head is
	// kept zero, so that the bytes of a read whose count was never saved can
	// be told from old ones.
	ringWindow = 32 << 10

	// ringKept is how much is whole behind the head: a read that was cut short
	// may have zeroed a second window.
	ringKept = ringSize - 2*ringWindow
	// RingSpare is how far behind the head a byte may be and still outlast the next read.
	RingSpare = ringKept - ringWindow
)

// Ring is a shared mapping that the kernel reads output straight into, so a
// byte is never only in the memory of a process that may be killed.
type Ring struct {
	path string
	mem  []byte
	head uint64
}

// blankRing is never written to, so it takes no memory.
var blankRing [ringHeader + ringSize]byte

// CreateRing writes the file whole and then names it: a mapping with holes
// would fault on a full disk, and half a file would mislead a reader.
func CreateRing(path string, head int64) (_ *Ring, err error) {
	f, err := os.OpenFile(path+".new", os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	defer os.Remove(f.Name()) // gone already, unless we failed

	if _, err := f.Write(blankRing[:]); err != nil {
		return nil, err
	}
	mem, err := unix.Mmap(int(f.Fd()), 0, len(blankRing), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	copy(mem, ringMagic)
	binary.LittleEndian.PutUint64(mem[headOffset:], uint64(head))
	binary.LittleEndian.PutUint64(mem[baseOffset:], uint64(head))
	if err := os.Rename(f.Name(), path); err != nil {
		return nil, errors.Join(err, unix.Munmap(mem))
	}
	return &Ring{path: path, mem: mem, head: uint64(head)}, nil
}

// OpenRing maps the ring that another process was filling when it died.
func OpenRing(path string) (*Ring, error) {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	header := make([]byte, ringHeader)
	_, err = io.ReadFull(f, header)
	if size, _ := f.Seek(0, io.SeekEnd); err != nil || size != ringHeader+ringSize || string(header[:len(ringMagic)]) != ringMagic {
		return nil, errors.New(path + " is not an output ring of this version")
	}
	mem, err := unix.Mmap(int(f.Fd()), 0, ringHeader+ringSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	return &Ring{path: path, mem: mem, head: binary.LittleEndian.Uint64(header[headOffset:])}, nil
}

// MemoryRing returns a ring that has no file, for when none can be made.
func MemoryRing(head int64) *Ring {
	return &Ring{mem: make([]byte, ringHeader+ringSize), head: uint64(head)}
}

// Since returns the output from an offset up to the head, and where it begins,
// which is later if the ring no longer holds all of it.
func (r *Ring) Since(offset int64) (output []byte, from int64) {
	head := int64(r.head)
	from = min(max(offset, head-ringKept, int64(binary.LittleEndian.Uint64(r.mem[baseOffset:]))), head)
	for at := from; at < head; at = from + int64(len(output)) {
		piece := r.mem[ringHeader+at%ringSize:]
		output = append(output, piece[:min(int64(len(piece)), head-at)]...)
	}
	return output, from
}

// Salvage is Fill for the read that the last process made and never counted.
// It must come before the first Fill of an opened ring.
func (r *Ring) Salvage() []byte { return r.advance(len(bytes.TrimRight(r.window(), "\x00"))) }

func (r *Ring) window() []byte {
	at := int(r.head % ringSize)
	return r.mem[ringHeader:][at:min(at+ringWindow, ringSize)]
}

// Fill makes one read from src. The result is valid until the next call.
func (r *Ring) Fill(src io.Reader) ([]byte, error) {
	n, err := src.Read(r.window())
	return r.advance(n), err
}

func (r *Ring) advance(n int) []byte {
	data, at := r.mem[ringHeader:], int(r.head%ringSize)
	ahead := (at + ringWindow) % ringSize
	clear(data[ahead:min(ahead+n, ringSize)])
	clear(data[:max(0, ahead+n-ringSize)])
	r.head += uint64(n)
	binary.LittleEndian.PutUint64(r.mem[headOffset:], r.head)
	return data[at : at+n]
}

// Remove unmaps the ring and deletes its file, unless a cleaner has.
func (r *Ring) Remove() {
	_ = unix.Munmap(r.mem) // it refuses a MemoryRing
	os.Remove(r.path)
}
