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
