package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tiller/config"
	"tiller/config/plain"
	"tiller/ptyio"
	"tiller/session/audit"
	"tiller/session/internal/launch"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

// SavedDirs returns the directories of the agents that run in a workspace or
// can be resumed there, by their names. It reads only files, so any process may ask.
func SavedDirs(paths config.Workspace) (map[string]string, error) {
	list, dirs := store.DirOf(paths).List(nil), map[string]string{}
	for _, s := range list.Dormant {
		dirs[s.Name] = string(s.Spec.Cwd)
	}
	return dirs, list.Problems
}

// CountSaved returns how many agents a workspace that is not running could resume.
func CountSaved(paths config.Workspace) int { return len(store.DirOf(paths).List(nil).Dormant) }

// dormant needs a hold.
func (r *Register) dormant() ([]store.Agent, error) {
	live := map[string]bool{}
	for _, a := range r.live.Agents() {
		live[a.id] = true
	}
	list := r.saved.List(live)
	for _, s := range list.Dormant {
		live[s.ID] = true
	}
	// A shell does not come back without its agent, unless that agent's file may only be unreadable.
	list.Dormant = slices.DeleteFunc(list.Dormant, func(s store.Agent) bool {
		alone := s.Spec.Beside != "" && !live[s.Spec.Beside] && list.Problems == nil
		if alone {
			list.Spent = append(list.Spent, s.ID)
		}
		return alone
	})
	for _, id := range list.Spent {
		_ = r.saved.Delete(id) // or the next time
	}
	return list.Dormant, list.Problems
}

// forget leaves the agent's prompts in the audit log.
func (w *Workspace) forget(id string, by audit.Actor) error {
	s, err := w.saved.Load(id)
	if err != nil {
		return err
	}
	for _, p := range s.Queue {
		w.Audit.Add(audit.Entry{AgentID: id, Name: s.Name, Action: "send", By: p.By, Why: p.Why, Detail: p.Text.Value, Outcome: "cancelled: its agent was forgotten by " + by.By})
	}
	return w.saved.Delete(id)
}

// Resumables lists the agents that a reboot or a stop has ended.
func (r *Register) Resumables() []wire.Resumable {
	defer r.hold()()
	list := []wire.Resumable{}
	dormant, _ := r.dormant() // Resume tells of a file that cannot be read
	for _, s := range dormant {
		list = append(list, wire.Resumable{
			ID: s.ID, Name: s.Name, Argv: launch.Argv(s.Spec), Cwd: string(s.Spec.Cwd), SavedAt: s.SavedAt, Queued: len(s.Queue), Origin: s.Spec.Origin,
		})
	}
	return list
}

// Resume starts dormant agents again, or forgets them.
func (w *Workspace) Resume(req wire.Resume, by audit.Actor) ([]wire.Revival, error) {
	if err := CheckEnv(req.Env); err != nil {
		return nil, err
	}
	if len(req.Env) > 0 && len(req.Names) == 0 {
		return nil, wire.Errorf(wire.CodeBadRequest, "name the agents that are to get those variables")
	}
	w.Tuning.Reload()
	defer w.Register.hold()()
	dormant, problems := w.Register.dormant()
	var names []string
	for _, s := range dormant {
		names = append(names, s.Name)
	}
	for _, name := range req.Names {
		if !slices.Contains(names, name) {
			return nil, errors.Join(wire.Errorf(wire.CodeNotFound, "no agent named %.80q can be resumed%s", name,
				plain.Suggest(name, names, "`tiller resume --list` shows those that can, and `tiller restart` is for one that has a pane")), problems)
		}
	}
	results, wanted := []wire.Revival{}, withShells(req.Names, dormant)
	for _, s := range dormant {
		if len(wanted) > 0 && !slices.Contains(wanted, s.Name) {
			continue
		}
		_, absent := w.Find(wire.Target{ID: s.Spec.Beside})
		if s.Spec.Beside != "" && absent != nil && !req.Forget && !slices.Contains(req.Names, s.Name) {
			continue // it waits with its agent
		}
		result := wire.Revival{ID: s.ID, Name: s.Name, Missing: []string{}}
		var err error
		if req.Forget {
			err = w.forget(s.ID, by)
		} else {
			err = w.resume(&result, req, by)
		}
		if err != nil {
			result.Error = new(err.Error())
		}
		results = append(results, result)
	}
	if problems != nil && len(req.Names) == 0 {
		results = append(results, wire.Revival{Missing: []string{}, Error: new(problems.Error())})
	}
	return results, nil
}

