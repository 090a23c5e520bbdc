package rig

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Puppet is an agent that prints what the test gives it, and logs its raw input.
type Puppet struct {
	rig    *Rig
	name   string
	output *os.File
	read   int // how much of the log has been expected
	syncs  int
}

// Puppet starts a puppet that has printed some text, such as modes to turn on.
func (r *Rig) Puppet(name, first string, flags ...string) *Puppet {
	r.T.Helper()
	r.must(syscall.Mkfifo(r.Path(name+".out"), 0o600))
	output, err := os.OpenFile(r.Path(name+".out"), os.O_RDWR, 0)
	r.must(err)
	r.T.Cleanup(func() { _ = output.Close() })
	args := append([]string{"new", name}, flags...)
	r.Must(append(args, "--", "sh", "-c", `stty raw -echo; cat "$0.out" & exec cat >"$0.in"`, name)...)
	p := &Puppet{rig: r, name: name, output: output}
	p.Show(first)
	return p
}

// Print makes the puppet print text.
func (p *Puppet) Print(text string) {
	p.rig.T.Helper()
	_, err := p.output.WriteString(text)
	p.rig.must(err)
}

// Show prints text and returns once the server has taken it in, which the
// answer to a query after it proves. Earlier input must have been expected.
func (p *Puppet) Show(text string) {
	p.rig.T.Helper()
	p.Expect(p.printAndAsk(text))
}

// Replay is Show for text that has queries of its own, whose answers it passes over.
func (p *Puppet) Replay(text string) {
	p.rig.T.Helper()
	answer := p.printAndAsk(text)
	p.rig.Until(p.name+" to take in its output", func() (string, bool) {
		log := p.rig.File(p.name + ".in")
		p.read = len(log)
		return log, strings.HasSuffix(log, answer)
	})
}

func (p *Puppet) printAndAsk(text string) (answer string) {
	p.syncs++
	unknownMode := strconv.Itoa(9000 + p.syncs)
	p.Print(text + "\x1b[?" + unknownMode + "$p")
	return "\x1b[?" + unknownMode + ";0$y"
}

// Expect waits for the next input, which must be exactly this.
func (p *Puppet) Expect(want string) {
	p.rig.T.Helper()
	var got string
	p.rig.Until(fmt.Sprintf("%s to get %.200q", p.name, want), func() (string, bool) {
		got = p.rig.File(p.name + ".in")[p.read:]
		return fmt.Sprintf("%d bytes: %.200q", len(got), got), len(got) >= len(want)
	})
	if got[:len(want)] != want {
		p.rig.T.Fatalf("%s got %.300q, want %.300q", p.name, got, want)
	}
	p.read += len(want)
}

// ExpectNothing checks that no input has come since the last that was expected.
func (p *Puppet) ExpectNothing() {
	p.rig.T.Helper()
	p.Show("")
}
