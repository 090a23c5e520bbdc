package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func logged(kind, text string) string { return fmt.Sprintf("%s %q", kind, text) }

func expectQueued(r *rig.Rig, name, text, waitsFor string) wire.Prompt {
	r.T.Helper()
	receipt := rig.JSON[[]wire.Prompt](r, "send", name, text)[0]
	if receipt.Status != wire.Queued || receipt.Reason == nil || !strings.Contains(*receipt.Reason, waitsFor) {
		r.T.Fatalf("the receipt is %s (%s), want queued for %q\n%s", receipt.Status, r.Run("queue").Stdout, waitsFor, r.Run("read", name).Stdout)
	}
	return receipt
}

func TestTwentyLongPromptsGiveTwentySubmissions(t *testing.T) {
	r := start(t)
	startActor(r, "a")
	var want []string
	for i := range 20 {
		text := fmt.Sprintf("task %d\n", i) + strings.Repeat("a line of the task, with 日本語\tand a tab\n", 240) + "end"
		if result := r.Pipe(text+"\n", "send", "a", "-"); result.Code != 0 {
			t.Fatalf("%+v", result)
		}
		if want = append(want, logged("prompt", text)); i%5 == 4 {
			expectLog(r, "a", want...)
		}
	}
}

func TestPromptsKeepTheirOrderThoughNoReplyIsAwaited(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-first", "ask rm -rf build")
	r.Wait("a", "--for", "waiting")
	const count = 50
	var requests []string
	for i := range count {
		requests = append(requests, fmt.Sprintf(`{"v":1,"type":"send_prompt","request_id":"%d","payload":{"name":"a","text":"%[1]d"}}`, i))
	}
	peer := r.Dial(r.Status().Socket)
	peer.Say(strings.Join(requests, "\n"))
	for range count {
		peer.Expect(`"status":"queued"`)
	}
	queue := rig.JSON[[]wire.Prompt](r, "queue")
	for i, prompt := range queue {
		if prompt.Text != strconv.Itoa(i) || len(queue) != count {
			t.Fatalf("prompt %s is in place %d of %d", prompt.Text, i, len(queue))
		}
	}
}

func TestAFirstPromptWaitsForASlowStart(t *testing.T) {
	r := start(t)
	r.Must(append([]string{"new", "a", "--prompt", "first things first", "--"}, actorCommand(r, "-delay", "3s")...)...)
	if a := r.Agent("a"); a.Queued != 1 {
		t.Errorf("it has %d queued", a.Queued)
	}
	expectLog(r, "a", logged("prompt", "first things first"))
}

func TestAPromptNeverAnswersADialog(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-first", "ask rm -rf build")
	r.Wait("a", "--for", "waiting")
	r.Fails(3, "timed out waiting for a dialog", "send", "a", "too late", "--wait", "--timeout", "300ms")
	expectQueued(r, "a", "do NOT delete anything", "a dialog")
	r.Fails(5, "shows a dialog", "interrupt", "a")
	r.Must("deny", "a")
	expectLog(r, "a", logged("chose", "No"), logged("prompt", "do NOT delete anything"))
}

func TestNoEnterFollowsAPasteThatADialogInterrupts(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-ambush")
	r.Fails(5, "failed: a dialog opened; Enter was not pressed", "send", "a", "hello", "--wait")
	r.Wait("a", "--for", "waiting")
	r.Must("keys", "a", "z")
	expectLog(r, "a", logged("at-dialog", "z"))
}

func TestADraftHoldsAPromptBackButGhostTextDoesNot(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-ghost", "Try: fix the lint errors")
	r.Must("send", "a", "one", "--wait=done")
	term := r.Console(100, 30)
	term.Type("half a li")
	term.Expect("❯ half a li")
	expectQueued(r, "a", "two", "the draft")
	term.Expect("1 queued, waiting for the draft")
	time.Sleep(200 * time.Millisecond) // the pause is the input: a quick Enter makes a new line
	term.Type("\r")
	expectLog(r, "a", logged("prompt", "one"), logged("prompt", "half a li"), logged("prompt", "two"))
}

