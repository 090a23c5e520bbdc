package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"tiller/session/client"
	"tiller/session/wire"
)

// freezing connects to a server whose clock is ahead by skew, and which
// answers only hello and ping. The channel gets the requests that it leaves.
func freezing(t *testing.T, skew time.Duration) (*client.Client, <-chan wire.Envelope) {
	near, far := net.Pipe()
	left := make(chan wire.Envelope, 1)
	go func() {
		for in := json.NewDecoder(far); ; {
			var e wire.Envelope
			if in.Decode(&e) != nil {
				return
			}
			if e.Type != wire.TypeHello && e.Type != wire.TypePing {
				left <- e
				continue
			}
			e.Type = wire.TypeOK
			e.Payload, _ = json.Marshal(wire.OK[wire.Pong]{Result: wire.Pong{Now: time.Now().Add(skew)}})
			_ = json.NewEncoder(far).Encode(e)
		}
	}()
	c, err := client.Connect(t.Context(), func(context.Context) (io.ReadWriteCloser, error) { return near, nil })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c, left
}

func expectTimeout(t *testing.T, err error) {
	t.Helper()
	if refusal, ok := errors.AsType[*wire.Error](err); !ok || refusal.Code != wire.CodeTimeout {
		t.Errorf("it ended with %v", err)
	}
}

func TestAPromptThatIsNeverAnsweredTimesOutAndExpiresByTheServersClock(t *testing.T) {
	for _, skew := range []time.Duration{0, time.Hour, -time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			c, left := freezing(t, skew)
			want := time.Now().Add(skew + time.Minute)
			_, err := c.Prompt(t.Context(), wire.SendPrompt{Text: "late", TimeoutMS: time.Minute.Milliseconds()})
			expectTimeout(t, err)
			var sent wire.SendPrompt
			if err := json.Unmarshal((<-left).Payload, &sent); err != nil || !sent.Expires.Equal(want) {
				t.Errorf("it expires at %v, not %v (%v)", sent.Expires, want, err)
			}
		})
	}
}

func TestAWaitThatIsNeverAnsweredTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := freezing(t, 0)
		start := time.Now()
		_, err := c.Wait(t.Context(), wire.Wait{TimeoutMS: 5000})
		expectTimeout(t, err)
		if took := time.Since(start); took != 7*time.Second {
			t.Errorf("it took %v", took)
		}
	})
}
