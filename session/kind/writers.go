package kind

import (
	"path/filepath"
	"slices"
	"time"

	"tiller/ptyio"
)

// Writers are the live processes that use a store.
type Writers []writer

type writer struct {
	pid int
	ids []string // of the conversations that it has open
	// An agent that leaves no trace may be in any conversation of its directory that has changed since it began.
	dir   string
	since time.Time
}

// Writers looks at all processes. Of one that is accounted for, the caller knows more than its command line and directory tell.
func (s Store) Writers(accounted func(getenv func(string) string) bool) (all Writers) {
	t := transcriptsOf(s.Kind)
	for _, p := range ptyio.Everyone() {
		if Writer(p.Argv) != s.Kind {
			continue
		}
		dir, getenv := p.Dir(), p.Getenv()
		if own, known := StoreOf(s.Kind, dir, getenv); known && !sameFile(own.Home, s.Home) {
			continue
		}
		w := writer{pid: p.PID}
		if t.held != nil {
			w.ids = t.held(p)
		} else if id := s.Linked(p).ID; id != "" {
			w.ids = []string{id}
		}
		if len(w.ids) == 0 && !accounted(getenv) {
			w.ids = []string{NamedIn(p.Argv)}
			if t.link == nil {
				w.dir, w.since = dir, p.StartTime()
			}
		}
		all = append(all, w)
	}
	return all
}

// Of returns the pid of a process that has a conversation open or may have, or 0.
func (all Writers) Of(e Earlier) int {
	for _, w := range all {
		if slices.Contains(w.ids, e.ID) || w.dir != "" && e.Updated.After(w.since) && sameFile(w.dir, e.Dir) {
			return w.pid
		}
	}
	return 0
}

func sameFile(a, b string) bool {
	realA, errA := filepath.EvalSymlinks(a)
	realB, errB := filepath.EvalSymlinks(b)
	return a == b || errA == nil && errB == nil && realA == realB
}
