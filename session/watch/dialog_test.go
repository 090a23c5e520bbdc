package watch_test

import (
	"fmt"
	"strings"
	"testing"

	"tiller/detect"
)

// describe writes a dialog on one line; a star marks the selected option.
func describe(d *detect.Dialog) string {
	text := fmt.Sprintf("%s|%s|%s|%s|", d.Kind, d.Layout, d.Question, d.Subject)
	if d.Truncated {
		text += "truncated|"
	}
	for _, o := range d.Options {
		if text += " " + string(o.Meaning); o.Selected {
			text += "*"
		}
	}
	return text
}

const dashes = "╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌\n"

func TestDialogsAreParsed(t *testing.T) {
	const choices = "❯ 1. Yes\n  2. Yes, and don't ask again\n  3. No\n\nenter to confirm · esc to cancel"
	for text, want := range map[string]string{
		"Continue? [y/N] ":                          "confirm|line|Continue?|| yes no*",
		"Overwrite config (yes/no)? ":               "confirm|line|Overwrite config|| yes no",
		"$ rm -rf build\nRun this command? [Y/n]\n": "permission|line|Run this command?|rm -rf build| yes* no",
		"[sudo] password for dev: ":                 "auth|line|[sudo] password for dev:||",
		"rm: remove regular file 'x'? ":             "question|line|rm: remove regular file 'x'?||",
		"Press Enter to continue...":                "question|line|Press Enter to continue...||",

		"Ok to proceed? (y) ":                     "question|line|Ok to proceed? (y)||",
		"Keep this code? (y/n)\n\n  ":             "confirm|line|Keep this code?|| yes no",
		"Is this ok [y/d/N]: ":                    "confirm|line|Is this ok|| yes other no*",
		"Only yes approves.\n\n  Enter a value: ": "question|line|Enter a value:||",
		"Type the name to confirm: ":              "question|line|Type the name to confirm:||",
		"It erases all. Are you sure? ":           "question|line|It erases all. Are you sure?||",
		"Select an option [1-3]: ":                "question|line|Select an option [1-3]:||",
		"Enter passphrase (empty for none): ":     "auth|line|Enter passphrase (empty for none):||",
		"Username for 'https://example.org': ":    "auth|line|Username for 'https://example.org':||",
		"Verification code: ":                     "auth|line|Verification code:||",

		"Add the file? (Y)es/(N)o/(A)ll [Yes]: ":                                     "confirm|line|Add the file?|| yes* no always",
		"Allow this command?\n\n  $ rm -rf build\n\n" + choices:                      "permission|numbered|Allow this command?|rm -rf build| yes* always no",
		"Allow this command?\n  $ go test\n\n  rm -rf x # sure?\n\n" + choices:       "permission|numbered|Allow this command?|go test\n\nrm -rf x # sure?| yes* always no",
		"Allow this command?\n  $ go test ./... && cur…\n" + choices:                 "permission|numbered|Allow this command?|go test ./... && cur…|truncated| yes* always no",
		"Allow this command?\n  $ go test ./...\n" + choices:                         "permission|numbered|Allow this command?|go test ./...| yes* always no",
		"echo end of a long script\n" + dashes + "Allow this?\n" + choices:           "permission|numbered|Allow this?|echo end of a long script|truncated| yes* always no",
		"Select a model\n❯ 1. Large\n  2. Small\nenter to select":                    "question|numbered|Select a model|| other* other",
		"Shall I allow guests?\n❯ 1. Yes\n  2. No\n  3. Type something else\n":       "question|numbered|Shall I allow guests?|| yes* no text",
		"◆ Do you allow this tool?\n│ ● Allow\n│ ○ Always Allow\n│ ○ Deny\n└\n":      "permission|list|Do you allow this tool?|| yes* always no",
		"Allow it?\n  $ make\n\n[y] Allow  [n] Deny\n\nlarge\nshop\nmanual\x1b[?25l": "permission|keys|Allow it?|make| yes no",
		"Allow the edit?\n  \x1b[7m Allow \x1b[m   Deny\n←/→ choose • enter confirm": "permission|buttons|Allow the edit?|| yes* no",
	} {
		p := newPane(t, "new-agent").print("%s", text).wait(2 * second)
		if p.verdict.Dialog == nil {
			t.Errorf("%q: %s (%s)", text, p.verdict.State, p.verdict.Why)
		} else if got := describe(p.verdict.Dialog); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestADialogFloatingOverAComposerIsFound(t *testing.T) {
	var rows []string
	for _, inside := range []string{"Permission Required", "", "$ make clean", "", "  Allow   Allow for Session   Deny", "←/→ choose • enter confirm"} {
		rows = append(rows, fmt.Sprintf("some text │ %-40s │ more", inside))
	}
	edge := strings.Repeat("─", 42)
	rows = append(append([]string{"some text ╭" + edge + "╮"}, rows...), "some text ╰"+edge+"╯")
	p := newPane(t, "new-agent").draw(rows, ready()...).wait(second).wantState(detect.Waiting)
	if got := describe(p.verdict.Dialog); got != "permission|buttons|Permission Required|make clean| yes always no" {
		t.Error(got)
	}
}

func TestABoxedDialogIsNoComposerThoughTheCursorRestsInIt(t *testing.T) {
	box := []string{"╭" + rule, "│ Edit file", "│ " + rule, "│ 1 + rate = 2", "│ Allow this?", "│ > Yes", "│   No", "╰" + rule, "  ~/shop"}
	newPane(t, "new-agent").draw(nil, box...).print("\x1b[19;5H\x1b[?25h").wait(2 * second).wantState(detect.Waiting).wantNever(detect.Idle)
}

func TestListsAndDraftsAreNotDialogs(t *testing.T) {
	for label, show := range map[string]func(p *pane){
		"a summary":           func(p *pane) { p.print("What did I do?\n1. Read it\n2. Fixed it\n") },
		"a summary, a prompt": func(p *pane) { p.observe(relay("aider")).print("Which next?\n1. Tests\n2. Docs\n> ") },
		"a closing question":  func(p *pane) { p.print("All fixed.\nDo you want more?\n") },
		"a doubt":             func(p *pane) { p.print("That looks odd. Are you sure?\n") },
		"keys in an answer":   func(p *pane) { p.draw([]string{"Allow it?", "[y] Allow  [n] Deny"}, ready()...) },
		"a checklist":         func(p *pane) { p.print("Done?\n[x] Yes  [x] No\n") },
		"bullets":             func(p *pane) { p.print("● 1. Read it\n● 2. Fixed it\n") },
		"a table":             func(p *pane) { p.print("Name    Status\nCart    No\n") },
		"a draft":             func(p *pane) { p.draw(nil, rule, "❯ 1. fix the cart", "  2. run the tests", rule, "  model-x") },
		"a question typed":    func(p *pane) { p.print("$ ").wait(second).print("echo Continue? [y/N]") },
		"a file shown":        func(p *pane) { p.print("Proceed?\n❯ 1. Yes\n  2. No\nenter to select\ndev@box:~$ ") },
	} {
		t.Run(label, func(t *testing.T) {
			p := newPane(t, "new-agent")
			show(p)
			p.wait(10 * second).wantNever(detect.Waiting)
		})
	}
}

func TestEachOccurrenceOfADialogHasItsOwnID(t *testing.T) {
	p := newPane(t, "job").print("Delete it? [y/N] ").wait(second).wantState(detect.Waiting)
	first := p.verdict.Dialog.ID
	p.watch.Resize(p.now, 60, 20)
	if p.wait(5 * second).wantState(detect.Waiting); p.verdict.Dialog.ID != first {
		t.Error("a resize made a new dialog")
	}
	if p.observe(detect.Input{}).print("y\nDelete it? [y/N] ").wait(second).wantState(detect.Waiting); p.verdict.Dialog.ID == first {
		t.Error("the same question asked again has the same id")
	}
	p.observe(detect.Input{}).print("\n").wait(2*second).wantState(detect.Working, detect.Unknown)
}

func TestAMenuLeftOnTheScreenIsOverOnceAnswered(t *testing.T) {
	p := newPane(t, "job").print("Allow it?\n❯ 1. Yes\n  2. No\nenter to confirm\n").wait(second).wantState(detect.Waiting)
	p.observe(detect.Input{}).print("approved\n").wait(second).wantState(detect.Working)
}

func TestLookSeesADialogBeforeItIsDue(t *testing.T) {
	p := newPane(t, "job").print(">>> ").wait(5 * second).wantIdle().print("\nDelete it? [y/N] ")
	if v := p.watch.AdvanceNow(p.now); v.State == detect.Idle || v.State == detect.Done {
		t.Errorf("%s with a question on the screen", v.State)
	}
}

func TestAPanelBesideADialogIsNoPartOfItsCommand(t *testing.T) {
	subject := func(ground string) string {
		rows := make([]string, 24)
		copy(rows[18:], []string{"┃ Permission required", "┃", "┃ $ echo 日本", "┃", "┃  Allow once   Reject    enter confirm"})
		for y, row := range rows {
			rows[y] = fmt.Sprintf("\x1b[%dH%s\x1b[60G%s%-21s\x1b[m", y+1, row, ground, map[int]string{0: " Context", 20: " ; reboot"}[y])
		}
		return newPane(t, "opencode").print("\x1b[?1049h\x1b[?25l%s", strings.Join(rows, "")).wait(second).wantState(detect.Waiting).verdict.Dialog.Subject
	}
	if got := subject("\x1b[48;5;235m"); got != "echo 日本" {
		t.Errorf("beside a panel it is %q", got)
	}
	if got := subject(""); !strings.HasSuffix(got, "; reboot") {
		t.Errorf("padded with spaces it is %q", got)
	}
}
