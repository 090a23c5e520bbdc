package fleet

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"tiller/config"
	"tiller/config/plain"
	"tiller/session/client"
	"tiller/session/wire"
)

const (
	// maxReply bounds what a server can make us hold, in bytes. A long scrollback is far less.
	maxReply = 256 << 20
	// maxPreamble is how much a login may print before tiller speaks, in bytes.
	maxPreamble = 1 << 20
	maxStderr   = 4 << 10
	// exitGrace lets a command that has closed its output say why, and ssh log out in order.
	exitGrace = time.Second
)

var plainWord = regexp.MustCompile(`^[\w./~@+-]+$`)

// sshOptions undo what a user's ssh config may say for logins by hand.
var sshOptions = []string{
	"IgnoreUnknown=*", // an older ssh lacks some of these; a list would take the place of the user's own
	"BatchMode=yes",   // never prompt: the console has the terminal
	"ServerAliveInterval=10",
	"RemoteCommand=none",
	"SessionType=default",
	"StdinNull=no",
	"ForkAfterAuthentication=no",
	"ExitOnForwardFailure=no", // another login may hold the port
}

// quote makes a word safe for a shell, but for a leading ~.
func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func commandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = quote(word)
	}
	return strings.Join(words, " ")
}

func argvOf(h config.Host, workspace string) []string {
	if h.SSH == "" {
		return h.Command
	}
	argv := []string{"ssh", "-T"}
	for _, option := range sshOptions {
		argv = append(argv, "-o", option)
	}
	// ssh gives its command to a shell.
	argv = append(argv, "--", h.SSH, quote(cmp.Or(h.Tiller, "tiller")), "serve", "--stdio")
	workspace = cmp.Or(h.Workspace, workspace)
	if workspace != config.DefaultWorkspace {
		argv = append(argv, "-w", workspace)
	}
	return argv
}

// process is a command that leads to a server, as a stream.
type process struct {
	cmd     *exec.Cmd
	in, out *os.File
	lines   *bufio.Scanner
	unread  []byte
	exited  chan struct{}
	closing sync.Once

	mu     sync.Mutex
	stderr []byte // its end
}

type stderrOf struct{ *process }

func (p stderrOf) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stderr = append(p.stderr, data...)
	p.stderr = p.stderr[max(0, len(p.stderr)-maxStderr):]
	return len(data), nil
}

func startProcess(argv []string) (*process, error) {
	theirIn, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	out, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	defer theirOut.Close()
	p := &process{cmd: exec.Command(argv[0], argv[1:]...), in: in, out: out, lines: bufio.NewScanner(out), exited: make(chan struct{})}
	p.lines.Buffer(nil, maxReply)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = theirIn, theirOut, stderrOf{p}, exitGrace
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it cannot reach the terminal
	if err := p.cmd.Start(); err != nil {
		return nil, errors.Join(err, in.Close(), out.Close())
	}
	go func() {
		_ = p.cmd.Wait() // its state is read from cmd
		close(p.exited)
	}()
	return p, nil
}

