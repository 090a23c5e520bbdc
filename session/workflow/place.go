package workflow

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tiller/session/internal/launch"
	"tiller/session/wire"
)

func (t *task) directory() (string, error) {
	root, where := string(t.Request.Cwd), t.flow.placeOf(t.step)
	if p, ok := t.flow.paths[where.workdir.value]; ok {
		return resolve(root, expandPath(p.path.value, wire.Convert[string](t.Request.Environ))), nil
	}
	if where.workdir.line != 0 {
		return t.output(where.workdir.value)
	}
	return t.path(where.cwd)
}

// path fills in a path of the workflow. What a command or an agent has put out
// cannot lead it away from the run's directory and worktrees.
func (t *task) path(written text) (string, error) {
	root := string(t.Request.Cwd)
	filled, err := t.fill(written)
	if err != nil {
		return "", err
	}
	path := resolve(root, filled)
	if !slices.ContainsFunc(templatesOf(written), func(template template) bool {
		name, ofStep := template.step()
		return ofStep && t.flow.byName[name].kind != typeWorktree
	}) {
		return path, nil
	}
	allowed := []string{root}
	for _, s := range t.flow.steps {
		if s.kind == typeWorktree {
			dir, err := t.outputSoFar(s.name.value)
			if err != nil {
				return "", err
			}
			allowed = append(allowed, dir)
		}
	}
	if !slices.ContainsFunc(allowed, func(dir string) bool { return dir != "" && within(realPath(dir), realPath(path)) }) {
		return "", fmt.Errorf("%s comes to %.200q, which is outside the run's directory and worktrees", written.value, path)
	}
	return path, nil
}

// realPath resolves the links in as much of a path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return resolved
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// expandPath fills in ~ and $VARIABLES, as the entries of paths may have them.
func expandPath(path string, env launch.Env) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = "$HOME" + path[1:]
	}
	return os.Expand(path, env.Get)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
