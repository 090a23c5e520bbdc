package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/audit"
	"tiller/session/notify"
	"tiller/session/wire"
)

func actionsBy(r *rig.Rig, by string) string {
	var actions []string
	for _, e := range rig.JSON[[]audit.Entry](r, "log") {
		if e.By == by {
			actions = append(actions, e.Name+":"+e.Action)
		}
	}
	return strings.Join(actions, " ")
}

func TestAPolicyTakesItsStepsInTurnWhileDetached(t *testing.T) {
	r := start(t)
	r.Configure(`
[[policy]]
name = "loops"
on = "class:test_failure"
agents = "a"
[[policy.step]]
do = "run"
command = ["sh", "-c", 'printf "%s|%s\n" "$TILLER_NAMES" "$TILLER_EVIDENCE" >>ran']
cooldown = "1s"
max = 2
[[policy.step]]
do = "nudge"
text = "loop again"
cooldown = "2s"
[[policy.step]]
do = "interrupt"
`)
	startActor(r, "a", "-first", "loop $(touch${IFS}damage)")
	startActor(r, "other", "-first", "loop x")
	expectLog(r, "a", logged("while-working", "\x1b"), logged("prompt", "loop again"), logged("while-working", "\x1b"))
	r.Until("the audit log", func() (string, bool) {
		got := actionsBy(r, "policy loops")
		return got, got == "a:run a:run a:send a:interrupt"
	})
	if ran := r.File("ran"); strings.Count(ran, "a|`go test ./cart` failed") != 2 || r.File("other.log") != "" {
		t.Errorf("the command wrote %q", ran)
	}
}

func TestARestartPolicyHasACapAndRespectsTheOperator(t *testing.T) {
	r := start(t)
	r.Configure("[[policy]]\nname = 'up'\non = 'state:exited'\n[[policy.step]]\ndo = 'restart'\ncooldown = '1s'\nmax = 2\n[[policy.step]]\ndo = 'notify'")
	r.Must("new", "killed", "--", "cat")
	r.Must("kill", "killed")
	r.Shell("flaky", "echo run >>runs; exit 1")
	r.Until("the last step", func() (string, bool) {
		got := actionsBy(r, "policy up")
		return got, got == "flaky:restart flaky:restart flaky:notify"
	})
	if runs := r.File("runs"); runs != "run\nrun\nrun\n" {
		t.Errorf("it ran %q", runs)
	}
}

func TestAgentsContinueAfterTheirLimitOneAtATime(t *testing.T) {
	r := start(t)
	r.Configure("[[policy]]\non = 'stuck:rate_limit'\n[[policy.step]]\ndo = 'continue'")
	startActor(r, "a")
	startActor(r, "b")
	r.Must("send", "a,b", "limit 3s", "--wait")
	term := r.Console(170, 30)
	term.Expect("continues in ")
	expectLog(r, "a", logged("prompt", "limit 3s"), logged("prompt", "continue"))
	expectLog(r, "b", logged("prompt", "limit 3s"), logged("prompt", "continue"))
	r.Until("two deliveries, apart", func() (string, bool) {
		log := rig.JSON[[]audit.Entry](r, "log")
		return fmt.Sprint(log), len(log) == 4 && log[3].TS.Sub(log[2].TS).Seconds() > 5
	})
}

func TestAutoApprovalAnswersOnlyAnAllowedCommandOnce(t *testing.T) {
	r := start(t)
	startActor(r, "early", "-first", "ask go test ./...")
	r.Wait("early", "--for", "waiting")
	startActor(r, "chained", "-first", "ask go test ./...; rm -rf x")
	startActor(r, "question", "-first", "choose")
	summary := r.Puppet("summary", "Done. Would you like to run this command?\r\n  $ go test\r\n1. Yes\r\n2. No\r\n────\r\n❯ \r\n────\r\n")
	menu := r.Puppet("menu", "Select a model to go test with\r\n❯ 1. Large\r\n  2. Small\r\nenter to confirm · esc to cancel")
	r.Wait("chained,question,menu", "--all", "--for", "waiting")
	expectLog(r, "early")

	r.Configure("[approve]\nallow = ['go test']")
	expectLog(r, "early", logged("chose", "Yes"))
	r.Must("send", "early", "ask go test -run X && go test")
	expectLog(r, "early", logged("chose", "Yes"), logged("prompt", "ask go test -run X && go test"), logged("chose", "Yes"))
	r.Until("the audit log", func() (string, bool) {
		return r.Must("log"), actionsBy(r, "policy approve") == "early:approve early:approve" && strings.Contains(r.Must("log", "--json"), "go test -run X")
	})
	expectLog(r, "chained")
	expectLog(r, "question")
	summary.ExpectNothing()
	menu.ExpectNothing()
}

// endpoint is a local HTTP server that keeps what it is sent.
type endpoint struct {
	*httptest.Server
	mu     sync.Mutex
	bodies [][]byte
}

func newEndpoint(t *testing.T) *endpoint {
	e := &endpoint{}
	e.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.bodies = append(e.bodies, body)
	}))
	t.Cleanup(e.Close)
	return e
}

