package client_test

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"testing"
	"testing/synctest"

	"tiller/session/client"
	"tiller/session/wire"
)

// leavingServer answers so many requests, and then takes no more. What it says after that is still read.
type leavingServer struct {
	net.Conn
	far     net.Conn
	replies []string
}

func (s *leavingServer) Write(request []byte) (int, error) {
	if len(s.replies) == 0 {
		return 0, io.ErrClosedPipe
	}
	reply := s.replies[0]
	s.replies = s.replies[1:]
	return len(request), s.say(reply)
}

func (s *leavingServer) say(line string) error {
	_, err := io.WriteString(s.far, line+"\n")
	return err
}

func TestAKeyThatMeetsAStopDoesNotTurnItIntoACrash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		server := &leavingServer{near, far, []string{
			`{"v":1,"type":"hello_ack","request_id":"req_1","payload":{}}`,
			`{"v":1,"type":"ok","request_id":"req_2","payload":{"result":{}}}`,
		}}
		c, err := client.Connect(t.Context(), func(context.Context) (io.ReadWriteCloser, error) {
			if len(server.replies) == 0 {
				return nil, client.ErrNoServer
			}
			return server, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		if _, err := c.Attach(t.Context(), wire.Attach{}); err != nil {
			t.Fatal(err)
		}
		typed := make(chan error)
		go func() { typed <- c.SendInput(t.Context(), wire.SendInput{}) }()
		synctest.Wait()
		if err := errors.Join(server.say(`{"v":1,"type":"event","payload":{"kind":"stopped"}}`), far.Close()); err != nil {
			t.Error("the client hung up early:", err)
		}
		if err := <-typed; !errors.Is(err, client.ErrClosed) {
			t.Errorf("the key gave %v", err)
		}
		var kinds []wire.Kind
		for e := range c.Events() {
			kinds = append(kinds, e.Kind)
		}
		if !slices.Equal(kinds, []wire.Kind{wire.KindStopped}) {
			t.Errorf("the events were %q", kinds)
		}
	})
}
