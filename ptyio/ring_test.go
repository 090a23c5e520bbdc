package ptyio

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestTheRingFileHoldsTheNewestOutputAndAZeroWindow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ring")
	ring, err := CreateRing(path)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	output := make([]byte, 3*ringSize+123)
	for i := range output {
		output[i] = byte(1 + random.IntN(255))
	}
	for src, head := bytes.NewReader(output), 0; src.Len() > 0; {
		got, err := ring.Fill(io.LimitReader(src, 1+random.Int64N(2*ringWindow)))
		if err != nil || !bytes.HasPrefix(output[head:], got) {
			t.Fatalf("wrong bytes at %d: %v", head, err)
		}
		head += len(got)

		file, err := os.ReadFile(path)
		if err != nil || string(file[:headOffset]) != ringMagic || int(binary.LittleEndian.Uint64(file[headOffset:])) != head {
			t.Fatalf("wrong header at %d: %v", head, err)
		}
		data := file[ringHeader:]
		oldestFirst := append(bytes.Clone(data[head%ringSize:]), data[:head%ringSize]...)
		if bytes.Count(oldestFirst[:ringWindow], []byte{0}) != ringWindow ||
			!bytes.HasSuffix(oldestFirst, output[max(0, head-ringSize+ringWindow):head]) {
			t.Fatalf("wrong contents at %d", head)
		}
	}
	if err := ring.Remove(); err != nil {
		t.Fatal(err)
	}
}
