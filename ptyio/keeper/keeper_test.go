package keeper

import (
	"strconv"
	"testing"
	"time"
)

// When many agents end at once, the server may be writing, and so not reading, while the keeper writes too.
func TestAKeeperTakesRequestsWhileItWaitsToWrite(t *testing.T) {
	const agents = 1000
	server, theirs, err := socketPair()
	if err != nil {
		t.Fatal(err)
	}
	k := keeper{processes: map[string]*process{}}
	if k.conn, err = unixConn(theirs); err != nil {
		t.Fatal(err)
	}
	for i := range agents {
		k.hold(message{Kind: kindHeld, ID: strconv.Itoa(i), Note: make([]byte, 1<<10)}, noFD)
	}
	closed := make(chan bool, 1)
	go func() { closed <- k.serve(nil) }()

	_ = server.SetDeadline(time.Now().Add(20 * time.Second))
	say := func(m message) {
		if err := send(server, m, noFD); err != nil {
			t.Fatalf("%s %s: %v", m.Kind, m.ID, err)
		}
	}
	for i := range agents {
		say(message{Kind: kindRelease, ID: strconv.Itoa(i)})
		say(message{Kind: kindDrop, ID: strconv.Itoa(i)})
	}
	say(message{Kind: kindClose})
	for range agents + 1 {
		if _, _, err := receive(server); err != nil {
			t.Fatal(err)
		}
	}
	if !<-closed || len(k.processes) > 0 {
		t.Errorf("it was not closed, or still holds some of %d", len(k.processes))
	}
}
