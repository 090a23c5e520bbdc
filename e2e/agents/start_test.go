package agents

import (
	"strings"
	"testing"

	"tiller/e2e/internal/mockmodel"
	"tiller/e2e/internal/rig"
)

func TestATaskOfTheFormArrivesOnceItsFolderIsTrusted(t *testing.T) {
	for k, trust := range map[*kind]string{claude: "Yes, I trust", codex: "Trust and continue", gemini: "Trust folder"} {
		t.Run(k.name, func(t *testing.T) {
			r := start(t).With("GIT_CONFIG_NOSYSTEM=1")
			r.Write(".gitconfig", "[user]\nname = t\nemail = t@example.com\n")
			r.Write("strange/README.md", "Not the shop.\n")
			must(r, r.Command(t.Context(), "sh", "-c", "cd strange && git init -b main && git add . && git commit -m start").Run())
			a := configure(r, k)
			a.pane = "fix-login"
			a.model.Script(mockmodel.Step{Text: "The login is fixed."})

			term := a.Console(120, 40)
			term.Type(rig.Prefix + "c" + "Fix the login\t" + k.name + " " + strings.Join(k.asking, " ") + "\t~/strange\r")
			term.Expect(trust)
			if asking := a.await("waiting"); asking.Dialog.Kind != "trust" || asking.Queued != 1 {
				t.Fatal(a.describe())
			}
			a.Must("answer", a.pane, trust)
			term.Expect("The login is fixed.")
			if n := a.submissions("Fix the login"); n != 1 {
				t.Errorf("the task arrived %d times\n%s", n, a.describe())
			}
		})
	}
}

func TestClaudeCodesWorkIsHandedOffToANewCodex(t *testing.T) {
	from := configure(start(t), claude)
	to := configure(from.Rig, codex)
	from.model.Script(mockmodel.Step{Text: "/exit is how one leaves."})
	to.model.Script(mockmodel.Step{Text: "I agree with it."})
	from.launch(from.asking...)
	from.send("How does one leave?", "--wait=done")

	term := to.Console(200, 50)
	term.Type(rig.Prefix + "H" + "\r" + "new codex\r" + "Is this right?\r")
	term.Expect("I agree with it.")
	var told string
	for _, request := range to.model.Requests() {
		told += strings.Join(request.Texts, "\n")
	}
	for _, want := range []string{"Is this right?\n\nThis is the work of another agent", "How does one leave?", "/exit is how one leaves."} {
		if !strings.Contains(told, want) {
			t.Errorf("Codex's model was not told %q\n%s", want, to.describe())
		}
	}
}
