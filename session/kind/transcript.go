package kind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tiller/detect"
	"tiller/ptyio"
	"tiller/session/conversation"
)

// transcripts is where an agent keeps its conversations, and how they are read.
// Nothing in its store is ever written, and only conversations and pid files are opened.
type transcripts struct {
	// home returns the store of a process with these variables.
	home func(getenv func(string) string) string
	// link returns the conversation that a process is known to have open. It is nil for an agent that leaves no such trace.
	link func(home string, p ptyio.Process) Transcript
	// held returns all that a process has open. It is nil for an agent that has only one at a time.
	held func(p ptyio.Process) []string
	// find returns the path of a conversation, or "" until it has one.
	find func(home, id string) string
	// list returns the conversations that have changed since a time, without those of subagents.
	list func(ctx context.Context, home string, since time.Time, inDir func(string) bool) []Earlier
	// open returns a reader. With recent, it may leave out all but the latest turns.
	open func(t Transcript, recent bool) Reader
	// leaving are the commands by which a user goes on to another conversation.
	leaving []string
	// hidesArguments says that its process writes its name over its command line as it starts.
	hidesArguments bool
}

// Transcript is one conversation in an agent's store.
type Transcript struct {
	ID   string `json:"id,omitempty"`
	Path string `json:"path,omitempty"` // empty until the agent has written something
}

// Earlier describes a stored conversation.
type Earlier struct {
	Transcript
	Title   string // the agent's own, or else the first prompt; empty if nothing was said in it
	Dir     string
	Updated time.Time
}

// Reader follows a transcript, with those of its subagents. It is not safe for concurrent use.
type Reader interface {
	// Read tells what has been added since the last call. It keeps no file open.
	Read(ctx context.Context, tell func(conversation.Event)) error
}

// ErrRewritten says that what a Reader has told is no longer in the transcript, and that it needs a new one.
var ErrRewritten = errors.New("the transcript has been rewritten")

// Store is where one agent program keeps its conversations.
type Store struct {
	Kind string `json:"kind"`
	Home string `json:"home"`
}

func transcriptsOf(name string) *transcripts {
	for _, k := range kinds {
		if k.Name == name {
			return k.transcripts
		}
	}
	return nil
}

// Transcribed returns the kinds whose transcripts can be read.
func Transcribed() (names []string) {
	for _, k := range kinds {
		if k.transcripts != nil {
			names = append(names, k.Name)
		}
	}
	return names
}

// Writer returns the kind that a process is, if its transcripts can be read, or else "".
func Writer(argv []string) string {
	if name := detect.Recognise(argv).Name; transcriptsOf(name) != nil {
		return name
	}
	return ""
}

// HidesArguments reports whether the process of a Writer does not show what it was started with.
func HidesArguments(kind string) bool {
	t := transcriptsOf(kind)
	return t != nil && t.hidesArguments
}

// StoreOf returns the store of an agent that runs in dir with these variables.
func StoreOf(kind, dir string, getenv func(string) string) (Store, bool) {
	t := transcriptsOf(kind)
	if t == nil {
		return Store{}, false
	}
	home := t.home(getenv)
	if home != "" && !filepath.IsAbs(home) {
		home = filepath.Join(dir, home)
	}
	return Store{Kind: kind, Home: home}, filepath.IsAbs(home)
}

// underHome returns "" for a process that has no home, or whose variables cannot be seen.
func underHome(getenv func(string) string, name string) string {
	if getenv("HOME") == "" {
		return ""
	}
	return filepath.Join(getenv("HOME"), name)
}

// Valid reports whether the other methods may be used, as for a Store that was saved.
func (s Store) Valid() bool { return transcriptsOf(s.Kind) != nil }

// Linked returns the conversation that a process is known to have open. Its ID is empty if none is.
func (s Store) Linked(p ptyio.Process) Transcript {
	link := transcriptsOf(s.Kind).link
	if link == nil {
		return Transcript{}
	}
	if t := link(s.Home, p); ValidID(t.ID) {
		return t
	}
	return Transcript{}
}

// Find returns the path of a conversation, or "" if it has none yet.
func (s Store) Find(id string) string {
	if !ValidID(id) {
		return ""
	}
	return transcriptsOf(s.Kind).find(s.Home, id)
}

// List returns the conversations that have changed since a time, in the directories that inDir accepts, the latest first.
func (s Store) List(ctx context.Context, since time.Time, inDir func(dir string) bool) []Earlier {
	list := transcriptsOf(s.Kind).list(ctx, s.Home, since, inDir)
	list = slices.DeleteFunc(list, func(e Earlier) bool { return !ValidID(e.ID) })
	slices.SortFunc(list, func(a, b Earlier) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID)) })
	return list
}

// Open returns a reader of a whole conversation.
func (s Store) Open(t Transcript) Reader { return transcriptsOf(s.Kind).open(t, false) }

// OpenRecent is Open for a caller that needs only the latest turns.
func (s Store) OpenRecent(t Transcript) Reader { return transcriptsOf(s.Kind).open(t, true) }

// Leaves reports whether a line that was entered takes the agent to another conversation.
func (s Store) Leaves(line string) bool {
	word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return slices.Contains(transcriptsOf(s.Kind).leaving, word)
}

// Resumes reports whether an id has the form of the agent's own, which it takes for nothing else.
func (s Store) Resumes(id string) bool {
	return slices.ContainsFunc(kinds, func(k *Kind) bool { return k.Name == s.Kind && k.conversations.isID(id) })
}

// Lost reports whether a conversation that was once stored is there no longer.
func (s Store) Lost(t Transcript) bool {
	if t.Path == "" || s.Find(t.ID) != "" {
		return false
	}
	_, err := os.Stat(t.Path + ".zst") // as Codex packs an old one
	return err != nil
}

// OpenFile returns a reader of a transcript that a user has named. In a
// database of many conversations, an empty id stands for the latest.
func OpenFile(kind, path, id string) (Reader, error) {
	t := transcriptsOf(kind)
	if t == nil {
		return nil, fmt.Errorf("the transcripts of %.80q cannot be read; those of %s can", kind, strings.Join(Transcribed(), ", "))
	}
	return t.open(Transcript{ID: id, Path: path}, false), nil
}
