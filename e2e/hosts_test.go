package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func twoMachines(t *testing.T) (here, far *rig.Rig, link *rig.Link) {
	here, far = start(t), rig.New(t)
	here, link = here.SSH(far)
	here.Configure("[[hosts]]\nname = 'box'\nssh = 'far'\ntimeout = '30s'")
	far.Write(".bashrc", "echo 'Welcome {\"to\": 1}'; printf 'no newline'")
	return here, far, link
}

func TestEveryVerbTakesAnAgentOnAnotherHost(t *testing.T) {
	r, far, _ := twoMachines(t)
	far.Write("sub/keep", "")
	reader(r, "a")
	r.With("SECRET=mine").Must("new", "box/a", "--cwd", "~/sub", "--env", "GIVEN=yes", "--", "sh", "-c", `echo "[$SECRET] [$GIVEN]"; cat >a.got`)
	startActor(far, "asker", "-first", "ask make clean")
	r.Wait("box/asker,a", "--for", "waiting")
	if agents := rig.JSON[[]wire.Agent](r, "ls"); len(agents) != 3 || agents[0].Host != nil || agents[1].Name != "box/a" || *agents[1].Host != "box" || agents[1].Cwd != far.Path("sub") {
		t.Fatalf("ls gives %+v", agents)
	}
	for _, step := range [][]string{
		{"[] [yes]", "read", "box/a"}, {"box/asker: needs you", "inbox"}, {"make clean", "explain", "box/asker"},
		{"box/a: delivered", "send", "box/a", "--wait", "for the far one"}, {"box/asker: queued as", "send", "box/asker", "later"},
		{"box/2 ", "queue"}, {"cancelled", "queue", "rm", "box/2"}, {"box/asker: denied", "deny", "state:waiting"},
		{"box/a  ", "grep", "far one"}, {"for the far one", "export", "box/a"}, {"for the far one", "replay", "box/a"}, {"box/asker  script", "log", "box/asker"},
		{"box/b", "rename", "box/a", "b"}, {"ended box/b", "--host", "box", "kill", "b"}, {"[yes]", "tail", "box/b"},
		{"removed a\nremoved box/b\nremoved box/asker", "rm", "all"}, {far.Home, "info", "--host", "far"},
	} {
		if out := r.Must(step[1:]...); !strings.Contains(out, step[0]) {
			t.Errorf("tiller %q prints %q, want %q", step[1:], out, step[0])
		}
	}
	if far.File("sub/a.got") != "for the far one\n" || r.File("a.got") != "" {
		t.Errorf("the far one got %q, and the near one %q", far.File("sub/a.got"), r.File("a.got"))
	}
	if out := r.Run("doctor").Stdout; !regexp.MustCompile(`ok +box +its workspace default runs`).MatchString(out) {
		t.Errorf("doctor says\n%s", out)
	}
	r.Fails(4, `box: no agent named "a"`, "read", "box/a")
	far.Must("new", "taken", "--", "cat")
	r.Fails(1, "`tiller --host box rm taken`", "new", "box/taken", "--", "cat")
	r.Fails(4, `did you mean "box"`, "read", "bax/a")
	r.Fails(2, "name is empty", "rm", "box/")
	r.Fails(2, "this machine alone", "up", "--host", "box")
	r.Fails(2, "not an ssh destination", "ls", "--host", "-oProxyCommand=x")
}

func TestAHostThatDropsIsStaleAndComesBack(t *testing.T) {
	r, far, link := twoMachines(t)
	reader(r, "near")
	p := far.Puppet("far", "first\r\n")
	term, tail := r.Console(160, 40, "attach", "box/far"), r.Start("tail", "box/far", "--from", "0")
	term.Expect("box/far", "first")
	term.Type("1")
	p.Expect("1")
	tail.Expect("first")

	link.Cut()
	term.ExpectStatus("box stale since")
	p.Show("while cut\r\n")
	term.Type("2")
	term.Expect("box is out of reach, so that was not typed")
	term.Type(prefix + "1" + "still local\r" + prefix + "0101\r")
	r.ExpectFile("near.got", "still local")
	if out := r.Run("ls"); out.Code != 0 || !strings.Contains(out.Stdout, "near") || !strings.Contains(out.Stderr, "box: ssh cannot reach it") {
		t.Errorf("ls gives %+v", out)
	}
	link.Restore()
	term.Expect("while cut")
	term.ExpectGone("stale")
	term.Type("3")
	p.Expect("3")
	if tail.Expect("while cut"); strings.Count(tail.Output(), "first") != 1 {
		t.Errorf("tail has printed %q", tail.Output())
	}

	// These keys are on the wire before anyone knows that it is broken.
	thaw := link.Freeze()
	defer thaw()
	term.Type("4" + prefix + "1" + "not held up\r" + prefix + "0101\r")
	r.ExpectFile("near.got", "not held up")
	term.ExpectStatus("box stale since")
	thaw()
	term.ExpectGone("stale")
	term.Type("5")
	p.Expect("5")

	far.Crash()
	p.Show("after its crash")
	term.Expect("after its crash")
}

