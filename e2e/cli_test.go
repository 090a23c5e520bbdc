package e2e

import (
	"bufio"
	"encoding/json"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/ptyio"
	"tiller/session/wire"
)

func names(agents []wire.Agent) string {
	var list []string
	for _, a := range agents {
		list = append(list, a.Name)
	}
	return strings.Join(list, " ")
}

func TestListingsHaveTheContractsFields(t *testing.T) {
	r := start(t)
	if out := r.Must("ls", "--json") + r.Must("ls"); out != "[]\n" || r.File(".local/state/tiller/default/server.log") != "" {
		t.Errorf("with no server, ls prints %q, or starts one", out)
	}
	if out := r.Must("new", "--", "cat", "-u"); out != "cat\n" {
		t.Errorf("new prints %q", out)
	}
	r.Wait("cat", "--for", "idle")
	listed := rig.JSON[[]map[string]json.RawMessage](r, "ls")[0]
	want := "argv asks branch cwd dialog doing exit_code host id minor name number outbox pid profile project queued review role signal signals socket state state_since stuck task usage"
	if got := strings.Join(slices.Sorted(maps.Keys(listed)), " "); got != want {
		t.Errorf("ls has %s", got)
	}
	if string(listed["argv"]) != `["cat","-u"]` || string(listed["stuck"]) != "null" || !strings.HasSuffix(string(listed["state_since"]), `Z"`) {
		t.Errorf("ls has %s", listed)
	}
	info := rig.JSON[map[string]json.RawMessage](r, "info")
	if got := strings.Join(slices.Sorted(maps.Keys(info)), " "); got != "keeper_pid server_pid socket version workspace" {
		t.Errorf("info has %s", got)
	}
	if table := r.Must("ls"); strings.Contains(table, "\x1b") || !strings.Contains(table, "cat   idle") {
		t.Errorf("piped, ls prints %q", table)
	}
	if screen := r.Must("read", "cat"); strings.Count(screen, "\n") != 40 {
		t.Errorf("read prints %q for 40 rows", screen)
	}
}

func TestBadInputIsExplainedAndHarmsNothing(t *testing.T) {
	r := start(t)
	r.Fails(4, "not running", "read", "api")
	r.Must("new", "api", "--", "cat")
	r.Write("garbage", "\x00\x01")
	for _, c := range []struct {
		code       int
		says, args string
	}{
		{2, "command is missing", "new"},
		{2, "command is missing", "new x --"},
		{2, "put -- before the command", "new claude"},
		{1, "not found on PATH", "new x -- nonesuch"},
		{1, "not an executable file", "new x -- /etc/passwd"},
		{1, "exec format error", "new x -- ./garbage"},
		{1, "does not exist", "new x --cwd nowhere -- cat"},
		{1, "not a directory", "new x --cwd garbage -- cat"},
		{1, "already exists", "new api -- cat"},
		{2, "not an agent name", "new ../x -- cat"},
		{2, "means every agent", "new all -- cat"},
		{2, "not an agent name", "rename api a/b"},
		{2, "such as 80x24", "new x --size big -- cat"},
		{2, "not between", "new x --size 9999x9999 -- cat"},
		{2, "NAME=value", "new x --env NOVALUE -- cat"},
		{2, `did you mean "claude"`, "new x --profile claud -- cat"},
		{2, "not a workspace id", "ls -w ../up"},
		{2, `did you mean "restart"? See `, "restrat api"},
		{2, "unknown flag", "ls --jsn"},
		{2, `did you mean "Enter"`, "keys api Entr"},
		{2, "no keys", "keys api"},
		{2, `did you mean "waiting"`, "wait api --for wating"},
		{2, "not a regular expression", "wait api --match ("},
		{2, "not a state", "ls state:happy"},
		{2, "takes no name", "stop api"},
		{3, "timed out", "wait api --for exited --timeout 50ms"},
		{4, `did you mean "api"`, "kill apu"},
		{4, "no agent named", "rm api,nobody"},
		{4, "no agent matches", "kill stuck:any"},
		{4, "no agent named", "attach nobody"},
		{5, "--yes", "stop"},
		{1, "needs a terminal", "attach"},
		{1, "needs a terminal", "demo"},
	} {
		args := strings.Fields(c.args)
		r.Fails(c.code, c.says, args...)
		var printed struct{ Error wire.Error }
		result := r.Run(slices.Insert(args, 1, "--json")...)
		if json.Unmarshal([]byte(result.Stdout), &printed) != nil || result.Code != c.code || !strings.Contains(printed.Error.Message, c.says) {
			t.Errorf("%s --json: %+v", c.args, result)
		}
	}
	if agents := rig.JSON[[]wire.Agent](r, "ls"); names(agents) != "api" || agents[0].State == wire.Exited {
		t.Errorf("the agents are now %+v", agents)
	}
}

