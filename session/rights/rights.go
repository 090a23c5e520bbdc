// Package rights says who a caller is, and what an agent may do to others. It is a part of the tiller application, not an API.
package rights

import (
	"path/filepath"
	"slices"
	"strings"

	"tiller/config"
	"tiller/ptyio"
	"tiller/session/audit"
	"tiller/session/internal/launch"
	"tiller/session/kind"
	"tiller/session/tuning"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// Agents are a workspace's.
type Agents interface {
	All() []*wire.Agent
	// Started returns the one with an id, or nil. It waits for a start that is under way.
	Started(id string) *wire.Agent
	// Driven reports whether a pane has had input or variables that may not be the operator's.
	Driven(id string) bool
}

// Rights are those of a workspace's settings.
type Rights struct {
	Workspace string // its id
	Tuning    *tuning.Tuner
	Agents    Agents
	Errands   *Errands
}

// SharedDaemon is the ptyio.Shared of every daemon that tiller knows. Such a one belongs to no agent.
func SharedDaemon(argv []string) bool { return ptyio.CommonDaemon(argv) || kind.SharedDaemon(argv) }

// ActorFor returns an agent as one that acts.
func ActorFor(a *wire.Agent) audit.Actor {
	return audit.Actor{By: "agent " + a.Name, Agent: a.ID, Dir: a.Cwd}
}

// ActorOf returns who a process is: the agent from whose pane it descends, or
// else the operator, under the given name. What the operator types in their own shell is theirs too.
func (r Rights) ActorOf(pid int, operator string) audit.Actor {
	ties := ptyio.Lineage(pid, config.EnvAgentID, SharedDaemon)
	// This waits for a pane whose command is quicker than its own start.
	marked := ties.Marker != "" && r.Agents.Started(ties.Marker) != nil
	agents := r.Agents.All()
	for _, session := range ties.Sessions {
		if at := slices.IndexFunc(agents, func(a *wire.Agent) bool { return a.PID == session && a.State != wire.Exited }); at >= 0 {
			return r.actorIn(agents[at], pid)
		}
	}
	if id := r.Errands.agentOf(ties.Sessions); id != "" {
		return r.Claimed(id)
	}
	if ties.Borrowed || pid == ptyio.UnknownPID { // it may be any agent's
		return audit.Outsider("/")
	}
	if ties.Marker == "" {
		return audit.Actor{By: operator}
	}
	if p, _ := ptyio.LookUp(pid); !marked && p.Getenv()(config.EnvWorkspace) == r.Workspace {
		return audit.Outsider(p.Dir()) // its pane has closed, and that must not widen its rights
	}
	return r.Claimed(ties.Marker) // a helper that has detached itself, or a pane of another workspace
}

// Claimed returns the actor for a caller that says which agent it belongs to.
func (r Rights) Claimed(agentID string) audit.Actor {
	if a := r.Agents.Started(agentID); a != nil {
		return ActorFor(a)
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

func forbidden(by audit.Actor, what, setting string) error {
	return Refuse(by, "an agent may not "+what+"; the operator can do it from outside the pane, or allow it with "+setting+" under [rights]")
}

// Refuse returns the error for what only the operator may do. It tells one who is at a shell why they were taken for an agent.
func Refuse(by audit.Actor, message string) error {
	if by.Doubt != "" {
		message += ". It counts as an agent's because " + by.Doubt
	}
	return wire.Errorf(wire.CodeForbidden, "%s", message)
}

// Check says why an actor may not do something to a target, which may be nil.
func (r Rights) Check(by audit.Actor, right Right, target *wire.Agent) error {
	switch rights := r.Tuning.Settings().Rights; {
	case by.Agent == "":
	case right == Answer:
		if !rights.Answer {
			return forbidden(by, "answer dialogs", "answer = true")
		}
	case right == Keys:
		if !rights.Keys {
			return forbidden(by, "send raw keys", "keys = true")
		}
	case rights.Manage:
	case target == nil:
		return forbidden(by, "act on the workspace as a whole", "manage = true")
	case right == Manage && target.ID == by.Agent:
	case !slices.Contains(ancestors(r.Agents.All(), target.Parent), by.Agent):
		return forbidden(by, "end or change "+target.Name+", which it did not spawn", "manage = true")
	}
	return nil
}

// CheckEnd is Check for ending an agent.
func (r Rights) CheckEnd(by audit.Actor, target *wire.Agent) error {
	return r.Check(by, Manage, target)
}

// ancestors returns an agent's id, its parent's, and so on.
func ancestors(agents []*wire.Agent, id string) (ids []string) {
	for id != "" && len(ids) <= len(agents) {
		ids = append(ids, id)
		at := slices.IndexFunc(agents, func(a *wire.Agent) bool { return a.ID == id })
		if at < 0 {
			break
		}
		id = agents[at].Parent
	}
	return ids
}

// CheckShell says why an actor may not prompt a pane that is at a shell.
func (r Rights) CheckShell(by audit.Actor, name string) error {
	if by.Agent != "" && !r.Tuning.Settings().Rights.PromptShell {
		return forbidden(by, "prompt "+name+", which is a shell", "prompt_shell = true")
	}
	return nil
}

// CheckRuns says why an actor may not have the server run a check.
func CheckRuns(by audit.Actor) error {
	if by.Confined {
		return wire.Errorf(wire.CodeForbidden, "an agent that reaches tiller through an outbox or MCP may not have it run a check; the operator can, from outside the pane")
	}
	return nil
}

// knownAgents returns the programs that a confined actor may start.
func (r Rights) knownAgents() []string {
	return slices.DeleteFunc(r.Tuning.Current().Rules.Profiles(), func(name string) bool { return name == "generic" || name == "shell" })
}

// CheckSpawn says why an actor may not start an agent. No other may start before that one has, or the count would not hold.
func (r Rights) CheckSpawn(by audit.Actor, spec wire.Spec) error { return r.CheckSpawns(by, spec, 1) }

// CheckSpawns is CheckSpawn for several.
func (r Rights) CheckSpawns(by audit.Actor, spec wire.Spec, more int) error {
	if by.Agent == "" {
		return nil
	}
	if known := r.knownAgents(); by.Confined && (!slices.Contains(known, string(spec.CLI)) || len(spec.Args) > 0) {
		return wire.Errorf(wire.CodeForbidden, "an agent can start only %s, with no arguments, and not %.80q; a rule file with a new profile adds another",
			strings.Join(known, ", "), strings.Join(launch.Argv(spec), " "))
	}
	if spec.Check != "" {
		if err := CheckRuns(by); err != nil {
			return err
		}
	}
	rights := r.Tuning.Settings().Rights
	if !rights.SpawnAnywhere && !within(string(spec.Cwd), by.Dir) && !inOwnWorktree(string(spec.Cwd), by.Dir) {
		return forbidden(by, "spawn outside its own directory, "+by.Dir, "spawn_anywhere = true")
	}
	// A family shares one limit, or each child could start as many again.
	agents := r.Agents.All()
	family, count := ancestors(agents, by.Agent), 0
	for _, a := range agents {
		if slices.Contains(ancestors(agents, a.Parent), family[len(family)-1]) {
			count++
		}
	}
	if count+more > rights.MaxSpawned {
		return wire.Errorf(wire.CodeForbidden, "an agent and those that it spawned may spawn only %d in all; release one, or raise max_spawned under [rights]", rights.MaxSpawned)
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
