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

// layoutOf returns a project's, which has no pages if there is none or its panes have all gone.
func (o own) layoutOf(p *roster.Project) wire.OwnLayout {
	for _, l := range o.Projects {
		if l.Project != p.Key {
			continue
		}
		ids := layout.Pages(l.Pages).IDs()
		if slices.ContainsFunc(p.Panes, func(e *roster.Entry) bool { return slices.Contains(ids, e.ID) }) {
			return l
		}
	}
	return wire.OwnLayout{}
}

func (o own) with(l wire.OwnLayout) own {
	next := *o.Layouts
	others := slices.DeleteFunc(slices.Clone(o.Projects), func(other wire.OwnLayout) bool { return other.Project == l.Project })
	others = append(others, l)
	next.Projects = others[max(0, len(others)-wire.MaxOwnLayouts):]
	return own{&next}
}

func (o own) withPages(l wire.OwnLayout, pages layout.Pages, r *roster.Roster) own {
	l.Pages = pages.Without(stale(pages.IDs(), r))
	return o.with(l)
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
