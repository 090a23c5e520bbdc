package rig

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
)

const sshd = "/usr/sbin/sshd"

// Link is a real sshd on loopback, behind a wire that a test can break.
type Link struct {
	mu     sync.Mutex
	cut    bool
	conns  []net.Conn
	frozen sync.RWMutex // held for writing while nothing passes
}

// SSH makes "far" an ssh destination that logs in to another rig, with keys of
// its own. It returns this user with an ssh that knows nothing else.
func (r *Rig) SSH(far *Rig) (*Rig, *Link) {
	r.T.Helper()
	ssh, err := exec.LookPath("ssh")
	if _, missing := os.Stat(sshd); err != nil || missing != nil {
		r.T.Skip("OpenSSH's client and server are not both installed")
	}
	me, err := user.Current()
	r.must(err)
	if os.Getuid() == 0 {
		r.must(os.MkdirAll("/run/sshd", 0o755)) // which its service would make
	}
	for _, key := range []string{r.Path("key"), far.Path("host_key")} {
		r.must(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	far.Write("authorized_keys", r.File("key.pub"))
	far.Write("sshd_config", fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %s\nStrictModes no\nUsePAM no\nPermitUserRC no\nPasswordAuthentication no\nSetEnv \"%s\"\n",
		far.Path("host_key"), far.Path("authorized_keys"), strings.Join(far.Env, `" "`)))
	r.Write("known_hosts", "far "+far.File("host_key.pub"))
	r.Write("ssh_config", fmt.Sprintf("HostName 127.0.0.1\nPort %d\nUser %s\nHostKeyAlias far\nIdentityFile %s\nIdentitiesOnly yes\nUserKnownHostsFile %s\nGlobalKnownHostsFile none\n",
		listener.Addr().(*net.TCPAddr).Port, me.Username, r.Path("key"), r.Path("known_hosts")))
	r.Write("bin/ssh", fmt.Sprintf("#!/bin/sh\nexec %s -F %s \"$@\"\n", ssh, r.Path("ssh_config")))

	link := &Link{}
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serving.Go(func() { link.serve(conn, far.Path("sshd_config")) })
		}
	})
	r.T.Cleanup(func() {
		_ = listener.Close()
		link.Cut()
		serving.Wait()
	})
	return r.With("PATH=" + r.Path("bin") + ":" + filepath.Dir(Binary) + ":" + os.Getenv("PATH")), link
}

func (l *Link) serve(conn net.Conn, config string) {
	defer conn.Close() //nolint:errcheck // it may have been cut
	l.mu.Lock()
	cut := l.cut
	l.conns = append(l.conns, conn)
	l.mu.Unlock()
	cmd := exec.Command(sshd, "-i", "-e", "-f", config)
	in, inErr := cmd.StdinPipe()
	cmd.Stdout = gate{l, conn}
	if cut || inErr != nil || cmd.Start() != nil {
		return
	}
	go func() {
		_, _ = io.Copy(gate{l, in}, conn)
		_ = in.Close()
	}()
	_ = cmd.Wait() // a client shows what went wrong
}

type gate struct {
	link *Link
	to   io.Writer
}

func (g gate) Write(p []byte) (int, error) {
	g.link.frozen.RLock()
	g.link.frozen.RUnlock() //nolint:staticcheck // it only waits for the thaw
	return g.to.Write(p)
}

// Cut closes every connection, and each new one, until Restore.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		_ = conn.Close()
	}
	l.cut, l.conns = true, nil
}

// Restore lets connections through again.
func (l *Link) Restore() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut = false
}

// Freeze holds all bytes back, as a lost network does, and delivers them when thaw is called.
func (l *Link) Freeze() (thaw func()) {
	l.frozen.Lock()
	return sync.OnceFunc(l.frozen.Unlock)
}
