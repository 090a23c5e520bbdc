package agents

import (
	"slices"
	"strings"
	"testing"
)

// launchHooked is launch after `tiller hook install`.
func (a *agent) launchHooked(flags ...string) {
	a.T.Helper()
	if slices.Contains(hooked, a.kind) {
		a.Must("hook", "install", a.name)
	}
	a.spawn(append([]string{a.name}, flags...)...)
	if a.kind == codex {
		a.await("waiting")
		a.Fails(5, "not a permission", "approve", a.pane)
		a.Must("answer", a.pane, "Trust all")
	}
	a.await("idle")
}

func TestInstalledHooksTellOfAnswersAndLoops(t *testing.T) {
	forEachOf(t, hooked, func(_ *testing.T, a *agent) {
		a.writeShop()
		a.launchHooked(a.trusting...)
		a.expectAnswers()
		a.expectLoop("error_loop", "./check.sh", a.running("./check.sh"))
	})
}

func TestUninstalledHooksAreSilent(t *testing.T) {
	forEachOf(t, hooked, func(t *testing.T, a *agent) {
		a.Must("hook", "install", a.name)
		a.Must("hook", "uninstall", a.name)
		// In a shell, Claude Code does not get the hooks of a launch.
		a.spawn("sh")
		a.send(a.name + " " + strings.Join(a.asking, " "))
		a.until("its profile", func() bool { return a.Agent(a.pane).Profile == a.name })
		a.send("Are you there?", "--wait=done")
		if signals := a.Agent(a.pane).Signals; slices.Contains(signals, "hooks") || a.submissions("Are you there?") != 1 {
			t.Errorf("its signals are %q", signals)
		}
	})
}
