package ptyio

import (
	"encoding/binary"
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// A ring file is a header, then ringSize bytes of output. The header is
// ringMagic, whose last byte is the format's version, and at headOffset the
// count of all bytes ever read, as a little-endian uint64.
const (
	ringMagic  = "tillerR\x01"
	headOffset = 8
	ringHeader = 64
	ringSize   = 256 << 10

	// ringWindow is the most that one read takes. That much past the head is
	// kept zero, so that the bytes of a read whose count was never saved can
	// be told from old ones.
	ringWindow = 32 << 10
)

// Ring is a shared mapping that the kernel reads output straight into, so a
// byte is never only in the memory of a process that may be killed.
type Ring struct {
	path string
	mem  []byte
	head uint64
}

// CreateRing writes the file whole and then names it: a mapping with holes
// would fault on a full disk, and half a file would mislead a reader.
func CreateRing(path string) (_ *Ring, err error) {
	f, err := os.OpenFile(path+".new", os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	defer os.Remove(f.Name()) // gone already, unless we failed

	blank := make([]byte, ringHeader+ringSize)
	copy(blank, ringMagic)
	if _, err := f.Write(blank); err != nil {
		return nil, err
	}
	mem, err := unix.Mmap(int(f.Fd()), 0, len(blank), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return nil, errors.Join(err, unix.Munmap(mem))
	}
	return &Ring{path: path, mem: mem}, nil
}

// Fill makes one read from src. The result is valid until the next call.
func (r *Ring) Fill(src io.Reader) ([]byte, error) {
	data, at := r.mem[ringHeader:], int(r.head%ringSize)
	n, err := src.Read(data[at:min(at+ringWindow, ringSize)])

	ahead := (at + ringWindow) % ringSize
	clear(data[ahead:min(ahead+n, ringSize)])
	clear(data[:max(0, ahead+n-ringSize)])
	r.head += uint64(n)
	binary.LittleEndian.PutUint64(r.mem[headOffset:], r.head)
	return data[at : at+n], err
}

// Remove unmaps the ring and deletes its file.
func (r *Ring) Remove() error { return errors.Join(unix.Munmap(r.mem), os.Remove(r.path)) }
