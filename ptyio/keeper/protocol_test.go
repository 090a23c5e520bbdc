package keeper

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func link(t *testing.T) (near, far *net.UnixConn) {
	near, theirs, err := socketPair()
	if err != nil {
		t.Fatal(err)
	}
	far, err = unixConn(theirs)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return near, far
}

// faulty gives each of its errors to one write, in turn; nil lets that one through.
type faulty struct {
	*net.UnixConn
	errs []error
}

func (f *faulty) WriteMsgUnix(data, control []byte, addr *net.UnixAddr) (n, controlLen int, err error) {
	if len(f.errs) > 0 {
		err, f.errs = f.errs[0], f.errs[1:]
	}
	if err != nil {
		return 0, 0, err
	}
	return f.UnixConn.WriteMsgUnix(data, control, addr)
}

// takeIn hands a server one message of a keeper's list.
func takeIn(t *testing.T, far *net.UnixConn) *Client {
	m, fd, err := receive(far)
	if err != nil {
		t.Fatal(err)
	}
	c := &Client{children: map[string]*Child{}}
	c.handle(m, fd)
	return c
}

func held(t *testing.T, conn writer) error {
	file, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	return send(conn, message{Kind: kindHeld, ID: "a", PID: 7}, int(file.Fd()))
}

func TestADescriptorGetsThroughACrowdedLink(t *testing.T) {
	near, far := link(t)
	if err := held(t, &faulty{near, []error{unix.EMSGSIZE, unix.ETOOMANYREFS, nil, unix.ENOBUFS}}); err != nil {
		t.Fatal(err)
	}
	if c := takeIn(t, far); c.children["a"] == nil || c.children["a"].Drained {
		t.Errorf("the server has %+v, and missed %v", c.children["a"], c.missed)
	}
}

func expectMissed(t *testing.T, c *Client, reason string) {
	t.Helper()
	if len(c.children) > 0 || len(c.missed) != 1 || !strings.Contains(c.missed[0].Reason, reason) {
		t.Errorf("the server has %+v, and missed %v", c.children["a"], c.missed)
	}
}

func TestADescriptorThatCannotBeSentIsReported(t *testing.T) {
	near, far := link(t)
	if err := held(t, &faulty{near, []error{unix.EINVAL}}); err != nil {
		t.Fatal(err)
	}
	expectMissed(t, takeIn(t, far), "could not be passed")
}

func TestHalfAMessageBreaksTheLink(t *testing.T) {
	near, far := link(t)
	if held(t, &faulty{near, []error{nil, unix.EINVAL}}) == nil {
		t.Error("the send succeeded")
	}
	if _, _, err := receive(far); err == nil {
		t.Error("the message was taken")
	}
}

func TestADescriptorThatFindsNoRoomIsNotADrainedPTY(t *testing.T) {
	near, far := link(t)
	var limit unix.Rlimit
	if err := held(t, near); err != nil || unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		t.Fatal(err)
	}
	if err := unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	c := takeIn(t, far)
	if err := unix.Setrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	expectMissed(t, c, "ulimit -n")
}

func TestACopyThatCannotBeMadeAgainIsNamed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "bin")
	if err := os.Symlink("nowhere", dir); err != nil {
		t.Fatal(err)
	}
	image := OpenImage(filepath.Join(dir, "tiller"))
	defer image.Close()
	if err := image.Restore(); err == nil || !strings.Contains(err.Error(), dir+"/tiller is missing") {
		t.Errorf("Restore gave %v", err)
	}
}
