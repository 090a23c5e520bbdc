package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/actor"
	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

const (
	longRunAgents = 50
	longRunRound  = 20 * time.Second // in which each agent has one turn
	// longRunRecordings is far below the default, so that half an hour reaches it.
	longRunRecordings = 4 << 20
)

// The budgets of the long run, in bytes.
const (
	heapBudget = 100 << 20
	// recordingsBudget allows for what is written between two prunings.
	recordingsBudget = longRunRecordings * 9 / 8
	// diskPerTurn is for what each turn adds for 14 days: its snapshot, its usage and its line in the audit log.
	diskPerTurn = 8 << 10
)

// holding is what a workspace takes up.
type holding struct {
	footprint
	resident   uint64
	recordings int64
	disk       int64 // the rest of its state, and the repository's objects and refs
}

func (h holding) String() string {
	return fmt.Sprintf("heap %.1f MB, resident %.0f MB, %d goroutines, %d descriptors and the keeper's %d, recordings %.1f MB, other disk %.1f MB",
		float64(h.HeapBytes)/1e6, float64(h.resident)/1e6, h.Goroutines, h.Descriptors, h.KeeperDescriptors, float64(h.recordings)/1e6, float64(h.disk)/1e6)
}

func holdingOf(r *rig.Rig) holding {
	h := holding{footprint: measure(r), resident: need(serverProcess(r).MemoryInfo()).RSS}
	for _, root := range []string{".local/state", "repo/.git"} {
		_ = filepath.WalkDir(r.Path(root), func(path string, _ fs.DirEntry, _ error) error { // files come and go meanwhile
			switch info, err := os.Lstat(path); {
			case err != nil, info.IsDir(), filepath.Base(path) == "tiller":
			case strings.Contains(path, "/recordings/"):
				h.recordings += info.Size()
			default:
				h.disk += info.Size()
			}
			return nil
		})
	}
	return h
}

// everyoneTakesATurn has each agent change a file, and waits for the checks of those changes.
func everyoneTakesATurn(r *rig.Rig, round int) {
	r.Must("send", "all", fmt.Sprint("edit the notes for round ", round), "--wait=done")
	r.Until("every check to have passed", func() (string, bool) {
		passed := 0
		for _, a := range rig.JSON[[]wire.Agent](r, "ls") {
			if a.Review.Summary() != "" && strings.Contains(r.File("checked/"+filepath.Base(a.Cwd)), fmt.Sprintf("round %d\n", round)) {
				passed++
			}
		}
		return fmt.Sprint(passed, " have"), passed == longRunAgents
	})
}

// BenchmarkLongRun is for -benchtime 30m. Fifty agents with transcripts, in a worktree each,
// take turns that are snapshotted and checked, while a console watches.
func BenchmarkLongRun(b *testing.B) {
	r := withScribes(withRepository(rig.New(b)))
	r.Configure(fmt.Sprintf("[recording]\nmax_size = \"%dMiB\"\n", longRunRecordings>>20))
	r.Write("checked/keep", "")
	for i := range longRunAgents {
		r.Must("new", fmt.Sprint("a", i), "--worktree", "--cwd", "repo", "--check", `cp notes.txt ~/checked/"${PWD##*/}"`, "--", actor.Scribes[i%len(actor.Scribes)])
	}
	r.Console(200, 50).Expect("for shortcuts")

	var held []holding
	for b.Loop() {
		next := time.After(longRunRound)
		everyoneTakesATurn(r, len(held))
		<-next
		if held = append(held, holdingOf(r)); len(held)%10 == 1 {
			fmt.Printf("after %v: %v\n", b.Elapsed().Round(time.Minute), held[len(held)-1])
		}
	}

	turns := len(held) * longRunAgents
	early, last := held[len(held)/3], held[len(held)-1]
	fmt.Printf("after %d turns: %v\n", turns, last)
	expectReplies(r, int64(turns))
	if snapshots := strings.Count(git(r, "repo", "for-each-ref refs/tiller/snapshots"), "\n"); snapshots < turns {
		b.Errorf("%d snapshots for %d turns; the server's log has:\n%s", snapshots, turns, r.File(".local/state/tiller/default/server.log"))
	}
	// A leak for each agent or turn is at least this many; a timer that happens to be running is fewer.
	const slack = longRunAgents / 2
	if last.Goroutines > early.Goroutines+slack || last.Descriptors > early.Descriptors+slack || last.KeeperDescriptors > early.KeeperDescriptors {
		b.Errorf("not level: at first %v\nat last %v", early, last)
	}
	if last.HeapBytes > heapBudget || last.recordings > recordingsBudget || last.disk-held[0].disk > int64(turns)*diskPerTurn {
		b.Errorf("over budget: %v", last)
	}
}
