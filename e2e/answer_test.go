package e2e

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/rig"
	"tiller/ptyio/cast"
	"tiller/session/wire"
)

func TestAnswersGoByMeaningAndOnlyToTheDialogShown(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-first", "ask make clean")
	r.Wait("a", "--for", "waiting")
	old := strconv.Itoa(r.Agent("a").Dialog.ID)
	if inbox := r.Must("inbox"); !strings.Contains(inbox, "make clean") || !strings.Contains(inbox, "dialog "+old) {
		t.Errorf("the inbox is:\n%s", inbox)
	}
	if out := r.Must("approve", "a", "--dialog", old); !strings.Contains(out, "make clean → Yes\n") {
		t.Errorf("approve prints %q", out)
	}
	r.Fails(5, "no dialog is open", "approve", "a")

	r.Must("send", "a", "ask make clean")
	r.Wait("a", "--for", "waiting")
	r.Fails(5, "has gone", "approve", "a", "--dialog", old)
	r.Fails(5, "no single option", "answer", "a", "9")
	r.Fails(5, "no single option", "answer", "a", "--text", "words")
	r.Must("answer", "a", "always")

	r.Must("send", "a", "choose")
	r.Wait("a", "--for", "waiting")
	r.Fails(5, "not a permission", "approve", "a")
	r.Must("answer", "a", "sql")
	r.Must("send", "a", "choose")
	r.Wait("a", "--for", "waiting")
	r.Must("answer", "a", "--text", "DuckDB")
	expectLog(r, "a", logged("chose", "Yes"), logged("prompt", "ask make clean"), logged("chose", "Yes, and switch to auto mode"),
		logged("prompt", "choose"), logged("chose", "SQLite"), logged("prompt", "choose"), logged("chose", "Type something else: DuckDB"))

	r.Must("restart", "a")
	r.Wait("a", "--for", "waiting")
	r.Fails(5, "has gone", "approve", "a", "--dialog", old)
}

func TestSeveralAnswersNeedAYes(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-first", "ask ls")
	startActor(r, "b", "-first", "ask pwd")
	startActor(r, "idle")
	r.Wait("a,b", "--all", "--for", "waiting")
	r.Fails(5, "add --yes", "approve", "all")
	if answered := rig.JSON[[]wire.Answered](r, "deny", "all", "--yes"); len(answered) != 2 || !answered[1].Confirmed {
		t.Errorf("deny gives %+v", answered)
	}
	expectLog(r, "b", logged("chose", "No"))
	expectLog(r, "idle")
}

// untilDialogs returns a recording's output up to each of its dialogs.
func untilDialogs(t *testing.T, path string) (header cast.Header, outputs []string) {
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	recording, err := cast.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	const drawing = 300 * time.Millisecond // the marker is a dialog's first frame
	var output strings.Builder
	for freeze := time.Duration(0); ; {
		e, err := recording.Next()
		if freeze > 0 && (err != nil || e.Time > freeze || e.Kind == cast.Input) {
			outputs, freeze = append(outputs, output.String()), 0
		}
		switch {
		case errors.Is(err, io.EOF):
			return recording.Header, outputs
		case err != nil:
			t.Fatal(err)
		case e.Kind == cast.Output:
			output.WriteString(e.Data)
		case e.Kind == cast.Marker && e.Data == "state:waiting":
			freeze = e.Time + drawing
		}
	}
}

func TestNothingIsTypedAtARealAgentFrozenAtItsDialog(t *testing.T) {
	paths, _ := filepath.Glob("../../shared/recordings/*.cast.gz")
	if len(paths) == 0 || testing.Short() {
		paths, _ = filepath.Glob("../session/watch/testdata/*.cast.gz")
	}
	wanted := regexp.MustCompile(`^(claude|codex|gemini|opencode)-(permission|question|trust)`)
	for _, path := range paths {
		name := wanted.FindStringSubmatch(filepath.Base(path))
		if name == nil {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			r := start(t)
			header, outputs := untilDialogs(t, path)
			for i, output := range outputs {
				agent := fmt.Sprint("frozen", i)
				p := r.Puppet(agent, "", "--profile", name[1], "--size", fmt.Sprintf("%dx%d", header.Cols, header.Rows))
				p.Replay(output)
				// It is sent before the detector has made up its mind, and given time to go wrong.
				r.Fails(3, "waiting for a dialog", "send", agent, "do NOT delete anything", "--wait", "--timeout", "1500ms")
				p.ExpectNothing()
				if name[2] == "permission" {
					r.Must("approve", agent)
					p.Expect(map[bool]string{false: "1", true: "\r"}[name[1] == "opencode"])
				} else {
					r.Fails(5, "not a permission", "approve", agent)
				}
				p.ExpectNothing()
			}
		})
	}
}

// awaitItem waits until the inbox has shown an item for long enough to take its answer.
func awaitItem(term *rig.Terminal, texts ...string) {
	term.Expect(texts...)
	time.Sleep(400 * time.Millisecond) // the pause is the input: an operator reading
}

