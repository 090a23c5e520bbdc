package session

import (
	"cmp"

	"tiller/session/internal/launch"
	"tiller/session/internal/repo"
	"tiller/session/wire"
)

// projectOf returns the name and the root of the project that a spec starts an agent in.
func projectOf(spec *wire.Spec) (name, root string) {
	name, root = repo.Project(string(spec.Cwd))
	if spec.Origin != nil {
		root = repo.RootOfFile(string(spec.Origin.File))
	}
	return cmp.Or(spec.Project, name), cmp.Or(string(spec.ProjectRoot), root)
}

// RefreshBranch looks up the agent's branch again, and its project if it has none yet.
func (a *Agent) RefreshBranch() {
	info := a.Info()
	branch, inRepository := repo.Branch(info.Dir())
	project, root := *cmp.Or(info.Project, new("")), info.ProjectRoot
	if inRepository && (project == "" || root == "") {
		project, root = projectOf(a.Spec())
	}
	a.Status.SetBranch(project, root, branch)
}

// Moved follows an agent into another worktree of its repository, and back.
func (f followed) Moved(dir string) {
	info := f.Info()
	if dir == info.Dir() || launch.CheckDir(dir) != nil {
		return
	}
	first, now := repo.Locate(info.Cwd), repo.Locate(dir)
	switch {
	case now.Common != first.Common || now == repo.Locate(info.Dir()):
		return
	case now.Linked && now != first:
		f.Status.SetWorktree(dir)
	default:
		f.Status.SetWorktree("")
	}
	f.RefreshBranch()
}
