package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/client"
	"tiller/session/wire"
	"tiller/session/worktree"
)

func need[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// largeRepository has 50,000 files in 500 folders.
func largeRepository(r *rig.Rig) {
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter t <t@example.com> 0 +0000\ndata 0\n")
	for i := range 50_000 {
		fmt.Fprintf(&stream, "M 644 inline d%d/f%d\ndata 6\n%05d\n", i/100, i, i)
	}
	r.Write(".gitconfig", "[user]\nname = t\nemail = t@example.com\n")
	git(r, ".", "init --bare -b main repo")
	load := r.Command(r.T.Context(), "git", "-C", "repo", "fast-import", "--quiet")
	load.Stdin = strings.NewReader(stream.String())
	need(load.Output())
}

func BenchmarkReviewOf50000Files(b *testing.B) {
	r, ctx := rig.New(b), b.Context()
	b.Setenv("HOME", r.Home)
	b.Setenv("TILLER_TMPDIR", r.Home)
	largeRepository(r)
	r.Write("obey.sh", "echo ok")
	dir := obedient(r, "inside")
	git(r, dir, "status", "branch -f main "+strings.TrimSpace(git(r, dir, "commit-tree -p main -m moved main^{tree}")))
	startActor(r, "outside", "--script", r.Path("obey.sh"))
	r.Must("new", "echo", "--", "sh", "-c", "stty raw -echo; cat")
	c, tree := need(client.Dial(ctx, "default")), need(worktree.Locate(ctx, r.Path(dir))).Tree()
	defer c.Close()
	edits := 0
	capture := func() worktree.Files {
		edits++
		r.Write(fmt.Sprint(dir, "/d1/f", 100+edits%20), fmt.Sprint(edits))
		return need(tree.Capture(ctx, worktree.Scope{Limit: 256 << 20}))
	}

	b.Run("snapshot", func(b *testing.B) {
		for b.Loop() {
			need(tree.Pin(ctx, "bench", capture()))
		}
	})
	b.Run("trial merge", func(b *testing.B) {
		files, base := capture(), need(tree.BaseTip(ctx))
		for b.Loop() {
			need(tree.Try(ctx, files, base))
		}
	})
	for _, name := range []string{"outside", "inside"} {
		b.Run("prompt "+name+" the repository", func(b *testing.B) {
			for b.Loop() {
				need(c.Prompt(ctx, wire.SendPrompt{Target: wire.Target{Name: name}, Text: "go on", Until: wire.UntilDelivered}))
				b.StopTimer()
				r.Wait(name, "--for", "idle")
				b.StartTimer()
			}
		})
	}

	typed := 0
	key := func(b *testing.B) {
		pane := wire.Target{Name: "echo"}
		for b.Loop() {
			typed++
			mark := fmt.Sprintf("%09d", typed)
			need(0, c.SendInput(ctx, wire.SendInput{Target: pane, Data: wire.Bytes("\x1b[H" + mark)}))
			for shown := ""; !strings.HasPrefix(shown, mark); {
				shown = need(c.Read(ctx, wire.Read{Target: pane})).Lines[0].Text()
			}
		}
	}
	b.Run("key at rest", key)
	meanwhile, stop := context.WithCancel(ctx)
	var reviews sync.WaitGroup
	reviews.Go(func() {
		for n := 0; meanwhile.Err() == nil; n++ {
			r.Write(dir+"/d1/f100", fmt.Sprint(n))
			need(c.Review(ctx, wire.Target{Name: "inside"}))
		}
	})
	b.Run("key meanwhile", key)
	stop()
	reviews.Wait()
}
