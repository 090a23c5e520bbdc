package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func TestAnEarlierConversationIsListedContinuedAndForked(t *testing.T) {
	forEachKind(t, func(t *testing.T, a *agent) {
		a.launch(a.asking...)
		secret := a.secret()
		a.send(secret, "--wait=done")
		a.expectTurns("its start", secret)
		list := rig.JSON[[]wire.Earlier](a.Rig, "conversations", "--cwd", project)
		if len(list) != 1 || list[0].Profile != a.name || list[0].Title == "" {
			t.Fatalf("the project has %+v", list)
		}
		resume := append([]string{"new", "--cwd", project, "--resume", list[0].ID, "--", a.name}, a.asking...)
		a.Fails(5, "open in "+a.pane, resume...)
		a.Must("rm", a.pane)
		a.Must(resume...)
		a.expectToRecall("new --resume", secret)

		const own, question = "Remember that you are a fork", "Who are you?"
		fork := *a
		fork.pane = "fork"
		if a.kind == copilot {
			a.Fails(5, "no option that copies", "fork", a.pane, fork.pane)
			return
		}
		a.Must("fork", a.pane, fork.pane)
		defer func() {
			if t.Failed() {
				t.Log(fork.describe())
			}
		}()
		fork.send(own, "--wait=done")
		fork.Must("restart", fork.pane)
		fork.expectToRecall("a restart of the fork", secret, own)
		a.expectTurns("a fork", secret, question)
	})
}

func TestAnAgentComesBackToTheWorktreeThatItMade(t *testing.T) {
	for _, k := range []*kind{claude, codex, gemini} {
		t.Run(k.name, func(t *testing.T) {
			a := configure(start(t), k)
			a.Write(project+"/.gemini/settings.json", `{"experimental":{"worktrees":true}}`)
			git := func(script string) string {
				out, err := a.Command(t.Context(), "sh", "-ec", "cd "+a.Path(project)+"; "+script).CombinedOutput()
				if err != nil {
					t.Fatalf("%s: %v", out, err)
				}
				return string(out)
			}
			git("git init -q -b main; git add .; git -c user.name=t -c user.email=t@example.com commit -qm start")
			a.launch(append([]string{"--worktree"}, a.asking...)...)
			a.send(a.secret(), "--wait=done")
			a.until("it to be seen in a worktree", func() bool { return a.Agent(a.pane).Worktree != "" })
			tree := a.Agent(a.pane).Worktree
			must(a.Rig, os.WriteFile(filepath.Join(tree, "wip.txt"), []byte("new\n"), 0o600))
			a.Must("restart", a.pane)
			a.expectToRecall("a restart", a.secret())
			diff, trees := a.Must("diff", a.pane, "--stat"), git("git worktree list")
			if !strings.Contains(diff, "wip.txt") || strings.Count(trees, "\n") != 2 {
				t.Errorf("its diff is %q, and the worktrees are\n%s", diff, trees)
			}
		})
	}
}
