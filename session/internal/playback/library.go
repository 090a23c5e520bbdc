package playback

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"tiller/config"
	"tiller/config/plain"
	"tiller/ptyio/screen"
	"tiller/session/record"
	"tiller/session/watch"
	"tiller/session/wire"
)

const (
	defaultMatches, maxMatches = 1000, 100_000
	// pageBytes is about how much of a recording one request returns.
	pageBytes = 1 << 20
)

// Panes is the workspace whose recordings a Library has.
type Panes interface {
	All() []*wire.Agent
	Select(wire.List) ([]wire.Agent, error)
	// Synced returns an agent once its recording holds all that it has written, or nil if there is none.
	Synced(wire.Target) *wire.Agent
	Limits() config.Recording
	Warn(text string)
}

// Library answers requests about a workspace's recordings.
type Library struct {
	Store     *record.Store
	paths     config.Workspace
	panes     Panes
	searching sync.Mutex // one search takes every processor
}

// NewLibrary returns a workspace's.
func NewLibrary(paths config.Workspace, panes Panes) *Library {
	return &Library{paths: paths, panes: panes, Store: &record.Store{
		Dir: paths.Recordings(), Limits: panes.Limits,
		Live: func(id string) bool {
			return slices.ContainsFunc(panes.All(), func(a *wire.Agent) bool { return a.ID == id && a.State != wire.Exited })
		},
		Warn: func(err error) {
			panes.Warn(fmt.Sprintf("recording has stopped: %v. The agents go on, and it starts again once there is room", err))
		},
	}}
}

// Output is a hub.Past.
func (b *Library) Output(agentID string, from int64) iter.Seq2[[]byte, int64] {
	return func(yield func([]byte, int64) bool) {
		b.panes.Synced(wire.Target{ID: agentID})
		for e := range record.Open(b.Store.Folder(agentID), b.paths.Journal(agentID)).FromOffset(from) {
			if e.Kind == record.Output && e.End > from && !yield(e.Data, e.End) {
				return
			}
		}
	}
}

// End returns how much an agent's recording holds, and the time of its last entry.
func (b *Library) End(agentID string) (offset int64, last time.Time) {
	for e := range record.Open(b.Store.Folder(agentID)).From(time.Now().AddDate(1, 0, 0)) {
		offset, last = e.End, e.Time
	}
	return offset, last
}

// recording finds the recording of an agent, which may have been removed.
func (b *Library) recording(t wire.Target) (record.Recording, error) {
	if a := b.panes.Synced(t); a != nil {
		r := record.Open(b.Store.Folder(a.ID))
		r.Meta = record.Meta{ID: a.ID, Name: a.Name, Argv: a.Argv}
		if len(r.Segments) == 0 {
			return r, wire.Errorf(wire.CodeRefused, "%s has no recording; see enabled, max_size and max_age under [recording] in the settings", r.Meta.Name)
		}
		return r, nil
	}
	var names []string
	for _, r := range b.Store.List() {
		if r.Meta.ID == t.ID || t.ID == "" && (r.Meta.Name == t.Name || r.Meta.ID == t.Name) {
			return r, nil
		}
		names = append(names, r.Meta.Name)
	}
	return record.Recording{}, wire.Errorf(wire.CodeNotFound, "no agent named %.80q has a recording in workspace %s%s",
		cmp.Or(t.Name, t.ID), b.paths.ID(), plain.Suggest(t.Name, names, "`tiller ls` lists the agents"))
}

// Timeline returns the extent and the marks of a recording.
func (b *Library) Timeline(t wire.Target) (wire.Timeline, error) {
	r, err := b.recording(t)
	if err != nil {
		return wire.Timeline{}, err
	}
	marks, end := r.Outline()
	line := wire.Timeline{ID: r.Meta.ID, Name: r.Meta.Name, Argv: r.Meta.Argv, Start: r.Segments[0].Start, End: end, Marks: []wire.Mark{}}
	for _, e := range marks {
		var m wire.Mark
		if json.Unmarshal(e.Data, &m) == nil {
			m.At = e.Time
			line.Marks = append(line.Marks, m)
		}
	}
	return line, nil
}

func screenOf(s *screen.Screen) wire.Screen {
	terminal, lines := watch.TerminalOf(s)
	out := wire.Screen{Terminal: terminal}
	for _, l := range lines {
		out.Lines = append(out.Lines, watch.RowOf(l))
	}
	return out
}

