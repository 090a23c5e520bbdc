package team

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"tiller/session"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	// Looks are this far apart, and further where git would take more than a tenth of the time.
	lookPause  = time.Second
	gitShare   = 10
	gitTimeout = 30 * time.Second
	// staleAfter is when a checkout whose agents are silent is looked at again for a console.
	staleAfter = 5 * time.Second
	// maxOverlap bounds the files that one overlap names.
	maxOverlap = 20
)

// changes follows the agents in tiller's worktrees, and the others in the same
// repositories. git runs only after one has printed something, or for a console.
type changes struct {
	ws   *session.Workspace
	opt  Options
	wake chan struct{}

	mu        sync.Mutex // held for a whole look
	followed  map[*session.Agent]*followed
	checkouts map[worktree.Checkout]*checkout
}

type followed struct {
	dir     string            // in which the agent works
	in      worktree.Checkout // zero outside a repository
	stirred chan struct{}
	stop    func()
}

type checkout struct {
	agents []*session.Agent
	looked
}

// looked is what git last said of a checkout.
type looked struct {
	files    map[string]worktree.File
	withBase wire.Overlap // the files that its base has changed too
	lookedAt time.Time
}

func (co *checkout) look(ctx context.Context, at worktree.Checkout) {
	limited, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	diff, _ := at.Diff(limited, worktree.Counts) // `tiller diff` shows the error
	co.looked = looked{map[string]worktree.File{}, wire.Overlap{Name: diff.Base, Files: diff.Contested}, time.Now()}
	for _, f := range diff.Files {
		co.files[f.Path] = f
	}
}

// lacksAny reports whether a file that was published as overlapping or in conflict is in none of the overlaps.
func lacksAny(overlaps []wire.Overlap, info *wire.Agent) bool {
	var known []string
	if info.Review != nil {
		known = slices.Clone(info.Review.Conflicts)
	}
	if info.Changes != nil {
		for _, o := range info.Changes.Overlaps {
			known = append(known, o.Files...)
		}
	}
	return slices.ContainsFunc(known, func(path string) bool {
		return !slices.ContainsFunc(overlaps, func(o wire.Overlap) bool { return slices.Contains(o.Files, path) })
	})
}

func (c *changes) follow(ctx context.Context) {
	defer c.ws.Follow(c.wake)()
	for {
		begun := time.Now()
		active := c.look(ctx, false)
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(lookPause, gitShare*time.Since(begun))):
		}
		for waiting := true; waiting; {
			var stale <-chan time.Time
			if active {
				stale = time.After(lookPause)
			}
			select {
			case <-ctx.Done():
				return
			case <-c.wake:
				waiting = false
			case <-stale:
				waiting = !c.opt.Watched()
			}
		}
	}
}

// look brings every agent's summary up to date, and reports whether any has one.
func (c *changes) look(ctx context.Context, all bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.group(ctx)
	begun := time.Now()
	for at, co := range c.checkouts {
		due := all || co.lookedAt.IsZero() || c.opt.Watched() && time.Since(co.lookedAt) > staleAfter
		for _, a := range co.agents {
			select {
			case <-c.followed[a].stirred:
				due = true
			default:
			}
		}
		if due {
			co.look(ctx, at)
		}
	}
	// When another's work is merged, the overlap with it becomes one with the base.
	for at, co := range c.checkouts {
		if co.lookedAt.Before(begun) && lacksAny(c.overlaps(at), co.speaker().Info()) {
			co.look(ctx, at)
		}
	}
	c.publish()
	return len(c.checkouts) > 0
}

