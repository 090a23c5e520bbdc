package relay

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"tiller/session"
	"tiller/session/internal/steer"
	"tiller/session/rights"
	"tiller/session/wire"
)

const (
	// maxLetter leaves room in a prompt for the sender's name.
	maxLetter = wire.MaxPrompt - 4<<10
	// An agent may show a command, marker and all, before it runs it. So a
	// marker waits this long for its file, and the file must have been left alone for a moment.
	earlyLimit = 2 * time.Minute
	restTime   = 200 * time.Millisecond
	// retryPause is how often such a marker, or a message to a full queue, is tried.
	retryPause = 250 * time.Millisecond
	// staleAge is when a file that no marker has named is reported.
	staleAge = time.Minute
	// maxRemembered bounds the markers and the files that an outbox keeps track of.
	maxRemembered = 1024
)

// outbox is the folder from which an agent sends.
type outbox struct {
	mu      sync.Mutex
	dir     *os.Root
	file    fs.FileInfo // of dir
	marks   []mark      // in the order of their appearance
	working bool        // a goroutine is on them
	used    []string    // markers that have had a file
	told    []string    // the keys of files that the operator has been told of
}

type mark struct {
	id       string
	at       time.Time
	early    bool // it may wait for its file
	replayed bool // the last server has seen it
	tried    bool
}

func remember(list []string, item string) []string {
	return append(list[max(0, len(list)+1-maxRemembered):], item)
}

func (o *outbox) isAt(path string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.dir != nil && sameFile(path, o.file)
}

func (o *outbox) moveTo(dir *os.Root) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.dir != nil {
		_ = o.dir.Close()
	}
	if o.dir = dir; dir != nil {
		o.file, _ = dir.Stat(".") // without it, the folder is only opened again
	}
}

func (o *outbox) folder() *os.Root {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.dir
}

func (b *mailbox) mark(id string, replayed bool) {
	o := &b.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	o.marks = append(o.marks[max(0, len(o.marks)+1-maxRemembered):], mark{id: id, at: time.Now(), replayed: replayed, early: !replayed && !slices.Contains(o.used, id)})
	if !o.working {
		o.working = true
		go b.work()
	}
}

// work runs while there are markers to act on.
func (b *mailbox) work() {
	o := &b.outbox
	sender, err := b.agent()
	for {
		o.mu.Lock()
		marks := o.marks
		o.marks = nil
		o.mu.Unlock()
		var later []mark
		for _, m := range marks {
			if err == nil && !slices.ContainsFunc(later, func(l mark) bool { return l.id == m.id }) && b.try(sender, m) {
				m.tried = true
				later = append(later, m)
			}
		}
		o.mu.Lock()
		fresh := len(o.marks) > 0
		o.marks = append(later, o.marks...)
		o.working = len(o.marks) > 0
		if o.mu.Unlock(); !fresh && len(later) == 0 {
			return
		} else if !fresh {
			time.Sleep(retryPause)
		}
	}
}

// keyOf tells one file from the next of the same name, also for a later server.
func (b *mailbox) keyOf(info fs.FileInfo) string {
	var inode uint64
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		inode = stat.Ino
	}
	return fmt.Sprint(b.agentID, " ", info.Name(), " ", inode, info.Size(), info.ModTime().UnixNano())
}

// try sends a marker's file, and reports whether to try again.
func (b *mailbox) try(sender *session.Agent, m mark) (again bool) {
	o := &b.outbox
	if !o.isAt(b.outboxPath()) {
		b.office.tend(b) // the agent may have made the folder anew
	}
	dir := o.folder()
	if dir == nil {
		return false
	}
	info, err := dir.Lstat(m.id)
	if err != nil {
		info, err = dir.Lstat(m.id + ".json")
	}
	o.mu.Lock()
	waits := m.early && !slices.Contains(o.used, m.id) && time.Since(m.at) < earlyLimit
	o.mu.Unlock()
	if err != nil {
		return waits
	}
	switch age := time.Since(info.ModTime()); {
	case waits && (m.tried || info.Size() == 0) && age >= 0 && age < restTime:
		return true
	case m.replayed && !m.tried && age > staleAge:
		return false // it was refused then, and a release, say, must not strike long after
	}

	l, err := readLetter(dir, info)
	if err == nil {
		err = b.act(sender, l, b.keyOf(info))
	}
	o.mu.Lock()
	o.used = remember(o.used, m.id)
	o.mu.Unlock()
	if err != nil {
		b.report(sender, info, err.Error())
	} else if now, err := dir.Lstat(info.Name()); err == nil && b.keyOf(now) == b.keyOf(info) {
		_ = dir.Remove(info.Name()) // if it stays, its key keeps it from going twice
	}
	return errors.Is(err, steer.ErrQueueFull)
}