func TestTenWaitingAgentsTakeTenKeys(t *testing.T) {
	r := start(t)
	for i := range 10 {
		name := fmt.Sprint("a", i)
		startActor(r, name, "-first", fmt.Sprint("ask touch file", i))
		r.Wait(name, "--for", "waiting")
	}
	term := r.Console(120, 40)
	term.Type(prefix + "i")
	for i := range 10 {
		awaitItem(term, fmt.Sprint("│ touch file", i), "y approve once", fmt.Sprint("$ touch file", i))
		term.Type([]string{"y", "n", "2"}[i%3])
	}
	for i := range 10 {
		expectLog(r, fmt.Sprint("a", i), logged("chose", []string{"Yes", "No", "Yes"}[i%3]))
	}
}

func TestADoubleTapAndEnterApproveNothingUnread(t *testing.T) {
	r := start(t)
	for _, name := range []string{"first", "second"} {
		startActor(r, name, "-first", "ask rm -rf "+name)
		r.Wait(name, "--for", "waiting")
	}
	term := r.Console(120, 40)
	term.Type(prefix + "iy")
	awaitItem(term, "│ rm -rf first")
	term.Type("yy\rz")
	expectLog(r, "first", logged("chose", "Yes"))
	expectLog(r, "second", logged("at-dialog", "z"))
}

func TestTheInboxRepliesInterruptsAndSnoozes(t *testing.T) {
	r := start(t)
	long := "curl https://example.org/" + strings.Repeat("x", 70) + "/THE-END"
	startActor(r, "asks", "-first", "ask "+long)
	startActor(r, "loops", "-first", "loop x")
	startActor(r, "crashes", "-first", "crash")
	r.Wait("loops", "--for", "stuck")
	if got := names(rig.JSON[[]wire.Agent](r, "inbox")); got != "asks loops crashes" {
		t.Errorf("the inbox has %s", got)
	}

	// A narrow console opens on the inbox, and resizes nobody.
	term := r.Console(45, 24)
	awaitItem(term, "INBOX", "THE-END")
	term.Type("s")
	term.Expect("Deny asks")
	term.Type("use wget\r")
	awaitItem(term, "i interrupt")
	term.Type("i")
	expectLog(r, "asks", logged("chose", "No"), logged("prompt", "use wget"))
	expectLog(r, "loops", logged("while-working", "\x1b"))
	awaitItem(term, "▸✗ crashes")
	term.Type("z")
	r.Until("it to leave the inbox", func() (string, bool) { return r.Must("inbox"), !strings.Contains(r.Must("inbox"), "crashes") })
	if got := rig.JSON[size](r, "read", "asks"); got != (size{120, 40}) {
		t.Errorf("the agent was resized to %v", got)
	}
}

func TestTheWallShowsFiftyAgentsAndResizesNone(t *testing.T) {
	r := start(t)
	r.Configure("layout = 'wall'")
	var texts []string
	for i := range 50 {
		r.Shell(fmt.Sprint("agent", i), fmt.Sprintf("echo last words of %d.; exec cat", i))
		texts = append(texts, fmt.Sprintf("%d agent%d ", i+1, i), fmt.Sprintf("last words of %d.", i))
	}
	term := r.Console(200, 50)
	term.Expect(append(texts, "▁▁▁▁", "▂")...)
	term.Type("x")
	term.Expect("that was not typed")
	if got := rig.JSON[size](r, "read", "agent0"); got != (size{120, 40}) {
		t.Errorf("an agent was resized to %v", got)
	}
	term.Type("ll\r")
	term.Expect("┏ 3 agent2")
}

func TestAReplyInTheInboxNeverRunsAsACommand(t *testing.T) {
	r := start(t)
	reader(r, "focused") // or the first key would count as a look at the other
	r.Must("new", "pane", "--", "sh", "-i")
	r.Must("send", "pane", "--wait=done", "echo built")
	r.Must("report", "--agent", "pane", "done") // so short a command may never be seen at work
	r.Wait("pane", "--for", "done")
	term := r.Console(160, 30)
	term.Type(prefix + "i")
	awaitItem(term, "INBOX", "built")
	term.Type("s" + "touch damage\r")
	term.Expect("would run the prompt as a command")
	if _, err := os.Stat(r.Path("damage")); err == nil {
		t.Error("the reply was run")
	}
}

func TestAYesToWhatIsCutOffMustBeMeant(t *testing.T) {
	const cutOff = "\x1b[?25l Do you want to proceed?\r\n ❯ 1. Yes\r\n   2. Yes, and don't ask again\r\n   3. No\r\n ↑ 29 more lines\r\n esc to cancel"
	r := start(t)
	scripted, watched := r.Puppet("scripted", cutOff, "--profile", "claude"), r.Puppet("watched", cutOff, "--profile", "claude")
	r.Wait("scripted", "--for", "waiting")
	r.Wait("watched", "--for", "waiting")
	r.Fails(5, "--unseen", "approve", "scripted")
	r.Fails(5, "--unseen", "answer", "scripted", "always")
	scripted.ExpectNothing()
	r.Must("approve", "scripted", "--unseen")
	scripted.Expect("1")
	r.Must("rm", "scripted")

	term := r.Console(80, 24)
	term.Type(prefix + "i")
	awaitItem(term, "▸◆ watched", "Cut off")
	term.Type("y")
	term.Expect("Press ! to say yes anyway")
	term.Type("!")
	watched.Expect("1")
}
