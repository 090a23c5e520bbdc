package e2e

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tiller/config"
	"tiller/e2e/internal/rig"
	"tiller/ptyio"
	"tiller/ptyio/screen"
	"tiller/session/record"
	"tiller/session/watch"
	"tiller/session/wire"
)

const firstFormats = "../testdata/formats/1"

// fixture returns a file with the home that it was written in replaced by the rig's.
func fixture(r *rig.Rig, name string) string {
	data, err := os.ReadFile(filepath.Join(firstFormats, name))
	if err != nil {
		r.T.Fatal(err)
	}
	if strings.Contains(name, ".json") {
		data = bytes.ReplaceAll(data, []byte("/tmp/example"), []byte(r.Home))
	}
	return string(data)
}

func TestAWorkspaceOfTheFirstFormatsOpensWhole(t *testing.T) {
	r := repository(t)
	err := fs.WalkDir(os.DirFS(firstFormats), "state", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			r.Write(".local/state/tiller/default"+strings.TrimPrefix(name, "state"), fixture(r, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	r.Write("shop/ready", "")
	// Version 1 has nothing to check a value by.
	r.Fails(1, "TOKEN is missing from your environment", "resume")
	r.With("TOKEN=x").Fails(1, "TOKEN may have another value", "resume")
	for _, step := range [][]string{
		{"send delivered", "log", "keeper"}, {"on the other screen", "replay", "keeper"}, {"red 日本", "export", "keeper"},
		{"small ", "grep", "^red 日本$"}, {"first  2026", "grep", "from the first"}, {"completed", "workflow", "resume", "1"},
		{"resumed keeper", "resume", "keeper", "--env", "TOKEN=x"},
	} {
		if out := r.Must(step[1:]...); !strings.Contains(out, step[0]) {
			t.Errorf("tiller %q prints %.500q, want %q", step[1:], out, step[0])
		}
		if step[1] == "workflow" && r.File("shop/got") != "from the first\n" {
			t.Errorf("the second step got %q", r.File("shop/got"))
		}
	}
	if r.ExpectFile("shop/got", "still queued"); !r.Agent("keeper").Muted || rig.JSON[[]wire.Prompt](r, "send", "keeper", "next")[0].ID != 3 {
		t.Error("it is no longer muted, or a prompt's id was used again")
	}

	inWorktree(r, "tree")
	r.Write("repo/.git/worktrees/tree/tiller.json", strings.ReplaceAll(fixture(r, "worktree.json"), "/shop", "/repo"))
	if out := r.Must("worktree", "--json"); !strings.Contains(out, `"branch":"tiller/tree","base":"main","created_at":"2026-12-25`) {
		t.Errorf("the worktree is %s", out)
	}
}

func TestWhatAServerOfTheFirstFormatsLeavesCanBeTakenOver(t *testing.T) {
	r := start(t)
	if holder := rig.Decode[config.Holder](r, fixture(r, "lock.json")); holder.PID == 0 || holder.Formats != 1 || holder.Socket == "" {
		t.Errorf("the lock says %+v", holder)
	}

	checkpoint, _ := record.LastCheckpoint(firstFormats)
	w, err := watch.Restore(watch.Options{Screen: screen.Options{Scrollback: 100}}, checkpoint.Clock, checkpoint.Data)
	if err != nil {
		t.Fatal(err)
	}
	last := w.Screen().View().Lines[4]
	if w.Screen().History().Line(0).Text != "row 1" || last.Text != "red 日本" || last.Runs[0].Style.FG == 0 || w.AdvanceNow(checkpoint.Clock).State != "idle" {
		t.Errorf("the checkpoint ends with %+v, and is %s", last, w.AdvanceNow(checkpoint.Clock).State)
	}

	unzipped, err := gzip.NewReader(strings.NewReader(fixture(r, "ring.gz")))
	if err != nil {
		t.Fatal(err)
	}
	data, _ := io.ReadAll(unzipped)
	r.Write("ring", string(data))
	ring, err := ptyio.OpenRing(r.Path("ring"))
	if err != nil {
		t.Fatal(err)
	}
	defer ring.Remove()
	if output, from := ring.Since(0); from != 0 || !bytes.HasPrefix(output, []byte("row 1\r\n")) || int64(len(output)) != checkpoint.End {
		t.Errorf("the ring has %q from %d", output, from)
	}
}
