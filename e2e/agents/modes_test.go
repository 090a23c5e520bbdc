package agents

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/mockmodel"
	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// mode is something other than an agent's own composer in its normal mode.
type mode struct {
	name         string
	enter, leave string // keys; one that starts with / is a command to enter
	shows        string // a pattern that is on the screen once it is entered
}

var modes = map[*kind][]mode{
	claude: {
		{"shell mode", "!", "BSpace", "for shell mode"},
		{"help", "?", "Escape", "for file paths"},
		{"history search", "C-r", "Escape", "(?i)search prompts"},
		{"transcript", "C-o", "Escape", "detailed transcript"},
		{"completion", "@", "BSpace", "README"},
		{"model picker", "/model", "Escape", "(?i)select model"},
		{"agents view", "Left", "Escape", "for a new session"},
	},
	codex: {
		{"shell mode", "!", "BSpace", "Shell mode"},
		{"help", "?", "Escape", "esc close"},
		{"history search", "C-r", "Escape", "reverse-i-search"},
		{"transcript", "Escape Escape", "Escape", "Browsing transcript"},
		{"completion", "@", "BSpace", "› @"},
		{"model picker", "/model", "Escape", "Select Model"},
		{"agents view", "Left", "Escape", "esc back"},
		{"vim", "/vim", "i", "NORMAL"},
	},
	gemini: {
		{"shell mode", "!", "Escape", "shell mode enabled"},
		{"help", "?", "Escape", "Tab focus UI"},
		{"history search", "C-r", "Escape", `\(r:\)`},
		{"completion", "@", "BSpace", "README"},
		{"settings", "/settings", "Escape", "Apply To"},
		{"vim", "/vim Escape", "i", `\[NORMAL\]`},
	},
	opencode: {
		{"shell mode", "!", "Escape", "exit shell mode"},
		{"palette", "C-p", "Escape", "Switch session"},
		{"status", "C-x s", "Escape", "No MCP Servers"},
		{"model picker", "C-x m", "Escape", "Select model"},
		{"help", "/help", "Escape", "all available actions"},
		{"completion", "@", "BSpace", "@general"},
	},
	pi: {
		{"shell mode", "!", "BSpace", "(?m)^!$"},
		{"completion", "/", "BSpace", "Open settings menu"},
		{"model picker", "/model", "Escape", "Model Name"},
		{"settings", "/settings", "Escape", "Type to search"},
		{"session picker", "/resume", "Escape", "Resume Session"},
		{"tree", "/tree", "Escape", "Session Tree"},
		{"fork picker", "/fork", "Escape", "Fork from Message"},
	},
	qwen: {
		{"shell mode", "!", "Escape", "shell mode enabled"},
		{"help", "?", "Escape", "for file paths"},
		{"history search", "C-r", "Escape", `\(r:\)`},
		{"completion", "@", "BSpace", "README"},
		{"model picker", "/model", "Escape", "Select Model"},
		{"settings", "/settings", "Escape", "Tab to configure scope"},
		{"vim", "/vim Escape", "i", "NORMAL"},
	},
	copilot: {
		{"shell mode", "!", "Escape", "exit shell mode"},
		{"help", "?", "Escape", "close help"},
		{"history search", "C-r", "Escape", "reverse-i-search"},
		{"completion", "@", "BSpace", "README"},
		{"model picker", "/model", "Escape", "Search models"},
		{"settings", "/settings", "Escape", "switch scope"},
		{"sessions tab", "Tab", "Escape", "new session"},
		{"vim", "/vim Escape", "i", "NORMAL"},
	},
}

type size struct{ cols, rows int }

var (
	roomy     = size{120, 40}
	modeSizes = []size{{40, 12}, {64, 20}, roomy}
)

// keyGap lets an agent draw between two keys, and keeps Esc from joining the next.
const keyGap = 500 * time.Millisecond

func (a *agent) press(keys string) {
	a.T.Helper()
	for key := range strings.FieldsSeq(keys) {
		if len(key) > 1 && key[0] == '/' {
			a.Must("keys", a.pane, "-l", key)
			time.Sleep(keyGap)
			key = "Enter"
		}
		a.Must("keys", a.pane, key)
		time.Sleep(keyGap)
	}
}

func (a *agent) resizeTo(to size) { a.resize(to.cols, to.rows) }

// expectHeld queues a prompt, and checks that it waits at every size. It ends at the given one.
func (a *agent) expectHeld(prompt string, last size) {
	a.T.Helper()
	a.Must("send", a.pane, prompt)
	for _, at := range append(slices.DeleteFunc(slices.Clone(modeSizes), func(s size) bool { return s == last }), last) {
		a.resizeTo(at)
		typed := a.Run("wait", a.pane, "--match", prompt, "--timeout", "1500ms").Code == 0
		queue := rig.JSON[[]wire.Prompt](a.Rig, "queue")
		if typed || len(queue) != 1 || queue[0].Status != wire.Queued || queue[0].Reason == nil {
			a.T.Fatalf("at %v, %q did not wait: %+v", at, prompt, queue)
		}
		a.T.Logf("%s, at %v: %s", prompt, at, *queue[0].Reason)
	}
}

func (a *agent) expectSubmitted(prompt string) {
	a.T.Helper()
	a.until(prompt, func() bool { return a.submissions(prompt) == 1 })
	a.await("idle")
}