func TestSelectors(t *testing.T) {
	r := start(t)
	r.Write("shop/.git/HEAD", "0123456789abcdef\n")
	r.Must("new", "a", "--cwd", "shop", "--", "cat")
	r.Must("new", "b", "--", "cat")
	r.Must("new", "c", "--", "true")
	r.Wait("all", "--all", "--for", "idle,exited")
	for selector, want := range map[string]string{
		"all": "a b c", "c,a": "a c", "state:idle": "a b", "State:Exited": "c", "project:shop": "a", "stuck:any": "", "nobody": "",
	} {
		if got := names(rig.JSON[[]wire.Agent](r, "ls", selector)); got != want {
			t.Errorf("%s selects %q, want %q", selector, got, want)
		}
	}
	if branch := r.Agent("a").Branch; branch == nil || *branch != "0123456" {
		t.Errorf("a detached head shows as %v", branch)
	}
	r.Configure("[rights]\nmanage = true")
	r.Shell("boss", `tiller kill all; cat`)
	r.Wait("boss", "--match", "ended a\nended b\n$")
	if got := names(rig.JSON[[]wire.Agent](r, "rm", "state:exited")); got != "a b c" {
		t.Errorf("rm removed %q", got)
	}
}

func TestWaitSaysWhoAndWhyAndSeesWhatScrollsBy(t *testing.T) {
	r := start(t)
	r.Must("new", "quiet", "--", "cat")
	r.Shell("noisy", `stty -echo; while read -r _; do echo "port 8080 open"; seq 500; done`)
	waited := make(chan rig.Result)
	go func() { waited <- r.Run("wait", "quiet,noisy", "--match", `port \d+`) }()
	r.Until("the wait to end", func() (string, bool) {
		r.Must("keys", "noisy", "Enter")
		select {
		case result := <-waited:
			return result.Stdout + result.Stderr, result.Stdout == "noisy match: port 8080\n"
		default:
			return "", false
		}
	})
	r.Must("keys", "quiet", "C-d")
	if met := rig.JSON[[]wire.Met](r, "wait", "all", "--for", "exited"); len(met) != 1 || met[0].Name != "quiet" || met[0].Why != "exited" {
		t.Errorf("wait gives %+v", met)
	}
}

func TestStopAsksAndThenEndsEverything(t *testing.T) {
	r := start(t)
	r.Must("new", "api", "--", "cat")
	r.Must("new", "shell", "--", "sh", "-i")
	status, pid := rig.JSON[wire.Status](r, "info"), r.Agent("api").PID
	for _, c := range []struct {
		answer string
		code   int
	}{{"\r", 5}, {"y\r", 0}} {
		term := r.Open(rig.Host{Cols: 80, Rows: 24}, "stop")
		term.Expect("Still running: api, shell")
		term.Type(c.answer)
		if code := term.Wait(); code != c.code {
			t.Errorf("answering %q exits with %d", c.answer, code)
		}
	}
	if ptyio.Alive(pid) || ptyio.Alive(status.ServerPID) || ptyio.Alive(status.KeeperPID) {
		t.Error("a process is left")
	}
	r.Must("new", "api", "--", "cat")
}

func TestSettingsArePrintedAndTheirMistakesNamed(t *testing.T) {
	r := start(t)
	r.Configure("\ufeffPrefix = 'ctrl+a'\r\n[thresholds]\r\nstalled = '90s'\r\n")
	if out := r.Must("config"); !strings.Contains(out, "prefix = 'C-a'") || !strings.Contains(out, "stalled = '1m30s'") {
		t.Errorf("config prints:\n%s", out)
	}
	r.Configure("theme = 'dark'\nscrolback = 5\n")
	for _, args := range [][]string{{"config"}, {"new", "--", "cat"}} {
		r.Fails(2, `config.toml:2: unknown setting "scrolback"; did you mean "scrollback"?`, args...)
	}
}

func TestCompletionAndVersion(t *testing.T) {
	r := start(t)
	r.Must("new", "api", "--", "cat")
	if out := r.Must("__complete", "kill", ""); !strings.HasPrefix(out, "api\t") {
		t.Errorf("completing a name gives %q", out)
	}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		if !strings.Contains(r.Must("completion", shell), "__complete") {
			t.Errorf("no script for %s", shell)
		}
	}
	if v := rig.JSON[wire.Status](r, "version").Version; v == "" || v != rig.JSON[wire.Status](r, "info").Version {
		t.Errorf("the version is %q", v)
	}
}

func TestABadRequestGetsATypedErrorAndTheConnectionGoesOn(t *testing.T) {
	r := start(t)
	conn, err := net.Dial("unix", rig.JSON[wire.Status](r, "info").Socket)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close() //nolint:errcheck // nothing is pending
	replies := bufio.NewReader(conn)
	for request, want := range map[string]string{
		`{`:                          `"bad_request"`,
		`{"v":2,"type":"hello"}`:     `"version_mismatch"`,
		`{"v":1,"type":"dance"}`:     `"unsupported_operation"`,
		`{"v":1,"type":"hello"}`:     `"hello_ack"`,
		`{"v":1,"type":"show_view"}`: `"bad_request"`,
		`{"v":1,"type":"spawn_agent","payload":{"agent":7}}`:           `"bad_request"`,
		`{"v":1,"type":"kill_agent","request_id":"r7","payload":null}`: `"request_id":"r7"`,
	} {
		if _, err := conn.Write([]byte(request + "\n")); err != nil {
			t.Fatal(err)
		}
		if reply, err := replies.ReadString('\n'); !strings.Contains(reply, want) {
			t.Errorf("%s is answered by %s (%v)", request, reply, err)
		}
	}
}
