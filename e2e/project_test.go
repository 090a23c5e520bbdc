package e2e

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/client"
	"tiller/session/wire"
)

func TestUpStartsAProjectOnceAndDownEndsOnlyIt(t *testing.T) {
	r := repository(t)
	r.Write("repo/tool", "#!/bin/sh\necho \"$A$B in ${PWD##*/}\" >>\"$HOME/started\"; exec cat")
	project := `name = "shop"
[env]
A = "a"
B = "a"
[worktree]
copy = [".env"]
[[agent]]
name = "api"
command = "./tool"
cwd = "api"
env = { B = 2 }
worktree = true
[[agent]]
name = "chat"
command = ["` + strings.Join(actorCommand(r), `", "`) + `"]
cwd = ".."
prompt = """
two
lines"""
`
	r.Write("repo/tiller.toml", spellings(project)["a BOM and CRLF"])
	r.Write("blog/tiller.toml", "[[agent]]\nname = 'api'\ncommand = 'echo $PWD >here; cat'")
	second := make(chan rig.Result)
	go func() { second <- r.Run("up", "repo/tiller.toml") }()
	if out := r.Must("up", "repo") + (<-second).Stdout; strings.Count(out, "started") != 2 || strings.Count(out, "already running") != 2 {
		t.Errorf("two at once printed:\n%s", out)
	}
	r.Must("up", "blog")
	expectFile(r, "started", "a2 in api\n")
	expectFile(r, "blog/here", r.Path("blog")+"\n")
	expectLog(r, "shop.chat", logged("prompt", "two\nlines"))
	api := r.Agent("shop.api")
	if env, _ := os.ReadFile(filepath.Join(api.Cwd, "../.env")); *api.Branch != "tiller/shop.api" || string(env) != "KEY=1\n" {
		t.Errorf("%+v", api)
	}

	r.Must("rename", "shop.chat", "talk")
	r.Must("kill", "shop.api")
	if out := r.Must("up", "repo"); out != "started shop.api\ntalk is already running\n" || r.Agent("shop.api").Cwd != api.Cwd {
		t.Errorf("it printed %q", out)
	}
	r.Write("other/shop/tiller.toml", "[[agent]]\nname = 'x'\ncommand = 'cat'")
	r.Fails(5, `already has a project named "shop"`, "up", "other/shop")
	r.Must("new", "mine", "--cwd", "repo", "--", "cat")
	r.Write("repo/tiller.toml", "no longer TOML")
	r.Must("down", "repo")
	if left := rig.JSON[[]wire.Agent](r, "ls"); len(left) != 2 || left[0].Name != "blog.api" || !exists(api.Cwd) {
		t.Errorf("%+v", left)
	}
}

func TestAProjectsMistakesAreAllNamedAndNothingStarts(t *testing.T) {
	r := start(t)
	r.Fails(2, "there is no tiller.toml", "up", ".")
	r.Fails(2, "nope does not exist; name a project's tiller.toml", "up", "nope")
	r.Write("tiller.toml", "[[agent]]\nname = 'a'\ncommand = 'cat'\nrestart = 'sometimes'\n[[agent]]\nname = 'a'\ncomand = 'cat'\n[agents.b]\ncommand = 'cat'")
	result := r.Run("up")
	expectText(t, result.Stderr, `tiller.toml:4: agent.restart: "sometimes"`, `:5: the agent on line 1 is also named "a"`, `:7: unknown key "agent.comand"; did you mean`, ":8: unknown table")
	if result.Code != 2 || r.Must("ls") != "" {
		t.Errorf("%+v", result)
	}
	r.Write("tiller.toml", "name = 'p'\n[[agent]]\nname = 'a'\ncommand = 'no-such-agent'\n[[agent]]\nname = 'b'\ncommand = 'cat'")
	r.Fails(1, "tiller.toml:2: p.a was not started", "up")
	r.Agent("p.b")
}

func TestTheRestartPolicySparesWhatWasEndedOnPurposeAndGivesUp(t *testing.T) {
	r := start(t)
	agent := func(name, policy, then string) string {
		return "[[agent]]\nname = '" + name + "'\nrestart = '" + policy + "'\ncommand = 'printf x >>" + name + "; " + then + "'\n"
	}
	r.Write("tiller.toml", "name = 'p'\n"+agent("recovers", "on-failure", "grep -q xxx recovers")+agent("always", "always", "grep -q xx always && cat; true")+
		agent("never", "never", "false")+agent("hopeless", "on-failure", "false"))
	r.Must("up")
	expectFile(r, "always", "xx")
	r.Must("kill", "p.always")
	r.Until("it to give up", func() (string, bool) { return r.Must("log"), strings.Contains(r.Must("log"), "given up") })
	if got := r.File("recovers") + " " + r.File("always") + " " + r.File("never") + " " + r.File("hopeless"); got != "xxx xx x xxxxxx" {
		t.Errorf("they ran %q", got)
	}

	// A new server gives up on the same ones, and restarts the others, whose pauses are longer than theirs would be.
	r.Crash()
	expectText(t, r.Must("inbox"), "p.hopeless", "no longer restarted")
	r.Write("recovers", "")
	r.Must("restart", "p.recovers")
	expectFile(r, "recovers", "xxx")
	if got := r.File("always") + " " + r.File("hopeless"); got != "xx xxxxxx" {
		t.Errorf("after a crash they have run %q", got)
	}
}

