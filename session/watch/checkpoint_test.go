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

func TestARecalledDialogIsTrustedAtOnceAndANewOneIsNot(t *testing.T) {
	p := newPane(t, "new-agent").print("Continue? [y/N] ").wait(2 * second)
	asks := func() *detect.Dialog {
		restored, err := watch.Restore(watch.Options{}, p.now, p.watch.Checkpoint()())
		if err != nil {
			t.Fatal(err)
		}
		return restored.Look(p.now).Dialog
	}
	if d := asks(); d == nil || d.Question != "Continue?" {
		t.Errorf("it asks %+v", d)
	}
	if p.print("y\nErase the disk? [y/N] "); asks() != nil {
		t.Error("a dialog that was only just drawn is trusted")
	}
}
