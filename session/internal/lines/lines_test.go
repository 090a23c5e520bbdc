package lines

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"tiller/config/plain"
)

func FuzzReadAgreesWithSplitting(f *testing.F) {
	f.Add([]byte("a\n\n \r\n\ufeffb\r\nlast"), uint16(100))
	f.Add([]byte(strings.Repeat("x", 9000)+"\nshort\n"+strings.Repeat("y", 5000)+"\n"), uint16(6000))
	f.Fuzz(func(t *testing.T, data []byte, limit uint16) {
		var got, want []string
		for line := range bytes.Lines(data) {
			if len(line) > int(limit) {
				want = append(want, "")
			} else if line = bytes.TrimSpace(plain.TrimBOM(line)); len(line) > 0 {
				want = append(want, string(line))
			}
		}
		for line := range Read(iotest.HalfReader(bytes.NewReader(data)), int(limit)) {
			got = append(got, string(line))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %.200q, want %.200q", got, want)
		}
	})
}
