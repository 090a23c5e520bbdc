package record

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"tiller/config"
)

func TestManyLiveAgentsKeepToTheBudgetTogether(t *testing.T) {
	const agents, budget, piece = 40, 8 << 20, 16 << 10
	limits := config.Defaults().Recording
	limits.MaxSize = budget
	store := &Store{Dir: t.TempDir(), Limits: func() config.Recording { return limits }, Live: func(string) bool { return true }}
	nothing, noise := func() []byte { return nil }, make([]byte, piece)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	var writers []*Writer
	for i := range agents {
		w := NewWriter(Options{Archive: store.Folder(strconv.Itoa(i)), Journal: t.TempDir(), Store: store, Time: time.Now().Add})
		w.Keyframe(0, nothing, nothing)
		writers = append(writers, w)
	}
	for step := range 2 * budget / agents / piece {
		now := time.Duration(step+1) * time.Second
		for _, w := range writers {
			w.Add(Output, now, noise)
			if due, _ := w.Due(now); due {
				w.Keyframe(now, nothing, nothing)
			}
			w.Sync(time.Minute)
		}
		store.Prune()
		var total int64
		for i := range agents {
			for _, segment := range segmentsIn(store.Folder(strconv.Itoa(i))) {
				total += segment.measure()
			}
		}
		if total > budget {
			t.Fatalf("after %d pieces each they hold %d bytes", step+1, total)
		}
	}
}

func TestAQuietAgentsOldOutputGoesWithTheAgeLimit(t *testing.T) {
	limits := config.Defaults().Recording
	limits.MaxAge = config.Duration(200 * time.Millisecond)
	store := &Store{Dir: t.TempDir(), Limits: func() config.Recording { return limits }, Live: func(string) bool { return true }}
	w := NewWriter(Options{Archive: store.Folder("a"), Journal: t.TempDir(), Store: store, Time: time.Now().Add})
	nothing := func() []byte { return nil }
	w.Keyframe(0, nothing, nothing)
	w.Add(Output, 0, []byte("a secret"))
	w.Sync(time.Minute)
	kept := func() bool {
		return slices.ContainsFunc(slices.Collect(Open(store.Folder("a")).FromOffset(0)), func(e Entry) bool { return e.Kind == Output })
	}
	for began := time.Now(); kept(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 10*time.Second {
			t.Fatal("its output is still there")
		}
		if w.Aged() {
			w.Keyframe(time.Second, nothing, nothing)
			w.Sync(time.Minute)
		}
		store.Prune()
	}
	if left := segmentsIn(store.Folder("a")); len(left) != 1 || !w.needs.endsAt.IsZero() {
		t.Errorf("it has the segments %v, and would begin another at %v with nothing new", left, w.needs.endsAt)
	}
}
