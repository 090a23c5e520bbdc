package session

import (
	"path/filepath"
	"slices"
	"strings"

	"tiller/config"
	"tiller/detect"
	"tiller/ptyio"
	"tiller/session/audit"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// Actor is who intervenes.
type Actor = audit.Actor

// AsActor returns the agent as one that acts.
func (a *Agent) AsActor() Actor {
	return Actor{By: "agent " + a.Info().Name, Agent: a.id, Dir: string(a.spec.Cwd)}
}

// ActorOf returns who a process is: the agent from whose pane it descends, or
// else the operator, under the given name.
func (w *Workspace) ActorOf(pid int, operator string) Actor {
	ties := ptyio.Lineage(pid, config.EnvAgentID, sharedDaemon)
	agents := w.Agents()
	for _, session := range ties.Sessions {
		if at := slices.IndexFunc(agents, func(a *Agent) bool { return a.Info().PID == session && a.Info().State != wire.Exited }); at >= 0 {
			return agents[at].AsActor()
		}
	}
	if ties.Borrowed || pid == ptyio.UnknownPID { // it may be any agent's
		return audit.Outsider("/")
	}
	if ties.Marker == "" {
		return Actor{By: operator}
	}
	return w.Claimed(ties.Marker) // a helper that has detached itself, or a pane of another workspace
}

// Claimed returns the actor for a caller that says which agent it belongs to.
func (w *Workspace) Claimed(agentID string) Actor {
	if a, err := w.FindStarted(wire.Target{ID: agentID}); err == nil {
		return a.AsActor()
	}
	return audit.Outsider("/")
}

// Right is something that an agent may do only where the settings allow it.
type Right uint8

// The rights.
const (
	Oversee Right = iota // an agent that it spawned; with no target, the workspace
	Manage               // the same, or itself
	Answer
	Keys
)

func forbidden(what, setting string) error {
	return refusal(wire.CodeForbidden, "an agent may not %s; the operator can do it from outside the pane, or allow it with %s under [rights]", what, setting)
}

// Check says why an actor may not do something to a target, which may be nil.
func (w *Workspace) Check(by Actor, right Right, target *Agent) error {
	switch rights := w.Settings().Rights; {
	case by.Agent == "":
	case right == Answer:
		if !rights.Answer {
			return forbidden("answer dialogs", "answer = true")
		}
	case right == Keys:
		if !rights.Keys {
			return forbidden("send raw keys", "keys = true")
		}
	case rights.Manage:
	case target == nil:
		return forbidden("act on the workspace as a whole", "manage = true")
	case right == Manage && target.id == by.Agent:
	case !slices.Contains(w.ancestors(target.parent), by.Agent):
		return forbidden("end or change "+target.Info().Name+", which it did not spawn", "manage = true")
	}
	return nil
}

// ancestors returns an agent's id, its parent's, and so on.
func (w *Workspace) ancestors(id string) (ids []string) {
	for id != "" && len(ids) < maxAgents {
		ids = append(ids, id)
		a, err := w.Find(wire.Target{ID: id})
		if err != nil {
			break
		}
		id = a.parent
	}
	return ids
}

func (w *Workspace) checkPrompt(by Actor, name string, f detect.InputState) error {
	if by.Agent != "" && f.Shell && !w.Settings().Rights.PromptShell {
		return forbidden("prompt "+name+", which is a shell", "prompt_shell = true")
	}
	return nil
}

// knownAgents returns the programs that a confined actor may start.
func (w *Workspace) knownAgents() []string {
	return slices.DeleteFunc(w.tuning.current().rules.Profiles(), func(name string) bool { return name == "generic" || name == "shell" })
}

// checkSpawn needs w.naming, so that the count holds.
func (w *Workspace) checkSpawn(by Actor, spec wire.Spec) error {
	if by.Agent == "" {
		return nil
	}
	if known := w.knownAgents(); by.Confined && (!slices.Contains(known, string(spec.CLI)) || len(spec.Args) > 0) {
		return refusal(wire.CodeForbidden, "an agent can start only %s, with no arguments, and not %.80q; a rule file with a new profile adds another",
			strings.Join(known, ", "), strings.Join(argvOf(spec), " "))
	}
	rights := w.Settings().Rights
	if !rights.SpawnAnywhere && !within(string(spec.Cwd), by.Dir) && !inOwnWorktree(string(spec.Cwd), by.Dir) {
		return forbidden("spawn outside its own directory, "+by.Dir, "spawn_anywhere = true")
	}
	// A family shares one limit, or each child could start as many again.
	family, count := w.ancestors(by.Agent), 0
	for _, a := range w.Agents() {
		if slices.Contains(w.ancestors(a.parent), family[len(family)-1]) {
			count++
		}
	}
	if count >= rights.MaxSpawned {
		return refusal(wire.CodeForbidden, "an agent and those that it spawned may spawn only %d in all; release one, or raise max_spawned under [rights]", rights.MaxSpawned)
	}
	return nil
}

// inOwnWorktree reports whether a directory is in a worktree that was made from the checkout that holds own.
func inOwnWorktree(dir, own string) bool {
	return slices.ContainsFunc(worktree.List(), func(t *worktree.Tree) bool { return within(dir, t.Root) && within(own, t.Origin) })
}

// within follows links. A directory that does not exist is refused later, for that.
func within(dir, root string) bool {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
		root, _ = filepath.EvalSymlinks(root)
	}
	rel, err := filepath.Rel(root, dir)
	return err == nil && filepath.IsLocal(rel)
}
