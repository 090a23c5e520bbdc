package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

type envelope struct {
	Type    wire.Type
	Payload wire.Event
}

func request(kind wire.Type, payload string) string {
	return fmt.Sprintf(`{"v":1,"type":%q,"request_id":%[1]q,"payload":%s}`, kind, payload)
}

func mixedText(size int) []byte {
	random, words := rand.New(rand.NewPCG(1, 2)), []string{"plain ", "größe ", "日本語", "🙂", "\x1b[32m", "\x1b[m", "\r\n", "\r\n", "the quick brown fox "}
	var text []byte
	for len(text) < size {
		text = append(text, words[random.IntN(len(words))]...)
	}
	return text
}

func TestAFloodReachesASubscriberWholeWhileAnotherIsFrozen(t *testing.T) {
	if testing.Short() {
		t.Skip("50 MB take minutes under the race detector")
	}
	r := start(t)
	// A key asks for each part, so that a slow machine cannot put this subscriber too far behind as well.
	const part = 16 << 20
	want := mixedText(50 << 20)
	for i := 0; i*part < len(want); i++ {
		r.Write(fmt.Sprint("flood", i), string(want[i*part:min(len(want), (i+1)*part)]))
	}
	r.Shell("a", "stty raw -echo; echo ready >ready; for part in flood?; do head -c1 >/dev/null; cat $part; done")
	r.ExpectFile("ready")
	frozen := r.Dial(r.Status().Socket)
	frozen.Say(request(wire.TypeSubscribe, `{"agents":["a"],"kinds":["worker_stream","agent_exited"]}`))
	frozen.Expect(`"ok"`)
	sub, err := r.Client().SubscribeWorkerOutput(t.Context(), "a")
	if err != nil {
		t.Fatal(err)
	}
	r.Must("keys", "a", "g")

	var got []byte
	asked := part
	for e, err := range sub.Events() {
		if got = append(got, e.Chunk...); err != nil || e.Kind != wire.KindOutput || e.ChunkB64 != nil || len(e.Chunk) > 4096 || e.Offset != int64(len(got)) {
			t.Fatalf("after %d bytes: %v, %.200v", len(got), err, e)
		}
		if len(got) >= len(want) {
			break
		}
		if asked < len(want) && len(got) > asked-part/2 {
			r.Must("keys", "a", "g")
			asked += part
		}
	}
	if !bytes.Equal(got, want) {
		t.Fatal("the bytes differ")
	}

	// What the frozen one got and what it is told that it missed must add up.
	at, gaps := 0, 0
	for e := rig.Decode[envelope](r, frozen.Next()).Payload; e.Kind != wire.KindExited; e = rig.Decode[envelope](r, frozen.Next()).Payload {
		switch {
		case e.Missed != nil && int(e.Missed.From) == at:
			at, gaps = int(e.Missed.To), gaps+1
		case e.Missed == nil && bytes.HasPrefix(want[at:], []byte(e.Chunk)) && int(e.Offset) == at+len(e.Chunk):
			at = int(e.Offset)
		default:
			t.Fatalf("at %d it got %.200v", at, e)
		}
	}
	if at != len(want) || gaps == 0 {
		t.Errorf("it came to %d of %d, with %d gaps", at, len(want), gaps)
	}
}

func TestChunksKeepCharactersWholeAndBytesExact(t *testing.T) {
	r := start(t)
	a, other := r.Puppet("a", ""), r.Puppet("other", "")
	peer := r.Dial(r.Status().Socket)
	peer.Say(request(wire.TypeSubscribe, `{"agents":["a"],"kinds":["worker_stream"]}`))
	start := rig.Decode[struct{ Payload wire.OK[wire.Subscribed] }](r, peer.Next()).Payload.Result.Offsets[r.Agent("a").ID]
	other.Show("not asked for")
	for _, c := range []struct{ print, want string }{{"a\xe6\x97", "a"}, {"\xa5", "日"}, {"\xffz", "\xffz"}} {
		a.Print(c.print)
		e := rig.Decode[envelope](r, peer.Next()).Payload
		if start += int64(len(c.want)); string(e.Output()) != c.want || e.Offset != start || e.Name != "a" || e.Stream != "stdout" || (e.ChunkB64 == nil) != utf8.ValidString(c.want) {
			t.Errorf("for %q it got %+v", c.print, e)
		}
	}
	peer.Say(request(wire.TypeUnsubscribe, `{"agents":["a"]}`))
	peer.Expect(`"ok"`)
	a.Show("unheard")
	peer.Say(request(wire.TypeSubscribe, fmt.Sprintf(`{"agents":["a"],"kinds":["worker_stream"],"offsets":{"a":%d}}`, start-1)))
	peer.Expect(`"ok"`)
	peer.Expect(`"chunk":"zunheard`)
	for payload, want := range map[string]string{`{"agents":["b"]}`: "agent_not_found", `{"kinds":["stuk"]}`: "stuck", `{"offsets":{"a":99999}}`: "how much a has written"} {
		peer.Say(request(wire.TypeSubscribe, payload))
		peer.Expect(`"error"`, want)
	}
}

