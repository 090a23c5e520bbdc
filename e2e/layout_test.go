package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func numbers(r *rig.Rig) string {
	var all []string
	for _, a := range rig.JSON[[]wire.Agent](r, "ls") {
		all = append(all, fmt.Sprint(a.Name, "=", a.Number))
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func TestNumbersOutlastClosesCrashesAndStopsAndShellsGiveWay(t *testing.T) {
	r := start(t)
	r.Must("new", "dev", "--", "sleep", "600")
	for _, name := range strings.Split("bcdefghij", "") {
		r.Must("new", name, "--role", "agent", "--", "cat")
	}
	r.Must("rm", "c")
	const want = "b=2 d=4 dev=10 e=5 f=6 g=7 h=8 i=9 j=1"
	for _, step := range []func(){func() {}, r.Crash, func() {
		r.Must("stop", "--yes")
		r.Must("resume", "i")
		r.Must("resume")
	}} {
		if step(); numbers(r) != want {
			t.Fatalf("the numbers are %s", numbers(r))
		}
	}
	if r.Must("new", "k", "--", "cat"); r.Agent("k").Number != 3 || !r.Agent("dev").Minor || r.Agent("b").Minor {
		t.Errorf("k is %+v", r.Agent("k"))
	}
}

func TestAWorktreeIsInItsRepositorysProjectAndANamesakeIsNot(t *testing.T) {
	needProgram(t, "git")
	r := start(t)
	r.Write("make.sh", `set -e
for repo in work/shop play/shop; do
	git init -q $repo && mkdir $repo/sub && git -C $repo -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first
done
git -C work/shop worktree add -q ../../side`)
	if out, err := r.Command(t.Context(), "sh", r.Path("make.sh")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, a := range [][2]string{{"deep", "work/shop/sub"}, {"linked", "side"}, {"toy", "play/shop"}} {
		r.Must("new", a[0], "--cwd", r.Path(a[1]), "--", "cat")
	}
	expectText(t, r.Must("ls", "project:shop"), "linked")
	term := r.Console(160, 30)
	term.Expect("[shop (work)", "┏ 1 deep", "╭ 2 linked")
	term.Type(prefix + ")")
	term.Expect("[shop (play)", "┏ 3 toy")
	term.ExpectGone("╭ 2 linked")
	term.Type(prefix + "wshop (work)")
	// The matches come in the order of their states, which is not fixed.
	rowOf := func(name string) int {
		return slices.IndexFunc(term.Rows(), func(row string) bool {
			_, inPicker, _ := strings.Cut(row, "║")
			return strings.Contains(inPicker, name)
		})
	}
	r.Until("the project's two agents", func() (string, bool) {
		return term.Text(), rowOf("› shop (work)") >= 0 && rowOf("deep") >= 0 && rowOf("linked") >= 0 && rowOf("toy") < 0
	})
	if rowOf("linked") > rowOf("deep") {
		term.Type("\x1b[B")
	}
	term.Type("\r")
	term.Expect("[shop (work)", "┏ 2 linked")
}

func TestAnOwnLayoutOutlastsADetachACrashAndAStop(t *testing.T) {
	r := start(t)
	r.Write("sub/file", "")
	r.Must("new", "ant", "--cwd", r.Path("sub"), "--", "cat")
	r.Must("new", "bee", "--", "cat")
	r.Must("new", "cow", "--", "cat")
	term := r.Console(200, 40)
	term.Type(prefix + "3" + prefix + "!" + prefix + "1" + prefix + "}" + prefix + `"` + "echo in $PWD\r")
	term.Expect("in "+r.Path("sub"), "┏ 4 sh", "(cow)", "own layout")
	term.Type(prefix + "\x1b[1;3D\x1b[1;3D\x1b[1;3A")
	places := func(term *rig.Terminal) string {
		term.Expect("4 sh", "(cow)")
		var all []any
		for _, title := range []string{"╭ 1 ant", "╭ 2 bee", "┏ 4 sh"} {
			x, y := term.Find(title)
			all = append(all, x, y)
		}
		return fmt.Sprintln(all...)
	}
	same := func(what string) {
		t.Helper()
		r.Until("the same places "+what, func() (string, bool) { return places(term) + term.Text(), places(term) == "104 0 28 0 104 15\n" })
	}
	same("as were asked for")
	term.Detach()
	r.Crash()
	term = r.Console(200, 40)
	term.Type(prefix + "4")
	same("after a crash")
	r.Must("stop", "--yes")
	r.Must("resume")
	term = r.Console(200, 40)
	term.Type(prefix + "4")
	same("after a resume")
}

func TestDraggingABorderResizesAnAgentOnce(t *testing.T) {
	r := start(t)
	r.Shell("a", `trap 'stty size >> sizes' WINCH; echo ready; while :; do sleep 0.05; done`)
	r.Wait("a", "--match", "ready")
	r.Must("new", "b", "--", "cat")
	term := r.Console(200, 30)
	r.ExpectFile("sizes", "27 84")
	term.Mouse(0, 113, 10, false)
	for _, x := range []int{120, 100, 130} {
		term.Mouse(32, x, 10, false)
		r.Until("the border to follow", func() (string, bool) {
			at, _ := term.Find("╭ 2 b")
			return term.Text(), at == x+1
		})
	}
	term.Mouse(0, 130, 10, true)
	if sizes := r.ExpectFile("sizes", "27 101"); sizes != "27 84\n27 101\n" {
		t.Errorf("its sizes were %q", sizes)
	}
}

func TestALayoutThatMakesNoSenseIsRefusedAndTheLastOneKept(t *testing.T) {
	r := start(t)
	c := r.Client()
	if _, err := c.Attach(t.Context(), wire.Attach{}); err != nil {
		t.Fatal(err)
	}
	show := func(own *wire.Layouts) error {
		return c.Show(t.Context(), wire.View{Arrangement: wire.Arrangement{Layout: "grid", Own: own}, Active: true})
	}
	pages := func(pages ...*wire.Tile) *wire.Layouts {
		return &wire.Layouts{Projects: []wire.OwnLayout{{Pages: pages}}}
	}
	a, b := &wire.Tile{ID: "a"}, &wire.Tile{ID: "b"}
	if err := show(pages(a)); err != nil {
		t.Fatal(err)
	}
	for _, own := range []*wire.Layouts{
		pages(nil), pages(b, b), pages(&wire.Tile{First: a, Share: 1}), pages(&wire.Tile{First: a, Second: b, Share: wire.Whole}),
		{Hidden: make([]string, 20_000)}, {Shares: map[string]int{"a": -1}},
	} {
		if err := show(own); err == nil || !strings.Contains(err.Error(), "the layout was not kept") {
			t.Errorf("%.100v gave %v", own, err)
		}
	}
	if next, err := r.Client().Attach(t.Context(), wire.Attach{}); err != nil || next.Own.Projects[0].Pages[0].ID != "a" {
		t.Errorf("the next console gets %+v, %v", next, err)
	}
}

func TestAProjectsNameSelectsWhatWasStartedByHandInItsFolder(t *testing.T) {
	r := repository(t)
	r.Write("repo/api/tiller.toml", "\ufeffname = 'shop'\r\ncheck = 'touch ~/ran'\r\n[worktree]\r\nsetup = 'touch ~/ran'\r\n[[agent]]\r\nname = 'a'\r\ncommand = 'touch ~/ran'\r\n")
	r.Write("plain/tiller.toml", "[[agent]]\nname = 'a'\ncommand = 'cat'\n")
	git(r, "repo", "add .", "commit -m project")
	r.Must("new", "inside", "--cwd", "repo/api", "--", "cat")
	r.Must("new", "tree", "--cwd", "repo/api", "--worktree", "--", "cat")
	r.Must("new", "outside", "--cwd", "repo", "--", "cat")
	r.Must("new", "loose", "--cwd", "plain", "--", "cat")
	for project, want := range map[string]string{"shop": "inside tree", "repo": "inside tree outside", "plain": "loose"} {
		if got := paneNames(r, "project:"+project); got != want {
			t.Errorf("project:%s selects %q, want %q", project, got, want)
		}
	}
	if exists(r.Path("ran")) {
		t.Error("a command of the project's file has run")
	}
}
