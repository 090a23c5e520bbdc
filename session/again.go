package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tiller/detect"
	"tiller/session/internal/launch"
	"tiller/session/internal/repo"
	"tiller/session/kind"
	"tiller/session/wire"
)

// projectOf returns the name and the root of the project that a spec starts an agent in.
func projectOf(spec *wire.Spec) (name, root string) {
	name, root = repo.Project(string(spec.Cwd))
	if spec.Origin != nil {
		root = repo.RootOfFile(string(spec.Origin.File))
	}
	return cmp.Or(spec.Project, name), cmp.Or(string(spec.ProjectRoot), root)
}

// RefreshBranch looks up the agent's branch again, and its project if it has none yet.
func (a *Agent) RefreshBranch() {
	info := a.Info()
	branch, inRepository := repo.Branch(info.Dir())
	project, root := *cmp.Or(info.Project, new("")), info.ProjectRoot
	if inRepository && (project == "" || root == "") {
		project, root = projectOf(a.Spec())
	}
	a.Status.SetBranch(project, root, branch)
}

// Moved follows an agent into another worktree of its repository, and back.
func (f followed) Moved(dir string) {
	info := f.Info()
	if dir == info.Dir() || launch.CheckDir(dir) != nil {
		return
	}
	first, now := repo.Locate(info.Cwd), repo.Locate(dir)
	switch {
	case now.Common != first.Common || now == repo.Locate(info.Dir()):
		return
	case now.Linked && now != first:
		f.Status.SetWorktree(dir)
	default:
		f.Status.SetWorktree("")
	}
	f.RefreshBranch()
}

func (a *Agent) isShell() bool { return detect.Recognise(a.Info().Argv).Name == wire.RoleShell }

// behindScript reports whether the pane's command starts an agent whose arguments tiller cannot change.
func (a *Agent) behindScript() bool {
	argv := a.Info().Argv
	commands := append(kind.InScript(argv), argv, []string{a.Spec().Profile})
	hasAgent := a.Follower.Saved().Valid() || slices.ContainsFunc(commands, func(c []string) bool { return kind.Writer(c) != "" })
	return hasAgent && !kind.Direct(argv) && !a.isShell()
}

// scripted reports whether an agent behind the pane's script has a trait: as its process was seen to, or by the script's own words.
func (a *Agent) scripted(seen bool, trait func(argv []string) bool) bool {
	return a.behindScript() && (seen || slices.ContainsFunc(kind.InScript(a.Info().Argv), trait))
}

// CheckUnnamed says why an agent is started again only by someone who names it, if it is.
func (a *Agent) CheckUnnamed(verb string) error {
	info := a.Info()
	if kind.IsOneShot(info.Argv) || a.scripted(a.Follower.Saved().OneShot, kind.IsOneShot) {
		return wire.Errorf(wire.CodeRefused, "%s is a one-shot run, and would do its task again; `tiller %s %[1]s` does that", info.Name, verb)
	}
	return a.checkPromptless(verb)
}

// checkPromptless fails if the agent's command would give it a first prompt again.
func (a *Agent) checkPromptless(verb string) error {
	seen := a.Follower.Saved()
	if a.scripted(seen.Prompted, kind.Prompted) {
		return wire.Errorf(wire.CodeRefused, "%s gets a first prompt from a script, where tiller cannot take it out; `tiller %s %[1]s --fresh` gives it again, and %[3]s",
			a.Info().Name, verb, wayBack(seen.ID))
	}
	return nil
}

// checkAgain refuses a later run that would repeat a first prompt, or open a conversation that another has taken up.
func (a *Agent) checkAgain(verb string, fresh, running bool) error {
	info, seen, id := a.Info(), a.Follower.Saved(), a.conversation.get().ID
	switch {
	case fresh:
	case a.behindScript():
		return a.checkPromptless(verb)
	case !running && id != "" && kind.Conversing(info.Argv) != nil:
		if holder := a.ws.holders(seen.Store, a).of(kind.Earlier{Transcript: kind.Transcript{ID: id}}); holder.held() {
			return wire.Errorf(wire.CodeRefused, "the conversation of %s is now open in %s; end that, or begin a new one with `tiller %s %[1]s --fresh`", info.Name, holder, verb)
		}
	}
	return nil
}

func wayBack(id string) string {
	if !kind.ValidID(id) {
		return "`tiller conversations` lists those to go on with"
	}
	return fmt.Sprintf("`tiller new --resume %s` goes on with its last conversation", id)
}

func (a *Agent) past(fresh bool) kind.Past {
	info, seen := a.Info(), a.Follower.Saved()
	past := kind.Past{Conversation: a.conversation.get(), Fresh: fresh, Dir: info.Cwd, Worktree: info.Worktree}
	past.Lost = seen.Valid() && seen.ID == past.ID && seen.Lost(seen.Transcript)
	return past
}

// planAgain chooses the command for a later run.
func (a *Agent) planAgain(fresh bool) (p plan) {
	seen := a.Follower.Saved()
	p.Plan = kind.Again(a.Info().Argv, a.past(fresh))
	switch {
	case fresh || a.scripted(seen.OneShot, kind.IsOneShot):
	case a.behindScript():
		p.Notes = append(p.Notes, "its command was run again as it stands, as tiller cannot choose the conversation of an agent behind a script; "+wayBack(seen.ID))
	case a.isShell() && seen.Valid():
		p.Notes = append(p.Notes, "it is a bare shell again, without the agent that ran in it; "+wayBack(seen.ID))
	}
	return p
}

// neverRan reports whether the agent's only run has rejected an option that tiller added, and so has not had its prompt.
func (a *Agent) neverRan() bool {
	life := a.Status.Life()
	return life.Restarts == 0 && life.Info.Failed() && kind.RejectsLaunch(life.Info.Argv, a.Term().Text())
}

func (p plan) comeback() *wire.Comeback {
	if p.Outcome == "" && len(p.Notes) == 0 {
		return nil
	}
	return &wire.Comeback{Conversation: wire.OrNil(p.Outcome), Note: strings.Join(p.Notes, "; ")}
}
