package record

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tiller/config"
)

const (
	maxSegment = 4 << 20 // bytes, compressed
	// The budget is checked each time that this share of it has been written.
	budgetSteps = 16
	// warnGap keeps a full disk from being reported by every agent at every try.
	warnGap = 10 * time.Minute
)

// Store is a workspace's recordings, and their budget.
type Store struct {
	Dir    string
	Limits func() config.Recording
	Live   func(agentID string) bool // its newest segment is in use
	Warn   func(error)

	unchecked atomic.Int64 // bytes written since the last Prune
	writers   atomic.Int64 // the live agents at the last Prune
	warnedAt  atomic.Int64
	pruning   sync.Mutex
}

// segmentSize leaves half of the budget to old segments, as those in use cannot be deleted.
func (s *Store) segmentSize() int64 {
	return min(maxSegment, int64(s.Limits().MaxSize)/max(budgetSteps, 2*s.writers.Load()))
}

func (s *Store) grew(bytes int) {
	if s.unchecked.Add(int64(bytes)) > int64(s.Limits().MaxSize)/budgetSteps {
		s.unchecked.Store(0)
		go s.Prune()
	}
}

func (s *Store) failed(err error) {
	if now, last := time.Now().UnixNano(), s.warnedAt.Load(); now-last > int64(warnGap) && s.warnedAt.CompareAndSwap(last, now) {
		s.Warn(err)
	}
}

// Folder returns where an agent's recording is kept.
func (s *Store) Folder(agentID string) string { return filepath.Join(s.Dir, agentID) }

// List returns the recordings, the one that began last first.
func (s *Store) List() (list []Recording) {
	entries, _ := os.ReadDir(s.Dir) // it is made by the first recording
	for _, e := range entries {
		r := Open(s.Folder(e.Name()))
		data, err := os.ReadFile(filepath.Join(s.Folder(e.Name()), metaName))
		if err == nil && json.Unmarshal(data, &r.Meta) == nil && len(r.Segments) > 0 {
			list = append(list, r)
		}
	}
	slices.SortFunc(list, func(a, b Recording) int { return b.Segments[0].Start.Compare(a.Segments[0].Start) })
	return list
}

// holding is one agent's segments that may be deleted, oldest first, and the size of all that it has.
type holding struct {
	segments []Segment
	size     int64
}

func (h *holding) deleteOldest() (freed int64) {
	oldest := h.segments[0]
	os.Remove(oldest.Path)
	os.Remove(oldest.Sidecar())
	h.segments, h.size = h.segments[1:], h.size-oldest.footprint
	return oldest.footprint
}

// Prune deletes what is too old and then, while over the size limit, the oldest
// of whoever has most. So one flood cannot push out the other agents' past.
func (s *Store) Prune() {
	s.pruning.Lock()
	defer s.pruning.Unlock()
	var (
		holdings       []*holding
		total, writers int64
	)
	limits := s.Limits()
	entries, _ := os.ReadDir(s.Dir)
	for _, e := range entries {
		h, live := &holding{segments: segmentsIn(s.Folder(e.Name()))}, s.Live(e.Name())
		for i := range h.segments {
			h.size += h.segments[i].measure()
		}
		if live {
			writers++
			h.segments = h.segments[:max(0, len(h.segments)-1)]
		} else {
			defer s.removeIfEmpty(e.Name())
		}
		for len(h.segments) > 0 && time.Since(h.segments[0].written) > time.Duration(limits.MaxAge) {
			h.deleteOldest()
		}
		holdings, total = append(holdings, h), total+h.size
	}
	s.writers.Store(writers)
	for total > int64(limits.MaxSize) {
		if holdings = slices.DeleteFunc(holdings, func(h *holding) bool { return len(h.segments) == 0 }); len(holdings) == 0 {
			return
		}
		total -= slices.MaxFunc(holdings, func(a, b *holding) int { return cmp.Compare(a.size, b.size) }).deleteOldest()
	}
}

func (s *Store) removeIfEmpty(agentID string) {
	if len(segmentsIn(s.Folder(agentID))) == 0 && !s.Live(agentID) {
		os.Remove(filepath.Join(s.Folder(agentID), metaName))
		os.Remove(s.Folder(agentID))
	}
}