// group finds the checkouts to compare, and their agents.
func (c *changes) group(ctx context.Context) {
	agents := slices.DeleteFunc(slices.Clone(c.ws.Agents()), func(a *session.Agent) bool { return a.Info().Beside != "" || a.Info().Popup != nil })
	trees := worktree.List()
	trees = slices.DeleteFunc(trees, func(t *worktree.Tree) bool {
		return !slices.ContainsFunc(agents, func(a *session.Agent) bool { return t.Holds(a.Info().Cwd) || t.Holds(a.Info().Dir()) })
	})
	lastFollowed, lastCheckouts := c.followed, c.checkouts
	c.followed, c.checkouts = map[*session.Agent]*followed{}, map[worktree.Checkout]*checkout{}
	for _, a := range agents {
		if len(trees) == 0 {
			break
		}
		f := lastFollowed[a]
		if delete(lastFollowed, a); f == nil {
			f = &followed{stirred: make(chan struct{}, 1)}
			stopOwn, stopShared := a.Follow(f.stirred), a.Follow(c.wake)
			f.stop = func() { stopOwn(); stopShared() }
		}
		if dir := a.Info().Dir(); dir != f.dir {
			f.dir = dir
			f.in, _ = worktree.Locate(ctx, dir)
		}
		if c.followed[a] = f; !slices.ContainsFunc(trees, func(t *worktree.Tree) bool { return t.Common == f.in.Common }) {
			a.Status.SetChanges(nil)
			continue
		}
		if c.checkouts[f.in] == nil {
			c.checkouts[f.in] = &checkout{}
			if last := lastCheckouts[f.in]; last != nil {
				c.checkouts[f.in].looked = last.looked
			}
		}
		c.checkouts[f.in].agents = append(c.checkouts[f.in].agents, a)
	}
	for a, f := range lastFollowed {
		f.stop()
		a.Status.SetChanges(nil)
	}
}

func (c *changes) publish() {
	for at, co := range c.checkouts {
		sum := &wire.Changes{Files: len(co.files), Overlaps: c.overlaps(at)}
		for _, f := range co.files {
			sum.Added, sum.Removed = sum.Added+f.Added, sum.Removed+f.Removed
		}
		c.warn(co.speaker(), sum.Overlaps)
		for _, a := range co.agents {
			a.Status.SetChanges(sum)
		}
	}
}

// speaker is the agent that a checkout goes by: the oldest that still runs, or else the oldest.
func (co *checkout) speaker() *session.Agent {
	return co.agents[max(0, slices.IndexFunc(co.agents, func(a *session.Agent) bool { return a.Info().State != wire.Exited }))]
}

// rivals reports whether two checkouts hold attempts at one task, of which only one will land.
func (co *checkout) rivals(other *checkout) bool {
	attempt := co.agents[0].Spec().Attempt
	return attempt != "" && attempt == other.agents[0].Spec().Attempt
}

func (c *changes) overlaps(at worktree.Checkout) []wire.Overlap {
	overlaps, own := []wire.Overlap{}, slices.Sorted(maps.Keys(c.checkouts[at].files))
	for other, co := range c.checkouts {
		if other == at || other.Common != at.Common || co.rivals(c.checkouts[at]) {
			continue
		}
		if both := slices.DeleteFunc(slices.Clone(own), func(path string) bool { return co.files[path].Path == "" }); len(both) > 0 {
			overlaps = append(overlaps, wire.Overlap{Name: co.speaker().Info().Name, Files: both[:min(len(both), maxOverlap)]})
		}
	}
	if base := c.checkouts[at].withBase; len(base.Files) > 0 {
		overlaps = append(overlaps, wire.Overlap{Name: base.Name, Files: base.Files[:min(len(base.Files), maxOverlap)]})
	}
	slices.SortFunc(overlaps, func(a, b wire.Overlap) int { return strings.Compare(a.Name, b.Name) })
	return overlaps
}

// warn tells of an overlap when it gains a file, and from one side only.
func (c *changes) warn(a *session.Agent, overlaps []wire.Overlap) {
	info := a.Info()
	for _, o := range overlaps {
		fresh := slices.DeleteFunc(slices.Clone(o.Files), func(path string) bool {
			return info.Changes != nil && slices.ContainsFunc(info.Changes.Overlaps, func(old wire.Overlap) bool { return slices.Contains(old.Files, path) })
		})
		if len(fresh) > 0 && info.Name < o.Name {
			c.ws.Events.Publish(wire.Event{Kind: wire.KindNotice, ID: info.ID, Text: wire.Bytes(fmt.Sprintf("%s and %s have both changed %.200s", info.Name, o.Name, strings.Join(fresh, ", ")))})
		}
	}
}

// Overlaps looks at every checkout, and returns an agent's overlaps.
func (t *Team) Overlaps(ctx context.Context, a *session.Agent) []wire.Overlap {
	t.changes.look(context.WithoutCancel(ctx), true) // a client that goes away must not leave the others with half a look
	if changes := a.Info().Changes; changes != nil {
		return changes.Overlaps
	}
	return []wire.Overlap{}
}