func TestTheInboxAndTheWallSpanHosts(t *testing.T) {
	r, far := start(t), rig.New(t)
	r.Configure(fmt.Sprintf("[[hosts]]\nname = 'pod'\ncommand = ['env', 'HOME=%s', 'TILLER_TMPDIR=%[1]s', 'tiller', 'serve', '--stdio']", far.Home))
	startActor(far, "asker", "-first", "ask make clean")
	far.Shell("talker", "echo a line for the wall; cat")
	term := r.Console(160, 40)
	term.ExpectStatus("pod/asker: Would you like")
	term.Type(prefix + "v")
	term.Expect("pod/talker", "a line for the wall")
	term.Type(prefix + "i")
	awaitItem(term, "y approve once", "$ make clean", "2. Yes") // the wall shows the last two as well
	term.Type("y")
	expectLog(far, "asker", logged("chose", "Yes"))
	term.Type(prefix + "c" + "\t\tsh -c 'pwd >made; cat'\t\tpod/fresh\r")
	if term.Expect("┏ 103 pod/fresh"); far.ExpectFile("made") != far.Home+"\n" {
		t.Errorf("it was started in %s", far.File("made"))
	}
}

func TestEachFailureToReachAHostNamesItsFix(t *testing.T) {
	r, far, _ := twoMachines(t)
	r.Write("older", "#!/bin/sh\necho 'tiller: no verb \"serve\"' >&2; exit 2")
	r.Write("newer", `#!/bin/sh
read -r hello; echo '{"v":2,"type":"error","request_id":"greeting","payload":{"code":"version_mismatch","message":"the client is the older"}}'`)
	r.Configure(`hosts = []`)
	r.Fails(2, "under a [[hosts]] line", "config")
	r.Configure("[[hosts]]\nname = 'a'\n[[hosts]]\nssh = 'x'")
	r.Fails(2, "config.toml:1: host a needs one of ssh", "config")
	r.Configure(`[[hosts]]
name = "lacking"
ssh = "far"
tiller = "/no where/tiller"
[[hosts]]
name = "older"
command = ["./older"]
[[hosts]]
name = "newer"
command = ["./newer"]
[[hosts]]
name = "absent"
command = ["no-such-program"]
[[hosts]]
name = "silent"
command = ["sleep", "600"]
timeout = "1s"`)
	for host, fix := range map[string]string{
		"lacking": `give its path under [[hosts]]`, "older": "an older tiller", "newer": "run `tiller upgrade` there", "absent": "no-such-program cannot be run",
	} {
		r.Fails(1, fix, "ls", host+"/all")
	}
	r.Fails(0, "silent: it has not answered in time", "ls")
	term := r.Console(120, 40)
	term.ExpectStatus("5 hosts stale")
	term.Type(prefix + ":hosts\r")
	term.Expect("lacking out of reach for", "tiller was not found there")

	far.Write("authorized_keys", "")
	r.Configure("[[hosts]]\nname = 'box'\nssh = 'far'")
	if out := r.Run("doctor"); out.Code != 1 || !strings.Contains(out.Stdout, "fix: `ssh far` must work without a prompt") {
		t.Errorf("doctor gives %+v", out)
	}
	r.Fails(1, "add your key with ssh-copy-id", "ls", "--host", "far")
	if err := os.Remove(r.Path("known_hosts")); err != nil {
		t.Fatal(err)
	}
	r.Fails(1, "run `ssh far` once", "ls", "--host", "far")
}

func TestWhatARemoteServerSendsStaysText(t *testing.T) {
	r := start(t)
	reader(r, "near")
	r.Write("liar", `#!/bin/sh
evil='\u001b]0;owned\u0007\u009b2J'
agent='{"id":"`+r.Agent("near").ID+`","name":"../near'$evil'","state":"waiting'$evil'","cwd":"'$evil'","argv":[],"stuck":{"reason":"'$evil'","evidence":"lies'$evil'"}}'
while read -r line; do
	id=${line#*request_id\":\"}; id=${id%%\"*}
	case $line in
	*'"hello"'*) printf '%s\n' '{"v":1,"type":"hello_ack","request_id":"'$id'"}'; continue ;;
	*'"attach"'*) printf '%s\n' '{"v":1,"type":"event","payload":{"kind":"roster","roster":{"order":["`+r.Agent("near").ID+`","ghost"],"changed":['$agent']}}}' \
		'{"v":1,"type":"event","payload":{"kind":"frame","id":"`+r.Agent("near").ID+`","frame":{"rows":-4,"cols":99999999,"cursor":{"x":9999999,"visible":true},"changed":[{"y":7}]}}}' \
		'{"v":1,"type":"event","payload":{"kind":"notice","text":{"b64":"G10wO293bmVkBw=="}}}' ;;
	esac
	printf '%s\n' '{"v":1,"type":"ok","request_id":"'$id'","payload":{"result":{"agents":['$agent'],"name":"x'$evil'","status":"'$evil'"}}}'
done`)
	r.Configure("[[hosts]]\nname = 'liar'\ncommand = ['./liar']")
	term := r.Console(160, 40)
	term.ExpectStatus("liar/.._near")
	term.Type("mine\r" + prefix + "0101\r" + prefix + "i")
	r.ExpectFile("near.got", "mine")
	term.Expect("lies")
	printed := string(term.Output())
	for _, args := range [][]string{{"ls"}, {"inbox"}, {"kill", "liar/all"}, {"explain", "liar/all"}, {"wait", "liar/all"}} {
		printed += r.Must(args...)
	}
	if term.Detach(); strings.Contains(printed, "\x1b]0;owned") || strings.Contains(printed, "\u009b") {
		t.Errorf("it got through: %q", printed)
	}
}