func TestKeysTypedDuringADeliveryComeAfterIt(t *testing.T) {
	r := start(t)
	startActor(r, "a")
	r.Wait("a", "--for", "idle")
	sent := make(chan rig.Result)
	go func() { sent <- r.Run("send", "a", "the prompt", "--wait") }()
	r.Wait("a", "--match", "[❯>] the prompt")
	r.Must("keys", "a", "x")
	if result := <-sent; result.Code != 0 {
		t.Fatalf("%+v", result)
	}
	r.Until("the prompt, whole", func() (string, bool) {
		return r.File("a.log"), strings.HasPrefix(r.File("a.log"), logged("prompt", "the prompt"))
	})
}

func TestAScriptGetsTheAnswerToItsOwnPrompt(t *testing.T) {
	r := start(t)
	startActor(r, "a")
	r.Must("send", "a", "somebody else's prompt")
	r.Must("send", "a", "--wait=done", "mine\x1b[201~\x03\x1b")
	if got := r.Must("read", "a", "--last"); got != "You said 9 bytes.\nThat is all.\n" {
		t.Errorf("the answer is %q", got)
	}
	expectLog(r, "a", logged("prompt", "somebody else's prompt"), logged("prompt", "mine[201~"))

	r.Fails(5, "now a dialog needs you", "send", "a", "ask ls", "--wait=done")
	r.Must("approve", "a")
	r.Fails(5, "now it is stuck", "send", "a", "loop x", "--wait=done")
	r.Must("interrupt", "a")
	r.Fails(3, "did not end in time", "send", "a", "hang", "--wait=done", "--timeout", "8s")
}

func TestInterruptThenSendClearsThePromptThatCameBack(t *testing.T) {
	r := start(t)
	startActor(r, "a")
	r.Must("send", "a", "hang\nin two lines", "--wait")
	r.Wait("a", "--for", "working")
	expectQueued(r, "a", "later", "turn to end")
	r.Must("send", "a", "instead", "--interrupt", "--wait")
	expectLog(r, "a", logged("prompt", "hang\nin two lines"), logged("while-working", "\x1b"), logged("prompt", "instead"), logged("prompt", "later"))
	r.Wait("a", "--for", "done")
	if out := r.Must("interrupt", "a"); !strings.Contains(out, "nothing was typed") {
		t.Errorf("interrupting an idle agent prints %q", out)
	}
}

func TestPlainProgramsGetTheirLines(t *testing.T) {
	r := start(t)
	r.Must("new", "cat", "--", "cat")
	r.Shell("repl", `while printf 'calc> ' && read -r line; do echo "= $(($line))"; done`)
	r.Must("new", "shell", "--", "sh", "-i")
	r.Fails(4, "matches no running agent", "send", "all", "6*7")
	r.Must("send", "cat,repl", "6*7", "--wait=done")
	r.Must("send", "shell", "echo one\necho two", "--wait=done")
	for name, want := range map[string]string{"cat": "6*7\n", "repl": "= 42\n"} {
		if got := r.Must("read", name, "--last"); got != want {
			t.Errorf("%s answered %q", name, got)
		}
	}
	if screen := r.Must("read", "shell"); strings.Contains(screen, "6*7") || !strings.Contains(screen, "\ntwo\n") {
		t.Errorf("the shell shows:\n%s", screen)
	}
	r.Must("keys", "cat", "-l", "half")
	expectQueued(r, "cat", "held", "the draft")
	r.Fails(5, "cuts at", "send", "repl", strings.Repeat("1", 5000), "--wait")
	r.Fails(2, "empty", "send", "cat", " \n")
}

