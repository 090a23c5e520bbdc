package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

const savedAgents = ".local/state/tiller/default/agents"

func TestAfterARebootEachAgentResumesItsOwnConversation(t *testing.T) {
	r := start(t)
	r.Write("sub/codex", `#!/bin/sh
echo "$PWD [$*] [$API_KEY] [$REGION]" >>"$HOME/$TILLER_AGENT.starts"
for event in SessionStart UserPromptSubmit; do echo '{"hook_event_name":"'$event'","session_id":"talk-'$TILLER_AGENT'"}' | tiller hook; done
echo ready; cat`)
	for _, name := range []string{"one", "two"} {
		r.With("REGION=north").Must("new", name, "--cwd", "sub", "--env", "API_KEY=s3cret", "--", "./codex", "--model", "o9")
		r.Wait(name, "--match", "ready")
	}
	r.Shell("finished", "true")
	r.Wait("finished", "--for", "exited")
	r.Until("the conversations to be saved", func() (string, bool) {
		saved := r.File(savedAgents+"/"+r.Agent("one").ID+".json") + r.File(savedAgents+"/"+r.Agent("two").ID+".json")
		return saved, strings.Count(saved, `"conversation":{"id":"talk-`) == 2
	})
	r.PowerCut()
	_ = filepath.WalkDir(r.Path(".local/state"), func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "s3cret") && !strings.Contains(path, "/bin/") {
			t.Errorf("%s has a variable's value", path)
		}
		return nil
	})

	r.Status() // an empty start, and its stop, must lose nothing
	r.Must("stop")
	if list := rig.JSON[[]wire.Resumable](r, "resume", "--list"); len(list) != 2 {
		t.Fatalf("it can resume %+v", list)
	}
	r.Fails(4, `"one"`, "resume", "onr")
	if out := r.Must("resume", "one", "two", "--env", "API_KEY=new"); strings.Count(out, "in its conversation; missing from your environment: REGION\n") != 2 {
		t.Errorf("resume says %q", out)
	}
	for _, name := range []string{"one", "two"} {
		r.ExpectFile(name+".starts", r.Path("sub")+" [--no-daemon --model o9 resume talk-"+name+"] [new] []\n")
	}
	if out := r.Must("resume"); out != "nothing to resume\n" {
		t.Errorf("a second resume says %q", out)
	}

	for _, c := range [][]string{{"[--no-daemon --model o9 resume talk-one]", "restart", "one"}, {"[--no-daemon --model o9]", "restart", "one", "--fresh"}} {
		r.Wait("one", "--match", "ready")
		os.Remove(r.Path("one.starts"))
		r.Must(c[1:]...)
		r.ExpectFile("one.starts", c[0])
	}
}

func TestAShutdownThatEndsTheAgentsFirstStillOffersThem(t *testing.T) {
	r := start(t)
	reader(r, "a")
	status := r.Status()
	_ = syscall.Kill(r.Agent("a").PID, syscall.SIGTERM)
	r.Wait("a", "--for", "exited")
	_ = syscall.Kill(status.ServerPID, syscall.SIGTERM)
	r.AwaitGone(status.ServerPID, status.KeeperPID)

	term := r.Console(100, 30)
	term.Expect("Resume a?")
	term.Type("y")
	term.Expect("1 a")
	term.Type("back\r")
	r.ExpectFile("a.got", "back")
}

func TestAnAgentThatCannotResumeStaysOnTheList(t *testing.T) {
	r := start(t)
	r.Write("gone/keep", "")
	r.Must("new", "a", "--cwd", "gone", "--", "cat")
	r.Must("stop", "--yes")
	r.Write(savedAgents+"/later.json", `{"v":99}`)
	if err := os.Rename(r.Path("gone"), r.Path("moved")); err != nil {
		t.Fatal(err)
	}
	r.Fails(1, "a: not resumed", "resume")
	r.Fails(1, "written by a later tiller", "resume")
	if out := r.Must("resume", "a", "--forget"); out != "forgot a\n" || r.File(savedAgents+"/later.json") == "" {
		t.Errorf("it says %q, or has deleted a file that it cannot read", out)
	}
}

func TestANewAgentIsNotGivenTheNameOfOneThatCanResume(t *testing.T) {
	r := start(t)
	r.Must("new", "--", "cat")
	r.Must("stop", "--yes")
	if name := r.Must("new", "--", "cat"); name != "cat-2\n" {
		t.Errorf("it is named %q", name)
	}
	r.Must("resume", "cat")
}

func TestAPromptForAnAgentInAShellIsNeverRunByTheNextShell(t *testing.T) {
	for _, again := range [][]string{{"restart sh"}, {"stop --yes", "resume"}} {
		t.Run(again[0], func(t *testing.T) {
			r := start(t)
			r.Must("new", "sh", "--", "sh")
			r.Must("send", "sh", "--wait", strings.Join(actorCommand(r, "-first", "'ask rm -rf build'"), " "))
			r.Wait("sh", "--for", "waiting")
			expectQueued(r, "sh", "touch ran", "dialog")
			for _, command := range again {
				r.Must(strings.Fields(command)...)
			}
			r.Until("the prompt to fail", func() (string, bool) {
				log := r.Must("log", "--json")
				return log, strings.Contains(log, "left a shell")
			})
		})
	}
}

func TestAStopKeepsAQueuedPromptAndSaysSo(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-first", "ask rm -rf build")
	r.Wait("a", "--for", "waiting")
	sender := r.Start("send", "a", "--wait", "later")
	r.Until("it to be queued", func() (string, bool) { return "", r.Agent("a").Queued == 1 })
	r.Must("stop", "--yes")
	if code := sender.Wait(); code != 5 || !strings.Contains(sender.Output(), "still queued, and waits for `tiller resume`") {
		t.Errorf("send exits %d and says %q", code, sender.Output())
	}
	if r.Must("resume"); r.Agent("a").Queued != 1 {
		t.Error("it is lost")
	}
}