func TestACommandLineGetsAShellOnlyIfItNeedsOne(t *testing.T) {
	r := start(t)
	lines := map[string]string{
		`env --unset=A 'B=b c' "C=*" cat`: `["env" "--unset=A" "B=b c" "C=*" "cat"]`, "cat # a comment": `["cat"]`,
		"A=1 cat": "", "cat | cat": "", `cat "$HOME"`: "", "cat *": "", "cat ~": "", `cat a\ b`: "", "exec cat": "", "cat >x": "",
	}
	project, names := "name = 'p'\n", slices.Sorted(maps.Keys(lines))
	for i, line := range names {
		project += fmt.Sprintf("[[agent]]\nname = '%d'\ncommand = %q\n", i, line)
	}
	r.Write("tiller.toml", project)
	r.Must("up")
	for i, a := range rig.JSON[[]wire.Agent](r, "ls") {
		if got := fmt.Sprintf("%q", a.Argv); got != cmp.Or(lines[names[i]], fmt.Sprintf(`["sh" "-c" %q]`, names[i])) {
			t.Errorf("%s is run as %s", names[i], got)
		}
	}
	r.Write("tiller.toml", "[[agent]]\nname = 'a'\ncommand = \"echo it's\"")
	if result := r.Run("up"); result.Code != 2 || !strings.Contains(result.Stderr, ":3: agent.command: this is not a valid command line") || strings.Count(result.Stderr, "\n") != 1 {
		t.Errorf("%+v", result)
	}
}

func TestProjectsAndSettingsWorkHoweverTheyWereSaved(t *testing.T) {
	r := start(t)
	settings := spellings("[env]\nA = 'é'\n")
	for how, project := range spellings("name = 'p'\n[[agent]]\nname = 'a'\ncommand = 'echo ok $A'\n") {
		r.Configure(settings[how])
		r.Write("tiller.toml", project)
		r.Must("up")
		r.Wait("p.a", "--match", "^ok é$")
		r.Must("down")
	}
	for text, advice := range map[string]string{"```toml\nname = 'p'\n```": "lines of Markdown", "name =\u00a0'p'": "no-break space"} {
		r.Write("tiller.toml", text)
		r.Fails(2, advice, "up")
	}
}

func dormantAgents(r *rig.Rig) []wire.Resumable {
	r.T.Helper()
	c := dialServer(r)
	dormant, err := c.Resumables(r.T.Context())
	if err != nil {
		r.T.Fatal(err)
	}
	return dormant
}

// dialServer starts the rig's server if need be. client.Dial would look in the test's own environment.
func dialServer(r *rig.Rig) *client.Client {
	r.T.Helper()
	socket := r.Status().Socket
	c, err := client.Connect(r.T.Context(), func(context.Context) (io.ReadWriteCloser, error) { return net.Dial("unix", socket) })
	if err != nil {
		r.T.Fatal(err)
	}
	r.T.Cleanup(func() { c.Close() })
	return c
}

func TestAProjectIsKnownAfterACrashAndComesBackAfterAStop(t *testing.T) {
	r := start(t)
	project := func(tool string) {
		r.Write("tiller.toml", `name = "p"
			[[agent]]
			name = "chat"
			command = ["`+strings.Join(actorCommand(r), `", "`)+`"]
			prompt = "first"
			[[agent]]
			name = "dev"
			command = "echo $PORT >>dev; read line; exit 1"
			env = { PORT = "80" }
			restart = "on-failure"
			[[agent]]
			name = "tool"
			command = "`+tool+`"`)
	}
	expectUp := func(want string) {
		t.Helper()
		if out := r.Must("up"); out != want {
			t.Errorf("up printed %q, want %q", out, want)
		}
	}
	project("cat")
	r.Must("up")
	r.Wait("p.chat", "--for", "done")
	chat := r.Agent("p.chat")
	r.Crash()
	expectUp("p.chat is already running\np.dev is already running\np.tool is already running\n")
	r.Must("keys", "p.dev", "Enter")
	expectFile(r, "dev", "80\n80\n")

	r.Must("stop", "--yes")
	project("cat -u")
	expectUp("resumed p.chat\nresumed p.dev\nstarted p.tool\n")
	expectFile(r, "dev", "80\n80\n80\n")
	r.Must("keys", "p.dev", "Enter")
	expectFile(r, "dev", "80\n80\n80\n80\n")
	r.Must("send", "p.chat", "--wait", "second")
	expectFile(r, "p.chat.log", "prompt \"first\"\nprompt \"second\"\n")
	if r.Agent("p.chat").ID != chat.ID || len(dormantAgents(r)) > 0 {
		t.Errorf("p.chat is another agent, or these are left: %+v", dormantAgents(r))
	}

	// What a plain resume brings back is still the project's.
	r.Must("stop", "--yes")
	if _, err := dialServer(r).Resume(t.Context(), wire.Resume{Names: []string{"p.tool"}, Environ: wire.Convert[wire.Bytes](r.Env)}); err != nil {
		t.Fatal(err)
	}
	expectText(t, r.Must("down"), "removed p.chat", "removed p.dev", "removed p.tool")
	if left := dormantAgents(r); len(left) > 0 || r.Must("ls") != "" {
		t.Errorf("down left %+v", left)
	}
}
