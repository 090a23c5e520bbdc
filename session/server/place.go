package server

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tiller/config"
	"tiller/session/internal/launch"
	"tiller/session/kind"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// maxFolders is more than anyone looks through before typing another letter.
const maxFolders = 1000

func (c *conn) place(read wire.ReadPlace) (wire.Place, error) {
	c.server.ws.Tuning.Reload()
	settings := c.server.ws.Tuning.Settings()
	place := wire.Place{Dir: c.directory(string(read.Dir)), Known: c.homes(read.Known), Prefix: worktree.BranchPrefix}
	if read.Dir != "" {
		parent, start := filepath.Split(string(read.Dir))
		place.Folders = foldersIn(string(c.directory(parent)), start)
	} else if len(place.Known) > 0 {
		place.Dir = place.Known[0]
	}
	dir := filepath.Clean(string(place.Dir))
	place.Dir = wire.Bytes(dir)

	env := launch.Given(wire.Spec{Environ: c.environ(read.Environ)}, settings.Env)
	place.Shell = cmp.Or(env.Get("SHELL"), "sh")
	for _, name := range kind.Names() {
		if _, err := launch.Find(name, dir, env); err == nil {
			place.Programs = append(place.Programs, name)
		}
	}

	if err := launch.CheckDir(dir); err != nil {
		place.Problem = err.Error()
	} else if prospect, err := worktree.Foresee(c.ctx, dir, settings.Worktree.Base); err != nil {
		place.NoWorktree = err.Error()
	} else {
		place.Base, place.Taken = prospect.Base, prospect.Taken
	}
	return place, nil
}

// homes leaves out what is gone, and what is left of a worktree that has been removed.
func (c *conn) homes(dirs []wire.Bytes) (homes []wire.Bytes) {
	for _, dir := range dirs {
		home := worktree.Home(filepath.Clean(string(c.directory(string(dir)))))
		usable := launch.CheckDir(home) == nil && !strings.HasPrefix(home, config.WorktreesDir()+"/")
		if usable && !slices.Contains(homes, wire.Bytes(home)) {
			homes = append(homes, wire.Bytes(home))
		}
	}
	return homes
}

// foldersIn lists those whose names begin with start, in either case if none does exactly. Hidden ones need their dot.
func foldersIn(parent, start string) []wire.Bytes {
	entries, _ := os.ReadDir(parent) // what cannot be read offers nothing
	var exact, loose []wire.Bytes
	for _, e := range entries {
		name := e.Name()
		hidden := start == "" && strings.HasPrefix(name, ".")
		if hidden || e.Type().IsRegular() || !strings.HasPrefix(strings.ToLower(name), strings.ToLower(start)) {
			continue
		}
		switch {
		case !e.IsDir() && launch.CheckDir(filepath.Join(parent, name)) != nil: // a link to something else
		case strings.HasPrefix(name, start):
			exact = append(exact, wire.Bytes(name))
		default:
			loose = append(loose, wire.Bytes(name))
		}
	}
	if len(exact) == 0 {
		exact = loose
	}
	return exact[:min(len(exact), maxFolders)]
}
