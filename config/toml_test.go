package config

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults that the command line may override.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "5000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestADocumentIsValidExactlyIfTheLibrarySaysSo(t *testing.T) {
	forms := []string{"[%s]", "[[%s]]", "%s = 1", "%s = {a = 1, b.a = 2}", "%s = {a = 1, a.b = 2}", "%s = [1]", "%s = 'open", "%s", "# %s"}
	keys := []string{"a", "b", "a.a", "a.b", `"a".b`, "a.b.a", "b.a"}
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for range rapid.IntRange(1, 5).Draw(t, "lines") {
			fmt.Fprintf(&text, rapid.SampledFrom(forms).Draw(t, "form")+"\n", rapid.SampledFrom(keys).Draw(t, "key"))
		}
		_, ours := entries("f", []byte(text.String()))
		theirs := toml.Unmarshal([]byte(text.String()), &struct{}{})
		if (ours == nil) != (theirs == nil) {
			t.Fatalf("%s\nwe say %v, the library %v", &text, ours, theirs)
		}
	})
}

// fill repeats a numbered line to near the limit of a file's size.
func fill(head, line, tail string) string {
	var text strings.Builder
	text.WriteString(head)
	for i := 0; text.Len() < 1<<20-100; i++ {
		fmt.Fprintf(&text, line, i)
	}
	return text.String() + tail
}

// Read in the square of their size, these took many minutes.
func TestAFileOfAnyShapeIsJudgedInOnePass(t *testing.T) {
	for name, c := range map[string]struct{ text, settings, project string }{
		"keys":      {fill("", "k%d=1\n", ""), "unknown setting", "unknown key"},
		"tables":    {fill("", "[t%d]\n", ""), "unknown table", "unknown table"},
		"inline":    {fill("env={", "k%d=1,", "z=1}"), "", "has 0 agents"},
		"late":      {fill("[env]\n", "k%d=1\n", "k0=2"), "already defined", "already defined"},
		"deep":      {fill("["+strings.Repeat("a.", 200_000)+"a]\n", "k%d=1\n", ""), "over the limit", "over the limit"},
		"long":      {fill("["+strings.Repeat("a", 400_000)+"]\n", "k%d=1\n", ""), "over the limit", "over the limit"},
		"policies":  {fill("", "[[policy]]\nname='%d'\n", ""), "needs a condition", "unknown table"},
		"hosts":     {fill("", "[[hosts]]\nname='h%d'\n", ""), "at most 100 hosts", "unknown table"},
		"variables": {fill(strings.Repeat("[[agent]]\n", 50_000)+"[env]\n", "k%d=1\n", ""), "unknown table", "50000 agents"},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), ProjectFile)
			if err := os.WriteFile(file, []byte(c.text), 0o600); err != nil {
				t.Fatal(err)
			}
			_, asSettings := parse(file, []byte(c.text))
			_, asProject := LoadProject(file)
			if said := fmt.Sprint(asSettings); !strings.Contains(said, c.settings) || (c.settings == "") != (asSettings == nil) {
				t.Errorf("as settings: %.300s", said)
			}
			if said := fmt.Sprint(asProject); !strings.Contains(said, c.project) || strings.Count(said, "\n") >= maxProblems {
				t.Errorf("as a project: %.300s", said)
			}
		})
	}
}
