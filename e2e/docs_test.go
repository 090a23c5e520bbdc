package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	for _, name := range []string{"settings.md", "steering.md", "workspaces.md", "terminal.md", "tasks.md", "agents.md", "console.md"} {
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
	r.Write("tiller.toml", example("workflows.md", "toml"))
	for _, file := range []string{r.Path("tiller.toml"), "../examples/slug/tiller.toml"} {
		if _, err := config.LoadProject(file); err != nil {
			t.Error(err)
		}
	}
}

// anchors returns the fragments that GitHub gives a page's headings.
func anchors(text string) []string {
	prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(text, "")
	punctuation := regexp.MustCompile(`[^\w -]`)
	var found []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)`).FindAllStringSubmatch(prose, -1) {
		found = append(found, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return found
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	pages, err := fs.Glob(os.DirFS("../docs"), "*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	for _, name := range append(pages, "../README.md", "../CHANGELOG.md") {
		for _, match := range link.FindAllStringSubmatch(page(t, name), -1) {
			target, anchor := name, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			if _, err := os.Stat(filepath.Join("..", "docs", target)); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if anchor != "" && !slices.Contains(anchors(page(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", name, target, anchor)
			}
		}
	}
	for _, name := range pages {
		if !strings.Contains(page(t, "../README.md"), "(docs/"+name) {
			t.Errorf("the README does not lead to %s", name)
		}
	}
}
