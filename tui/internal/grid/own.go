package grid

import (
	"maps"
	"slices"

	"tiller/session/wire"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/roster"
)

// maxAbsent is how many ids of agents that are not there a list may hold before they are dropped.
// They are not dropped at once, since a stop, and a host that is slow to answer, also take agents away.
const maxAbsent = 64

// own is what has been arranged by hand. Each change makes a new one.
type own struct{ *wire.Layouts }

func ownFrom(l *wire.Layouts) own {
	if l == nil || l.Check() != nil {
		return own{&wire.Layouts{}}
	}
	return own{l}
}

// stale returns a test for the ids of a list that are to be dropped.
func stale(ids []string, r *roster.Roster) func(string) bool {
	absent := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return r.Get(id) != nil })
	return func(id string) bool { return len(absent) > maxAbsent && r.Get(id) == nil }
}

// pagesOf returns a project's layout, and whether it is in use. One whose panes have all gone is none.
func (o own) pagesOf(p *roster.Project) (pages layout.Pages, on bool) {
	at := slices.IndexFunc(o.Projects, func(l wire.OwnLayout) bool { return l.Project == p.Key })
	if at < 0 {
		return nil, false
	}
	pages = o.Projects[at].Pages
	ids := pages.IDs()
	if !slices.ContainsFunc(p.Panes, func(e *roster.Entry) bool { return slices.Contains(ids, e.ID) }) {
		return nil, false
	}
	return pages, !o.Projects[at].Off
}

func (o own) with(l wire.OwnLayout) own {
	next := *o.Layouts
	others := slices.DeleteFunc(slices.Clone(o.Projects), func(other wire.OwnLayout) bool { return other.Project == l.Project })
	next.Projects = append(others[max(0, len(others)+1-wire.MaxOwnLayouts):], l)
	return own{&next}
}

func (o own) withPages(project string, pages layout.Pages, r *roster.Roster) own {
	return o.with(wire.OwnLayout{Project: project, Pages: pages.Without(stale(pages.IDs(), r))})
}

func (o own) withShare(id string, share int, r *roster.Roster) own {
	next, gone := *o.Layouts, stale(slices.Collect(maps.Keys(o.Shares)), r)
	next.Shares = map[string]int{id: share}
	for other, share := range o.Shares {
		if other != id && !gone(other) {
			next.Shares[other] = share
		}
	}
	return own{&next}
}

func (o own) hides(id string) bool { return slices.Contains(o.Hidden, id) }

func (o own) hiding(id string, r *roster.Roster) own {
	next := *o.Layouts
	next.Hidden = append(slices.DeleteFunc(slices.Clone(o.Hidden), stale(o.Hidden, r)), id)
	return own{&next}
}

func (o own) showing(id string) own {
	if !o.hides(id) {
		return o
	}
	next := *o.Layouts
	next.Hidden = slices.DeleteFunc(slices.Clone(o.Hidden), func(other string) bool { return other == id })
	return own{&next}
}
