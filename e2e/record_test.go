package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

const recordings = ".local/state/tiller/default/recordings"

func recorded(r *rig.Rig) (paths []string, size int64) {
	_ = filepath.WalkDir(r.Path(recordings), func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			if info, err := e.Info(); err == nil {
				paths, size = append(paths, path), size+info.Size()
			}
		}
		return nil
	})
	return paths, size
}

func TestGrepFindsWhatIsLongGoneAndReplayShowsThatMoment(t *testing.T) {
	r := start(t)
	r.Shell("pager", `printf '\033[?1049hneedle on the \033[31malternate\033[m screen\033[?1049l'; seq 2000; echo needle in a flood; seq 2000`)
	r.Shell("typist", `printf 'needle typed'; read -r x; printf '\033[A\033[12C slowly\n'; cat`)
	r.Wait("pager", "--for", "exited")
	r.Must("rm", "pager")
	r.Wait("typist", "--match", "typed")
	r.Must("keys", "typist", "Enter")
	r.Wait("typist", "--match", "slowly")

	for range 2 { // the second time from what the first has kept
		var lines []string
		for _, m := range rig.JSON[[]wire.Match](r, "grep", "-i", "NEEDLE", "pager") {
			lines = append(lines, m.Line)
		}
		if got := strings.Join(lines, "|"); got != "needle on the alternate screen|needle in a flood" {
			t.Errorf("grep finds %q", got)
		}
	}
	found := r.Must("grep", "needle", "typist")
	if fields := strings.Fields(found); strings.Count(found, "\n") != 1 || !strings.HasPrefix(r.Must("replay", "typist", "--at", fields[1]), "needle typed slowly\n") {
		t.Errorf("grep finds %q", found)
	}
	r.Fails(2, "not a regular expression", "grep", "(")
	r.Fails(4, "pager", "grep", "x", "pagr")

	term := r.Console(100, 30)
	for _, line := range []string{"on the alternate screen", "in a flood"} {
		term.Type(prefix + "/" + line + "\r")
		term.Expect(line+`": 1 found`, "pager")
		term.Type("\r")
		term.Expect("rewind", "needle "+line)
		term.Type("q")
		term.Expect("1 found")
	}
}

func TestRewindJumpsBetweenStatesAndAlerts(t *testing.T) {
	r := start(t)
	startActor(r, "a", "-first", "ask make clean")
	r.Wait("a", "--for", "waiting")
	r.Must("deny", "a")
	r.Must("send", "a", "--wait=done", "hello")
	term := r.Console(100, 30)
	term.Type(prefix + "t")
	term.Expect("rewind", "You said 5 bytes")
	term.Type("a")
	term.Expect("needs you", "$ make clean", "2. Yes")
	term.Type("2") // the past takes no answers
	term.Type("\x1b[A")
	term.Expect("working", "Working…")
	term.Type(" ")
	term.Expect("You chose: No")
	term.Type("q")
	term.ExpectGone("Space play")
	expectLog(r, "a", logged("chose", "No"), logged("prompt", "hello"))

	r.Must("stop", "--yes")
	replay := r.Open(rig.Host{Cols: 100, Rows: 30}, "replay", "a")
	replay.Expect("rewind", "You said 5 bytes")
	if replay.Type("q"); replay.Wait() != 0 {
		t.Errorf("replay failed:\n%s", replay.Text())
	}
}

func TestAnExportHasNoArgumentOfAnyCommand(t *testing.T) {
	r := start(t)
	r.Must("new", "a", "--", "sh", "-c", "echo ready; read -r line", "hunter2")
	r.Wait("a", "--match", "ready")
	if cast := r.Must("export", "a"); strings.Contains(cast, "hunter2") || !strings.Contains(cast, `"command":"sh ..."`) || !strings.Contains(cast, "foreground") {
		t.Errorf("the export is\n%s", cast)
	}
}

