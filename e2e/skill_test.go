package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func TestTheSkillHasTheFrontMatterOfItsFormat(t *testing.T) {
	r := start(t)
	text := r.Must("skill")
	rest, opened := strings.CutPrefix(text, "---\n")
	front, _, closed := strings.Cut(rest, "\n---\n")
	var head struct{ Name, Description string }
	err := yaml.UnmarshalWithOptions([]byte(front), &head, yaml.Strict())
	if !opened || !closed || err != nil || head.Description == "" || len(head.Description) > 1024 {
		t.Fatalf("it begins with %+v: %v", head, err)
	}
	if help := r.Must("skill", "--help"); !strings.Contains(help, "/skills/"+head.Name+"/SKILL.md") {
		t.Errorf("its folder must be named %q, and the help says\n%s", head.Name, help)
	}
	if got := rig.JSON[struct{ Text string }](r, "skill").Text; got != text {
		t.Errorf("as JSON it is %q", got)
	}
}

// commandRunner runs the lines of 0.sh, 1.sh and so on as each appears, as an agent's tool would.
const commandRunner = `n=0; while :; do
	until [ -e "$HOME/$n.go" ]; do sleep 0.05; done
	sh "$HOME/$n.sh" >"$HOME/$n.out" 2>&1 </dev/null; echo "status $?" >"$HOME/$n.end"; n=$((n+1))
done`

func TestEveryCommandOfTheSkillDoesWhatItSaysInAnAgentsPane(t *testing.T) {
	r := repository(t)
	r.Write("bin/claude", "#!/bin/sh\necho made by a helper >made.txt\nexec "+strings.Join(actorCommand(r), " ")+"\n")
	if err := os.Chmod(r.Path("bin/claude"), 0o700); err != nil {
		t.Fatal(err)
	}
	r = r.With("PATH=" + strings.Join([]string{r.Path("bin"), filepath.Dir(rig.Binary), os.Getenv("PATH")}, ":"))
	r.Must("new", "other", "--", "cat")
	r.Must("new", "lead", "--cwd", "repo", "--role", "agent", "--", "sh", "-c", commandRunner)
	n := 0
	run := func(line string, status int, want string) {
		t.Helper()
		file := fmt.Sprint(n)
		n++
		r.Write(file+".sh", line)
		r.Write(file+".go", "")
		end, out := r.ExpectFile(file+".end", "\n"), r.File(file+".out")
		if end != fmt.Sprintf("status %d\n", status) || !strings.Contains(out, want) {
			t.Fatalf("%s ended with %sand printed %q, want %d and %q", line, end, out, status, want)
		}
	}

	prints := map[string]string{
		"tiller read tests --last": "You said", "tiller diff tests --stat": "made.txt", "tiller diff tests": "+made by a helper",
		"tiller turns docs": "Describe the cart", "tiller task ls": "Show the tax",
	}
	commands := regexp.MustCompile("(?m)(?:^|`)(tiller [a-z]+[^`\n]*)(?:`|$)")
	allowed, refused, _ := strings.Cut(r.Must("skill"), "## What you may not do")
	for _, m := range commands.FindAllStringSubmatch(allowed, -1) {
		run(m[1], 0, prints[m[1]])
		delete(prints, m[1])
	}
	forbidden := commands.FindAllStringSubmatch(refused, -1)
	for _, m := range forbidden {
		run(m[1], 5, "an agent may not")
	}
	if len(prints) > 0 || len(forbidden) == 0 {
		t.Errorf("it has %d refusals, and lacks %q", len(forbidden), prints)
	}
	if tests := r.Agent("tests"); tests.Parent != r.Agent("lead").ID || tests.State == wire.Exited {
		t.Errorf("its helper is %+v", tests)
	}
}
