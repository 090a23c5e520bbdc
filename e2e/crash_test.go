package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"tiller/e2e/internal/rig"
	"tiller/session/client"
	"tiller/session/wire"
)

func TestAfterACrashEverythingIsAsItWas(t *testing.T) {
	r := start(t)
	startActor(r, "asker", "-first", "ask rm -rf build")
	startActor(r, "looper", "-first", "loop x")
	r.Shell("dead", "echo last words; exit 7")
	p := r.Puppet("modes", "")
	for i := range 300 {
		p.Print(fmt.Sprintf("\x1b[3%dmhistory %d\x1b[m\r\n", i%8, i))
	}
	p.Show("\x1b[?2004h\x1b[?1h\x1b]52;c;aGk=\a")
	r.Must("rename", "modes", "renamed")
	r.Must("mute", "renamed")
	r.Wait("asker", "--for", "waiting")
	r.Wait("looper", "--for", "stuck")
	r.Wait("dead", "--for", "exited")
	expectQueued(r, "asker", "after the dialog", "dialog")
	term := r.Console(120, 30, "attach", "renamed")
	term.Expect("history 299")
	r.Until("the console to have sized it", func() (string, bool) { return "", rig.JSON[size](r, "read", "renamed").Rows == 27 })

	type kept struct {
		ID, Name, Reason string
		PID, Queued      int
		Dialog           *wire.Dialog
		Code             *int
		Muted            bool
	}
	look := func() (list []kept, screens string) {
		for _, a := range rig.JSON[[]wire.Agent](r, "ls") {
			if list = append(list, kept{a.ID, a.Name, "", a.PID, a.Queued, a.Dialog, a.ExitCode, a.Muted}); a.Stuck != nil {
				list[len(list)-1].Reason = a.Stuck.Reason
			}
		}
		return list, r.Must("read", "renamed", "--history", "--ansi") + r.Must("read", "dead") + r.Must("read", "asker")
	}
	agents, screens := look()
	for range 2 {
		r.Crash()
		if now, shown := look(); !reflect.DeepEqual(now, agents) || shown != screens {
			t.Fatalf("the agents were\n%+v\nand are\n%+v\nThe screens were\n%s\nand are\n%s", agents, now, screens, shown)
		}
	}
	p.Show("after the crash") // no old query has been answered again
	term.Expect("after the crash")
	term.Type("\x1b[A\x1b[200~pasted\x1b[201~")
	p.Expect("\x1bOA\x1b[200~pasted\x1b[201~")
	r.Must("deny", "asker", "--dialog", strconv.Itoa(agents[0].Dialog.ID))
	expectLog(r, "asker", logged("chose", "No"), logged("prompt", "after the dialog"))
}

func TestOutputAndExitsInTheGapArePickedUp(t *testing.T) {
	r := start(t)
	r.Shell("a", "echo ready; while [ ! -e go ]; do sleep 0.05; done; echo in the gap; exit 3")
	r.Wait("a", "--match", "ready")
	waiter, server, agent := r.Start("wait", "a", "--for", "exited"), r.Status().ServerPID, r.Agent("a").PID
	_ = syscall.Kill(server, syscall.SIGSTOP)
	r.Write("go", "")
	r.AwaitGone(agent)
	_ = syscall.Kill(server, syscall.SIGKILL)
	if waiter.Wait() != 0 || !strings.Contains(waiter.Output(), "code 3") || !strings.Contains(r.Must("read", "a"), "in the gap") {
		t.Errorf("wait said %q, and the screen is\n%s", waiter.Output(), r.Must("read", "a"))
	}
}

func TestTheServerAndTheKeeperTakeTurnsDying(t *testing.T) {
	r := start(t)
	reader(r, "a")
	pid := r.Agent("a").PID
	for range 2 {
		old := r.Status().KeeperPID
		_ = syscall.Kill(old, syscall.SIGKILL)
		r.Until("a new keeper", func() (string, bool) { return "", r.Status().KeeperPID != old })
		r.Crash()
	}
	r.Must("send", "a", "--wait", "alive")
	if r.ExpectFile("a.got", "alive"); r.Agent("a").PID != pid {
		t.Error("the agent was replaced")
	}
	r.Must("keys", "a", "C-d")
	r.Wait("a", "--for", "exited")
}

