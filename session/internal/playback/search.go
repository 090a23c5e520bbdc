package playback

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/minio/minlz"

	"tiller/session/record"
)

// A segment's sidecar keeps the lines that it showed, so that it is played only once. It
// is this magic and then parts: a partHeader, and compressed lines, each its
// time as eight bytes and its text up to a line feed. It can always be made again.
const sidecarMagic = "tillerT\x01"

type partHeader struct {
	Until  int64 // the time of the keyframe that follows, or wholeSegment
	Length uint32
}

const (
	wholeSegment = math.MaxInt64
	maxPart      = 2 * minlz.MaxBlockSize // bytes; a part has the text of about half a megabyte of output
)

// Query is what to search for.
type Query struct {
	Pattern *regexp.Regexp
	Since   time.Time
	Limit   int
}

// Search returns the newest matches in a recording, oldest first. No two may
// run on one recording at once.
func Search(ctx context.Context, r record.Recording, q Query) (found []Line) {
	for i, s := range slices.Backward(r.Segments) {
		var matches []Line
		eachLine(ctx, s, i == 0, i < len(r.Segments)-1, func(part []byte) {
			matches = q.match(matches, part)
			matches = matches[max(0, len(matches)-q.Limit):]
		})
		if found = append(matches, found...); len(found) >= q.Limit || s.Start.Before(q.Since) || ctx.Err() != nil {
			break
		}
	}
	return found
}

func (q Query) match(matches []Line, part []byte) []Line {
	for len(part) > 8 {
		text, rest, _ := bytes.Cut(part[8:], []byte{'\n'})
		if q.Pattern.Match(text) {
			if at := time.UnixMicro(int64(binary.LittleEndian.Uint64(part))).UTC(); !at.Before(q.Since) {
				matches = append(matches, Line{At: at, Text: string(text)})
			}
		}
		part = rest
	}
	return matches
}

func encodeLines(lines []Line) (part []byte) {
	for _, l := range lines {
		part = append(append(binary.LittleEndian.AppendUint64(part, uint64(l.At.UnixMicro())), l.Text...), '\n')
	}
	return part
}

// eachLine gives a segment's lines a part at a time, from its sidecar as far as that goes.
func eachLine(ctx context.Context, s record.Segment, first, closed bool, each func(part []byte)) {
	var (
		until int64
		keep  = io.Discard // on a full disk, a search is only slower
	)
	if f, err := os.OpenFile(s.Sidecar(), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		defer f.Close()
		if until, err = readSidecar(f, each); err == nil {
			keep = f
		}
	}
	if until == wholeSegment {
		return
	}
	var t lineReader
	finish := func(until int64) {
		part := encodeLines(t.take())
		if each(part); until != 0 {
			packed, tooLarge := minlz.Encode(nil, part, minlz.LevelFastest)
			head, _ := binary.Append(nil, binary.LittleEndian, partHeader{until, uint32(len(packed))}) // its size is fixed
			if tooLarge != nil {
				keep = io.Discard
			} else if _, err := keep.Write(append(head, packed...)); err != nil {
				keep = io.Discard
			}
		}
	}
	for e := range (record.Recording{Segments: []record.Segment{s}}).From(time.UnixMicro(until)) {
		switch {
		case ctx.Err() != nil:
			return
		case e.Kind != record.Keyframe:
			t.play(e)
		case t.screen == nil:
			t.begin(e, until != 0 || !first)
		default:
			finish(e.Time.UnixMicro())
			t.begin(e, true)
		}
	}
	if closed {
		finish(wholeSegment)
	} else {
		finish(0)
	}
}

// readSidecar leaves the file ready for the next part.
func readSidecar(f *os.File, each func(part []byte)) (until int64, err error) {
	r, magic := bufio.NewReader(f), make([]byte, len(sidecarMagic))
	if _, err := io.ReadFull(r, magic); err != nil || string(magic) != sidecarMagic {
		if err = f.Truncate(0); err == nil {
			_, err = f.WriteString(sidecarMagic)
		}
		return 0, err
	}
	for whole := int64(len(magic)); ; {
		var h partHeader
		if binary.Read(r, binary.LittleEndian, &h) != nil || h.Length > maxPart {
			return until, f.Truncate(whole)
		}
		packed := make([]byte, h.Length)
		_, err := io.ReadFull(r, packed)
		part, damaged := minlz.Decode(nil, packed)
		if err != nil || damaged != nil {
			return until, f.Truncate(whole)
		}
		each(part)
		until, whole = h.Until, whole+int64(binary.Size(h)+len(packed))
	}
}
