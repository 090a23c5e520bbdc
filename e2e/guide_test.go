package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// taxWork is what the guide's agent does with each prompt. Its first try fails the check.
const taxWork = `case $(cat) in
*"Add a tax field"*) printf 'package cart\n\nvar tax = price * rate\n' >cart.go; echo The cart has a tax field. ;;
*"cart.go:3"*"whole cents"*) printf 'package cart\n\nvar tax = round(price * rate)\n' >cart.go; echo It is rounded. ;;
esac`

func TestTheGuidesCommandsTakeATaskToTheMerge(t *testing.T) {
	r := repository(t)
	r.Write("repo/.git/info/exclude", "*.log\n") // the actor's
	r.Write("work.sh", taxWork)
	for name, script := range map[string]string{
		"claude": "exec " + strings.Join(actorCommand(r, "-script", r.Path("work.sh"), "-permission", "touch-cart"), " "),
		"make":   "grep round cart.go",
	} {
		r.Write("bin/"+name, "#!/bin/sh\n"+script+"\n")
		if err := os.Chmod(r.Path("bin/"+name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	r = r.With("PATH=" + strings.Join([]string{r.Path("bin"), filepath.Dir(rig.Binary), os.Getenv("PATH")}, ":"))
	r.Configure(examples(t, "guide.md", "toml")[0])

	// What each verb prints at its first use.
	prints := map[string]string{
		"inbox": "touch-cart", "read": "The cart has a tax field.", "diff": "+var tax = price * rate", "check": "passes, merges cleanly",
		"log": "Add a tax field",
	}
	for line := range strings.Lines(strings.Join(examples(t, "guide.md", "sh"), "")) {
		verb := strings.Fields(line)[1]
		expectText(t, runLine(r, "repo", line), prints[verb])
		delete(prints, verb)
	}
	if len(prints) > 0 {
		t.Errorf("the guide no longer has %q", prints)
	}

	const landed = "var tax = round(price * rate)"
	expectText(t, git(r, "repo", "show main:cart.go"), landed)
	expectText(t, r.File("repo/cart.go"), landed)
	r.Until("the backlog's first agent to be the only pane left", func() (string, bool) {
		agents := rig.JSON[[]wire.Agent](r, "ls")
		return r.Must("ls") + r.Must("task"), len(agents) == 1 && agents[0].Name == "add-invoice-page"
	})
	if tasks := rig.JSON[[]wire.Task](r, "task"); len(tasks) != 2 || tasks[1].State != wire.TaskQueued {
		t.Errorf("the second task should wait for the first:\n%s", r.Must("task"))
	}
}
