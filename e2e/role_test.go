package e2e

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func expectRole(r *rig.Rig, name, role string) {
	r.T.Helper()
	r.Until(name+" to be a "+role, func() (string, bool) {
		got := r.Agent(name).Role
		return "", got != nil && *got == role
	}, "read "+name)
}

func expectWaitsFor(r *rig.Rig, name, what string) {
	r.T.Helper()
	r.Until(name+"'s prompt to wait for "+what, func() (string, bool) {
		return "", strings.Contains(r.Agent(name).WaitsFor, what)
	}, "queue", "read "+name)
}

func needProgram(t testing.TB, name string) {
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(err)
	}
}

func TestOnlyAgentsAreReachedWithoutBeingNamed(t *testing.T) {
	needProgram(t, "script")
	r := start(t)
	startActor(r, "agent")
	r.Must("new", "pinned", "--role", "agent", "--", "sh", "-c", `while printf 'Say it: ' && read -r line; do echo "$line" >>pinned.got; done`)
	r.Must("new", "relayed", "--", "script", "-qc", "sh -i", "/dev/null")
	reader(r, "cat")
	for name, role := range map[string]string{"agent": "agent", "pinned": "agent", "relayed": "shell", "cat": "program"} {
		expectRole(r, name, role)
	}
	sent, err := r.Client().Message(t.Context(), wire.Message{To: "*", Text: "hello; touch ran"})
	receipts := rig.JSON[[]wire.Prompt](r, "send", "all", "--wait", "touch ran")
	if fmt.Sprint(sent.Targets) != "[agent pinned]" || err != nil || len(receipts) != 2 {
		t.Errorf("the message went to %v (%v), and the prompt to %+v", sent.Targets, err, receipts)
	}
	r.ExpectFile("pinned.got", "touch ran\ntouch ran\n")
	r.Must("send", "relayed", "--wait", "echo named >relayed.got")
	r.ExpectFile("relayed.got", "named")
	r.Fails(2, `"boss" is not a role`, "new", "--role", "boss", "--", "cat")
}

func TestAPromptIsNotTypedAheadOfAShellsCommand(t *testing.T) {
	r := start(t)
	r.Must("new", "sh", "--", "sh")
	if err := syscall.Mkfifo(r.Path("built"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.Must("send", "sh", "--wait", "head -c 1 built")
	expectRole(r, "sh", "program")
	sender := r.Start("send", "sh", "--wait", "echo after >got")
	expectWaitsFor(r, "sh", "a sign that the program is reading")
	if screen := r.Must("read", "sh"); strings.Contains(screen, "after") {
		t.Errorf("the screen is\n%s", screen)
	}
	r.Write("built", "\n")
	if sender.Wait() != 0 {
		t.Fatal(sender.Output())
	}
	r.ExpectFile("got", "after")
}

func TestAPromptIsNotJoinedToALineThatWasRecalled(t *testing.T) {
	needProgram(t, "bash")
	r := start(t)
	r.Must("new", "sh", "--", "bash", "--norc")
	r.Must("send", "sh", "--wait=done", "echo first")
	r.Must("keys", "sh", "C-p", "C-a")
	r.Must("send", "sh", "echo second >got")
	expectWaitsFor(r, "sh", "the draft")
	r.Crash()
	r.Must("keys", "sh", "C-k")
	r.ExpectFile("got", "second")
	if got := r.File("got"); got != "second\n" {
		t.Errorf("it wrote %q", got)
	}
}

func TestAPlainProgramsQuestionIsInTheInboxAndNoPromptAnswersIt(t *testing.T) {
	r := start(t)
	r.Must("new", "a", "--prompt", "add the tests", "--", "sh", "-c", `echo 'Die Tabelle wird gelöscht. Weiter mit Eingabe'; read -r reply; echo "$reply" >got; sleep 600`)
	expectWaitsFor(r, "a", "Die Tabelle")
	if inbox := r.Must("inbox"); !strings.Contains(inbox, "Die Tabelle") {
		t.Errorf("the inbox is %s", inbox)
	}
	r.Must("answer", "a", "--text", "nein")
	r.ExpectFile("got", "nein")
}

func TestAnAgentsTextIsNeverACommandToAnother(t *testing.T) {
	r := start(t)
	if result := r.Pipe("!first\n", append([]string{"new", "a", "--prompt", "-", "--"}, actorCommand(r)...)...); result.Code != 0 {
		t.Fatalf("%+v", result)
	}
	r.Shell("talker", "tiller send a /exit; tiller send a 'see @cart.py'")
	r.Wait("talker", "--for", "exited")
	r.Wait("a", "--for", "idle") // which waits for the queue
	want := strings.Join([]string{logged("prompt", `\!first`), logged("prompt", `\/exit`), logged("prompt", "see @cart.py "), ""}, "\n")
	if got := r.File("a.log"); got != want {
		t.Errorf("it got\n%swant\n%s", got, want)
	}
	r.Fails(2, "nothing on standard input", "new", "--prompt", "-", "--", "cat")
}

func TestCtrlZLeavesNoProgramSuspendedWithoutAShell(t *testing.T) {
	r := start(t)
	r.Shell("a", "stty raw; echo ready; head -c 1 >/dev/null; stty sane; kill -STOP $$; echo continued; cat")
	r.Wait("a", "--match", "ready")
	r.Must("keys", "a", "C-z")
	r.Wait("a", "--match", "continued")
}

func TestAProgramThatPollsTheTerminalIsSeenToRead(t *testing.T) {
	needProgram(t, "node")
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells what a process waits for")
	}
	r := start(t)
	const logLines = `process.stdin.on("data", line => require("fs").appendFileSync(process.env.TILLER_AGENT + ".got", line))`
	r.Must("new", "filter", "--prompt", "a line", "--", "node", "-e", logLines)
	r.Must("new", "asker", "--prompt", "a line", "--", "node", "-e", `process.stdout.write("Enter drops it ");`+logLines)
	r.ExpectFile("filter.got", "a line\n")
	expectWaitsFor(r, "asker", "Enter drops it")
}