func readLetter(dir *os.Root, info fs.FileInfo) (letter, error) {
	notPlain := errors.New("it is a link or a special file, and only a plain file is read")
	if !info.Mode().IsRegular() {
		return letter{}, notPlain
	}
	f, err := dir.OpenFile(info.Name(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return letter{}, err
	}
	defer f.Close()
	if opened, err := f.Stat(); err != nil || !os.SameFile(info, opened) {
		return letter{}, notPlain
	}
	data, err := io.ReadAll(io.LimitReader(f, maxLetter+1))
	if err != nil {
		return letter{}, err
	} else if len(data) > maxLetter {
		return letter{}, fmt.Errorf("it is over the limit of %d KiB; send the path of a file instead", maxLetter>>10)
	}
	return parseLetter(data)
}

func (b *mailbox) act(sender *session.Agent, l letter, key string) error {
	ws, by := b.office.ws, rights.ActorFor(sender.Info()).Confine("")
	switch l.Kind {
	case kindSpawn:
		if !filepath.IsAbs(l.Cwd) {
			l.Cwd = filepath.Join(by.Dir, l.Cwd)
		}
		own := sender.Spec()
		_, err := ws.Spawn(by, wire.Spec{
			Name: l.Name, CLI: wire.Bytes(strings.ToLower(l.CLI)), Cwd: wire.Bytes(l.Cwd), Prompt: l.Body, Environ: own.Environ, Env: own.Env,
		})
		return err
	case kindRelease:
		a, err := findByName(ws, l.Name)
		if err != nil {
			return err
		}
		if err := ws.Rights.Check(by, rights.Oversee, a.Info()); err != nil {
			return err
		}
		return a.Audit.Do(by, "rm", "", func() error { return a.Remove() })
	default:
		_, err := Send(ws, by, wire.Message{To: l.To, Text: l.Body, ThreadID: l.Thread}, key)
		return err
	}
}

// report tells the operator, once for each file, why it is still there.
func (b *mailbox) report(sender *session.Agent, file fs.FileInfo, why string) {
	o, key := &b.outbox, b.keyOf(file)
	o.mu.Lock()
	known := slices.Contains(o.told, key)
	if !known {
		o.told = remember(o.told, key)
	}
	if o.mu.Unlock(); known {
		return
	}
	path := filepath.Join(b.outboxPath(), file.Name())
	text := fmt.Sprintf("%s: the outbox file %s was not sent: %s. It is kept as %s", sender.Info().Name, file.Name(), why, path)
	sender.Audit.Record(rights.ActorFor(sender.Info()), "outbox", path, "failed: "+why)
	b.office.ws.Events.Publish(wire.Event{Kind: wire.KindError, ID: b.agentID, Text: wire.Bytes(text)})
	b.office.ws.Events.Warn(b.agentID, text)
}

func (b *mailbox) reportStale() {
	dir := b.outbox.folder()
	if dir == nil {
		return
	}
	folder, err := dir.Open(".")
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(maxRemembered / 2) // an empty folder is an error
	for _, name := range names {
		info, err := dir.Lstat(name)
		if err != nil || name[0] == '.' || strings.HasSuffix(name, ".tmp") || time.Since(info.ModTime()) < staleAge {
			continue
		}
		if sender, err := b.agent(); err == nil {
			b.report(sender, info, "the agent has not printed ->relay-file:"+strings.TrimSuffix(name, ".json"))
		}
	}
}
