package watch_test

import (
	"fmt"
	"testing"
	"time"

	"tiller/detect"
	"tiller/ptyio/screen"
	"tiller/session/watch"
)

func TestProgramStatusRecords(t *testing.T) {
	p := newPane(t, "job")
	for _, step := range []struct {
		report string
		want   detect.State
	}{
		{"state=working", detect.Working},
		{"state=blocked:id=a/b:kind=question:msg=V2hpY2g/", detect.Waiting},
		{"state=working:id=c", detect.Waiting},
		{"state=clear:id=a", detect.Working},
		{"state=blocked:msg=!!", detect.Working},
		{"state=blocked:id=//", detect.Working},
		{"state=asleep", detect.Working},
		{"state=clear:id=c", detect.Working},
		{"state=done", detect.Done},
	} {
		p.print("\x1b]7501;%s\x1b\\", step.report).wait(second).wantState(step.want)
		if d := p.verdict.Dialog; d != nil && d.Question != "Which?" {
			t.Errorf("dialog %+v", d)
		}
	}
	if got := fmt.Sprint(p.verdict.Signals); got != "[screen osc7501]" {
		t.Errorf("signals %s", got)
	}
}

func TestAShellPromptOrAResetDropsAStatus(t *testing.T) {
	for _, drop := range []string{"\x1b]133;A\a", "\x1bc"} {
		newPane(t, "job").print("\x1b]7501;state=blocked\a").wait(second).wantState(detect.Waiting).
			print("%s", drop).wait(5*second).wantState(detect.Idle, detect.Unknown)
	}
}

func TestStatedProgressIsProgress(t *testing.T) {
	for _, format := range []string{"\x1b]7501;state=working:progress=%d\a", "\x1b]9;4;1;%d\a"} {
		p := newPane(t, "job").print("copying\n")
		p.every(minute, 10*minute, func(i int) { p.print(format, i) }).wantState(detect.Working).wantNoAlerts()
	}
}

func TestASpinningTitleIsWorkButNotProgress(t *testing.T) {
	p := newPane(t, "new-agent").draw(nil, ready()...).wait(5 * second).observe(detect.Input{})
	p.every(second/2, 130*second, func(i int) { p.print("\x1b]0;%c shop\a", spinner(i)) }).wantAlert(detect.Stalled, "")
	p.wait(5 * second).wantIdle().wantCleared()
}

func TestAScriptReportsItsOwnStatus(t *testing.T) {
	p := newPane(t, "job").observe(detect.Report{State: detect.Working}).wait(minute).wantState(detect.Working)
	p.observe(detect.Report{State: detect.Waiting, Class: detect.ClassRateLimit, Message: "try again at 11:30 AM"})
	p.wait(time.Hour).wantState(detect.Waiting).wantAlert(detect.RateLimit, "try again")
	if got := p.verdict.Stuck.Resets; got != "at 11:30 AM" {
		t.Errorf("resets %q", got)
	}
	p.observe(detect.Report{State: detect.Done}).wantState(detect.Done).wantCleared()
	p.observe(detect.Seen{}).wait(minute).wantState(detect.Idle)
	p.observe(detect.Report{}).wantState(detect.Unknown)
}

func TestTheSameErrorReportedAgainAndAgainIsALoop(t *testing.T) {
	p := newPane(t, "job")
	p.every(second, 5*second, func(int) {
		p.observe(detect.Report{State: detect.Working, Class: detect.ClassBuild, Message: "step 2"})
	})
	if p.wantAlert(detect.ErrorLoop, "step 2"); p.verdict.Stuck.Class != detect.ClassBuild {
		t.Errorf("class %q", p.verdict.Stuck.Class)
	}
}

func TestTheProfileFollowsTheForeground(t *testing.T) {
	p := newPane(t, "-zsh").print("%% ").wait(second).wantIdle()
	p.observe(detect.Input{}).print("claude\n").observe(detect.Foreground{Argv: []string{"node", "/usr/bin/claude"}})
	p.wait(5*second).wantState(detect.Starting).draw(nil, ready()...).wait(5 * second).wantState(detect.Idle)
	if p.verdict.Profile != "claude" {
		t.Errorf("profile %s", p.verdict.Profile)
	}
	p.hook(promptHook).print("\x1b[?1049l%% ").observe(detect.Foreground{Argv: []string{"-zsh"}}).wait(5 * second).wantIdle()
	if v := p.verdict; v.Profile != "shell" || len(v.Signals) != 1 {
		t.Errorf("after the agent quit: %+v", v)
	}
}

