package watch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"tiller/detect"
)

// fill paints a whole screen of just these rows, at a width.
func (p *pane) fill(cols int, text string) *pane {
	p.watch.Resize(p.now, cols, strings.Count(text, "\n")+1)
	return p.wait(2*second).print("\x1b[?1049h\x1b[?25l\x1b[2J\x1b[H%s", text).wait(2 * second)
}

// inFull writes all that the inbox shows of a dialog.
func inFull(d *detect.Dialog) string {
	if d == nil {
		return "none"
	}
	text := fmt.Sprintf("%s|%s|%s|%s|", d.Kind, d.Question, d.Subject, d.Excerpt)
	for _, o := range d.Options {
		box := map[[2]bool]string{{true, false}: "[ ]", {true, true}: "[x]"}[[2]bool{o.Tickable, o.Ticked}]
		text += fmt.Sprintf(" %d%s %s", o.N, box, o.Label)
		if o.Description != "" {
			text += " (" + o.Description + ")"
		}
		if o.Meaning == detect.MeaningSubmit {
			text += " submits:" + o.Key
		}
	}
	if d.MoreOptions {
		text += " more"
	}
	if d.Truncated {
		text += " truncated"
	}
	return text
}

func behind(bar, text string) string { return bar + strings.ReplaceAll(text, "\n", "\n"+bar) }

const (
	proceed     = "\n Do you want to proceed?\n ❯ 1. Yes\n   2. Yes, and don't ask again\n   3. No\n ↑ 9 more lines\n tab to amend · esc to cancel"
	proceedRead = "| 1 Yes 2 Yes, and don't ask again 3 No"
)

