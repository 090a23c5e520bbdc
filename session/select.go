package session

import (
	"slices"
	"strings"

	"tiller/config"
	"tiller/config/plain"
	"tiller/session/internal/status"
	"tiller/session/wire"
)

// Select returns the agents that match a selector, oldest first.
func Select(r *Roster, list wire.List) ([]wire.Agent, error) {
	var terms []func(*wire.Agent) bool
	for term := range strings.SplitSeq(list.Select, ",") {
		if term = strings.TrimSpace(term); term == "" {
			continue
		}
		match, err := selector(r, term, list)
		if err != nil {
			return nil, err
		}
		terms = append(terms, func(a *wire.Agent) bool { return match(a) && (a.Popup == nil || a.Name == term) })
	}
	found := []wire.Agent{}
	for _, a := range r.Agents() {
		a.RefreshBranch()
		info := a.Info()
		if list.Select == "" || slices.ContainsFunc(terms, func(match func(*wire.Agent) bool) bool { return match(info) }) {
			found = append(found, *info)
		}
	}
	return found, nil
}

func selector(r *Roster, term string, list wire.List) (func(*wire.Agent) bool, error) {
	field, value, qualified := strings.Cut(term, ":")
	field, word := strings.ToLower(field), strings.ToLower(value)
	switch {
	case term == "all":
		return func(a *wire.Agent) bool { return a.ID != list.Caller }, nil
	case !qualified:
		_, err := r.Find(wire.Target{Name: term})
		if !list.Strict {
			err = nil
		}
		return func(a *wire.Agent) bool { return a.Name == term }, err
	case field == "state":
		return func(a *wire.Agent) bool { return status.InState(a, wire.State(word)) }, checkWord("state", word, config.States)
	case field == "stuck":
		return func(a *wire.Agent) bool { return a.Stuck != nil && (word == "any" || a.Stuck.Reason == word) },
			checkWord("stuck reason", word, append([]string{"any"}, config.StuckReasons...))
	case field == "project":
		return inProject(r, value), nil
	}
	return nil, checkWord("selector", field+":", []string{"state:", "stuck:", "project:"})
}

// inProject also finds those that were started by hand in the folder of a project's file, and so have their repository's name.
func inProject(r *Roster, name string) func(*wire.Agent) bool {
	named := func(a *wire.Agent) bool { return a.Project != nil && *a.Project == name }
	roots := map[string]bool{"": false}
	for _, a := range r.Agents() {
		if info := a.Info(); info.Origin != nil && info.ProjectRoot != "" && named(info) {
			roots[info.ProjectRoot] = true
		}
	}
	return func(a *wire.Agent) bool {
		if _, known := roots[a.ProjectRoot]; !known {
			roots[a.ProjectRoot] = name != "" && config.ProjectName(a.ProjectRoot) == name
		}
		return named(a) || roots[a.ProjectRoot]
	}
}

func checkWord(what, word string, known []string) error {
	if slices.Contains(known, word) {
		return nil
	}
	return wire.Errorf(wire.CodeBadRequest, "%.80q is not a %s%s", word, what,
		plain.Suggest(word, known, "use one of "+strings.Join(known, ", ")))
}
