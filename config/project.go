package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tiller/config/plain"

	"github.com/pelletier/go-toml/v2/unstable"
)

// ProjectFile is the name of a project's file, unless another is given.
const ProjectFile = "tiller.toml"

// The restart policies.
const (
	RestartNever     = "never"
	RestartOnFailure = "on-failure"
	RestartAlways    = "always"
)

const (
	projectVersion   = 1
	maxProjectAgents = 200
)

// Project is the contents of a tiller.toml.
type Project struct {
	File     string // absolute, with links resolved
	Name     string
	Check    string // for agents that have none of their own
	Worktree Worktree
	Agents   []*ProjectAgent
}

// ProjectAgent is one [[agent]].
type ProjectAgent struct {
	Name     string // without the project's
	Command  []string
	Cwd      string   // absolute
	Env      []string // NAME=value, the project's first
	Prompt   string
	Profile  string
	Role     string
	Worktree bool
	Branch   string
	Restart  string
	Check    string
	Line     int
}

// FindProject returns the project file that path is or holds. With no path, it
// looks here and in the folders above, as far as the repository's root.
func FindProject(path string) (string, error) {
	file, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s does not exist; name a project's %s, or its folder", file, ProjectFile)
	} else if err != nil || !info.IsDir() {
		return filepath.EvalSymlinks(file)
	}
	for dir := file; ; dir = filepath.Dir(dir) {
		if found, err := filepath.EvalSymlinks(filepath.Join(dir, ProjectFile)); err == nil {
			if dir != file && !ownedByUs(found) {
				return "", fmt.Errorf("%s is another user's; name it, as in `tiller up %[1]s`, if you trust it", found)
			}
			return found, nil
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || path != "" || dir == filepath.Dir(dir) {
			return "", fmt.Errorf("there is no %s in %s; `tiller up --help` shows one to start from", ProjectFile, file)
		}
	}
}

// LoadProject reads a file that FindProject returned. Its error names every problem.
func LoadProject(file string) (*Project, error) {
	data, err := ReadFile(file)
	if err != nil {
		return nil, err
	}
	list, err := entries(file, data)
	if err != nil {
		return nil, err
	}
	r := &projectReader{Project: &Project{File: file, Name: NameFrom(filepath.Base(filepath.Dir(file)))}, seen: map[string]int{}, wrongCommand: map[*ProjectAgent]bool{}}
	for _, e := range list {
		r.report(e.line, r.apply(e))
		if len(r.problems) == maxProblems {
			return nil, errors.Join(r.problems...)
		}
	}
	r.finish()
	if len(r.problems) > 0 {
		return nil, errors.Join(r.problems[:min(len(r.problems), maxProblems)]...)
	}
	return r.Project, nil
}

// ProjectName returns that of the file in a folder, or nothing if it has none that `up` would take.
func ProjectName(folder string) string {
	file, err := FindProject(folder)
	if info, statErr := os.Stat(file); err != nil || statErr != nil || !info.Mode().IsRegular() { // a link to a device could block
		return ""
	}
	project, err := LoadProject(file)
	if err != nil {
		return ""
	}
	return project.Name
}

type projectReader struct {
	*Project
	env      []string
	seen     map[string]int // the line of each key; an agent's are forgotten at the next
	astray   bool           // the table in hand has been refused
	problems []error

	wrongCommand map[*ProjectAgent]bool // and so not missing
}

func (r *projectReader) report(line int, err error) {
	if err != nil {
		r.problems = append(r.problems, fmt.Errorf("%s:%d: %w", r.File, line, err))
	}
}

func (r *projectReader) setters(a *ProjectAgent) map[string]setter {
	all := map[string]setter{
		"version": func(v value) error {
			if integer(new(0), projectVersion, projectVersion)(v) != nil {
				return fmt.Errorf("this tiller reads only version %d; upgrade it", projectVersion)
			}
			return nil
		},
		"name":           text(&r.Name),
		"check":          text(&r.Check),
		"agent.check":    text(&a.Check),
		"agent.name":     text(&a.Name),
		"agent.command":  commandLine(&a.Command),
		"agent.cwd":      text(&a.Cwd),
		"agent.prompt":   text(&a.Prompt),
		"agent.profile":  text(&a.Profile),
		"agent.role":     oneOf(&a.Role, "agent", "shell", "program"),
		"agent.worktree": boolean(&a.Worktree),
		"agent.branch":   text(&a.Branch),
		"agent.restart": func(v value) error {
			v.text = strings.ReplaceAll(v.text, "_", "-")
			return oneOf(&a.Restart, RestartNever, RestartOnFailure, RestartAlways)(v)
		},
	}
	maps.Copy(all, r.Worktree.setters())
	return all
}

