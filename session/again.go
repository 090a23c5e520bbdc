package session

import (
	"fmt"
	"slices"
	"strings"

	"tiller/detect"
	"tiller/session/internal/status"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/kind"
	"tiller/session/wire"
)

// lastRun is what is known of an agent's latest run at one moment. It decides how the next may begin.
type lastRun struct {
	info         *wire.Agent
	profile      string // that was pinned
	seen         store.Pairing
	conversation kind.Conversation
}

func (a *Agent) lastRun() lastRun {
	return lastRun{info: a.Info(), profile: a.Spec().Profile, seen: a.Follower.Known.Saved(), conversation: a.conversation.get()}
}

func (r lastRun) isShell() bool { return detect.Recognise(r.info.Argv).Name == wire.RoleShell }

// behindScript reports whether the pane's command starts an agent whose arguments tiller cannot change.
func (r lastRun) behindScript() bool {
	argv := r.info.Argv
	commands := append(kind.InScript(argv), argv, []string{r.profile})
	hasAgent := r.seen.Valid() || slices.ContainsFunc(commands, func(c []string) bool { return kind.Writer(c) != "" })
	return hasAgent && !kind.Direct(argv) && !r.isShell()
}

// scripted reports whether an agent behind the pane's script has a trait: as its process was seen to, or by the script's own words.
func (r lastRun) scripted(seen bool, trait func(argv []string) bool) bool {
	return r.behindScript() && (seen || slices.ContainsFunc(kind.InScript(r.info.Argv), trait))
}

// CheckUnnamed says why an agent is started again only by someone who names it, if it is.
func (a *Agent) CheckUnnamed(verb string) error {
	r := a.lastRun()
	if kind.IsOneShot(r.info.Argv) || r.scripted(r.seen.OneShot, kind.IsOneShot) {
		return wire.Errorf(wire.CodeRefused, "%s is a one-shot run, and would do its task again; `tiller %s %[1]s` does that", r.info.Name, verb)
	}
	return r.checkPromptless(verb)
}

// checkPromptless fails if the agent's command would give it a first prompt again.
func (r lastRun) checkPromptless(verb string) error {
	if r.scripted(r.seen.Prompted, kind.Prompted) {
		return wire.Errorf(wire.CodeRefused, "%s gets a first prompt from a script, where tiller cannot take it out; `tiller %s %[1]s --fresh` gives it again, and %[3]s",
			r.info.Name, verb, wayBack(r.seen.ID))
	}
	return nil
}

// checkAgain refuses a later run that would repeat a first prompt, or open a conversation that another has taken up.
func (r lastRun) checkAgain(agents []*Agent, verb string, fresh, running bool) error {
	info, id := r.info, r.conversation.ID
	switch {
	case fresh:
	case r.behindScript():
		return r.checkPromptless(verb)
	case !running && id != "" && kind.Conversing(info.Argv) != nil:
		if holder := holdersAmong(agents, r.seen.Store, info.ID).of(kind.Earlier{Transcript: kind.Transcript{ID: id}}); holder.held() {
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

func (r lastRun) past(fresh bool) kind.Past {
	past := kind.Past{Conversation: r.conversation, Fresh: fresh, Dir: r.info.Cwd, Worktree: r.info.Worktree}
	past.Lost = r.seen.Valid() && r.seen.ID == past.ID && r.seen.Lost(r.seen.Transcript)
	return past
}

// planNext chooses the command for a later run.
func (r lastRun) planNext(fresh bool) (p plan) {
	p.Plan = kind.Again(r.info.Argv, r.past(fresh))
	switch {
	case fresh || r.scripted(r.seen.OneShot, kind.IsOneShot):
	case r.behindScript():
		p.Notes = append(p.Notes, "its command was run again as it stands, as tiller cannot choose the conversation of an agent behind a script; "+wayBack(r.seen.ID))
	case r.isShell() && r.seen.Valid():
		p.Notes = append(p.Notes, "it is a bare shell again, without the agent that ran in it; "+wayBack(r.seen.ID))
	}
	return p
}

// neverRan reports whether an agent's only run has rejected an option that tiller added, and so has not had its prompt.
func neverRan(life status.Life, t *term.Term) bool {
	return life.Restarts == 0 && life.Info.Failed() && kind.RejectsLaunch(life.Info.Argv, t.Text())
}

func (p plan) comeback() *wire.Comeback {
	if p.Outcome == "" && len(p.Notes) == 0 {
		return nil
	}
	return &wire.Comeback{Conversation: wire.OrNil(p.Outcome), Note: strings.Join(p.Notes, "; ")}
}
