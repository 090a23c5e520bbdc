package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"tiller/config"
	"tiller/session/wire"
)

// Pending is a run that is going, or could be resumed.
type Pending struct {
	ID      int
	Running bool
	Dirs    []string // its own, and its worktrees'
}

// Unfinished returns a workspace's runs that have not completed, but for those
// whose work a later run has done. It reads only files, so any process may ask.
func Unfinished(paths config.Workspace) (pending []Pending, problems error) {
	folders, err := os.ReadDir(paths.Runs())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	reader := &Runner{paths: paths}
	var runs []*run
	for _, folder := range folders {
		id, err := strconv.Atoi(folder.Name())
		if err != nil {
			continue
		}
		r := reader.newRun(id)
		err = r.load()
		if err == nil {
			runs = append(runs, r)
		} else if !errors.Is(err, fs.ErrNotExist) {
			problems = errors.Join(problems, fmt.Errorf("%s cannot be read: %w; mend or delete it", r.dir, err))
		}
	}
	slices.SortFunc(runs, func(a, b *run) int { return cmp.Compare(a.ID, b.ID) })
	for i, r := range runs {
		running := r.State == wire.ProgressRunning
		done := slices.ContainsFunc(runs[i:], func(later *run) bool {
			return later.State == wire.ProgressCompleted && sameWork(later.Request, r.Request) && slices.Equal(later.Request.Vars, r.Request.Vars)
		})
		if done && !running {
			continue
		}
		p := Pending{ID: r.ID, Running: running, Dirs: []string{string(r.Request.Cwd)}}
		for _, s := range r.Steps {
			if s.Type == typeWorktree && s.State == wire.ProgressCompleted {
				dir, err := r.output(s.Name)
				if err != nil {
					problems = errors.Join(problems, fmt.Errorf("%s does not say where its worktree %s is; mend or delete it", r.dir, s.Name))
					continue
				}
				p.Dirs = append(p.Dirs, dir)
			}
		}
		pending = append(pending, p)
	}
	return pending, problems
}
