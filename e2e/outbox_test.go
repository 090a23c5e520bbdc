package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

const outbox = "relay-outbox/writer/"

// post has the puppet send a file, and waits until that has gone.
func post(r *rig.Rig, writer *rig.Puppet, id, text string) {
	r.T.Helper()
	r.Write(outbox+id, text)
	writer.Print("sending ->relay-file:" + strings.TrimSuffix(id, ".json") + "\r\n")
	r.Until(id+" to be taken", func() (string, bool) { return "", r.File(outbox+id) == "" }, "log")
}

func expectGot(r *rig.Rig, name string, want ...string) {
	r.T.Helper()
	r.Until(fmt.Sprintf("%s to get %q", name, want), func() (string, bool) {
		got := regexp.MustCompile(`Relay message from writer \[\w{7}\]`).ReplaceAllString(r.File(name+".got"), "")
		return got, got == strings.Join(want, "\n")+"\n"
	})
}

func TestLettersReachTheirRecipientsOnce(t *testing.T) {
	r := start(t)
	reader(r, "Rev", "--role", "agent", "--channel", "#review")
	reader(r, "ops", "--role", "agent", "--channel", "deploy")
	r.Must("new", "shell", "--", "sh")
	r.Wait("shell", "--for", "idle")
	writer := r.Puppet("writer", "")
	post(r, writer, "m1", "TO: Rev\n\nplain")

	// A repaint of the marker must not send a later file of the same name.
	r.Write(outbox+"m1", "TO: Rev\n\nnever announced")
	for range 3 {
		writer.Show("\x1b[H\x1b[2Jsending ->relay-file:m1\r\n")
	}
	post(r, writer, "m2", "\ufeffto : rev \r\nThread: t-9\r\n\r\nsaved on Windows\r\n")
	post(r, writer, "m3.json", `{"kind":"message","to":"#review","body":"ready\!"}`)
	post(r, writer, "m4", "TO: *\nno blank line")
	writer.Show("cat >$OUTBOX/m5; echo ->relay-file:m5\r\n")
	r.Write(outbox+"m5", "TO: ops\n\nshown before it was written")

	expectGot(r, "Rev", ": plain", " [thread:t-9]: saved on Windows", " [#review]: ready!", " [#general]: no blank line")
	expectGot(r, "ops", " [#general]: no blank line", ": shown before it was written")
	if writer.ExpectNothing(); strings.Contains(r.Must("read", "shell"), "Relay") || r.File(outbox+"m1") == "" {
		t.Error("a shell got the broadcast, or a file went without its marker")
	}

	r.Write(outbox+"m6", "TO: ops\n\nin a flood")
	writer.Print("\x1b[1m->relay-\x1b[mfile:m6\r\n" + strings.Repeat("noise\r\n", 3000))
	r.ExpectFile("ops.got", "in a flood")
}

func TestLettersGoInTheOrderOfTheirMarkers(t *testing.T) {
	r := start(t)
	r.Shell("busy", "exec sleep 600")
	writer, markers := r.Puppet("writer", ""), ""
	for i := range 12 {
		r.Write(fmt.Sprint(outbox, i), fmt.Sprint("TO: busy\n\nstep ", i))
		markers += fmt.Sprintf("->relay-file:%d\r\n", i)
	}
	writer.Print(markers)
	var queue []wire.Prompt
	r.Until("all to be queued", func() (string, bool) {
		queue = rig.JSON[[]wire.Prompt](r, "queue", "ls")
		return fmt.Sprint(queue), len(queue) == 12
	})
	for i, p := range queue {
		if !strings.HasSuffix(p.Text, fmt.Sprint("step ", i)) {
			t.Errorf("letter %d is %q", i, p.Text)
		}
	}
}

