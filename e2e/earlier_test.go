package e2e

import (
	"fmt"
	"strings"
	"testing"

	"tiller/e2e/internal/actor"
	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func TestAnEarlierConversationIsListedContinuedAndForked(t *testing.T) {
	for _, agent := range actor.Scribes {
		t.Run(agent, func(t *testing.T) {
			r := withScribes(repository(t))
			git(r, "repo", "worktree add -b side ../side")
			r.Must("new", "a", "--cwd", "side", "--", agent)
			tell(r, "a", "the first")
			list := rig.JSON[[]wire.Earlier](r, "conversations", "--cwd", "repo/api")
			if len(list) != 1 || list[0].Title != "the first" || list[0].Profile != agent || list[0].Agent == nil || *list[0].Agent != "a" {
				t.Fatalf("the repository has %+v", list)
			}
			id := list[0].ID
			expectText(t, r.Must("conversations"), "no agent has stored")
			r.Fails(5, "open in a", "new", "--cwd", "repo", "--resume", id)
			r.Fails(5, "may be writing", "new", "-w", "other", "--cwd", "repo", "--resume", id)
			r.Must("stop", "-w", "other", "--yes")
			r.Fails(4, "no conversation", "new", "--cwd", "repo", "--resume=--help")
			r.Fails(2, "one of "+agent, "new", "--cwd", "repo", "--resume", id, "--", "cat")

			r.Must("kill", "a")
			r.Must("new", "b", "--cwd", "repo", "--resume", id[:8])
			r.Fails(5, "now open in b", "restart", "a")
			tell(r, "b", "the second")
			if name := r.Must("fork", "b"); name != "b-2\n" || *r.Agent("b-2").Branch != "side" {
				t.Fatalf("the fork is %s", r.Must("ls", "--json"))
			}
			tell(r, "b-2", "the third")
			r.Until("the fork's own conversation", func() (string, bool) {
				paired := rig.JSON[wire.Explanation](r, "explain", "b-2").Conversation
				return fmt.Sprint(paired), paired != nil && paired.ID != id
			})
			r.Must("restart", "b-2")
			tell(r, "b-2", "the fourth")
			expectPrompts(r, "b-2", "the first", "the second", "the third", "the fourth")
			expectPrompts(r, "b", "the first", "the second")
		})
	}
}

func TestTheNewAgentFormGoesOnWithAnEarlierConversation(t *testing.T) {
	r := withScribes(start(t))
	r.Must("new", "a", "--", "codex")
	r.Fails(5, "a cannot be forked", "fork", "a")
	tell(r, "a", "mend the cart")
	console := r.Console(120, 30)
	console.Type(prefix + "c")
	console.Expect("New task")
	console.Type("\t\t\tb\x12")
	console.Expect("Go on with a conversation", "· open")
	console.Type("\r")
	console.Expect("is open in a")
	r.Must("kill", "a")
	console.Type("\x12")
	console.Expect("Go on with a conversation")
	console.Type("\r")
	console.ExpectGone("Go on with a conversation")
	r.Until("the new agent", func() (string, bool) { return "", r.Run("explain", "b").Code == 0 })
	expectPrompts(r, "b", "mend the cart")
}

func TestAnAgentIsFollowedIntoItsOwnWorktreeAndComesBackThere(t *testing.T) {
	r := repository(t)
	r.Write("repo/claude", `#!/bin/sh
echo "$PWD $*" >"$HOME/start"
case " $* " in *" -w "*) git worktree add -qb side .claude/side; cd .claude/side; echo new >wip.txt; esac
echo ready; while read -r line; do :; done`)
	r.Must("new", "a", "--cwd", "repo", "--", "./claude", "go", "-w")
	r.Until("the branch to follow", func() (string, bool) { return r.Must("ls"), *r.Agent("a").Branch == "side" })
	expectText(t, r.Must("diff", "a", "--stat"), "wip.txt")
	for _, again := range [][]string{{"restart a"}, {"stop --yes", "resume"}} {
		r.Wait("a", "--match", "ready")
		r.Write("start", "")
		for _, command := range again {
			r.Must(strings.Fields(command)...)
		}
		r.ExpectFile("start", r.Path("repo/.claude/side")+" --settings")
		if args, a := r.File("start"), r.Agent("a"); strings.Contains(args, " -w") || strings.Contains(args, " go") || *a.Branch != "side" || *a.Project != "repo" {
			t.Errorf("after %q it is %+v, with %s", again, a, args)
		}
	}
}

func TestWorkIsDoneAgainOnlyForWhoeverNamesTheAgent(t *testing.T) {
	r := withScribes(start(t))
	r.Write("plain", "claude\n")
	r.Write("tasked", "claude 'send the invoices'\n")
	r.Must("new", "once", "--", "codex", "exec", "send the invoices")
	for _, script := range []string{"plain", "tasked"} {
		r.Must("new", script, "--", "sh", script)
		r.Wait(script, "--match", "for shortcuts")
	}
	before := r.Agent("once").PID
	result := r.Run("restart", "all")
	expectText(t, result.Stdout+result.Stderr, "restarted plain", "behind a script", "once is a one-shot run", "tasked gets a first prompt")
	if r.Agent("once").PID != before {
		t.Error("a selector has repeated a one-shot run")
	}
	r.Must("restart", "once")
	r.Fails(5, "--fresh", "restart", "tasked")

	r.Must("stop", "--yes")
	r.Fails(1, "`tiller resume once`", "resume")
	if left := rig.JSON[[]wire.Resumable](r, "resume", "--list"); len(left) != 2 {
		t.Errorf("a plain resume has left %+v", left)
	}
	r.Must("resume", "once")
	r.Must("resume", "tasked", "--fresh")
}
