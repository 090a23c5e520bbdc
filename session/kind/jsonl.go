package kind

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"tiller/config/plain"
	"tiller/session/conversation"
)

const (
	// maxLine is the longest record that is read, in bytes. Longer ones hold pictures.
	maxLine = 8 << 20
	// recentBytes is how much of a file's end has its latest turns, and headBytes how much of its start describes it.
	recentBytes, headBytes = 4 << 20, 1 << 20
	// maxSubagents is how many of one conversation's are followed.
	maxSubagents = 1000
)

// lineParser reads the records of one file. What it does not know, it passes over.
type lineParser interface {
	parse(line []byte, out *emitter)
	// subagents returns the paths of the transcripts of those that the agent has started, by their ids.
	subagents(path string) map[string]string
}

// alone is for the parser of an agent that keeps no files for subagents.
type alone struct{}

func (alone) subagents(string) map[string]string { return nil }

// emitter gives events their time and their subagent.
type emitter struct {
	tell     func(conversation.Event)
	subagent string
	now      time.Time
	// held is an event that the next record may show to be wrong. It is told before any other, or at the file's end.
	held *conversation.Event
}

// at takes a record's time. One that has none keeps that of the last.
func (o *emitter) at(timestamp string) {
	if t, err := time.Parse(time.RFC3339Nano, timestamp); err == nil {
		o.now = t
	}
}

func (o *emitter) emit(e conversation.Event) {
	o.hold(e)
	o.release()
}

func (o *emitter) hold(e conversation.Event) {
	o.release()
	e.At, e.Subagent = o.now, cmp.Or(o.subagent, e.Subagent)
	o.held = &e
}

func (o *emitter) release() {
	if e := o.held; e != nil {
		o.held = nil
		o.tell(*e)
	}
}

// withdraw drops a held event of a kind.
func (o *emitter) withdraw(kind conversation.Kind) {
	if o.held != nil && o.held.Kind == kind {
		o.held = nil
	}
}

func (o *emitter) state(facts conversation.Facts) {
	o.emit(conversation.Event{Kind: conversation.Stated, Facts: facts})
}

func (o *emitter) compacted() {
	o.emit(conversation.Event{Kind: conversation.Noted, Text: "compacted"})
	o.state(conversation.Facts{Compacted: true})
}

func ended(outcome conversation.Outcome, text string) conversation.Event {
	return conversation.Event{Kind: conversation.Ended, Outcome: outcome, Text: text}
}

