package roster

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"tiller/tui/internal/text"
)

// noProject names the panes that are in none.
const noProject = "other"

// Project is the panes of one repository, or of one tiller.toml, on one host.
type Project struct {
	Key   string   // tells it from any other, and outlasts its agents
	Name  string   // safe to show
	Panes []*Entry // agents, then shells and servers, each by number; none that is beside another
	Tally Tally

	root string
}

// Tally counts panes by rank.
type Tally [Ranks]int

// Add counts a pane. A shell beside an agent counts only while it needs the operator.
func (t *Tally) Add(e *Entry) {
	if e.Beside == "" || e.Needy() {
		t[e.Rank()]++
	}
}

func (e *Entry) host() string { return *cmp.Or(e.Host, new("")) }

// projectName is empty for a workflow's pane, which has the workflow's name in its place.
func (e *Entry) projectName() string {
	if e.Project == nil || e.Job != nil {
		return ""
	}
	return *e.Project
}

// projectKey has a pane that was only given a project's name join the project of that name.
func (r *Roster) projectKey(e *Entry) string {
	name, root := e.projectName(), e.ProjectRoot
	if root == "" && name == "" {
		return ""
	}
	namesake := func(other *Entry) bool {
		return other.ProjectRoot != "" && other.projectName() == name && other.host() == e.host()
	}
	if root == "" {
		if i := slices.IndexFunc(r.All, namesake); i >= 0 {
			root = r.All[i].ProjectRoot
		}
	}
	return e.host() + ":" + cmp.Or(root, name)
}

// group makes the projects, in the order of their names, so that none moves when an agent does.
func (r *Roster) group() {
	r.shells, r.projects = map[string]*Entry{}, map[string]*Project{}
	byKey := map[string]*Project{}
	for _, e := range r.All {
		if owner := r.Get(e.Beside); owner != nil && owner.Beside == "" && owner.Popup == nil && r.shells[owner.ID] == nil {
			r.shells[owner.ID] = e
			continue
		}
		key := r.projectKey(e)
		if byKey[key] == nil {
			byKey[key] = &Project{Key: key}
			r.Projects = append(r.Projects, byKey[key])
		}
		p := byKey[key]
		p.Panes, p.root, r.projects[e.ID] = append(p.Panes, e), cmp.Or(p.root, e.ProjectRoot), p
	}
	for _, e := range r.All {
		r.ProjectOf(e.ID).Tally.Add(e)
		r.Tally.Add(e)
	}
	for _, p := range r.Projects {
		p.Name = p.ownName()
		slices.SortStableFunc(p.Panes, func(a, b *Entry) int { return cmp.Or(falseFirst(a.Minor, b.Minor), a.Number-b.Number) })
	}
	slices.SortFunc(r.Projects, func(a, b *Project) int {
		return cmp.Or(falseFirst(a.Key == "", b.Key == ""), cmp.Compare(a.Panes[0].host(), b.Panes[0].host()),
			cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Key, b.Key))
	})
	r.tellApart()
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// ownName prefers the name that a tiller.toml gives.
func (p *Project) ownName() string {
	if p.Key == "" {
		return noProject
	}
	name := ""
	for _, e := range p.Panes {
		if name == "" || e.Origin != nil {
			name = e.projectName()
		}
	}
	return text.Label(filepath.Join(p.Panes[0].host(), cmp.Or(name, filepath.Base(p.root))))
}

// tellApart adds to each of several projects with one name the nearest folder that its namesakes lack.
func (r *Roster) tellApart() {
	byName := map[string][]*Project{}
	for _, p := range r.Projects {
		byName[p.Name] = append(byName[p.Name], p)
	}
	for _, namesakes := range byName {
		for _, p := range namesakes {
			if len(namesakes) > 1 && p.root != "" {
				p.Name += " (" + text.Label(p.ownFolder(namesakes)) + ")"
			}
		}
	}
}

func (p *Project) ownFolder(namesakes []*Project) string {
	for _, folder := range slices.Backward(strings.Split(p.root, "/")) {
		shared := func(other *Project) bool {
			return other != p && slices.Contains(strings.Split(other.root, "/"), folder)
		}
		if !slices.ContainsFunc(namesakes, shared) {
			return folder
		}
	}
	return text.Path(filepath.Dir(p.root))
}

// ProjectOf returns a pane's project, or nil.
func (r *Roster) ProjectOf(id string) *Project { return r.projects[r.Lead(id)] }

// ShellOf returns the shell beside an agent, or nil.
func (r *Roster) ShellOf(id string) *Entry { return r.shells[id] }

// Lead returns the id of the agent that a shell is beside. Any other pane leads itself.
func (r *Roster) Lead(id string) string {
	if e := r.Get(id); e != nil && r.shells[e.Beside] == e {
		return e.Beside
	}
	return id
}