func TestAFrameLeftOpenIsReleased(t *testing.T) {
	p := newPane(t, "job").print("\x1b[?2026hContinue? [y/N] ").wait(900 * time.Millisecond).wantNever(detect.Waiting)
	p.wait(second).wantState(detect.Waiting)
}

func TestABusyPaneIsLookedAtOnlyAFewTimesASecond(t *testing.T) {
	p := newPane(t, "make")
	if p.every(5*time.Millisecond, 10*second, func(i int) { p.print("cc %s.c\n", name(i)) }); p.wakes > 50 {
		t.Errorf("%d wakes in 10 s", p.wakes)
	}
}

func TestTheCallersCallbacksStillRun(t *testing.T) {
	var got []string
	w := watch.New(watch.Options{Screen: screen.Options{
		Cols: 10, Rows: 1,
		Notify:   func(e screen.Event) { got = append(got, e.Data) },
		Scrolled: func(text string, _ bool) { got = append(got, text) },
	}})
	if err := w.Output(0, []byte("\x1b]0;title\arow\r\n")); err != nil || fmt.Sprint(got) != "[title row]" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestADialogThatIsHeldBackAfterItsSignalIsOneDialog(t *testing.T) {
	said := []string{"> add a store"}
	p := newPane(t, "new-agent").draw(nil, ready()...).wait(5*second).observe(detect.Input{}).work(&said, 3*second)
	p.print("\x1b]7501;state=blocked:kind=question\a").wait(1200 * time.Millisecond).wantNever(detect.Waiting)
	p.draw(said, "Which store?", "> 1. SQLite", "  2. Postgres", "enter to select · esc to cancel").wait(second).wantState(detect.Waiting)
	if d := p.verdict.Dialog; d.ID != 1 || len(d.Options) != 2 {
		t.Errorf("dialog %+v", d)
	}
}

func TestANoticeOfRunningHooksIsWorkWhileItSpinsAndNeverAnAnswer(t *testing.T) {
	said := []string{"> add it up", "", "✦ It is 42.", ""}
	p := newPane(t, "new-agent").draw(nil, ready()...).wait(5*second).observe(detect.Input{}).work(&said, 3*second)
	p.every(tick, 5*second, func(i int) { p.draw(said, ready(fmt.Sprintf("%c Executing Hook: lint", spinner(i)))...) }).wantState(detect.Working)
	p.draw(said, ready("Executing Hooks: lint, tiller      ? for shortcuts")...).wait(3 * second).wantIdle()
	if got, _ := p.watch.Answer("add it up", -1); got != "It is 42." {
		t.Errorf("the answer is %q", got)
	}
}

func TestAHookIsBelievedWhileAnAgentIsSlowToShowItsTurn(t *testing.T) {
	begin := func() *pane {
		p := newPane(t, "opencode").draw(nil, ready()...).wait(5 * second).observe(detect.Input{}).wait(tick)
		return p.hook(promptHook).draw([]string{"> go on"}, ready()...).wait(8 * second).wantState(detect.Working)
	}
	begin().wait(10 * second).wantIdle()
	begin().observe(detect.Input{}).wait(second).wantIdle() // it may have been an interrupt
}

func TestTheQuestionThatComesWithASignalDoesNotOverruleIt(t *testing.T) {
	for name, ask := range map[string]func(*pane){
		"status, then text": func(p *pane) { p.print("\x1b]7501;state=blocked\a").wait(tick).print("name a branch\n") },
		"text, then report": func(p *pane) { p.print("name a branch\n").observe(detect.Report{State: detect.Waiting}) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newPane(t, "job").observe(detect.Foreground{Argv: []string{"job"}, Reading: true}).wait(minute)
			ask(p)
			p.wait(minute).wantState(detect.Waiting)
			p.observe(detect.Input{}).print("main\n").wait(5 * second).wantIdle()
		})
	}
}

func TestAReportOfTheNextItemIsProgress(t *testing.T) {
	p := newPane(t, "job")
	p.every(minute, 10*minute, func(i int) {
		p.observe(detect.Report{State: detect.Working, Message: fmt.Sprintf("migrating the order 3fa9c1d%d", i)})
	}).wantNoAlerts()
}
