// Package lines reads requests that come a line each.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"tiller/config/plain"
)

// Read yields each line that is not blank, without a byte order mark. A line
// over the limit is yielded as nil, as soon as that is known, and passed over.
// A line is valid only until the next.
func Read(r io.Reader, limit int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var (
			start    []byte // of a line that is longer than the buffer
			skipping bool
		)
		for buffered := bufio.NewReader(r); ; {
			line, err := buffered.ReadSlice('\n')
			more := errors.Is(err, bufio.ErrBufferFull)
			switch {
			case skipping:
			case len(start)+len(line) > limit:
				if start, skipping = nil, true; !yield(nil) {
					return
				}
			case more:
				start = append(start, line...)
			case err == nil || errors.Is(err, io.EOF):
				if start != nil {
					line, start = append(start, line...), nil
				}
				if line = bytes.TrimSpace(plain.TrimBOM(line)); len(line) > 0 && !yield(line) {
					return
				}
			}
			if skipping = skipping && more; err != nil && !more {
				return
			}
		}
	}
}
