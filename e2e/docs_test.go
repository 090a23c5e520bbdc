package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tiller/config"
)

func page(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("..", "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheManualListsEveryKey(t *testing.T) {
	text := page(t, "console.md")
	for action, keys := range config.Defaults().Keys {
		row := "|"
		for _, key := range keys {
			row += " `" + strings.ReplaceAll(key.String(), "|", `\|`) + "`"
		}
		if row += " | `" + string(action) + "` |"; !strings.Contains(text, row) {
			t.Errorf("console.md lacks the row %q", row)
		}
	}
}

func TestEveryVerbIsInTheManualAndHasAnExample(t *testing.T) {
	r, text := start(t), page(t, "cli.md")
	listed := regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	verbs := listed.FindAllStringSubmatch(r.Must("--help"), -1)
	if len(verbs) < 20 {
		t.Fatalf("found only %q", verbs)
	}
	for _, verb := range verbs {
		if name := verb[1]; name != "help" && (!strings.Contains(text, "`"+name) || !strings.Contains(r.Must(name, "--help"), "Examples:")) {
			t.Errorf("%s is not in cli.md, or has no example", name)
		}
		for _, sub := range listed.FindAllStringSubmatch(r.Must(verb[1], "--help"), -1) {
			if !strings.Contains(r.Must(verb[1], sub[1], "--help"), "Examples:") {
				t.Errorf("%s %s has no example", verb[1], sub[1])
			}
		}
	}
}

func TestTheManualsSettingsAreAccepted(t *testing.T) {
	r := start(t)
	for _, name := range []string{"settings.md", "policies.md", "notifications.md", "hosts.md", "workspaces.md", "recordings.md", "review.md"} {
		examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(page(t, name), -1)
		if len(examples) == 0 {
			t.Errorf("%s has no example", name)
		}
		for _, example := range examples {
			r.Configure(example[1])
			printed := r.Must("config")
			if r.Configure(printed); r.Must("config") != printed {
				t.Errorf("what `tiller config` prints for %s does not read back the same", name)
			}
		}
	}
}

func TestTheManualsProjectAndWorkflowAreAccepted(t *testing.T) {
	r := start(t)
	example := func(name, language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(page(t, name))[1]
	}
	r.Write("flow.yaml", example("workflows.md", "yaml"))
	expectText(t, r.Must("workflow", "validate", "flow.yaml"), "is valid: 2 steps in 2 waves")
	r.Write("tiller.toml", example("projects.md", "toml"))
	for _, file := range []string{r.Path("tiller.toml"), "../examples/slug/tiller.toml"} {
		if _, err := config.LoadProject(file); err != nil {
			t.Error(err)
		}
	}
}