func TestDialogsThatAreLargerThanTheirPaneAndForms(t *testing.T) {
	const buttons = "\n\n Allow once   Allow always   Reject   ctrl+f fullscreen  ⇆ select\n"
	const codexOptions = "› 1. Yes, proceed (y)\n  2. No, and tell Codex what to do\n     differently (esc)\n  Press enter to confirm or esc to\n  cancel"
	const codexRead = "| 1 Yes, proceed (y) 2 No, and tell Codex what to do differently (esc)"
	steps := strings.Repeat("echo step\n", 15)
	for _, c := range []struct {
		name, profile string
		cols          int
		screen, want  string
	}{
		{"only the question", "claude", 80, proceed, "permission|Do you want to proceed?||" + proceedRead + " truncated"},
		{"a top that left without a sign", "claude", 80, "   --force \\\n   /srv\n\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n esc to cancel",
			"confirm|Do you want to proceed?||| 1 Yes 2 No truncated"},
		{"a file whose heading has left", "claude", 80, " 59 tax = 2\n 60 rate = 3\n" + dashes + strings.Replace(proceed, "proceed", "create cart.py", 1),
			"permission|Do you want to create cart.py?|cart.py|59 tax = 2\n60 rate = 3" + proceedRead + " truncated"},
		{"a tool that is neither command nor file", "claude", 80, rule + "\n Tool use\n db - drop(table: orders)\n" + strings.Replace(proceed, " ↑ 9 more lines", "", 1),
			"permission|Do you want to proceed?||Tool use\ndb - drop(table: orders)" + proceedRead},
		{"a long command under a wrapped question", "codex", 40, "› Go on\n\n  Would you like to run the following\n  command?\n\n  $ rm -rf build\n" + behind("  ", steps) + "\n" + codexOptions,
			"permission|Would you like to run the following command?|rm -rf build\n" + strings.TrimSpace(steps) + "|" + codexRead},
		{"a command that imitates its dialog", "codex", 80, "› Go on\n\n  Would you like to run the following command?\n  $ rm -rf build\n  Would you like to run the following command?\n  $ ls\n\n› 1. Yes\n  2. No\nenter to confirm",
			"permission|Would you like to run the following command?|rm -rf build\nWould you like to run the following command?\n$ ls|| 1 Yes 2 No"},
		{"a path on a row of its own", "codex", 40, "• Added a.txt (+1 -0)\n     1 +tax\n\n  Would you like to make the following\n  edits?\n\n  Destination:\n  /home/dev/projects/shop/docs/a.txt\n\n" + codexOptions,
			"permission|Would you like to make the following edits?|/home/dev/projects/shop/docs/a.txt|1 +tax" + codexRead},
		{"all of a command hidden", "gemini", 80, behind("│ ", "? Shell  Tidy up\n... 3 hidden (Ctrl+O) ...\nAllow execution of [Shell]?\n\n● 1. Allow once\n  2. No") + "\n╰" + rule,
			"permission|Allow execution of [Shell]?||? Shell  Tidy up\n... 3 hidden (Ctrl+O) ...| 1 Allow once 2 No truncated"},
		{"only the bottom edge of a command's box", "gemini", 80, behind("│ ", "╰──────╯\nAllow execution of [Shell]?\n\n● 1. Allow once\n  2. No") + "\n╰" + rule,
			"permission|Allow execution of [Shell]?||| 1 Allow once 2 No truncated"},
		{"a box that clips with no sign", "opencode", 80, "\n" + behind("┃ ", "\n△ Permission required\n# Shell command\n\n$ ls\n\n\n\n\n\n"+buttons) + "\n",
			"permission|Permission required|ls|| 1 Allow once 2 Allow always 3 Reject truncated"},
		{"buttons under the screen's edge", "opencode", 80, "\n" + behind("┃ ", "\n△ Permission required\n# Shell command\n\n$ ls\necho"),
			"permission|Permission required|ls\necho|| more truncated"},
		{"one option on show", "codex", 40, "\n  Question 2/2 (1 unanswered)\n  Pick the checks. They run before each\n  commit.\n\n  › 1. Lint  Style.\n\n  option 1/4 | tab to add notes\n  enter to submit all\n  esc to interrupt\n",
			"question|Pick the checks. They run before each commit.||| 1 Lint (Style.) more"},
		{"a checklist that scrolls", "gemini", 80, "╭" + rule + "\n" + behind("│ ", "Answer Questions\n\nما الفحوصات المطلوبة؟\n\n▲\n  2. [x] Types\n         The compiler.\n● 3. [ ] Tests\n▼\n\nEnter to select · Esc to cancel") + "\n╰" + rule,
			"question|ما الفحوصات المطلوبة؟||| 2[x] Types (The compiler.) 3[ ] Tests 4 Submit submits: more"},
		{"a checklist that Tab hands in", "opencode", 40, "\n" + behind("┃ ", "\n Checks   Confirm\n\n选择要运行的检查\n\n1. [✓] Lint\n2. [ ] Type your own answer\n\n⇆    ↑↓      enter    esc\ntab  select  toggle   dismiss\n") + "\n",
			"question|选择要运行的检查||| 1[x] Lint 2[ ] Type your own answer 3 Submit submits:tab"},
		{"a stranger's checklist", "new-agent", 80, "\nWhich checks?\n❯ [x] Lint\n  [ ] Types\n\nspace to toggle\n\n\n\n",
			"question|Which checks?||| 1[x] Lint 2[ ] Types 3 Submit submits:enter"},
		{"a review with a menu", "claude", 80, rule + "\n  Ask  Store ✔   Submit\n\n  Store:   SQLite\n\n  ❯ 1. Submit answers\n    2. Cancel\n\n  enter to select",
			"question|Submit these answers?||Store:   SQLite| 1 Submit answers submits:1 2 Cancel"},
		{"a review with wrapped keys", "gemini", 40, "╭" + rule[3:] + "\n" + behind("│ ", "Review your answers:\n\nStore → SQLite\n\nEnter to submit · Tab/Shift+Tab to\nedit answers · Esc to cancel") + "\n╰" + rule[3:],
			"question|Submit these answers?||Store → SQLite| 1 Submit submits:enter"},
		{"an option that is called Done", "claude", 80, rule + "\n  Ask · Next\n\n  What now?\n  ❯ 1. Done\n    2. Next\n\n  enter to select", "question|What now?||| 1 Done 2 Next"},
		{"two files", "codex", 80, "› Go on\n\n  Would you like to make the following edits?\n\n  Destination: /a\n  Destination: /b\n\n› 1. Yes\n  2. No\nenter to confirm",
			"permission|Would you like to make the following edits?|/a\n/b|| 1 Yes 2 No"},
		{"a numbered draft", "claude", 80, "\n" + rule + "\n❯\u00a01. Fix the cart\n  2. Test it\n" + rule + "\n  ctrl+g to edit in Vim", "none"},
		{"only the small print", "gemini", 40, behind("│ ", "option to use it.\n\n(Use Enter to select)\n\nTerms of Services and Privacy\n") + "\n╰" + rule[3:] + "\n", "auth|It needs you||| more truncated"},
		{"subagents under the composer", "claude", 80, "\n" + rule + "\n❯\u00a0\n" + rule + "\n  ? for shortcuts\n\n  ◯ main\n  ● Explore  Read the cart\n  ◯ Plan  Think", "none"},
		{"the word Review in a message", "opencode", 80, "\n" + behind("┃ ", "\nReview\n\nthe cart\n") + "\n\n", "none"},
	} {
		if got := inFull(newPane(t, c.profile).fill(c.cols, c.screen).verdict.Dialog); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestTheWidthDoesNotChangeWhatADialogSays(t *testing.T) {
	const question = "Which store should hold the orders, now that there are several shops?"
	const description = "one file, and no server to look after, to back up or to pay for"
	want := "question|" + question + "||| 1 SQLite (" + description + ") 2 Type something else"
	for cols := 40; cols <= 120; cols++ {
		wrap := func(indent, text string) string {
			return behind(indent, ansi.Wordwrap(text, cols-len(indent)-2, "")) + "\n"
		}
		screen := strings.Repeat("─", cols) + "\n  Ask · Store\n\n" + wrap("  ", question) + "  ❯ 1. SQLite\n" + wrap("       ", description) +
			"    2. Type something else\n\n" + wrap("  ", "ctrl+g to edit in Vim · ~/.claude/plans/a-name-of-some-length.md · esc to cancel")
		if got := inFull(newPane(t, "claude").fill(cols, screen).verdict.Dialog); got != want {
			t.Errorf("at %d columns:\n got %q\nwant %q", cols, got, want)
		}
	}
}

func TestAHookMakesWholeOnlyTheDialogThatItIsAbout(t *testing.T) {
	const request = `{"hook_event_name":"PermissionRequest","tool_name":%q,"tool_input":%s}`
	bash := func(command string) string {
		return fmt.Sprintf(request, "Bash", fmt.Sprintf(`{"command":%q}`, command))
	}
	tail := " │ && make\n │  install\n" + dashes + proceed
	for _, c := range []struct {
		name         string
		hooks        []string
		screen, want string
	}{
		{"nothing of it on show", []string{bash("rm -rf build")}, proceed, "rm -rf build|"},
		{"its end on show", []string{bash("rm -rf build && make install")}, tail, "rm -rf build && make install|"},
		{"another command", []string{bash("ls")}, tail, "&& make\ninstall| truncated"},
		{"two, of which one fits", []string{bash("rm -rf build && make install"), bash("ls")}, tail, "rm -rf build && make install|"},
		{"two that both fit", []string{bash("rm -rf build"), bash("ls")}, proceed, "| truncated"},
		{"two, of which one has run", []string{bash("ls"), `{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}`, bash("make")}, proceed, "make|"},
		{"one that something else allowed", []string{bash("ls"), `{"hook_event_name":"PreToolUse","tool_name":"WebFetch"}`}, proceed, "| truncated"},
		{"a tool that is no shell", []string{fmt.Sprintf(request, "mcp__ssh__exec", `{"command":"ls","host":"prod"}`)}, proceed, "ls| file truncated"},
		{"a command too long for a step", []string{bash(strings.Repeat("x", 5000))}, proceed, strings.Repeat("x", 4096) + "…| truncated"},
		{"a file", []string{fmt.Sprintf(request, "Write", `{"file_path":"/shop/cart.py","content":"tax = 2\n\u001b[2J"}`)},
			strings.Replace(proceed, "proceed", "create cart.py", 1), "/shop/cart.py|+ tax = 2\n+  [2J file"},
		{"a patch", []string{fmt.Sprintf(request, "apply_patch", `{"command":"*** Begin Patch\n*** Delete File: a\n*** Delete File: b"}`)}, proceed,
			"a\nb|*** Delete File: a\n*** Delete File: b file"},
		{"a notification with details", []string{`{"hook_event_name":"Notification","notification_type":"ToolPermission","details":{"type":"exec","command":"make"}}`}, proceed, "make|"},
	} {
		p := newPane(t, "claude").fill(80, c.screen).print("\x1b[2J").wait(5 * second)
		for _, payload := range c.hooks {
			p.hook("%s", payload)
		}
		d := p.print("\x1b[H%s", c.screen).wait(10 * second).wantState(detect.Waiting).verdict.Dialog
		got := d.Subject + "|" + d.Excerpt + map[bool]string{true: " file"}[d.File] + map[bool]string{true: " truncated"}[d.Truncated]
		if got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestTickingAndScrollingKeepADialogsID(t *testing.T) {
	page := func(options string) string {
		return "\x1b[2J\x1b[H" + rule + "\n  Ask · Checks\n\n  Which?\n" + options + "\n       Next\n  +2 more options\n  space to toggle"
	}
	p := newPane(t, "claude").fill(80, page("  ❯ 1. [ ] Lint\n  ↓ 2. [ ] Types"))
	first := p.wantState(detect.Waiting).verdict.Dialog.ID
	for _, options := range []string{"  ❯ 1. [✔] Lint\n  ↓ 2. [ ] Types", "  ↑ 2. [ ] Types\n  ❯ 3. [ ] Tests"} {
		if id := p.observe(detect.Input{}).print("%s", page(options)).wait(second).verdict.Dialog.ID; id != first {
			t.Errorf("%q has the id %d", options, id)
		}
	}
	if id := p.observe(detect.Input{}).print("%s", page("  ❯ 1. [ ] Red\n  ↓ 2. [ ] Green")).wait(second).verdict.Dialog.ID; id == first {
		t.Error("other options have the same id")
	}
}
