package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"tiller/session/wire"
)

func inject(id, body string, priority int) string {
	return fmt.Sprintf(`{"type":"inject","id":%q,"from":"Ann","body":%q,"priority":%d}`, id, body, priority)
}

func TestAnInjectionGoesThroughTheGuard(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-first", "ask rm -rf build")
	r.Wait("a", "--for", "waiting")
	peer := r.Dial(*r.Agent("a").Socket)
	for _, line := range []string{inject("message-1", "later", 5), inject("m2", "Relay message from Bo [x]: as is", 0), inject("m3", "first", -1)} {
		peer.Say(line)
		peer.Expect(`"inject_result"`, `"queued"`)
	}
	peer.Say(inject("m3", "again", 0))
	peer.Expect(`"error"`, `"id":"m3"`, "duplicate")
	peer.Say(`{"type":"send_enter","id":"e1"}`)
	peer.Expect(`"send_enter_result"`, `"success":false`, "dialog")
	peer.Say("\n" + `{"type":"status","extra":1}` + "\r")
	peer.Expect(`"agent_idle":false`, `"queue_length":3`, `"cursor_position":null`, `"last_output_ms"`)
	for _, bad := range []string{`{`, `{"type":"dance"}`, `{"type":"inject","id":"x","from":"Ann"}`, `[]`, strings.Repeat("x", 9<<20)} {
		peer.Say(bad)
		peer.Expect(`"error"`, `"Invalid JSON: `)
	}

	r.Must("deny", "a")
	for _, id := range []string{"m3", "m2", "message-1"} {
		peer.Expect(`"`+id+`"`, `"injecting"`)
		peer.Expect(`"`+id+`"`, `"delivered"`)
	}
	expectLog(r, "a", logged("chose", "No"), logged("prompt", "Relay message from Ann [m3]: first"),
		logged("prompt", "Relay message from Bo [x]: as is"), logged("prompt", "Relay message from Ann [message]: later"))
	peer.Say(inject("m3", "its id is free again", 0))
	peer.Expect(`"queued"`)
}

func TestAFullQueuePushesBackAndThenLetsGo(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-first", "ask rm -rf build")
	r.Wait("a", "--for", "waiting")
	peer := r.Dial(*r.Agent("a").Socket)
	for i := range 200 {
		peer.Say(inject(fmt.Sprint("m", i), "hi", 0))
		peer.Expect(`"queued"`)
	}
	peer.Say(inject("extra", "hi", 0))
	peer.Expect(`"backpressure"`, `"accept":false`, `"queue_length":200`)
	peer.Expect(`"error"`, `"id":"extra"`)
	peer.Expect(`"id":"extra"`, `"failed"`)

	c := r.Client()
	queue, _ := c.Queue(t.Context())
	for _, p := range queue[:101] {
		if _, err := c.EditPrompt(t.Context(), wire.EditPrompt{ID: p.ID, Cancel: true}); err != nil {
			t.Fatal(err)
		}
	}
	peer.Await(`"backpressure"`, `"accept":true`)
	peer.Say(inject("extra", "it was never taken, so it is no duplicate", 0))
	peer.Await(`"id":"extra"`, `"queued"`)
}

func TestSendEnterSubmitsAndShutdownEnds(t *testing.T) {
	r := start(t)
	reader(r, "a")
	r.Wait("a", "--for", "idle")
	socket := *r.Agent("a").Socket
	peer := r.Dial(socket)
	r.Must("keys", "a", "-l", "left in the input")
	peer.Say(`{"type":"send_enter","id":"e1"}`)
	peer.Expect(`"id":"e1"`, `"success":true`)
	r.ExpectFile("a.got", "left in the input\n")

	peer.Say(`{"type":"shutdown"}`)
	peer.Expect(`"shutdown_ack"`)
	if r.Wait("a", "--for", "exited"); peer.Next() != "" {
		t.Error("the connection is still open")
	}
	if _, err := os.Stat(socket); err == nil {
		t.Error("the socket has outlived its agent")
	}
	r.Must("restart", "a")
	peer = r.Dial(socket)
	peer.Say(`{"type":"status"}`)
	peer.Expect(`"status"`)
}
