package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/term"

	"tiller/e2e/internal/rig"
	"tiller/ptyio/screen"
)

// modesAfter replays output, and returns the answers to a query for each mode that a console may set.
func modesAfter(output []byte) string {
	var answers strings.Builder
	s := screen.New(screen.Options{Cols: 100, Rows: 30, Reply: func(p []byte) { answers.Write(p) }})
	_ = s.Write(output) // a failure shows as wrong modes
	answers.Reset()
	for _, mode := range []int{1, 7, 25, 1000, 1002, 1003, 1004, 1006, 1049, 2004, 2026, 2031} {
		_ = s.Write(fmt.Appendf(nil, "\x1b[?%d$p", mode))
	}
	_ = s.Write([]byte("\x1b[?u\x1b[?4m"))
	return fmt.Sprintf("%q shape %d", answers.String(), s.View().Cursor.Shape)
}

func TestTheTerminalIsLeftAsItWasFound(t *testing.T) {
	signal := func(s syscall.Signal) func(*rig.Rig, *rig.Terminal) {
		return func(_ *rig.Rig, console *rig.Terminal) { _ = console.Cmd.Process.Signal(s) }
	}
	for name, c := range map[string]struct {
		end  func(*rig.Rig, *rig.Terminal)
		code int
		says string
	}{
		"detach":  {func(_ *rig.Rig, console *rig.Terminal) { console.Type(prefix + "d") }, 0, "detached"},
		"SIGTERM": {signal(syscall.SIGTERM), 0, "detached"},
		"SIGHUP":  {signal(syscall.SIGHUP), 0, "detached"},
		"stop":    {func(r *rig.Rig, _ *rig.Terminal) { r.Must("stop", "--yes") }, 0, "was stopped"},
		"lost":    {func(r *rig.Rig, _ *rig.Terminal) { r.PowerCut() }, 1, "went away"},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			_, console := attached(r, "\x1b[?1003;1006;2004h\x1b[>1u\x1b[1 q")
			r.Until("the console's modes", func() (string, bool) {
				modes := modesAfter(console.Output())
				return modes, strings.Contains(modes, "1003;1")
			})
			c.end(r, console)
			if code := console.Wait(); code != c.code {
				t.Errorf("it exited with %d", code)
			}
			console.Expect(c.says)
			if got, want := modesAfter(console.Output()), modesAfter(nil); got != want {
				t.Errorf("modes are %s\nwant      %s", got, want)
			}
			fresh := r.Open(rig.Host{Cols: 100, Rows: 30}, "version")
			before, beforeErr := term.GetState(fresh.TTY.Fd())
			after, afterErr := term.GetState(console.TTY.Fd())
			if beforeErr == nil && (afterErr != nil || *before != *after) {
				t.Errorf("termios is %+v (%v), want %+v", after, afterErr, before)
			}
		})
	}
}

func TestLosingTheTerminalIsADetach(t *testing.T) {
	r := start(t)
	p, console := attached(r, "")
	console.HangUp()
	if code := console.Wait(); code != 0 {
		t.Errorf("it exited with %d", code)
	}
	p.ExpectNothing()
}

func TestRenameRestartAndCloseFromTheKeyboard(t *testing.T) {
	r := start(t)
	r.Must("new", "one", "--", "cat")
	r.Must("new", "two", "--", "cat")
	console := r.Console(160, 30)
	console.Type(prefix + ",two\r")
	console.Expect("already exists")
	console.Type("\x15uno\r")
	console.Expect("┏ 1 uno")

	before := r.Agent("uno")
	console.Type("typed" + prefix + "r\r")
	console.Expect("Restart uno?", "typed")
	console.Type("y")
	console.ExpectGone("typed")
	if after := r.Agent("uno"); after.ID != before.ID || after.PID == before.PID {
		t.Errorf("%+v became %+v", before, after)
	}

	console.Type(prefix + "xn" + prefix + ":kill\ry")
	console.Expect("exited (SIGTERM)", "C-q r restart")
	console.Type("z")
	console.Expect("uno has exited")
	console.Type(prefix + "xy")
	console.Expect("┏ 2 two")
	r.Fails(4, "no agent named", "read", "uno")
}

