package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/mockmodel"
	"tiller/e2e/internal/rig"
	"tiller/session/client"
	"tiller/session/wire"
)

// envSweep asks for more sizes.
const envSweep = "TILLER_TEST_SWEEP"

// sizes go from the least to the most that a pane is likely to get. TILLER_TEST_SWEEP=full tries three times as many.
func sizes() (list [][2]int) {
	widths, heights := []int{40, 55, 80, 120}, []int{12, 20, 50}
	if os.Getenv(envSweep) == "full" {
		widths, heights = []int{40, 47, 55, 66, 80, 100, 120}, []int{12, 16, 23, 32, 50}
	}
	for _, cols := range widths {
		for _, rows := range heights {
			list = append(list, [2]int{cols, rows})
		}
	}
	return list
}

// wanted is a dialog as it would be if all of it were on show.
type wanted struct {
	kind, question string // a part of the question
	subject        string // the whole command, or the end of a file's path
	file           bool
	options        []string // the start of each label
}

// mistake says what is wrong with a dialog. It may lack a part only if it says so.
func (w wanted) mistake(d *wire.Dialog) string {
	if d == nil {
		return "there is no dialog"
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	subject := ""
	if d.Subject != nil {
		subject = *d.Subject
	}
	rightSubject := squeeze(subject) == squeeze(w.subject) || w.file && strings.HasSuffix(subject, w.subject)
	switch {
	case d.Kind != w.kind:
		return "its kind is wrong"
	case !d.Truncated && !strings.Contains(d.Question, w.question):
		return "its question is wrong"
	case !d.Truncated && !rightSubject:
		return "its subject is wrong"
	case !d.MoreOptions && len(d.Options) != len(w.options):
		return "it has the wrong number of options"
	}
	for _, o := range d.Options {
		handsIn := o.Meaning == "submit" && w.options[len(w.options)-1] == "submit"
		if !handsIn && (o.N > len(w.options) || !strings.HasPrefix(o.Label, w.options[o.N-1])) {
			return fmt.Sprintf("option %d is wrong", o.N)
		}
	}
	return ""
}

func (a *agent) resize(cols, rows int) {
	a.T.Helper()
	_, err := client.Do(a.T.Context(), a.Client(), wire.ReqResize, wire.Resize{Target: wire.Target{ID: a.Agent(a.pane).ID}, Cols: cols, Rows: rows})
	must(a.Rig, err)
}

// settled returns the agent once it has drawn itself at a new size, and has been judged on that.
func (a *agent) settled() (now wire.Agent, screen string) {
	// stillTime is longer than an agent waits to draw again, and than a dialog that has gone is kept.
	const stillTime = 1700 * time.Millisecond
	since := time.Now()
	a.until("the screen to rest", func() bool {
		last, lastDialog := screen, now.Dialog
		now, screen = a.Agent(a.pane), a.Must("read", a.pane)
		if spinners.ReplaceAllString(screen, "") != spinners.ReplaceAllString(last, "") || !reflect.DeepEqual(now.Dialog, lastDialog) {
			since = time.Now()
		}
		return time.Since(since) > stillTime
	})
	return now, screen
}

// spinners go on turning above some dialogs.
var spinners = regexp.MustCompile(`[^\pL\d]`)

// sweep checks a dialog at each size, and leaves it at the largest.
func (a *agent) sweep(want wanted) {
	a.T.Helper()
	a.Until("the dialog of "+want.question, func() (string, bool) {
		mistake := want.mistake(a.Agent(a.pane).Dialog)
		return mistake, mistake == ""
	})
	cutOff := 0
	for _, size := range sizes() {
		a.resize(size[0], size[1])
		now, screen := a.settled()
		if mistake := want.mistake(now.Dialog); mistake != "" {
			shown, _ := json.Marshal(now.Dialog)
			a.T.Errorf("at %v it is %s and %s: %s\n%s", size, now.State, mistake, shown, screen)
		} else if now.Dialog.Truncated || now.Dialog.MoreOptions {
			cutOff++
		}
	}
	a.T.Logf("%q: cut off at %d of %d sizes", want.question, cutOff, len(sizes()))
}

func (a *agent) sweepCommand() {
	a.T.Helper()
	a.model.Script(mockmodel.Step{Call: a.shell(longCommand, "Run the script")})
	a.send("Run it")
	a.sweep(map[*kind]wanted{
		claude:   {"permission", "proceed?", longCommand, false, []string{"Yes", "Yes, and always", "Yes, and switch to auto mode", "No"}},
		codex:    {"permission", "run the following command?", longCommand, false, []string{"Yes, proceed", "No, and tell Codex what to do differently"}},
		gemini:   {"permission", "Allow execution", longCommand, false, []string{"Allow once", "Allow for this session", "No"}},
		opencode: {"permission", "Permission required", longCommand, false, []string{"Allow once", "Allow always", "Reject"}},
		qwen:     {"permission", "Allow execution", longCommand, false, []string{"Yes, allow once", "Always allow", "Always allow", "No"}},
		copilot:  {"permission", "run this command?", longCommand, false, []string{"Yes", "Yes, and don't ask", "No"}},
	}[a.kind])
}

func TestPermissionsAreSeenAtEverySize(t *testing.T) {
	forEachAsker(t, func(t *testing.T, a *agent) {
		a.launch(a.asking...)
		a.sweepCommand()
		a.Must("deny", a.pane)
		a.await("idle")

		a.model.Script(mockmodel.Step{Call: a.writing("notes.txt", numberedLines("note number %d", 60))})
		a.send("Write it")
		a.sweep(map[*kind]wanted{
			claude:   {"permission", "create notes.txt?", "/shop/notes.txt", true, []string{"Yes", "Yes, and switch", "No"}},
			codex:    {"permission", "make the following edits?", "/shop/notes.txt", true, []string{"Yes, proceed", "Yes, and don't ask again for these files", "No"}},
			gemini:   {"permission", "Apply this change?", "notes.txt", true, []string{"Allow once", "Allow for this session", "Modify", "No"}},
			opencode: {"permission", "Permission required", "notes.txt", true, []string{"Allow once", "Allow always", "Reject"}},
			qwen:     {"permission", "Apply this change?", "notes.txt", true, []string{"Yes, allow once", "Yes, allow always", "No"}},
			copilot:  {"permission", "Do you want to create", "notes.txt", true, []string{"Yes", "Yes, and don't ask", "No"}},
		}[a.kind])
		if d := a.Agent(a.pane).Dialog; !strings.Contains(d.Excerpt, "note number") {
			t.Errorf("the excerpt is %q", d.Excerpt)
		}
		a.Must("approve", a.pane)
		a.until("the file", func() bool { return a.made("notes.txt") })
	})
}

func TestACommandThatIsCutOffComesFromTheHookOrIsNotApproved(t *testing.T) {
	forEachOf(t, hooked, func(t *testing.T, a *agent) {
		ask := func() *wire.Dialog {
			a.model.Script(mockmodel.Step{Call: a.shell(longCommand, "Run the script")})
			a.send("Run it")
			a.await("waiting")
			a.resize(80, 18)
			now, _ := a.settled()
			return now.Dialog
		}
		a.spawn("sh", "-c", strings.Join(append([]string{a.name}, a.asking...), " ")) // so tiller gives it no hooks
		a.await("idle")
		if d := ask(); d == nil || !d.Truncated {
			t.Fatalf("with no hooks the dialog is %+v", d)
		}
		a.Fails(5, "cut off", "approve", a.pane)
		a.Must("kill", a.pane)

		a.pane += "-hooked"
		a.launchHooked(a.asking...)
		if d := ask(); d == nil || d.Truncated || d.Subject == nil || *d.Subject != longCommand {
			t.Fatalf("with hooks the dialog is %+v", d)
		}
		a.Must("approve", a.pane)
		a.until("the file", func() bool { return a.made("first-of-many") })
	})
}

func TestAFormIsSeenAtEverySizeAndFilledIn(t *testing.T) {
	forEachOf(t, hooked, func(t *testing.T, a *agent) {
		a.launch(a.asking...)
		if a.kind == codex {
			a.send("/plan", "--wait=done") // it asks only in Plan mode
		}
		words := map[*kind]string{claude: "Type something", codex: "None of the above", gemini: "Enter a custom", opencode: "Type your own"}[a.kind]
		a.model.Script(mockmodel.Step{Call: a.form()})
		a.send("Ask me")
		a.sweep(wanted{kind: "question", question: "データベースはどれにしますか？", options: []string{"SQLite", "Postgres", words}})
		if o := a.Agent(a.pane).Dialog.Options[1]; o.Description != "A server." {
			t.Errorf("the option is %+v", o)
		}
		a.Must("answer", a.pane, "Postgres")

		checks := wanted{kind: "question", question: "Which checks should run before each commit is made?", options: []string{"Lint", "Types", "Tests", words}}
		if a.kind == codex { // it has no checklists, and no review
			a.sweep(checks)
			a.Must("answer", a.pane, "Types")
			a.until("the answers", func() bool { return a.toldOf("Postgres") && a.toldOf("Types") })
			return
		}
		checks.options = append(checks.options, "submit")
		a.sweep(checks)
		for _, answer := range [][]string{{"Lint"}, {"Tests"}, {"--text", "a spell check"}, {"Types"}, {"Lint"}, {"submit"}} {
			if result := rig.JSON[[]wire.Answered](a.Rig, "answer", append([]string{a.pane}, answer...)...); !result[0].Confirmed {
				t.Fatalf("%v: %+v", answer, result)
			}
		}
		review := wanted{kind: "question", question: "Submit these answers?", options: []string{"Submit"}}
		if a.kind == claude {
			review.options = append(review.options, "Cancel")
		}
		a.sweep(review)
		if d := a.Agent(a.pane).Dialog; !strings.Contains(d.Excerpt, "Postgres") {
			t.Errorf("the review shows %q", d.Excerpt)
		}
		a.Must("answer", a.pane, "submit")
		a.until("the answers", func() bool { return a.toldOf("Postgres") })
		for answer, want := range map[string]bool{"Types": true, "Tests": true, "a spell check": true, "Lint": false} {
			if a.toldOf(answer) != want {
				t.Errorf("the model was told of %s: %v", answer, !want)
			}
		}
	})
}

func TestTheInboxStaysWithAFormUntilItIsHandedIn(t *testing.T) {
	forEachOf(t, hooked, func(_ *testing.T, a *agent) {
		a.launch(a.asking...)
		if a.kind == codex {
			a.send("/plan", "--wait=done")
		}
		a.model.Script(mockmodel.Step{Call: a.form()})
		a.send("Ask me")
		a.await("waiting")
		a.Shell("other", "printf 'Erase it all? [y/N] '; read answer; echo $answer >answered; cat")
		a.Wait("other", "--for", "waiting")
		console := a.Console(120, 50)
		console.Type("\x11i")
		press := func(shown, key string) {
			console.Expect("▸◆ "+a.pane, shown, " pick")
			time.Sleep(400 * time.Millisecond) // the pause is the input: an operator reading
			console.Type(key)
		}
		press("2  Postgres", "2")
		if a.kind == codex {
			press("2  Types", "2")
		} else {
			press("2  [ ] Types", "2")
			press("2  [x] Types", strconv.Itoa(len(a.Agent(a.pane).Dialog.Options)))
			press("1  Submit", "1")
		}
		a.until("the answers", func() bool { return a.toldOf("Postgres") && a.toldOf("Types") })
		console.Expect("▸◆ other")
	})
}

func TestAPatchNamesAllOfItsFiles(t *testing.T) {
	a := configure(start(t), codex)
	a.launch(a.asking...)
	patch := "*** Begin Patch\n*** Add File: a.txt\n+a\n*** Delete File: README.md\n*** End Patch"
	a.model.Script(mockmodel.Step{Call: call("exec", `text(await tools.apply_patch(%s))`, patch)})
	a.send("Tidy up")
	a.await("waiting")
	now, _ := a.settled()
	if subject := *now.Dialog.Subject; !strings.Contains(subject, "a.txt") || !strings.Contains(subject, "README.md") {
		t.Errorf("the subject is %q", subject)
	}
}

func TestAPlanIsSeenAtEverySize(t *testing.T) {
	for k, want := range map[*kind]wanted{
		claude: {kind: "plan", question: "proceed?", options: []string{"Yes, and use auto mode", "Yes, manually approve edits", "Tell Claude"}},
		codex:  {kind: "plan", question: "Implement this plan?", options: []string{"Yes, implement this plan", "Yes, clear context", "No"}},
		gemini: {kind: "plan", question: "Ready to start", options: []string{"Yes, automatically accept edits", "Yes, manually accept edits", "Type your"}},
	} {
		t.Run(k.name, func(t *testing.T) {
			a := configure(start(t), k)
			a.launch(a.asking...)
			a.proposePlan(9)
			a.sweep(want)
		})
	}
}

func TestDialogsAtTheStartAreSeenAtEverySize(t *testing.T) {
	untrusted := func(a *agent) {
		a.Write("strange/README.md", "Not the shop.\n")
		a.Must("new", a.pane, "--size", "120x40", "--cwd", "strange", "--", a.name)
	}
	for _, c := range []struct {
		*kind
		open func(*agent)
		want wanted
	}{
		{claude, untrusted, wanted{kind: "trust", question: "Trust this folder?", options: []string{"No, exit", "Yes, I trust"}}},
		{gemini, untrusted, wanted{kind: "trust", question: "trust the files in this folder?", options: []string{"Trust folder", "Trust parent folder", "Don't trust"}}},
		{qwen, untrusted, wanted{kind: "trust", question: "trust this folder?", options: []string{"Trust folder", "Trust parent folder", "Don't trust"}}},
		{copilot, untrusted, wanted{kind: "trust", question: "trust the files in this folder?", subject: "strange", file: true, options: []string{"Yes", "Yes, and remember", "No"}}},
		{pi, func(a *agent) {
			a.Write(project+"/.pi/settings.json", "{}")
			a.spawn(a.name)
		}, wanted{kind: "trust", question: "Trust project folder?", options: []string{"Trust", "Trust parent", "Trust (this", "Do not trust", "Do not trust (this"}}},
		{codex, func(a *agent) {
			a.Write(".codex/config.toml", strings.Replace(a.File(".codex/config.toml"), `trust_level = "trusted"`, "", 1))
			a.Write(project+"/.git/HEAD", "ref: refs/heads/main\n")
			a.spawn(a.name, "--no-daemon")
		}, wanted{kind: "trust", question: "Trust this folder?", options: []string{"Trust and continue", ""}}},
		{codex, func(a *agent) {
			a.Must("hook", "install", a.name)
			a.spawn(a.name, "--no-daemon")
		}, wanted{kind: "trust", question: "Hooks need review", options: []string{"Review hooks", "Trust all", "Continue without"}}},
		{claude, func(a *agent) {
			a.Write(".claude.json", strings.Replace(a.File(".claude.json"), `"approved"`, `"unused"`, 1))
			a.spawn(a.name)
		}, wanted{kind: "auth", question: "use this API key?", options: []string{"Yes", "No"}}},
		{gemini, func(a *agent) {
			a.Write(".gemini/settings.json", strings.Replace(a.File(".gemini/settings.json"), `"selectedType": "gemini-api-key"`, "", 1))
			a.spawn(a.name)
		}, wanted{kind: "auth", question: "How would you like to authenticate", options: []string{"Sign in with Google", "Use Gemini API Key", "Vertex AI"}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := configure(start(t), c.kind)
			c.open(a)
			a.sweep(c.want)
		})
	}
}

func TestAPermissionOnTheMainScreenIsSeenAtEverySize(t *testing.T) {
	for k, flags := range map[*kind][]string{claude: {"--settings", `{"tui":"default"}`}, codex: {"--no-alt-screen"}} {
		t.Run(k.name, func(t *testing.T) {
			a := configure(start(t), k)
			a.launch(slices.Concat(a.asking, flags)...)
			a.sweepCommand()
		})
	}
}
