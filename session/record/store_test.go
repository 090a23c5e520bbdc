package record

import (
	"math/rand/v2"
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