func (p *process) Read(data []byte) (int, error) {
	if len(p.unread) == 0 {
		if !p.lines.Scan() {
			return 0, cmp.Or(p.lines.Err(), io.EOF)
		}
		p.unread = append(bytes.Clone(p.lines.Bytes()), '\n') // whole lines, so that maxReply holds
	}
	n := copy(data, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

var _ client.Untrusted = (*process)(nil)

func (p *process) Untrusted() {}

func (p *process) Write(data []byte) (int, error) { return p.in.Write(data) }

// Close does not wait. The command ends by itself on losing its pipes, unless its link hangs.
func (p *process) Close() error {
	p.closing.Do(func() {
		p.in.Close()
		p.out.Close()
		select {
		case <-p.exited:
		default:
			_ = p.cmd.Process.Signal(syscall.SIGTERM)
			time.AfterFunc(exitGrace, func() { _ = p.cmd.Process.Kill() })
		}
	})
	return nil
}

// open starts a host's command, and returns once a server has answered through it.
func open(ctx context.Context, h config.Host, workspace string) (io.ReadWriteCloser, error) {
	argv := argvOf(h, workspace)
	p, err := startProcess(argv)
	if err != nil {
		return nil, &unreachable{text: fmt.Sprintf("%s cannot be run (%v); install it, or correct the host in the settings", argv[0], errors.Unwrap(err))}
	}
	stop := context.AfterFunc(ctx, func() { _ = p.Close() })
	reply, err := p.greet()
	switch {
	case !stop():
		return nil, &unreachable{text: fmt.Sprintf("it has not answered in time; try `%s`, or raise its timeout in the settings", commandLine(argv))}
	case err != nil:
		select {
		case <-p.exited:
		case <-time.After(exitGrace):
		}
		defer p.Close() //nolint:errcheck // it has none
		return nil, p.diagnose(h)
	case reply.Type != wire.TypeHelloAck:
		defer p.Close() //nolint:errcheck // it has none
		var refusal wire.Error
		_ = json.Unmarshal(reply.Payload, &refusal) // without it there is only less to say
		return nil, &unreachable{lasting: true, text: fmt.Sprintf("its tiller does not suit this one (%.300s); install the same version on both, and run `tiller upgrade` there", plain.Line(refusal.Message))}
	}
	return p, nil
}

// greet passes over whatever a login prints first.
func (p *process) greet() (reply wire.Envelope, err error) {
	const id = "greeting"
	payload, _ := json.Marshal(wire.Hello{ClientName: "tiller", Quiet: true}) // it holds only text
	if err := json.NewEncoder(p.in).Encode(wire.Envelope{V: wire.Version, Type: wire.TypeHello, RequestID: id, Payload: payload}); err != nil {
		return reply, err
	}
	for read := 0; read < maxPreamble && p.lines.Scan(); read += len(p.lines.Bytes()) + 1 {
		line := p.lines.Bytes()
		if at := bytes.Index(line, []byte(`{"`)); at >= 0 && json.Unmarshal(line[at:], &reply) == nil && reply.RequestID == id && reply.Type != wire.TypeHello {
			return reply, nil
		}
	}
	return reply, io.ErrUnexpectedEOF
}

// unreachable says why a host cannot be reached, and what to do.
type unreachable struct {
	text    string
	lasting bool // trying again at once will not help, and may get us locked out
}

func (u *unreachable) Error() string { return u.text }

func (p *process) diagnose(h config.Host) error {
	status := -1
	select {
	case <-p.exited:
		status = p.cmd.ProcessState.ExitCode()
	default:
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	all := strings.TrimSpace(string(p.stderr))
	said := fmt.Sprintf("%.300s", plain.Line(all[strings.LastIndexByte(all, '\n')+1:]))
	has := func(pattern string) bool { return regexp.MustCompile(`(?i)` + pattern).MatchString(all) }
	const sshFailed, notFound = 255, 127
	switch bySSH := h.SSH != "" && status == sshFailed; {
	case bySSH && has(`permission denied|too many authentication`):
		return &unreachable{lasting: true, text: fmt.Sprintf("the ssh login failed (%s); `ssh %s` must work without a prompt, so add your key with ssh-copy-id or ssh-add", said, h.SSH)}
	case bySSH && has(`host key`):
		return &unreachable{lasting: true, text: fmt.Sprintf("ssh does not trust its host key; run `ssh %s` once, and check the key", h.SSH)}
	case bySSH:
		return &unreachable{text: fmt.Sprintf("ssh cannot reach it (%s); check `ssh %s`", said, h.SSH)}
	case status == notFound || has(`tiller.*(not found|no such file)`):
		fix := "give its full path in the host's command"
		if h.SSH != "" {
			fix = `give its path under [[hosts]], as in tiller = "~/go/bin/tiller"`
		}
		return &unreachable{lasting: true, text: fmt.Sprintf("tiller was not found there (%s); install it, or %s", said, fix)}
	case has(`serve|--stdio`) && has(`unknown|no verb`):
		return &unreachable{lasting: true, text: fmt.Sprintf("what runs there is an older tiller, or another program (%s); install this version there", said)}
	}
	return &unreachable{text: fmt.Sprintf("no server answered (%s); its command must end up running `tiller serve --stdio`", cmp.Or(said, "it said nothing"))}
}