// Moment returns a screen as it was.
func (b *Library) Moment(req wire.Rewind) (wire.Moment, error) {
	r, err := b.recording(req.Target)
	if err != nil {
		return wire.Moment{}, err
	}
	m := At(r, req.At, req.Line)
	if m.Screen == nil {
		return wire.Moment{}, wire.Errorf(wire.CodeFailed, "the recording of %s is damaged at that time, or is a later tiller's; try another time", r.Meta.Name)
	}
	return wire.Moment{Screen: screenOf(m.Screen), Before: m.Before, After: m.After}, nil
}

// Page returns the next part of a recording.
func (b *Library) Page(req wire.ReadPage) (wire.Page, error) {
	r, err := b.recording(req.Target)
	if err != nil {
		return wire.Page{}, err
	}
	page, size := wire.Page{Entries: []wire.Entry{}, Last: req.After}, 0
	var clock time.Duration
	end := int64(-1)
	for e := range r.From(req.After) {
		// A keyframe is news only at the start, after a gap, and where a new run begins.
		entry, broken := wire.Entry{At: e.Time, ClockUS: e.Clock.Microseconds()}, e.End != end || e.Clock < clock
		clock, end = e.Clock, e.End
		if !e.Time.After(req.After) {
			continue
		}
		switch e.Kind {
		case record.Output:
			entry.Output = e.Data
		case record.Resize:
			entry.Cols, entry.Rows = e.Size()
		case record.Observation:
			entry.Observed = string(e.Data)
		case record.Mark:
			_ = json.Unmarshal(e.Data, &entry.Mark) // a damaged one leaves an empty entry
		case record.Keyframe:
			if s, err := screen.Restore(screen.Options{}, e.Data); broken && err == nil {
				entry.Screen = new(screenOf(s))
			}
		default:
		}
		page.Entries, page.Last, size = append(page.Entries, entry), e.Time, size+len(e.Data)
		if size >= pageBytes {
			page.More = true
			break
		}
	}
	return page, nil
}

// searched returns the recordings that a selector picks. A name may be of removed agents.
func (b *Library) searched(selector string) ([]record.Recording, error) {
	live, err := b.panes.Select(wire.List{Select: selector})
	if err != nil {
		return nil, err
	}
	for _, info := range live {
		b.panes.Synced(wire.Target{ID: info.ID})
	}
	list, terms := b.Store.List(), strings.FieldsFunc(selector, func(r rune) bool { return r == ',' || r == ' ' })
	if len(list) == 0 && !b.panes.Limits().Enabled {
		return nil, wire.Errorf(wire.CodeRefused, "there is nothing to search, as recording is off; set enabled = true under [recording] in the settings")
	}
	if len(terms) == 0 || slices.Contains(terms, "all") {
		return list, nil
	}
	for _, term := range terms {
		if _, err := b.recording(wire.Target{Name: term}); err != nil && !strings.Contains(term, ":") {
			return nil, err
		}
	}
	return slices.DeleteFunc(list, func(r record.Recording) bool {
		return !slices.Contains(terms, r.Meta.Name) && !slices.ContainsFunc(live, func(a wire.Agent) bool { return a.ID == r.Meta.ID })
	}), nil
}

// Search looks through all that agents have shown.
func (b *Library) Search(ctx context.Context, req wire.Search) (wire.Matches, error) {
	pattern, err := regexp.Compile(req.Pattern)
	if err != nil {
		return wire.Matches{}, wire.Errorf(wire.CodeBadRequest, "the pattern is not a regular expression: %v", err)
	}
	limit := cmp.Or(req.Limit, defaultMatches)
	if limit < 0 || limit > maxMatches {
		return wire.Matches{}, wire.Errorf(wire.CodeBadRequest, "the limit must be between 1 and %d matches", maxMatches)
	}
	list, err := b.searched(req.Select)
	if err != nil {
		return wire.Matches{}, err
	}
	b.searching.Lock()
	defer b.searching.Unlock()
	var group sync.WaitGroup
	found, slots := make([][]Line, len(list)), make(chan struct{}, runtime.NumCPU())
	for i, r := range list {
		slots <- struct{}{}
		group.Go(func() {
			found[i] = Search(ctx, r, Query{Pattern: pattern, Since: req.Since, Limit: limit + 1})
			<-slots
		})
	}
	group.Wait()
	matches := []wire.Match{}
	for i, r := range list {
		for _, l := range found[i] {
			matches = append(matches, wire.Match{ID: r.Meta.ID, Name: r.Meta.Name, At: l.At, Line: l.Text})
		}
	}
	slices.SortStableFunc(matches, func(a, b wire.Match) int { return a.At.Compare(b.At) })
	return wire.Matches{Matches: matches[max(0, len(matches)-limit):], More: len(matches) > limit}, ctx.Err()
}
