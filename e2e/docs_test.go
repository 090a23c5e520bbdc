package e2e

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tiller/config"
	"tiller/e2e/internal/rig"
)

func page(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("..", "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// examples returns a page's blocks of code in one language. It must have some.
func examples(t *testing.T, name, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page(t, name), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no example in %s", name, language)
	}
	return blocks
}

// runLine runs a line of the manual as a reader would, by a shell in a folder of the home. It must succeed.
func runLine(r *rig.Rig, dir, line string) string {
	r.T.Helper()
	ctx, cancel := context.WithTimeout(r.T.Context(), rig.Patience)
	defer cancel()
	cmd := r.Command(ctx, "sh", "-c", line)
	cmd.Dir, cmd.WaitDelay = r.Path(dir), time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.T.Fatalf("%s: %v\n%s%s", line, err, out, r.Run("ls").Stdout)
	}
	return string(out)
}

func TestTheHelpLeadsWithTheStartAndTheDailyVerbs(t *testing.T) {
	help := start(t).Must("--help")
	opening, verbs, _ := strings.Cut(help, "\nEvery day:\n")
	expectText(t, strings.Join(strings.SplitN(opening, "\n", 11)[:10], "\n"), "1. ", "Ctrl+Q", "2. Type the task", "3. Press Enter")
	if early := listedVerb().FindString(opening); early != "" {
		t.Errorf("%q comes before the daily verbs", early)
	}
	group, _, _ := strings.Cut(verbs, "\n\n")
	var daily []string
	for _, verb := range listedVerb().FindAllStringSubmatch(group, -1) {
		daily = append(daily, verb[1])
	}
	if want := strings.Fields("task new ls inbox approve send read diff land undo"); !slices.Equal(daily, want) {
		t.Errorf("the daily verbs are %q, want %q", daily, want)
	}
}

// listedVerb matches a verb's line in a help text.
func listedVerb() *regexp.Regexp { return regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`) }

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
	listed := listedVerb()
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
		for _, example := range examples(t, name, "toml") {
			r.Configure(example)
			printed := r.Must("config")
			if r.Configure(printed); r.Must("config") != printed {
				t.Errorf("what `tiller config` prints for %s does not read back the same", name)
			}
		}
	}
}

func TestTheManualsProjectAndWorkflowAreAccepted(t *testing.T) {
	r := start(t)
	r.Write("flow.yaml", examples(t, "workflows.md", "yaml")[0])
	expectText(t, r.Must("workflow", "validate", "flow.yaml"), "is valid: 2 steps in 2 waves")
	r.Write("tiller.toml", examples(t, "workflows.md", "toml")[0])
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