func TestTheFormOffersWhatIsOnPathAndExplainsMistakes(t *testing.T) {
	r := start(t)
	r.Write("bin/gemini", "#!/bin/sh\necho \"fake gemini in $PWD\"; cat\n")
	r.Write("sub/file", "")
	console := r.With("PATH="+r.Path("bin")+":/usr/bin:/bin").Console(120, 30)
	console.Type(prefix + "c\t")
	console.Expect("New task", " gemini", " /bin/sh")
	console.Type("cat | wc\r")
	console.Expect("not one plain command")
	console.Type("\x15nonesuch\r")
	console.Expect(`"nonesuch" was not found`)
	console.Type("\x15gemini\tnowhere\r")
	console.Expect("does not exist")
	console.Type("\x15~/sub\r")
	console.Expect("┏ 1 gemini", "fake gemini in "+r.Path("sub"))
}

func TestLayoutsPagesAndEveryWayToMoveTheFocus(t *testing.T) {
	r := start(t)
	for _, name := range []string{"ant", "bee", "cow", "doe", "elk"} {
		r.Must("new", name, "--", "cat")
	}
	console := r.Console(150, 25)
	console.Expect("┏ 1 ant", "2 bee", "page 1/2")
	for _, step := range [][2]string{
		{"l", "2 bee"}, {"n", "3 cow"}, {"k", "1 ant"}, {"j", "3 cow"}, {"\x1b[C", "4 doe"}, {"j", "5 elk"}, {"\x1b[A", "4 doe"},
		{"1", "1 ant"}, {";", "4 doe"}, {"p", "3 cow"}, {"wek\r", "5 elk"}, {"2", "2 bee"},
	} {
		console.Type(prefix + step[0])
		console.Expect("┏ " + step[1])
	}
	console.Type(prefix + "z")
	console.ExpectStatus("zoom")
	console.ExpectGone("4 doe")
	console.Type(prefix + " ")
	console.Expect("┏ 2 bee", "╭ 4 doe", "╭ 1 ant")
	console.Type(prefix + "b")
	console.ExpectGone("AGENTS")
}

func TestKeysCanBeRebound(t *testing.T) {
	r := start(t)
	r.Configure("prefix = 'C-Space'\n[keys]\nhelp = 'H'\ndetach = ['q']")
	console := r.Console(100, 30)
	console.Expect("C-Space H  show all keys")
	console.Type("\x00d")
	console.Expect("C-Space d does nothing")
	console.Type("\x00H")
	console.Expect("Keys: press C-Space")
	console.Type("\x00q")
	console.Expect("detached")
}

func TestColoursFollowTheTerminalAndNoColor(t *testing.T) {
	r := start(t)
	r.Must("new", "cat", "--", "cat")
	colour := regexp.MustCompile(`\x1b\[[0-9;]*\b[34]8;[25];`)
	console := r.With("NO_COLOR=1").Console(80, 24)
	if console.Expect("┏ 1 cat"); colour.Match(console.Output()) {
		t.Errorf("colours despite NO_COLOR: %q", console.Output())
	}
	for background, accent := range map[uint32]string{0xffffff: "38;5;26", 0x101010: "38;5;75"} {
		console = r.Open(rig.Host{Cols: 80, Rows: 24, Colors: &screen.Colors{Background: background}})
		r.Until("the accent "+accent, func() (string, bool) {
			return string(console.Output()), strings.Contains(string(console.Output()), accent)
		})
	}
}

func TestAConsoleRefusesToShowItself(t *testing.T) {
	r := start(t)
	r.Must("new", "nested", "--", "tiller")
	r.Wait("nested", "--match", "would show itself")
}
