package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tiller/config"
	"tiller/session/audit"
	"tiller/session/internal/launch"
	"tiller/session/internal/repo"
	"tiller/session/internal/stamp"
	"tiller/session/kind"
	"tiller/session/tuning"
	"tiller/session/wire"
)

const (
	maxEarlier  = 1000 // conversations in one listing
	minIDPrefix = 4    // characters, so that a slip of the hand opens none
)

// stored is a conversation in an agent's store.
type stored struct {
	kind.Earlier
	store kind.Store
}

// storeFor returns the store that an agent of a kind would use if it were started by a spec.
func storeFor(tuner *tuning.Tuner, name string, spec wire.Spec) (kind.Store, bool) {
	env := launch.Given(spec, tuner.Settings().Env)
	return kind.StoreOf(name, string(spec.Cwd), env.Get)
}

// storedNear returns the conversations of the repository of a spec's directory, the latest first.
func storedNear(ctx context.Context, tuner *tuning.Tuner, spec wire.Spec) (all []stored, err error) {
	if err := launch.CheckDir(string(spec.Cwd)); err != nil {
		return nil, wire.Errorf(wire.CodeBadRequest, "%v", err)
	}
	tuner.Reload()
	near := repo.Together(string(spec.Cwd))
	for _, name := range kind.Transcribed() {
		s, known := storeFor(tuner, name, spec)
		if !known {
			continue
		}
		for _, e := range s.List(ctx, time.Time{}, near) {
			if e.Title != "" && s.Resumes(e.ID) {
				all = append(all, stored{e, s})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b stored) int { return b.Updated.Compare(a.Updated) })
	return all, ctx.Err()
}

// holder is who has a conversation open: a pane, or else a process.
type holder struct {
	name string
	pid  int
}

func (h holder) held() bool     { return h != holder{} }
func (h holder) String() string { return cmp.Or(h.name, fmt.Sprint("process ", h.pid)) }

// holders are all who have a store's conversations open.
type holders struct {
	panes   map[string]holder // by the conversation's id
	writers kind.Writers
}

func (h holders) of(e kind.Earlier) holder {
	return cmp.Or(h.panes[e.ID], holder{pid: h.writers.Of(e)})
}

// holdersAmong leaves out the agent with an id, which may be empty.
func holdersAmong(agents []*Agent, s kind.Store, but string) holders {
	h, accounted := holders{panes: map[string]holder{}}, map[string]bool{}
	for _, a := range agents {
		info, known := a.Info(), a.conversation.get()
		direct := kind.Conversing(info.Argv) != nil
		if a.id == but || info.State == wire.Exited || !direct && !a.Follower.Known.Live() {
			continue
		}
		accounted[a.id] = known.ID != "" || !known.Begun
		if known.ID != "" {
			h.panes[known.ID] = holder{info.Name, info.PID}
		}
	}
	if s.Valid() {
		h.writers = s.Writers(func(getenv func(string) string) bool { return accounted[getenv(config.EnvAgentID)] })
	}
	return h
}

// Earlier lists the conversations that the agents have stored of a directory's repository.
func (w *Workspace) Earlier(ctx context.Context, req wire.ListEarlier) (wire.EarlierList, error) {
	all, err := storedNear(ctx, w.Tuning, wire.Spec{Cwd: req.Dir, Environ: req.Environ, Env: req.Env})
	limit := min(cmp.Or(max(0, req.Limit), maxEarlier), maxEarlier)
	list := wire.EarlierList{Conversations: []wire.Earlier{}, More: len(all) > limit}
	byStore := map[kind.Store]holders{}
	for _, e := range all[:min(len(all), limit)] {
		if _, looked := byStore[e.store]; !looked {
			byStore[e.store] = holdersAmong(w.Agents(), e.store, "")
		}
		by := byStore[e.store].of(e.Earlier)
		list.Conversations = append(list.Conversations, wire.Earlier{
			ID: e.ID, Profile: e.store.Kind, Title: e.Title, Dir: e.Dir, UpdatedAt: stamp.Of(e.Updated),
			Open: by.held(), Agent: wire.OrNil(by.name),
		})
	}
	return list, err
}

// pick finds a conversation by its id, or by a start that no other has.
func pick(all []stored, id string) (stored, error) {
	if at := slices.IndexFunc(all, func(e stored) bool { return e.ID == id }); at >= 0 {
		return all[at], nil
	}
	all = slices.DeleteFunc(all, func(e stored) bool { return len(id) < minIDPrefix || !strings.HasPrefix(e.ID, id) })
	switch len(all) {
	case 0:
		return stored{}, wire.Errorf(wire.CodeNotFound, "this repository has no conversation %.80q; `tiller conversations` lists them", id)
	case 1:
		return all[0], nil
	}
	return stored{}, wire.Errorf(wire.CodeBadRequest, "the ids of %d conversations begin with %q; give more of it", len(all), id)
}

// Continue starts an agent in an earlier conversation, and in that one's directory.
func (w *Workspace) Continue(ctx context.Context, by audit.Actor, id string, spec wire.Spec) (*Agent, error) {
	all, err := storedNear(ctx, w.Tuning, spec)
	if err != nil {
		return nil, err
	}
	e, err := pick(all, id)
	if err != nil {
		return nil, err
	}
	spec.CLI = cmp.Or(spec.CLI, wire.Bytes(e.store.Kind))
	argv, err := kind.Continue(launch.Argv(spec), string(spec.Cwd), e.store, e.Earlier)
	if err != nil {
		return nil, wire.Errorf(wire.CodeBadRequest, "%v", err)
	}
	spec.CLI, spec.Args = wire.Bytes(argv[0]), wire.Convert[wire.Bytes](argv[1:])
	if launch.CheckDir(e.Dir) == nil {
		spec.Cwd = wire.Bytes(e.Dir)
	}
	for _, a := range w.Agents() {
		if a.Follower.Known.Saved().Store == e.store {
			a.Follower.Refresh() // it may just have left the conversation, or entered it
		}
	}
	return w.spawn(by, spec, e.store.Kind, birth{check: func() error {
		by := holdersAmong(w.Agents(), e.store, "").of(e.Earlier)
		switch {
		case by.name != "":
			return wire.Errorf(wire.CodeRefused, "that conversation is open in %s; use that pane, or branch it with `tiller fork %[1]s`", by)
		case by.held():
			return wire.Errorf(wire.CodeRefused, "%s (%s) is or may be writing that conversation, and two would spoil it; end that first", by, e.store.Kind)
		}
		return nil
	}})
}

// Fork starts an agent with another's command, variables and checkout, in a copy of its conversation.
func (w *Workspace) Fork(by audit.Actor, a *Agent, name string) (*Agent, error) {
	a.Follower.Refresh()
	last, spec := a.lastRun(), *a.Spec()
	info, seen := last.info, last.seen
	argv, past := info.Argv, last.past(false)
	refuse := func(why string) (*Agent, error) {
		return nil, wire.Errorf(wire.CodeRefused, "%s cannot be forked: %s", info.Name, why)
	}
	switch {
	case !seen.Valid() || seen.ID == "":
		return refuse("its conversation is not known; `tiller explain " + info.Name + "` says why")
	case seen.OneShot:
		return refuse("it is a one-shot run; once it has ended, " + wayBack(seen.ID))
	case seen.Path == "" || !past.Begun || past.Lost:
		return refuse("nothing of its conversation is stored; give it a prompt first")
	case last.behindScript():
		return refuse("tiller cannot add to the arguments of an agent behind a script")
	case last.isShell():
		if own, _ := storeFor(w.Tuning, seen.Kind, spec); own != seen.Store {
			return refuse("its shell has given it another store, which a new pane would not have")
		}
		argv, past.Worktree = []string{seen.Kind}, a.Follower.Known.Dir()
	}
	p, err := kind.Fork(argv, seen.Transcript, past)
	if err != nil {
		return refuse(err.Error())
	}
	spec.CLI, spec.Args, spec.Cwd = wire.Bytes(p.Argv[0]), wire.Convert[wire.Bytes](p.Argv[1:]), cmp.Or(wire.Bytes(p.Worktree), spec.Cwd)
	spec.Name, spec.Prompt, spec.Restart, spec.Origin, spec.Job = name, "", "", nil, nil
	spec.Beside, spec.Popup, spec.Transient = "", nil, false
	if info.Project != nil {
		spec.Project = *info.Project
	}
	fork, err := w.spawn(by, spec, info.Name, birth{})
	if err == nil {
		fork.Status.SetComeback(plan{Plan: p}.comeback())
	}
	return fork, err
}
