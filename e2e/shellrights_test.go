package e2e

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/client"
	"tiller/session/wire"
)

// typist is the operator at a pane's keyboard.
type typist struct {
	r      *rig.Rig
	c      *client.Client
	pane   string
	probes int
}

func typingAt(r *rig.Rig, pane string) *typist { return &typist{r: r, c: r.Client(), pane: pane} }

func (ty *typist) enter(line string) {
	ty.r.T.Helper()
	ty.r.Wait(ty.pane, "--match", `\S`) // a line editor may drop what comes before its first prompt
	if err := ty.c.SendInput(ty.r.T.Context(), wire.SendInput{Target: wire.Target{Name: ty.pane}, Data: wire.Bytes(line + "\r")}); err != nil {
		ty.r.T.Fatal(err)
	}
}

// silence is a verb that only the operator may use, with its agent.
const silence = "mute victim"

// probe enters a line in which OUT stands for a new file, and checks what `tiller mute victim` has printed there.
func (ty *typist) probe(line, want string) {
	ty.r.T.Helper()
	ty.probes++
	out := fmt.Sprint(ty.pane, ty.probes, ".out")
	ty.enter(strings.ReplaceAll(line, "OUT", ty.r.Path(out)))
	ty.r.Until("the outcome of "+line, func() (string, bool) {
		return "", strings.HasSuffix(ty.r.File(out), "\n")
	}, "read "+ty.pane)
	if got := ty.r.File(out); !strings.Contains(got, want) || want != allowed && !strings.Contains(got, "an agent may not") {
		ty.r.T.Errorf("%s: got %q, want %q", line, got, want)
	}
}

const (
	allowed = "muted victim"
	direct  = "tiller " + silence + " >OUT 2>&1"
)

func withVictim(t *testing.T) *rig.Rig {
	r := start(t)
	r.Must("new", "victim", "--", "cat")
	r.Write("agent", "#!/bin/sh\ntiller "+silence+" >$1 2>&1\ntrue\n")
	return r
}

func TestOnlyWhatIsTypedAtTheOperatorsShellIsTheOperators(t *testing.T) {
	t.Parallel()
	for _, shell := range [][]string{{"bash", "--norc"}, {"zsh", "-f"}, {"dash"}, {"fish", "--no-config"}} {
		t.Run(shell[0], func(t *testing.T) {
			if _, err := exec.LookPath(shell[0]); err != nil {
				t.Skip(err)
			}
			r := withVictim(t)
			r.Write("bare", "tiller "+silence+" >$1 2>&1\ntrue\n")
			r.Write("bin/claude", "#!/bin/sh\n"+strings.Join(shell, " ")+` -c "tiller `+silence+` >$1 2>&1"`+"\ntrue\n")
			r.Write("nested", "#!/bin/sh\nsh -i\ntrue\n")
			r.Write("orphan", "#!/bin/sh\n(while kill -0 $$; do sleep 0.02; done 2>/dev/null; exec tiller "+silence+" >$1 2>&1) &\n")
			r.Must(append([]string{"new", "mine", "--"}, shell...)...)
			ty := typingAt(r, "mine")

			own := []string{
				direct, "env A=1 nice " + direct, "time " + direct, "timeout 60 " + direct, "command " + direct, direct + " &",
				"tiller " + silence + " 2>&1 | cat >OUT", "echo victim | xargs tiller mute >OUT 2>&1", "echo $(tiller " + silence + " 2>&1; true) >OUT",
			}
			if shell[0] == "fish" {
				own = append(own, "function f; tiller $argv; true; end; f "+silence+" >OUT 2>&1")
			} else {
				ty.enter("alias t=tiller")
				own = append(own, "t "+silence+" >OUT 2>&1", `f() { tiller "$@"; true; }; f `+silence+" 2>&1 | cat >OUT",
					"echo victim | while read -r n; do tiller mute $n; done >OUT 2>&1", "("+direct+"; true)")
			}
			for _, line := range own {
				ty.probe(line, allowed)
			}
			r.ExpectFile(".local/state/tiller/default/audit.jsonl", `"by":"operator in mine"`)

			for _, line := range []string{"./agent OUT", "./agent OUT &", "timeout 60 ./agent OUT", "echo $(./agent OUT)"} {
				ty.probe(line, "run by `sh ./agent")
			}
			ty.probe("bin/claude OUT", "may be an agent")
			ty.probe("sh -s OUT <bare", "run by `sh -s")
			ty.probe("echo '"+direct+"; true' | sh", "run by `sh`")
			ty.probe("./orphan OUT", "has outlived")
			if shell[0] == "bash" && runtime.GOOS == "linux" {
				ty.probe("./bare OUT", "may be an agent")
			}

			ty.enter("sh -i")
			ty.probe(direct+"; exit", allowed)
			ty.probe("true; "+direct, allowed)
			ty.enter("./nested")
			ty.probe(direct+"; exit", "run by `sh ./nested")
			ty.probe("exec ./agent OUT", "run by `sh ")
		})
	}
}