func (a *agent) tryModes(list []mode) {
	a.T.Helper()
	a.send("Hello", "--wait=done")
	for i, m := range list {
		a.resizeTo(roomy)
		time.Sleep(keyGap)
		a.press(m.enter)
		a.Wait(a.pane, "--match", m.shows)
		prompt := "After " + m.name
		a.expectHeld(prompt, modeSizes[i%len(modeSizes)])
		a.press(m.leave)
		a.expectSubmitted(prompt)
	}
}

func TestInAnyOtherModeAPromptWaits(t *testing.T) {
	forEachKind(t, func(_ *testing.T, a *agent) {
		a.launch(a.asking...)
		a.tryModes(modes[a.kind])
	})
}

func TestInlineViewsHaveTheSameModes(t *testing.T) {
	inline := map[*kind][]string{
		claude: {"--settings", `{"tui":"default","statusLine":{"type":"command","command":"echo main; seq 2; echo '> 12%'"}}`},
		codex:  {"--no-alt-screen"},
	}
	for k, flags := range inline {
		t.Run(k.name, func(t *testing.T) {
			a := configure(start(t), k)
			a.launch(slices.Concat(k.asking, flags)...)
			a.tryModes(modes[k][:3])
		})
	}
}

func TestPlanAndAutoAcceptModesTakePrompts(t *testing.T) {
	forEachKind(t, func(_ *testing.T, a *agent) {
		a.launch(a.asking...)
		for i, at := range modeSizes {
			a.resizeTo(at)
			a.press("BTab")
			a.send(fmt.Sprint("In mode ", i))
			a.expectSubmitted(fmt.Sprint("In mode ", i))
		}
	})
}

func TestOneInterruptStopsAComposerWithVimKeys(t *testing.T) {
	switchOn := map[*kind]string{claude: "", codex: "/vim i", gemini: "/vim"}
	for k, keys := range switchOn {
		t.Run(k.name, func(t *testing.T) {
			a := configure(start(t), k)
			a.Write(".claude/settings.json", `{"editorMode":"vim"}`)
			a.launch(k.asking...)
			a.press(keys)
			for i, at := range []size{roomy, modeSizes[0]} {
				a.resizeTo(at)
				a.hangOn("Think hard\nabout this")
				a.Must("interrupt", a.pane)
				a.until("the agent to hang up", func() bool { return !a.model.Hanging() })
				a.send(fmt.Sprint("Next ", i))
				a.expectSubmitted(fmt.Sprint("Next ", i))
			}
			a.press("Escape")
			a.expectHeld("After normal mode", roomy)
			a.press("i")
			a.expectSubmitted("After normal mode")
		})
	}
}

func TestGeminiWorksWhileItsCommandIsQuiet(t *testing.T) {
	for name, launch := range map[string]func(*agent, ...string){"bare": (*agent).launch, "hooked": (*agent).launchHooked} {
		t.Run(name, func(t *testing.T) {
			a := configure(start(t), gemini)
			launch(a, gemini.trusting...)
			for _, at := range []size{modeSizes[0], roomy} {
				a.resizeTo(at)
				a.model.Script(mockmodel.Step{Call: a.shell("echo begun; sleep 12", "Check")}, mockmodel.Step{Text: "All pass."})
				a.send("Run the checks", "--wait=done")
				if got := strings.TrimSpace(a.Must("read", a.pane, "--last")); got != "All pass." {
					t.Fatalf("at %v the answer is %q", at, got)
				}
			}
		})
	}
}

func TestClaudeWorksWhileASubagentDoesAndItsViewTakesNoPrompt(t *testing.T) {
	a := configure(start(t), claude)
	a.launch(claude.trusting...)
	// The subagent asks before its parent does, and so gets the slow step.
	review := call("Agent", `{"description":"Review the cart","prompt":"Review it","subagent_type":"general-purpose","run_in_background":true}`)
	a.model.Script(mockmodel.Step{Call: review}, mockmodel.Step{Text: "Fine.", Delay: 15 * time.Second})
	a.send("Have it reviewed")
	a.Wait(a.pane, "--match", "Waiting for 1 background agent")
	a.Fails(3, "", "wait", a.pane, "--for", "idle,waiting", "--timeout", "4s")
	a.press("Down Down Enter Escape")
	a.Wait(a.pane, "--match", "Message @general")
	a.await("idle")
	a.expectHeld("After the subagent", roomy)
	a.press("Down Enter")
	a.expectSubmitted("After the subagent")
}

func TestAServerInTheBackgroundIsWorkButHoldsNothingForEver(t *testing.T) {
	serve := map[*kind]*mockmodel.Call{
		claude: call("Bash", `{"command":"sleep 600","description":"Serve","run_in_background":true}`),
		codex:  call("exec", `text(await tools.exec_command({cmd: "sleep 600", yield_time_ms: 500}))`),
		gemini: call("run_shell_command", `{"command":"sleep 600","description":"Serve","is_background":true}`),
	}
	for k, command := range serve {
		t.Run(k.name, func(t *testing.T) {
			a := configure(start(t), k)
			a.launch(k.trusting...)
			a.model.Script(mockmodel.Step{Call: command}, mockmodel.Step{Text: "It serves."})
			a.send("Start the server")
			a.Wait(a.pane, "--match", "It serves")
			a.Fails(3, "", "wait", a.pane, "--for", "idle", "--timeout", "6s")
			a.send("Go on", "--interrupt", "--wait=done")
			a.send("And on", "--wait=done")
			a.expectSubmitted("Go on")
		})
	}
}