// checkGone is for an agent that may have outlived both the server and the keeper.
func checkGone(s store.Agent) error {
	if s.Ending != "" && s.Run.Exit != nil {
		return nil
	}
	tree := treeOf(s.ID)
	if s.Run.Started != 0 && ptyio.Started(s.Run.PID) == s.Run.Started {
		tree.Leader = s.Run.PID
	}
	pids, err := tree.Members()
	if err != nil || len(pids) == 0 {
		return err
	}
	return fmt.Errorf("it still runs, without a terminal, and would run twice; let it finish, or end it with `kill %s`", strings.Trim(fmt.Sprint(pids), "[]"))
}

// resume needs a hold on the register.
func (w *Workspace) resume(result *wire.Revival, req wire.Resume, by audit.Actor) error {
	s, err := w.saved.Load(result.ID)
	if err != nil {
		return err
	}
	spec := s.Spec
	spec.Environ = req.Environ
	if s.Spec.Beside != "" && !slices.Contains(req.Names, s.Name) {
		req.Env = nil // those are for its agent
	}
	if spec.Env, err = s.ExplicitEnv(req); err != nil {
		return err
	}
	if err := cmp.Or(w.Register.checkRoom(s.Name), checkGone(s)); err != nil {
		return err
	}
	last, fresh := s.Run, req.Fresh || s.Ending == store.RestartFresh
	s.Run, s.Ending, s.Snooze, s.FollowsAuth = store.Run{}, "", nil, false
	s.Driven = s.Driven || by.Agent != "" // it gets the caller's variables
	var displaced *Agent
	s.Place, displaced = w.Register.roll().placeFor(s, &spec)
	a := w.newAgent(s, spec, w.opt.Post.Open(s.ID, s.Name, config.Mailbox{}), false)
	if len(req.Names) == 0 {
		err = a.CheckUnnamed("resume")
	}
	err = cmp.Or(err, a.lastRun().checkAgain(w.Agents(), "resume", fresh, false))
	if err != nil {
		w.opt.Post.Close(a.id)
		return err
	}
	next := a.lastRun().planNext(fresh)
	next.cols, next.rows = cmp.Or(last.Cols, spec.Cols, defaultCols), cmp.Or(last.Rows, spec.Rows, defaultRows)
	next.start.Offset, next.start.After = w.Recordings.End(s.ID)
	if err := a.admit(next); err != nil {
		return err
	}
	w.Register.makeWay(displaced)
	a.Audit.Record(by, "resume", "", "ok")
	result.Conversation, result.Missing = wire.OrNil(next.Outcome), a.command.Missing(s.Spec.Environ, w.Tuning.Settings().Env)
	result.Note = strings.Join(next.Notes, "; ")
	return nil
}

// Dormant returns the file of an agent that has no pane and can be resumed.
func (r *Register) Dormant(id string) (store.Agent, bool) {
	if _, err := r.live.Find(wire.Target{ID: id}); err == nil {
		return store.Agent{}, false
	}
	return r.saved.Dormant(id)
}

// DropUnborn deletes the file of an agent that was saved and never ran.
func (r *Register) DropUnborn(id string) {
	if saved, dormant := r.Dormant(id); dormant && saved.Run.PID == 0 {
		_ = r.saved.Delete(id) // if it stays, its name is refused, and the task says so
	}
}
