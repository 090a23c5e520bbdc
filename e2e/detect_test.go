package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func TestAnAlertIsExplainedAndCanBeDismissed(t *testing.T) {
	r := start(t)
	r.Shell("db", failingLoop)
	r.Wait("db", "--for", "stuck")
	if out := r.Must("explain", "db"); !strings.Contains(out, "error_loop") || !strings.Contains(out, "network") {
		t.Errorf("explain prints:\n%s", out)
	}
	term := r.Console(120, 30)
	term.Type(prefix + "e")
	term.Expect("Why db is stuck", "dismiss the alert")
	term.Type("a")
	term.ExpectGone("stuck")
	if a := r.Agent("db"); a.Stuck != nil || a.State != wire.Working {
		t.Errorf("it is %+v", a)
	}
}

func TestThresholdsAndRulesApplyWhileAgentsRun(t *testing.T) {
	r := start(t)
	r.Shell("brew", `printf 'The kettle is warm.\nYour move, human ~ '; exec sleep 600`)
	r.Shell("spin", `while :; do for c in ⠋ ⠙ ⠹ ⠸; do printf '\r%s Thinking…' $c; sleep 0.2; done; done`)
	term := r.Console(200, 30)
	r.Configure("thresholds.stalled = '2s'")
	r.Wait("spin", "--for", "stuck")

	r.Write(".config/tiller/rules/brew.toml", "[[rule]]\nkind = 'prompt'\nmatch = 'human ~$'\n")
	r.Wait("brew", "--for", "idle")
	r.Write(".config/tiller/rules/brew.toml", "[[rule]]\nknid = 'prompt'\n")
	term.Expect("brew.toml:2:")
	r.Fails(2, `did you mean "kind"`, "config")
	if e := rig.JSON[wire.Explanation](r, "explain", "brew"); !strings.Contains(e.Why, "human ~") || len(e.Notes) != 1 {
		t.Errorf("the last good rules did not stay: %+v", e)
	}
}

func TestTheProfileFollowsTheForegroundProcess(t *testing.T) {
	r := start(t)
	r.Write("bin/claude", "#!/bin/sh\necho started; read -r _\n")
	r.Must("new", "pane", "--", "sh", "-i")
	for _, step := range [][2]string{{"", "shell"}, {"bin/claude", "claude"}, {"", "shell"}} {
		r.Must("keys", "pane", "-l", step[0], "Enter")
		r.Until("the profile "+step[1], func() (string, bool) { return r.Agent("pane").Profile, r.Agent("pane").Profile == step[1] })
	}
}

func TestAScriptReportsItsOwnStatus(t *testing.T) {
	r := start(t)
	r.Shell("job", `tiller report waiting needs the deploy key; exec sleep 600`)
	r.Wait("job", "--for", "waiting")
	if inbox := r.Must("inbox"); !strings.Contains(inbox, "needs the deploy key") {
		t.Errorf("the inbox is:\n%s", inbox)
	}
	r.Must("report", "--agent", "job", "working")
	r.Wait("job", "--for", "working")
	r.Fails(2, `did you mean "working"`, "report", "--agent", "job", "workng")
	r.Fails(2, "not a tiller pane", "report", "idle")
}

func TestARecordingIsJudgedOnItsOwnClock(t *testing.T) {
	r := start(t)
	text := "\ufeff" + `{"version": 2, "width": 80, "height": 24, "duration": 60}` + "\r\n"
	for i := range 100 {
		text += fmt.Sprintf(`[%.1f, "o", "attempt %d: fatal: could not read from remote\r\n"]`+"\r\n", float64(i)/2, i)
	}
	r.Write("loop.cast", text)
	var first float64
	for line := range strings.Lines(r.Must("explain", "--cast", "loop.cast", "--profile", "unheard-of", "--json")) {
		var change struct {
			T     float64
			Stuck *struct{ Reason string }
		}
		if err := json.Unmarshal([]byte(line), &change); err != nil {
			t.Fatal(err)
		}
		if first == 0 && change.Stuck != nil && change.Stuck.Reason == "error_loop" {
			first = change.T
		}
	}
	if first == 0 || first > 20 {
		t.Errorf("the loop was flagged at %v s", first)
	}
	r.Write("broken.cast", "not a recording\n")
	r.Fails(1, "broken.cast", "explain", "--cast", "broken.cast")
}