// promptAll sends an agent one prompt after another, and returns each one's fate.
func promptAll(ctx context.Context, t *testing.T, c *client.Client, name string) map[string]wire.Delivery {
	fates := map[string]wire.Delivery{}
	for n := 0; ctx.Err() == nil; n++ {
		text := fmt.Sprintf("prompt %d for %s", n, name)
		receipt, err := c.Prompt(t.Context(), wire.SendPrompt{Target: wire.Target{Name: name}, Text: text, Until: wire.UntilDelivered, TimeoutMS: 2 * rig.Patience.Milliseconds()})
		if fates[text] = receipt.Status; err != nil || receipt.Status == wire.Expired {
			t.Errorf("%s: %s, %v", text, receipt.Status, err)
			break
		}
	}
	return fates
}

func checkPrompts(r *rig.Rig, name string, fates map[string]wire.Delivery) (delivered int) {
	log := r.File(name + ".log")
	for text, fate := range fates {
		line := logged("prompt", text) + "\n"
		switch count := strings.Count(log, line); {
		case fate == wire.Delivered && count == 1:
			delivered++
		case fate != wire.Uncertain || count > 1:
			r.T.Errorf("%q is %s, and was typed %d times:\n%s", text, fate, count, r.File(name+".log"))
		}
		log = strings.Replace(log, line, "", 1)
	}
	if log != "" {
		r.T.Errorf("%s also got %s", name, log)
	}
	return delivered
}

func TestTwentyAgentsLoseNothingInFiftyCrashes(t *testing.T) {
	r := start(t)
	agents, kills := 20, 50
	if testing.Short() {
		agents, kills = 4, 8
	}
	for i := range agents {
		startActor(r, fmt.Sprint("a", i), "-count", []string{"asked", "endless"}[i%2])
	}
	c, before := r.Client(), rig.JSON[[]wire.Agent](r, "ls")
	ctx, stop := context.WithCancel(t.Context())
	fates := make([]map[string]wire.Delivery, agents)
	var senders sync.WaitGroup
	for i := 0; i < agents; i += 2 {
		senders.Go(func() { fates[i] = promptAll(ctx, t, c, before[i].Name) })
	}
	random := rand.New(rand.NewPCG(7, 7))
	for range kills {
		status, err := c.Status(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.IntN(900)) * time.Millisecond) // the moment is a part of the input
		_ = syscall.Kill(status.ServerPID, syscall.SIGKILL)
		r.AwaitGone(status.ServerPID)
	}
	stop()
	senders.Wait()

	delivered, sent, lines := 0, 0, 0
	for i, a := range rig.JSON[[]wire.Agent](r, "ls") {
		if a.PID != before[i].PID || a.State == wire.Exited {
			t.Fatalf("%s was %d, and is %d and %s", a.Name, before[i].PID, a.PID, a.State)
		}
		if fates[i] != nil {
			r.Wait(a.Name, "--for", "idle")
			delivered, sent = delivered+checkPrompts(r, a.Name, fates[i]), sent+len(fates[i])
		}
		r.Must("kill", a.Name)
		numbers := regexp.MustCompile(`line (\d+) ü\r\n`).FindAllStringSubmatch(r.Must("tail", a.Name), -1)
		for n, number := range numbers {
			if number[1] != strconv.Itoa(n+1) {
				t.Fatalf("the recording of %s has line %s where %d should be", a.Name, number[1], n+1)
			}
		}
		if lines += len(numbers); len(numbers) == 0 || !strings.Contains(r.Must("read", a.Name), fmt.Sprintf("line %d ü\n", len(numbers))) {
			t.Errorf("the recording of %s ends at line %d, and its screen is\n%s", a.Name, len(numbers), r.Must("read", a.Name))
		}
	}
	if t.Logf("%d lines; %d prompts, of which %d uncertain", lines, sent, sent-delivered); delivered == 0 {
		t.Error("no prompt was delivered")
	}
}