// decode fills in what it can: a field that has changed its type spoils no other.
func decode[T any](data []byte, record *T) bool {
	err := json.Unmarshal(data, record)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// lineFile is a file of JSON lines that only grows.
type lineFile struct {
	path   string
	parser lineParser
	out    emitter
	offset int64       // of the first line that has not been read
	seen   fs.FileInfo // as of the last whole reading
}

// openRegular never waits, as opening a pipe would.
func openRegular(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// read tells of the lines that have been added, as far as limit bytes go if it is not 0.
func (f *lineFile) read(ctx context.Context, limit int64, tell func(conversation.Event)) error {
	if info, err := os.Stat(f.path); err == nil && f.seen != nil {
		if !os.SameFile(info, f.seen) || info.Size() < f.seen.Size() {
			return ErrRewritten
		}
		if info.Size() == f.seen.Size() {
			return nil
		}
	}
	file, info, err := openRegular(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	f.out.tell = tell
	lines := bufio.NewReaderSize(io.NewSectionReader(file, f.offset, cmp.Or(limit, info.Size()-f.offset)), 64<<10)
	var line []byte
	for ctx.Err() == nil {
		var length int
		line, length, err = nextLine(lines, line[:0])
		// A line without its end is still being written, unless it is whole as it stands.
		if err == nil || json.Valid(line) {
			f.offset += int64(length)
			f.parser.parse(plain.TrimBOM(line), &f.out)
		}
		if errors.Is(err, io.EOF) {
			f.out.release()
			f.seen = info
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// nextLine returns the start of a line that is over the limit, which is then no JSON.
func nextLine(r *bufio.Reader, buffer []byte) (line []byte, length int, err error) {
	for {
		part, err := r.ReadSlice('\n')
		length += len(part)
		if length <= maxLine {
			buffer = append(buffer, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return buffer, length, err
		}
	}
}

// lineReader is the Reader of an agent that keeps a file for itself and one for each subagent.
type lineReader struct {
	newParser func() lineParser
	recent    bool
	files     []*lineFile // its own first
	followed  map[string]bool
}

// lineTranscripts returns the open of such an agent.
func lineTranscripts(newParser func() lineParser) func(Transcript, bool) Reader {
	return func(t Transcript, recent bool) Reader {
		own := &lineFile{path: t.Path, parser: newParser()}
		if info, err := os.Stat(t.Path); err == nil && recent {
			own.offset = max(0, info.Size()-recentBytes)
		}
		return &lineReader{newParser: newParser, recent: recent, files: []*lineFile{own}, followed: map[string]bool{t.Path: true}}
	}
}

func (r *lineReader) Read(ctx context.Context, tell func(conversation.Event)) error {
	for i := 0; i < len(r.files); i++ {
		f := r.files[i]
		err := f.read(ctx, 0, tell)
		if i == 0 && (err != nil || r.recent) { // a subagent's that cannot be read costs only its own steps
			return err
		}
		found := f.parser.subagents(f.path)
		for _, id := range slices.Sorted(maps.Keys(found)) {
			if path := found[id]; !r.followed[path] && len(r.files) <= maxSubagents {
				r.followed[path] = true
				r.files = append(r.files, &lineFile{path: path, parser: r.newParser(), out: emitter{subagent: id}})
			}
		}
	}
	return ctx.Err()
}

// glob is filepath.Glob in a folder whose own name is no pattern.
func glob(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // only a malformed pattern fails
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

// describeFiles reads the start of each file that has changed since a time. It leaves the ids to its caller.
func describeFiles(ctx context.Context, paths []string, since time.Time, inDir func(string) bool, newParser func() lineParser) (list []Earlier) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || info.ModTime().Before(since) {
			continue
		}
		e, prompt := Earlier{Transcript: Transcript{Path: path}, Updated: info.ModTime()}, ""
		reading, stop := context.WithCancel(ctx)
		file := lineFile{path: path, parser: newParser()}
		_ = file.read(reading, headBytes, func(event conversation.Event) { // what cannot be read has no title
			e.Dir, e.Title = cmp.Or(e.Dir, event.Facts.Dir), cmp.Or(event.Facts.Title, e.Title)
			if event.Kind == conversation.Prompted {
				prompt = cmp.Or(prompt, event.Text)
			}
			if e.Dir != "" && !inDir(e.Dir) {
				stop()
			}
		})
		if reading.Err() == nil {
			e.Title = conversation.Headline(cmp.Or(e.Title, prompt))
			list = append(list, e)
		}
		stop()
	}
	return list
}

// readHeader decodes a file's first record, which may take several lines.
func readHeader[T any](path string) (header T) {
	file, _, err := openRegular(path)
	if err != nil {
		return header
	}
	defer file.Close()
	_ = json.NewDecoder(io.LimitReader(file, headBytes)).Decode(&header) // what cannot be read stays empty
	return header
}

// told remembers the latest things that a reader has told of, for formats that repeat them.
type told struct{ newer, older map[string]bool }

// first reports whether this is the first time.
func (t *told) first(key string) bool {
	const generation = 512
	if t.newer[key] || t.older[key] {
		return false
	}
	if t.newer == nil || len(t.newer) == generation {
		t.older, t.newer = t.newer, map[string]bool{}
	}
	t.newer[key] = true
	return true
}