func TestALineNeverAnswersTheQuestionThatTheLineBeforeOpened(t *testing.T) {
	r := start(t)
	r.Shell("repl", `while printf 'db> ' && read -r _; do printf 'Really drop it? [y/N] '; read -r answer; echo "$answer" >answer; done`)
	r.Fails(5, "a dialog opened; 1 of its 2 lines", "send", "repl", "drop\nyes", "--wait")
	r.Wait("repl", "--for", "waiting")
	r.Must("deny", "repl")
	r.Until("the answer", func() (string, bool) { return r.File("answer"), r.File("answer") == "n\n" })
}

func TestAPromptNeverGoesToWhatIsLeftOfAnAgent(t *testing.T) {
	r := start(t)
	r.Must("new", "pane", "--", "sh", "-i")
	r.Must("send", "pane", "--wait", "'"+strings.Join(actorCommand(r), "' '")+"'")
	r.Wait("pane", "--match", "for shortcuts")
	r.Must("send", "pane", "/exit", "--wait")
	r.Fails(5, "has quit and left a shell", "send", "pane", "touch damage", "--wait")

	startActor(r, "a")
	r.Must("send", "a", "crash")
	if result := r.Run("send", "a", "never", "--wait"); result.Code < 4 || !strings.Contains(result.Stderr, "exited") {
		t.Errorf("%+v", result)
	}
	r.Fails(4, "has exited", "send", "a", "hello")
}

func TestTheQueueCanBeListedEditedAndCancelled(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-first", "ask ls")
	r.Wait("a", "--for", "waiting")
	first, second := expectQueued(r, "a", "one", "a dialog"), expectQueued(r, "a", "two", "before it")
	expectQueued(r, "a", "three", "before it")
	expectQueued(r, "a", "four", "before it")
	r.Must("queue", "rm", strconv.Itoa(first.ID))
	r.Must("queue", "edit", strconv.Itoa(second.ID), "deux")
	r.Fails(5, "not in a queue", "queue", "rm", strconv.Itoa(first.ID))

	term := r.Console(120, 30)
	term.Type(prefix + "uthree\r" + " and more\r" + prefix + "ufour\r" + "\x15\r")
	term.Expect("a: cancelled")
	if queue := rig.JSON[[]wire.Prompt](r, "queue", "ls"); len(queue) != 2 {
		t.Errorf("the queue is %+v", queue)
	}
	r.Must("approve", "a")
	expectLog(r, "a", logged("chose", "Yes"), logged("prompt", "deux"), logged("prompt", "three and more"))
	for _, want := range []string{"script   send one", "cancelled: by console", "script   approve Would you like", "delivered (it was waiting)"} {
		r.Until("the audit log to have "+want, func() (string, bool) { return r.Must("log", "a"), strings.Contains(r.Must("log", "a"), want) })
	}
}

func TestTheComposerSendsToTheMarkedAgents(t *testing.T) {
	r := start(t)
	for _, name := range []string{"a", "b", "c"} {
		startActor(r, name)
	}
	term := r.Console(170, 40)
	term.Type(prefix + "m" + prefix + "3" + prefix + "m" + prefix + "2" + prefix + "s")
	term.Expect("Send to 2 marked: a, c")
	term.Type("first\nsecond\r" + prefix + "s" + "only b\r")
	expectLog(r, "a", logged("prompt", "first\nsecond"))
	expectLog(r, "c", logged("prompt", "first\nsecond"))
	expectLog(r, "b", logged("prompt", "only b"))
}

func TestAScriptThatPrintsSlowlyIsNotDoneBeforeItReadsAgain(t *testing.T) {
	r := start(t)
	r.Shell("a", `while read -r line; do for n in 1 2 3 4 5 6 7; do echo "$line step $n"; sleep 0.2; done; echo "$line finished"; done`)
	for _, text := range []string{"first", "second", "third"} {
		if r.Must("send", "a", "--wait=done", text); !strings.Contains(r.Must("read", "a"), text+" finished") {
			t.Fatalf("its turn was done at\n%s", r.Must("read", "a"))
		}
	}
}
