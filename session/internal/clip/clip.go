// Package clip keeps the two ends of a command's output, however long that is.
package clip

// Buffer keeps so many bytes from the start and from the end of what is written to it.
type Buffer struct {
	Head, Tail int

	head, tail []byte
	total      int
}

// Write never fails.
func (b *Buffer) Write(p []byte) (int, error) {
	b.total += len(p)
	room := min(len(p), b.Head-len(b.head))
	b.head, b.tail = append(b.head, p[:room]...), append(b.tail, p[room:]...)
	if len(b.tail) > 2*b.Tail { // not at each write, which would copy it all each time
		b.tail = b.tail[:copy(b.tail, b.tail[len(b.tail)-b.Tail:])]
	}
	return len(p), nil
}

// Ends returns what is kept, and how many bytes between the two are not.
func (b *Buffer) Ends() (head, tail string, dropped int) {
	head, tail = string(b.head), string(b.tail[max(0, len(b.tail)-b.Tail):])
	return head, tail, b.total - len(head) - len(tail)
}
