package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func TestAPopupRunsInTheAgentsCheckoutAndKeepsItsKeys(t *testing.T) {
	r := repository(t)
	r.Configure(`
[[command]]
key = "E"
title = "Note"
size = "50%"
run = 'read -r line; echo "$line $TILLER_FOR_NAME $TILLER_FOR_BRANCH $(stty size)" >note; tiller mute api'
[[command]]
key = "F"
run = "seq 100; exit 3"
[[command]]
title = "Quick"
run = "touch quick"
`)
	r.Must("new", "api", "--worktree", "--cwd", "repo", "--branch", "a$(id)", "--", "sh", "-c", "cat >$HOME/typed")
	dir := strings.TrimPrefix(r.Agent("api").Cwd, r.Home+"/")
	term := r.Console(120, 41)
	term.Type("before\r")
	r.ExpectFile("typed", "before\n")
	size := rig.JSON[struct{ Cols, Rows int }](r, "read", "api")

	term.Type(prefix + "E" + "typed \x1b[200~pasted\x1b[201~")
	term.Expect("Note", "typed pasted")
	if all := rig.JSON[[]wire.Agent](r, "ls", "all"); len(all) != 1 {
		t.Errorf("all has %+v", all)
	}
	if now := rig.JSON[struct{ Cols, Rows int }](r, "read", "api"); now != size {
		t.Errorf("the agent was resized to %dx%d", now.Cols, now.Rows)
	}
	term.Type(prefix + "1")
	term.Expect("Note is open")
	term.Type("\r")
	r.ExpectFile(dir+"/note", "typed pasted api a$(id) 18 58\n")
	term.ExpectGone("typed pasted")
	if !r.Agent("api").Muted {
		t.Error("the command lacked the operator's rights")
	}

	term.Type(prefix + "F")
	term.Expect("100", "exited (3)")
	if inbox := r.Must("inbox"); inbox != "" {
		t.Errorf("the inbox has %q", inbox)
	}
	term.Type("stray" + "q")
	term.ExpectGone("exited (3)")

	term.Type(prefix + ":" + "Quick\r")
	r.Until("the quick command", func() (string, bool) { return term.Text(), exists(r.Path(dir + "/quick")) })
	term.Expect("Quick has ended")
	expectPanes(r, "api")
	term.Type(prefix + "?")
	term.Expect("Your own", "E Note")
	term.Type("q")
	term.ExpectGone("Your own")
	term.Type("after\r")
	if typed := r.ExpectFile("typed", "after\n"); typed != "before\nafter\n" {
		t.Errorf("the agent got %q", typed)
	}
}

func TestAnEditorInAPopupOutlastsItsConsoleAndTheServer(t *testing.T) {
	if _, err := exec.LookPath("vim"); err != nil {
		t.Skip(err)
	}
	r := start(t)
	r.Configure("[[command]]\nkey = 'E'\ntitle = 'Edit'\nrun = \"vim -u NONE -N -n -c 'set mouse=a ttymouse=sgr' draft\"\n")
	r.Shell("api", "cat >typed")
	term, other := r.Console(80, 24), r.Console(80, 24)
	term.Type(prefix + "E")
	term.Expect(`"draft"`)
	term.Type("iunsaved work")
	term.Expect("unsaved work")
	other.Type("for the agent\r")
	r.ExpectFile("typed", "for the agent\n")
	other.Detach()
	term.HangUp()
	r.Crash()

	term = r.Console(100, 30)
	x, y := term.Find("unsaved work")
	term.Click(x+len("unsaved "), y)
	r.Until("the cursor to follow the click", func() (string, bool) {
		cursor := term.View().Cursor
		return term.Text(), cursor.X == x+len("unsaved ") && cursor.Y == y
	})
	term.Type("good \x0f:wq\r")
	r.ExpectFile("draft", "unsaved good work\n")
	term.ExpectGone("Edit")
	expectPanes(r, "api")
}
