package watch_test

import (
	"testing"

	"tiller/detect"
	"tiller/session/watch"
)

func TestARecalledLoopLastsThroughAHangAndEndsWithProgress(t *testing.T) {
	p := newPane(t, "bash", "job.sh")
	fail := func(i int) { p.print("%s ERROR connection refused (attempt %d)\n", p.clock(), i) }
	p.every(second/2, 20*second, fail).wantAlert(detect.ErrorLoop, "")
	var err error
	if p.watch, err = watch.Restore(watch.Options{}, p.now, p.watch.Checkpoint()()); err != nil {
		t.Fatal(err)
	}
	p.print("giving it one more try\n").wait(minute).wantAlert(detect.ErrorLoop, "")
	p.every(second, 5*second, func(i int) { p.print("compiled %s.go\n", name(i*31)) }).wantCleared()
}