func TestTailFollowsThroughACrashAndEndsWithTheAgent(t *testing.T) {
	r := start(t)
	r.Shell("a", `stty -echo; printf '\033[1mone\033[m\n'; read -r x; echo two; read -r x; printf 'three\377'`)
	r.Wait("a", "--match", "one")
	tail, term := r.Start("tail", "a", "--from", "0"), r.Open(rig.Host{Cols: 80, Rows: 24}, "tail", "a", "--from", "0")
	tail.Expect("one")
	term.Expect("one")
	r.Must("keys", "a", "Enter")
	tail.Expect("two")
	r.Crash()
	r.Must("keys", "a", "Enter")
	const want = "\x1b[1mone\x1b[m\r\ntwo\r\nthree\xff"
	if code := tail.Wait(); code != 0 || tail.Output() != want {
		t.Errorf("tail exited with %d after %q", code, tail.Output())
	}
	if term.Wait(); bytes.Contains(term.Output(), []byte("\x1b[1m")) {
		t.Errorf("a terminal got %q", term.Output())
	}
	if got := r.Must("tail", "a"); got != want {
		t.Errorf("after its exit, tail prints %q", got)
	}
}

func TestEventsTellAnAgentsLifeInOrder(t *testing.T) {
	r := start(t)
	live := r.Start("events", "--since", "0")
	startActor(r, "a")
	r.Must("send", "a", "--wait=done", "hello")
	r.Must("send", "a", "loop x")
	live.Expect(`"kind":"stuck"`)
	r.Must("ack", "a")
	r.Must("rename", "a", "b")
	r.Must("rm", "b")
	live.Expect(`"agent_released"`)

	var events []wire.Event
	want := strings.Fields("agent_spawned delivery_queued delivery_injected delivery_verified state agent_idle stuck unstuck agent_renamed agent_exited agent_released")
	for line := range strings.Lines(live.Output()) {
		e := rig.Decode[wire.Event](r, line)
		if e.TS.IsZero() || e.Kind == wire.KindOutput || len(events) > 0 && e.Seq <= events[len(events)-1].Seq {
			t.Errorf("it printed %s", line)
		}
		if events = append(events, e); len(want) > 0 && string(e.Kind) == want[0] {
			want = want[1:]
		}
	}
	if len(want) > 0 {
		t.Errorf("no %s in its place:\n%s", want[0], live.Output())
	}
	stuck := events[slices.IndexFunc(events, func(e wire.Event) bool { return e.Kind == wire.KindStuck })]
	later := r.Start("events", "--since", fmt.Sprint(stuck.Seq), "--kind", "stuck,unstuck")
	later.Expect(`"unstuck"`)
	if r.Must("stop"); later.Wait() != 0 || strings.Count(later.Output(), "\n") != 1 {
		t.Errorf("after the alert it printed %s", later.Output())
	}
}

func TestARelayClientHearsEverythingAndReleasesOnlyItsOwn(t *testing.T) {
	r := start(t)
	reader(r, "mine")
	peer := r.Dial(r.Status().Socket)
	peer.Say(request(wire.TypeHello, `{"client_name":"x"}`))
	peer.Expect(`"hello_ack"`, `"workspace_key":"default"`)
	peer.Say(request(wire.TypeSpawn, `{"agent":{"name":"w","runtime":"pty","cli":"cat"},"initial_task":"the task"}`))
	peer.Await(`"ok"`, `"runtime":"pty"`)
	peer.Await(`"worker_stream"`, `"name":"w"`, "the task")
	peer.Say(request(wire.TypeMessage, `{"to":"mine","text":"hi","from":"Ann"}`))
	peer.Await(`"relay_inbound"`, `"from":"Ann"`, `"target":"mine"`)
	r.ExpectFile("mine.got", "Relay message from Ann [", "]: hi")
	for line, code := range map[string]string{
		request("set_model", "{}"): "unsupported_operation", strings.Repeat(" x", wire.MaxRequest/2+1): "too_large",
		request(wire.TypeSpawn, `{"agent":{"runtime":"headless"}}`): "unsupported_operation", request(wire.TypeResize, `{"name":"w","cols":-1}`): "bad_request",
	} {
		peer.Say(line)
		peer.Await(`"error"`, code)
	}
	peer.Say(request(wire.TypeShutdown, "{}"))
	peer.Await(`"ok"`, `"shutdown"`)
	if agents := rig.JSON[[]wire.Agent](r, "ls"); len(agents) != 1 || agents[0].Name != "mine" || agents[0].State == wire.Exited {
		t.Errorf("it has left %+v", agents)
	}
}

func TestServeSpeaksOnStandardInputWithItsCallersDirectory(t *testing.T) {
	r := start(t)
	r.Status() // so that the server's environment is another
	out := r.With("FLAVOUR=mint").Pipe(request(wire.TypeSpawn, `{"agent":{"name":"w","cli":"sh","args":["-c","echo $FLAVOUR >here"]}}`)+"\n"+
		request(wire.TypeList, "{}"), "serve", "--stdio", "init", "--name", "p", "--channels", "general")
	if lines := strings.Split(out.Stdout, "\n"); out.Code != 0 || len(lines) != 3 || !strings.Contains(lines[1], `"name":"w"`) {
		t.Fatalf("%+v", out)
	}
	if r.ExpectFile("here", "mint"); os.Remove(r.Path("here")) != nil {
		t.Error("it ran somewhere else")
	}
}

func TestAnOffsetOfNoAgentDisturbsNobody(t *testing.T) {
	r := start(t)
	peer := r.Dial(r.Status().Socket)
	peer.Say(`{"v":1,"type":"subscribe","payload":{"since":0,"offsets":{"gone":-1}}}`)
	peer.Expect(`"ok"`)
}
