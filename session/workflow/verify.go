package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"tiller/config/plain"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/unicode/norm"
)

// checkTimeout is for the custom verification of a step that has no timeout.
const checkTimeout = 10 * time.Minute

// unverified says that a step's work does not pass its verification.
type unverified struct {
	reason string
	secret bool // the reason would give the agent the answer
}

func (u *unverified) Error() string { return "verification failed: " + u.reason }

// hintOf is what an agent may be told of a failure.
func hintOf(err error) string {
	u, ok := errors.AsType[*unverified](err)
	switch {
	case !ok:
		return err.Error()
	case u.secret:
		return "the answer was not the one expected"
	}
	return u.reason
}

// verify judges a step's output, and how its command ended.
func (t *task) verify(output string, e exited) error {
	switch v := t.step.verify; v.kind {
	case verifyOutput:
		// An agent wraps its lines where it likes.
		want, err := t.fill(v.value)
		if err != nil {
			return err
		}
		if want == "" || !strings.Contains(canonical(output), canonical(want)) {
			return &unverified{fmt.Sprintf("the output does not contain %.200q", want), !strings.Contains(t.step.task.value, v.value.value)}
		}
	case verifyExit:
		if e.Code != v.code {
			return &unverified{reason: fmt.Sprintf("exit status %d was expected, but it came to %v", v.code, e.failure())}
		}
	case verifyFile:
		path, err := t.path(v.value)
		if err == nil && !exists(path) {
			return &unverified{reason: fmt.Sprintf("%.200s does not exist", path)}
		}
		return err
	case verifyCustom:
		return t.runCheck(output)
	}
	return nil
}

func (t *task) runCheck(output string) error {
	p := t.progress
	if p.Check.Number == 0 {
		t.update(func() { p.Check = t.newJob() })
	}
	ctx, cancel := withLimit(t.life, time.Now(), cmp.Or(t.flow.timeoutOf(t.step), checkTimeout))
	defer cancel()
	e, err := t.shell(ctx, pane{ref: &p.Check, name: p.Name + ".check", title: "$ " + firstLine(t.step.verify.value.value), dir: t.dir}, t.step.verify.value, output)
	// Its result stays, for a server that finds the pane gone.
	if t.endJob(p.Check, false); err == nil && e.Code != 0 {
		return &unverified{reason: fmt.Sprintf("`%.200s` gave %v", firstLine(t.step.verify.value.value), e.failure())}
	}
	return err
}

// canonical evens out what a reader cannot see: the spaces, and how an accent is encoded.
func canonical(text string) string { return norm.NFC.String(strings.Join(strings.Fields(text), " ")) }

// plainText drops the colours and carriage returns of a program's output.
func plainText(text string) string { return plain.Text(ansi.Strip(text)) }

// withoutEcho cuts a prompt out of an answer that repeats it, however it is
// wrapped. The prompt names the words that verification looks for.
func withoutEcho(answer, prompt string) string {
	var squeezed []byte
	var offsets []int // in answer, of each byte of squeezed
	for i := range len(answer) {
		if !strings.ContainsRune(" \t\n", rune(answer[i])) {
			squeezed, offsets = append(squeezed, answer[i]), append(offsets, i)
		}
	}
	echo := strings.NewReplacer(" ", "", "\t", "", "\n", "").Replace(prompt)
	at := strings.Index(string(squeezed), echo)
	if echo == "" || at < 0 {
		return answer
	}
	return strings.TrimSpace(answer[:offsets[at]] + answer[offsets[at+len(echo)-1]+1:])
}
