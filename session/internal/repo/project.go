package repo

import (
	"os"
	"path/filepath"
	"strings"

	"tiller/config"
)

// Project returns the name of dir's repository, and the folder that tells its project from any other:
// the nearest one with a tiller.toml, or else the repository's. Every worktree gives what its main checkout does.
func Project(dir string) (name, root string) {
	dir, top := inMain(dir)
	if top != "" {
		name = strings.TrimSuffix(filepath.Base(top), ".git")
	}
	for folder := dir; folder != top && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, config.ProjectFile)); err == nil {
			return name, folder
		}
	}
	return name, top
}

// RootOfFile is Project's root for the agents of a project's file, whatever that is called and wherever they run.
func RootOfFile(file string) string {
	folder, _ := inMain(filepath.Dir(file))
	return folder
}

// inMain returns where dir is in its repository's main checkout, and the top of that, which is empty outside a repository.
func inMain(dir string) (same, top string) {
	dir = realPath(dir)
	c := Locate(dir)
	if !c.Linked {
		return dir, c.Root
	}
	top = c.Common // a bare repository has no main checkout
	if strings.HasPrefix(filepath.Base(top), ".") {
		top = filepath.Dir(top)
	}
	return filepath.Join(top, strings.TrimPrefix(dir, c.Root)), top
}