func (r *projectReader) openTable(name string, e entry) error {
	r.astray = false
	switch {
	case name == "agent" && e.kind == unstable.ArrayTable:
		r.Agents = append(r.Agents, &ProjectAgent{Restart: RestartNever, Line: e.line})
		maps.DeleteFunc(r.seen, func(key string, _ int) bool { return strings.HasPrefix(key, "agent.") })
		return nil
	case name == "env", name == "worktree", name == "agent.env" && len(r.Agents) > 0:
		return nil
	}
	r.astray = true
	return fmt.Errorf(`unknown table %.80q; the tables are [env], [worktree], and for each agent [[agent]], with name = "..." under it`, strings.Join(e.path, "."))
}

func (r *projectReader) apply(e entry) error {
	name := strings.ToLower(strings.Join(e.path, "."))
	if e.kind == unstable.Table || e.kind == unstable.ArrayTable {
		return r.openTable(name, e)
	}
	if r.astray {
		return nil
	}
	agent := &ProjectAgent{}
	if len(r.Agents) > 0 {
		agent = r.Agents[len(r.Agents)-1]
	} else if strings.HasPrefix(name, "agent") {
		return errors.New("write each agent under an [[agent]] line")
	}
	variable := e.path[len(e.path)-1]
	if env := map[string]*[]string{"env": &r.env, "agent.env": &agent.Env}[strings.ToLower(strings.Join(e.path[:len(e.path)-1], "."))]; env != nil {
		*env = append(*env, variable+"="+e.text)
		return checkVariable(variable, e.value)
	}
	setters := r.setters(agent)
	set, known := setters[name]
	if !known {
		return fmt.Errorf("unknown key %.80q%s", name, plain.Suggest(name, slices.Collect(maps.Keys(setters)), "`tiller up --help` lists the keys"))
	}
	if line, twice := r.seen[name]; twice {
		return fmt.Errorf("%s is already set on line %d; remove one", name, line)
	}
	r.seen[name] = e.line
	if err := set(e.value); err != nil {
		r.wrongCommand[agent] = r.wrongCommand[agent] || name == "agent.command"
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (r *projectReader) finish() {
	if !safeWord(r.Name) {
		r.report(r.seen["name"], fmt.Errorf("%.80q is not a project's name: use letters, digits, _ . and -, with no spaces", r.Name))
		r.Name = "project"
	}
	if n := len(r.Agents); n == 0 && len(r.problems) == 0 || n > maxProjectAgents {
		r.report(1, fmt.Errorf("the file has %d agents, and needs from 1 to %d, each under an [[agent]] line", n, maxProjectAgents))
	}
	if len(r.Agents) > maxProjectAgents {
		return
	}
	lines := map[string]int{}
	for _, a := range r.Agents {
		switch first, twice := lines[a.Name]; {
		case a.Name == "":
			r.report(a.Line, errors.New(`the agent has no name; add name = "api"`))
		case twice:
			r.report(a.Line, fmt.Errorf("the agent on line %d is also named %.80q; rename one", first, a.Name))
		default:
			lines[a.Name] = a.Line
			r.report(a.Line, CheckName(r.AgentName(a)))
		}
		if (len(a.Command) == 0 || a.Command[0] == "") && !r.wrongCommand[a] {
			r.report(a.Line, errors.New(`the agent has no command; add command = "claude"`))
		}
		if a.Branch != "" && !a.Worktree {
			r.report(a.Line, errors.New("the agent has a branch but no worktree; add worktree = true"))
		}
		a.Env, a.Cwd = slices.Concat(r.env, a.Env), r.resolve(a.Cwd)
	}
}

func (p *Project) resolve(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(p.File), path)
}

// AgentName is an agent's name in the workspace.
func (p *Project) AgentName(a *ProjectAgent) string { return p.Name + "." + a.Name }
