package worktree

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// story is a random run of edits and steps. Each edit writes a line of its own, to be found again at the end.
type story struct {
	*home
	random    *rand.Rand
	snapshots map[string][]Files
	lines     []string
	log       []string
}

func (s *story) line() string {
	s.lines = append(s.lines, fmt.Sprintf("line-%d-end", len(s.lines)))
	return s.lines[len(s.lines)-1]
}

func (s *story) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

func (s *story) step() (do func() error) {
	name := s.pick("a", "b")
	action := s.pick("edit", "edit", "edit", "operator", "land", "land", "discard", "rollback", "undo", "undo")
	s.log = append(s.log, action+" "+name)
	if action == "undo" {
		return s.undo
	}
	if action == "operator" {
		s.sh(s.repo, "echo "+s.line()+" >>"+s.pick("mine", "new", "local/x", "a", "f"))
		return nil
	}
	tree := s.tree(name)
	shots := s.snapshots[name]
	switch {
	case action == "land":
		l, check := Landing{Squash: s.random.IntN(2) == 0}, s.pick("true", "true", "true", "false")
		if s.random.IntN(2) == 0 {
			l.Leaver = leaves
		}
		return func() error { return s.land(tree, l, check) }
	case action == "discard":
		return func() error { return tree.Remove(s.Context(), NewStep(), Terms{Discard: true}) }
	case action == "rollback" && len(shots) > 0:
		to := shots[s.random.IntN(len(shots))]
		return func() error {
			_, err := tree.Rollback(s.Context(), to, Scope{}, "rolled back")
			return err
		}
	}
	s.snapshots[name] = append(shots, s.capture(tree, Scope{}))
	file := s.pick("a", "f", name+"1", name+"2", name+"3", "local/y")
	s.sh(tree.Root, "mkdir -p local; echo "+s.line()+" >>"+file+"; "+s.pick("true", "git add -A", "git add -A; git commit -qm work --allow-empty"))
	return nil
}

// operatorsEdits are the files that differ from main, with their contents in the index and on disk.
func (s *story) operatorsEdits() string {
	return s.sh(s.repo, "git diff; git diff --cached; git stash list; git ls-files --others | xargs tail -n +1")
}

func TestNoContentIsEverBeyondRecovery(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &story{home: newHome(t), random: rand.New(rand.NewPCG(seed, 0)), snapshots: map[string][]Files{}}
			s.dirtyMain()
			for range 40 {
				do := s.step()
				if do == nil {
					continue
				}
				edits, mode := s.operatorsEdits(), s.pick("crash", "fail", "none", "none")
				var at string
				var err error
				if mode == "none" {
					err = do()
				} else {
					at, err = withFault(mode, 1+s.random.IntN(16), do)
				}
				s.log = append(s.log, fmt.Sprintf("  %s at %q: %v", mode, at, err))
				Tidy(t.Context(), time.Now())
				s.same("the operator's edits after\n"+strings.Join(s.log, "\n"), s.operatorsEdits(), edits)
				for _, tree := range List() {
					s.same("the branch after\n"+strings.Join(s.log, "\n"), s.sh(tree.Root, "git branch --show-current"), tree.Branch+"\n")
				}
			}
			// The snapshots are not pinned, so only files and what the steps have pinned can outlast this.
			s.sh(s.repo, "git reflog expire --expire=now --expire-unreachable=now main HEAD")
			s.collectGarbage()
			all := s.sh(s.repo, `git cat-file --batch-all-objects --batch; grep -rh --exclude-dir=.git line- "$HOME"`)
			for _, line := range s.lines {
				if !strings.Contains(all, line) {
					t.Fatalf("%s is lost after\n%s", line, strings.Join(s.log, "\n"))
				}
			}
		})
	}
}