func (e *endpoint) await(r *rig.Rig, n int) (bodies [][]byte) {
	r.T.Helper()
	r.Until(fmt.Sprint(n, " requests"), func() (string, bool) {
		e.mu.Lock()
		defer e.mu.Unlock()
		bodies = e.bodies
		return string(bytes.Join(bodies, []byte("\n"))), len(bodies) == n
	})
	return bodies
}

func TestAnEpisodeIsToldOnceEverywhereWithoutItsSecrets(t *testing.T) {
	r := start(t)
	hook, sentry := newEndpoint(t), newEndpoint(t)
	r.Write("bin/notify-send", "#!/bin/sh\necho \"$@\" >>\"$HOME/desktop\"\n")
	r.Write("bin/osascript", "#!/bin/sh\necho \"$@\" >>\"$HOME/desktop\"\n")
	r.Configure(fmt.Sprintf("[notify]\nsend_evidence = true\ndesktop = true\ncommand = ['sh', '-c', 'cat >>~/commanded']\nwebhook = %q\nsentry_dsn = %q",
		hook.URL, strings.Replace(sentry.URL, "//", "//key@", 1)+"/7"))
	const script = `while :; do echo "$(date +%T) error: connect to postgres://app:hunter2@db failed: connection refused"; sleep 0.3; done`
	r.With("PATH="+r.Path("bin")+":/usr/bin:/bin").Shell("a", script)
	r.Shell("b", script)
	r.Shell("muted", "until [ -e go ]; do sleep 0.1; done; exit 1")
	r.Must("mute", "muted")
	r.Write("go", "")
	r.Wait("a,b", "--all", "--for", "stuck")
	hook.await(r, 1)
	r.Shell("crash", "exit 7") // it comes after anything else that would be sent

	var stuck, crash notify.Note
	bodies := hook.await(r, 2)
	if json.Unmarshal(bodies[0], &stuck) != nil || json.Unmarshal(bodies[1], &crash) != nil ||
		stuck.Event != "stuck" || !strings.Contains(stuck.Evidence, "app:[masked]@db") || crash.Title != "crash: failed" {
		t.Errorf("the webhook got %s", bodies)
	}
	events := sentry.await(r, 2)
	if !bytes.Contains(events[0], []byte(`"fingerprint":["network","`)) || !bytes.Contains(events[1], []byte("exited with code 7")) {
		t.Errorf("Sentry got %s", events)
	}
	r.Until("the command and the desktop", func() (string, bool) {
		return r.File("commanded") + r.File("desktop"), strings.Count(r.File("commanded"), "\n") == 2 && strings.Count(r.File("desktop"), "\n") == 2
	})
	if all := fmt.Sprintf("%s %s", bodies, events) + r.File("commanded") + r.File("desktop"); strings.Contains(all, "hunter2") {
		t.Errorf("a secret got out: %s", all)
	}
}

func TestByDefaultNoWordOfAnAgentsLeavesTheMachine(t *testing.T) {
	r := start(t)
	hook, sentry := newEndpoint(t), newEndpoint(t)
	r.Configure(fmt.Sprintf("[notify]\ncommand = ['sh', '-c', 'cat >>~/commanded']\nwebhook = %q\nsentry_dsn = %q",
		hook.URL, strings.Replace(sentry.URL, "//", "//key@", 1)+"/7"))
	r.Shell("a", `while :; do echo "$(date +%T) error: connect with swordfish failed: connection refused"; sleep 0.3; done`)
	body, event := hook.await(r, 1)[0], sentry.await(r, 1)[0]
	for _, part := range []string{`"agents":["a"]`, `"program":"sh"`, `"class":"network"`, `"wasted":{"seconds":`} {
		if !bytes.Contains(body, []byte(part)) {
			t.Errorf("%s is not in %s", part, body)
		}
	}
	if all := fmt.Sprintf("%s %s", body, event); strings.Contains(all, "swordfish") {
		t.Errorf("its words got out: %s", all)
	}
	r.ExpectFile("commanded", "swordfish")
}

func TestTheOuterTerminalHearsOfAllButThePaneBeingLookedAt(t *testing.T) {
	r := start(t)
	// This endpoint accepts connections and never answers.
	dead, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer dead.Close() //nolint:errcheck // nothing is pending
	r.Configure(fmt.Sprintf("[notify]\ncommand = ['sh', '-c', 'echo $TILLER_TITLE >>~/told']\nwebhook = 'http://%s'", dead.Addr()))
	startActor(r, "watched")
	startActor(r, "other")
	term := r.With("TERM_PROGRAM=WezTerm").Console(170, 30)
	term.Type(prefix + "1")
	r.Must("send", "watched", "ask ls", "--wait")
	r.Wait("watched", "--for", "waiting")
	r.Must("send", "other", "ask pwd", "--wait")
	r.Until("the title, the status and a notification", func() (string, bool) {
		out := string(term.Output())
		return r.File("told"), r.File("told") == "other: needs you\n" && strings.Contains(out, "tiller default: 2 waiting") &&
			strings.Contains(out, "\x1b]7501;state=blocked") && strings.Contains(out, "other: needs you") && !strings.Contains(out, "watched: needs you")
	})
	r.Must("approve", "other")
	if a := r.Agent("watched"); a.State != wire.Waiting {
		t.Errorf("it is %s", a.State)
	}
}
