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
	ring, err := CreateRing(path, 0)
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
	ring.Remove()
}

func TestAnotherProcessFindsAReadThatWasNeverCounted(t *testing.T) {
	path, base := filepath.Join(t.TempDir(), "ring"), int64(5*ringSize-3)
	ring, err := CreateRing(path, base)
	if err != nil {
		t.Fatal(err)
	}
	defer ring.Remove()
	for src := bytes.NewReader([]byte("counted ")); src.Len() > 0; {
		_, _ = ring.Fill(src)
	}
	copy(ring.window(), "and\x00not") // the kernel has written it, and then the reader was killed

	next, err := OpenRing(path)
	if err != nil {
		t.Fatal(err)
	}
	defer next.Remove()
	if old, from := next.Since(0); string(old) != "counted " || from != base {
		t.Errorf("got %q from %d, want all that was counted, from %d", old, from, base)
	}
	if got := next.Salvage(); string(got) != "and\x00not" {
		t.Errorf("salvaged %q", got)
	}
	if all, _ := next.Since(base + 1); string(all) != "ounted and\x00not" || len(next.Salvage()) > 0 {
		t.Errorf("afterwards it holds %q", all)
	}
}