func TestAProgramThatSpeaksTheProtocolItselfGainsNothingInAShell(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip(err)
	}
	r := withVictim(t)
	r.Write("agent.js", `const s = require("net").connect(process.argv[2]);
s.write('{"v":1,"type":"mute_agent","request_id":"1","payload":{"name":"victim"}}\n');
s.on("data", d => { process.stdout.write(d); s.end() })`)
	r.Must("new", "mine", "--", "sh")
	typingAt(r, "mine").probe("node agent.js "+r.Status().Socket+" >OUT", "comes from `node agent.js")
}

func TestAShellThatAnAgentOpenedOrTypedInIsNotTheOperators(t *testing.T) {
	r := withVictim(t)
	r.Configure("[rights]\nprompt_shell = true\nkeys = true\n")
	for _, name := range []string{"prompted", "typed", "mine"} {
		r.Must("new", name, "--", "sh")
	}
	r.Shell("agent", `tiller new spawned -- sh; tiller new --beside agent 2>beside
tiller send prompted 'tiller `+silence+` >sent 2>&1'; tiller keys typed Enter; echo over; cat`)
	r.Wait("agent", "--match", "over")
	r.ExpectFile("beside", "an agent may not")
	r.ExpectFile("sent", "an agent may not")
	check := func() {
		typingAt(r, "spawned").probe(direct, "the operator did not open spawned")
		typingAt(r, "prompted").probe(direct, "has had input")
		typingAt(r, "typed").probe(direct, "has had input")
		typingAt(r, "mine").probe(direct, allowed)
		r.Command(t.Context(), "sh", "-c", "rm *.out").Run() //nolint:errcheck // the next probes would fail
	}
	check()
	r.Must("restart", "prompted", "mine")
	r.Crash()
	check()
	r.Must("rm", "agent")
	r.Must("stop", "--yes")
	r.Must("resume")
	check()
}

func TestTheOperatorsShellHasItsRightsInAnotherWorkspace(t *testing.T) {
	r := start(t)
	r.Must("-w", "other", "new", "victim", "--", "cat")
	t.Cleanup(func() { r.Must("-w", "other", "stop", "--yes") })
	r.Write("agent", "#!/bin/sh\ntiller -w other "+silence+" >$1 2>&1\ntrue\n")
	r.Must("new", "mine", "--", "sh")
	ty := typingAt(r, "mine")
	ty.probe("tiller -w other "+silence+" >OUT 2>&1", allowed)
	ty.probe("./agent OUT", "an agent may not")
}

func TestAShellOnAnotherHostIsThatHostsAndTheOperatorsShellReachesIt(t *testing.T) {
	r, far, _ := twoMachines(t)
	far.Write("there/file", "")
	far.Must("new", "victim", "--cwd", "there", "--", "cat")
	if shell := rig.JSON[wire.Agent](r.With("SHELL=/no/such"), "new", "--beside", "box/victim"); shell.Cwd != far.Path("there") || shell.Beside != r.Agent("box/victim").ID {
		t.Errorf("%+v", shell)
	}
	r.Write("agent", "#!/bin/sh\ntiller mute box/victim >$1 2>&1\ntrue\n")
	r.Must("new", "mine", "--", "sh")
	ty := typingAt(r, "mine")
	ty.probe("tiller mute box/victim 2>&1 | sed s,box/,, >OUT", allowed)
	ty.probe("./agent OUT", "an agent may not")
}