func TestALetterThatCannotGoIsKeptAndExplained(t *testing.T) {
	r := start(t)
	reader(r, "peer")
	writer, errors := r.Puppet("writer", ""), r.Start("events", "--since", "0", "--kind", "worker_error")
	r.Write("secret", "TO: peer\n\nsecret")
	if err := os.Symlink(r.Path("secret"), r.Path(outbox+"link")); err != nil {
		t.Fatal(err)
	}
	for id, c := range map[string][2]string{
		"link":    {"", "only a plain file"},
		"nobody":  {"TO: pear\n\nhi", `no agent named \"pear\"`},
		"empty":   {"TO: peer\n\n", "no text"},
		"broken":  {`{"kind":`, "not valid JSON"},
		"huge":    {"TO: peer\n\n" + strings.Repeat("x", 2<<20), "over the limit"},
		"notes":   {"KIND: continuity\nACTION: save\n\nx", "not supported"},
		"program": {"KIND: spawn\nNAME: x\nCLI: sh\n\nx", "can start only"},
		"outside": {"KIND: spawn\nNAME: x\nCLI: claude\nCWD: ..\n\nx", "outside its own directory"},
		"release": {"KIND: release\nNAME: peer", "did not spawn"},
	} {
		if c[0] != "" {
			r.Write(outbox+id, c[0])
		}
		writer.Print("->relay-file:" + id + "\r\n")
		if errors.Expect("file "+id+" was not sent", c[1]); r.File(outbox+id) == "" {
			t.Errorf("%s is gone", id)
		}
	}
	r.Write(outbox+"forgotten", "TO: peer\n\nhi")
	if err := os.Chtimes(r.Path(outbox+"forgotten"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	errors.Expect("has not printed", "relay-file:forgotten")
	if r.Console(120, 30).Expect("was not sent"); r.File("peer.got") != "" {
		t.Errorf("peer got %q", r.File("peer.got"))
	}
}

func TestALetterThatWasRefusedLongAgoDoesNotGoAfterACrash(t *testing.T) {
	r := start(t)
	writer, errors := r.Puppet("writer", ""), r.Start("events", "--since", "0", "--kind", "worker_error")
	r.Write(outbox+"old", "TO: peer\n\nold")
	if err := os.Chtimes(r.Path(outbox+"old"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	writer.Print("->relay-file:old\r\n")
	errors.Expect("no agent named")
	reader(r, "peer")
	r.Crash()
	post(r, writer, "new", "TO: peer\n\nnew")
	expectGot(r, "peer", ": new")
}

func TestAnAgentSpawnsAndReleasesAHelper(t *testing.T) {
	r := start(t)
	r.Write("bin/codex", "#!/bin/sh\nexec "+strings.Join(actorCommand(r), " "))
	r.Write("sub/keep", "")
	r = r.With("PATH=" + r.Path("bin") + ":" + os.Getenv("PATH"))
	writer := r.Puppet("writer", "")
	post(r, writer, "s", "KIND: spawn\nNAME: helper\nCLI: codex\nCWD: sub\n\nwrite tests")
	if r.ExpectFile("sub/helper.log", logged("prompt", "write tests")); r.Agent("helper").Parent != r.Agent("writer").ID {
		t.Error("it has no parent")
	}
	post(r, writer, "r", `{"kind":"release","name":"helper"}`)
	r.Fails(4, "no agent named", "read", "helper")
}

func TestTwoAgentsThatMessageWithoutEndAreSlowedAndFlagged(t *testing.T) {
	r := start(t)
	for name, other := range map[string]string{"ping": "pong", "pong": "ping"} {
		r.Shell(name, `while read -r line; do n=$((n+1)); printf 'TO: `+other+`\n\nthanks' >"$AGENT_RELAY_OUTBOX/m$n"; echo "->relay-file:m$n"; done`)
	}
	r.Must("send", "ping", "begin")
	r.Wait("ping,pong", "--for", "stuck")
	for _, a := range rig.JSON[[]wire.Agent](r, "ls", "stuck:any") {
		if a.Stuck.Reason != "message_loop" || !strings.Contains(a.Stuck.Evidence, "rounds of messages with p") {
			t.Errorf("%s is stuck as %+v", a.Name, a.Stuck)
		}
	}
	r.Until("a message to be held", func() (string, bool) { return r.Must("queue"), strings.Contains(r.Must("queue"), "its time") })
}