func TestAnUpgradeEndsNoAgentAndAMismatchNamesTheWayOut(t *testing.T) {
	r := start(t)
	current := strings.Fields(r.Must("version"))[1]
	const old = rig.OtherVersion
	other := r.Other()
	if out, err := r.Command(t.Context(), other, "new", "a", "--", "sh", "-c", "read -r line; exit 4").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	os.Remove(other)
	reader(r, "b") // the server needs only its own copy
	before, pid := r.Status(), r.Agent("a").PID
	term := r.Console(160, 30)
	term.Expect("the server is "+old, "tiller upgrade")
	peer := r.Dial(before.Socket)
	peer.Say(`{"v":2,"type":"hello"}`)
	peer.Expect("version_mismatch", "the server is the older", "tiller upgrade")
	peer.Say(`{"v":0,"type":"hello"}`)
	peer.Expect("version_mismatch", "the client is the older", "bin/tiller")

	if out := r.Must("upgrade"); !strings.Contains(out, old+" to "+current) {
		t.Errorf("upgrade says %q", out)
	}
	if after := r.Status(); after.Version != current || after.ServerPID == before.ServerPID || after.KeeperPID != before.KeeperPID || r.Agent("a").PID != pid {
		t.Errorf("it was %+v and is %+v", before, after)
	}
	if exe, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", before.KeeperPID)); err == nil && strings.HasSuffix(exe, "(deleted)") {
		t.Error("the keeper still runs the old binary")
	}
	r.Shell("c", "echo started by the new keeper; cat")
	term.Expect("started by the new keeper")
	term.Type("\r")
	if r.Wait("a", "--for", "exited"); *r.Agent("a").ExitCode != 4 {
		t.Error("its exit code was lost")
	}
}

func TestWhatAProgramSaidOfItselfOutlastsACheckpoint(t *testing.T) {
	r := start(t)
	r.Puppet("a", "\x1b]7501;state=blocked:kind=question\a")
	r.Wait("a", "--for", "waiting")
	r.Must("reset", "a") // which writes one
	r.Must("export", "a")
	if r.Crash(); r.Agent("a").State != wire.Waiting {
		t.Errorf("it is %s", r.Agent("a").State)
	}
}

func TestACrashWithoutTheAgentsFileNeverTypesAPromptTwice(t *testing.T) {
	r := start(t)
	r.Shell("a", "read -r line; echo got $line; while sleep 0.1; do echo working; done")
	sender := r.Start("send", "a", "--wait=done", "once")
	r.Wait("a", "--match", "got once")
	server, id := r.Status().ServerPID, r.Agent("a").ID
	_ = syscall.Kill(server, syscall.SIGSTOP)
	r.Write(savedAgents+"/"+id+".json", "{")
	_ = syscall.Kill(server, syscall.SIGKILL)
	if sender.Wait() != 5 || r.Agent("a").Queued != 0 || r.File(savedAgents+"/"+id+".json.damaged") != "{" {
		t.Errorf("send says %q, and the queue is %s", sender.Output(), r.Must("queue"))
	}
}

func TestAPromptCutOffOnAProgramsOwnLineIsNotFinishedByTheNext(t *testing.T) {
	r := start(t)
	// A line that keeps changing holds Enter back.
	r.Shell("a", `stty raw -echo; printf '>>> '; head -c 5 >got; until [ -e calm ]; do printf '\r>>> %s' $((n+=1)); sleep 0.02; done; printf '\r>>> first'; cat`)
	r.Start("send", "a", "first")
	r.ExpectFile("got", "first")
	r.Crash()
	r.Write("calm", "")
	expectQueued(r, "a", "second", "")
	r.Until("it to wait for the draft", func() (string, bool) { return r.Must("queue"), strings.Contains(r.Must("queue"), "draft") })
}
