package watch_test

import (
	"fmt"
	"testing"
	"time"

	"tiller/detect"
	"tiller/session/watch"
)

// crash goes on with only what a checkpoint holds.
func (p *pane) crash() *pane {
	p.Helper()
	var err error
	if p.watch, err = watch.Restore(watch.Options{}, p.now, p.watch.Checkpoint()()); err != nil {
		p.Fatal(err)
	}
	return p
}

func TestACheckpointChangesNoVerdict(t *testing.T) {
	reader := func() *pane {
		return newPane(t, "job").print("ready\n").observe(detect.Foreground{Argv: []string{"job"}, Reading: true}).wait(minute)
	}
	agent := func() *pane {
		return newPane(t, "new-agent").draw(nil, ready()...).wait(5 * second).observe(detect.Input{})
	}
	nothing := func(*pane) {}
	for name, c := range map[string]struct {
		before func() *pane
		after  func(*pane)
	}{
		"a status": {func() *pane { return reader().print("\x1b]7501;state=blocked\a").wait(minute) }, nothing},
		"a report": {func() *pane { return reader().observe(detect.Report{State: detect.Waiting}).wait(minute) }, nothing},
		"a report that the screen has only just outdated": {func() *pane {
			return reader().observe(detect.Report{State: detect.Waiting}).wait(minute).print("$ ")
		}, nothing},
		"a hook": {func() *pane {
			return reader().hook(`{"hook_event_name":"PermissionRequest","tool_name":"Bash"}`).wait(minute)
		}, nothing},
		"a bell":          {func() *pane { return newPane(t, "job").print("built\n\a").wait(minute) }, nothing},
		"a marked prompt": {func() *pane { return newPane(t, "job").print("built\n\x1b]133;A\a").wait(minute) }, nothing},
		"work shown only in the footer": {func() *pane {
			return agent().draw([]string{"> go"}, append(ready(), "  esc to interrupt")...).wait(minute)
		}, nothing},
		"an answered dialog": {func() *pane {
			p := newPane(t, "job").print("Install it?\n> 1. Yes\n  2. No\nenter to select\n").wait(5 * second).wantState(detect.Waiting)
			return p.observe(detect.Input{}).wait(tick).print("installing\n").wait(5 * second)
		}, nothing},
		"a first retry": {func() *pane { return agent().work(new([]string), minute, "> go") }, func(p *pane) {
			p.every(tick, 3*second, func(i int) {
				p.draw([]string{"> go"}, ready(fmt.Sprintf("%c Retrying in 5s (attempt 1/10)", spinner(i)))...)
			})
			p.work(&[]string{"> go"}, second)
		}},
	} {
		kept, crashed := c.before(), c.before().crash()
		c.after(kept)
		c.after(crashed)
		for _, pause := range []time.Duration{second, 5 * second, minute} {
			want, got := kept.wait(pause).verdict, crashed.wait(pause).verdict
			if got.State != want.State || len(crashed.alerts) != len(kept.alerts) {
				t.Errorf("%s: it is %s (%s) with the alerts %v, want %s (%s) with %v", name, got.State, got.Why, crashed.alerts, want.State, want.Why, kept.alerts)
				break
			}
		}
	}
}

func TestARecalledLoopLastsThroughAHangAndEndsWithProgress(t *testing.T) {
	p := newPane(t, "bash", "job.sh")
	fail := func(i int) { p.print("%s ERROR connection refused (attempt %d)\n", p.clock(), i) }
	p.every(second/2, 20*second, fail).wantAlert(detect.ErrorLoop, "")
	p.crash().print("giving it one more try\n").wait(minute).wantAlert(detect.ErrorLoop, "")
	p.every(second, 5*second, func(i int) { p.print("compiled %s.go\n", name(i*31)) }).wantCleared()
}

func TestARecalledDialogIsTrustedAtOnceAndANewOneIsNot(t *testing.T) {
	p := newPane(t, "new-agent").print("Continue? [y/N] ").wait(2 * second)
	asks := func() *detect.Dialog {
		restored, err := watch.Restore(watch.Options{}, p.now, p.watch.Checkpoint()())
		if err != nil {
			t.Fatal(err)
		}
		return restored.AdvanceNow(p.now).Dialog
	}
	if d := asks(); d == nil || d.Question != "Continue?" {
		t.Errorf("it asks %+v", d)
	}
	if p.print("y\nErase the disk? [y/N] "); asks() != nil {
		t.Error("a dialog that was only just drawn is trusted")
	}
}