func TestAnExportPlaysAndGivesTheLiveVerdictAgain(t *testing.T) {
	r := start(t)
	r.Shell("a", `stty -echo; printf '日\346\227'; read -r password; printf '\245\n'; tiller report waiting 'which port?'; read -r x
		while :; do echo "$(date +%T) attempt $((n+=1)): connection refused"; sleep 0.2; done`)
	r.Wait("a", "--match", "日")
	r.Must("keys", "a", "-l", "hunter2\r")
	r.Wait("a", "--for", "waiting")
	r.Console(100, 30, "attach", "a").Type("\r")
	r.Must("report", "--agent", "a", "clear")
	r.Wait("a", "--for", "stuck")
	live := r.Agent("a").Stuck.Reason
	r.Must("export", "a", "a.cast")

	cast, verdicts := r.File("a.cast"), r.Must("explain", "--cast", "a.cast", "--json")
	if !strings.Contains(verdicts, `"state":"waiting"`) || !strings.Contains(verdicts, `"`+live+`"`) {
		t.Errorf("live it was %s, and its export is judged\n%s", live, verdicts)
	}
	if !strings.Contains(cast, `"o","日\r\n"`) || !strings.Contains(cast, `"r","76x27"`) || strings.Contains(cast, "hunter2") || !strings.Contains(cast, `"m","stuck: `) {
		t.Errorf("the export is\n%.3000s", cast)
	}
	paths, _ := recorded(r)
	for _, path := range append(paths, r.Path("a.cast")) {
		expectMode(t, path, 0o600)
	}
	if _, err := exec.LookPath("asciinema"); err != nil {
		t.Skip("asciinema is not installed")
	}
	r.Shell("player", "asciinema play -s 100 a.cast")
	if r.Wait("player", "--for", "exited"); *r.Agent("player").ExitCode != 0 || !strings.Contains(r.Must("read", "player", "--history"), "日日") {
		t.Errorf("asciinema shows\n%s", r.Must("read", "player"))
	}
}

func TestRecordingsKeepToTheirBudgetAndTheirSwitch(t *testing.T) {
	r := start(t)
	r.Configure("[recording]\nmax_size = '2 MB'")
	r.Shell("modest", "echo keep me")
	r.Shell("flood", "head -c 6000000 /dev/urandom | base64; echo the end")
	r.Wait("modest,flood", "--all", "--for", "exited")
	r.Until("the budget to hold", func() (string, bool) {
		_, size := recorded(r)
		return fmt.Sprint(size), size < 2200<<10
	})
	if found := r.Must("grep", "^(keep me|the end)$"); strings.Count(found, "\n") != 2 {
		t.Errorf("grep finds %q", found)
	}

	r.Configure("[recording]\nenabled = false")
	r.Shell("secret", "echo off the record; cat")
	r.Wait("secret", "--match", "off the record")
	r.Crash()
	r.Wait("secret", "--match", "off the record")
	r.Fails(5, "[recording]", "export", "secret")
	if _, err := os.Stat(r.Path(recordings + "/" + r.Agent("secret").ID)); err == nil {
		t.Error("it was recorded")
	}
}

func TestAFailingDiskStopsTheRecordingAndNotTheAgent(t *testing.T) {
	r := start(t)
	p := r.Puppet("a", "before\r\n")
	r.Must("export", "a")
	paths, _ := recorded(r)
	for _, path := range paths {
		if strings.HasSuffix(path, ".rec") && (os.Remove(path) != nil || os.Symlink("/dev/full", path) != nil) {
			t.Fatal("the segment could not be replaced")
		}
	}
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("there is no /dev/full")
	}
	p.Show(strings.Repeat("more than a block of output\r\n", 5000))
	r.Console(160, 30).Expect("recording has stopped", "no space left")
	p.Show("and it goes on")
	r.Wait("a", "--match", "and it goes on")
}

func TestATornTailCostsOnlyItself(t *testing.T) {
	r := start(t)
	p := r.Puppet("a", "whole\r\n")
	r.Must("export", "a") // which writes out a block
	p.Show("torn\r\n")
	r.Must("export", "a")
	r.PowerCut()
	paths, _ := recorded(r)
	segment := paths[0]
	data, _ := os.ReadFile(segment)
	for _, cut := range []int{1, 20} {
		if err := os.WriteFile(segment, append(data[:len(data)-cut:len(data)-cut], make([]byte, cut/2)...), 0o600); err != nil {
			t.Fatal(err)
		}
		if cast := r.Must("export", "a"); !strings.Contains(cast, "whole") {
			t.Errorf("less %d bytes, the export is\n%s", cut, cast)
		}
	}
}
