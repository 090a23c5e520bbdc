package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tiller/config"
	"tiller/ptyio"
	"tiller/session/audit"
	"tiller/session/internal/launch"
	"tiller/session/internal/store"
	"tiller/session/record"
	"tiller/session/wire"
)

// passing are the variables that belong to one login, and whose absence is no news.
var passing = []string{"_", "OLDPWD", "PWD", "SHLVL", "TERM", "COLORTERM", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "GPG_TTY", "MOTD_SHOWN"}

var passingPrefixes = []string{"SSH_", "XDG_SESSION_", "XDG_SEAT", "XDG_VTNR", "DBUS_", "TILLER_", "GNOME_", "VSCODE_"}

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

// dormant needs w.naming.
func (w *Workspace) dormant() ([]store.Agent, error) {
	live := map[string]bool{}
	for _, a := range w.Agents() {
		live[a.id] = true
	}
	list := w.saved.List(live)
	for _, id := range list.Spent {
		_ = w.saved.Delete(id) // or the next time
	}
	return list.Dormant, list.Problems
}

// checkReplaces keeps a new agent from taking the place of one that has prompts waiting. It needs w.naming.
func (w *Workspace) checkReplaces(name string) error {
	dormant, _ := w.dormant() // Resume tells of a file that cannot be read
	for _, s := range dormant {
		if s.Name == name && len(s.Queue) > 0 {
			return refusal(wire.CodeExists, "an agent named %q waits to be resumed, and has prompts queued; run `tiller resume %[1]s`, or drop it with `tiller resume %[1]s --forget`", name)
		}
	}
	return nil
}

// forget leaves the agent's prompts in the audit log.
func (w *Workspace) forget(id string, by Actor) error {
	s, err := w.saved.Load(id)
	if err != nil {
		return err
	}
	for _, p := range s.Queue {
		w.audit.Add(audit.Entry{AgentID: id, Name: s.Name, Action: "send", By: p.By, Why: p.Why, Detail: p.Text.Value, Outcome: "cancelled: its agent was forgotten by " + by.By})
	}
	return w.saved.Delete(id)
}

// Resumables lists the agents that a reboot or a stop has ended.
func (w *Workspace) Resumables() []wire.Resumable {
	w.naming.Lock()
	defer w.naming.Unlock()
	list := []wire.Resumable{}
	dormant, _ := w.dormant() // Resume tells of a file that cannot be read
	for _, s := range dormant {
		list = append(list, wire.Resumable{
			ID: s.ID, Name: s.Name, Argv: argvOf(s.Spec), Cwd: string(s.Spec.Cwd), SavedAt: s.SavedAt, Queued: len(s.Queue), Origin: s.Spec.Origin,
		})
	}
	return list
}

// Resume starts dormant agents again, or forgets them.
func (w *Workspace) Resume(req wire.Resume, by Actor) ([]wire.Revival, error) {
	if err := checkEnv(req.Env); err != nil {
		return nil, err
	}
	if len(req.Env) > 0 && len(req.Names) == 0 {
		return nil, refusal(wire.CodeBadRequest, "name the agents that are to get those variables")
	}
	w.Reload()
	w.naming.Lock()
	defer w.naming.Unlock()
	dormant, problems := w.dormant()
	var names []string
	for _, s := range dormant {
		names = append(names, s.Name)
	}
	for _, name := range req.Names {
		if !slices.Contains(names, name) {
			return nil, errors.Join(refusal(wire.CodeNotFound, "no agent named %.80q can be resumed%s", name,
				config.Suggest(name, names, "`tiller resume --list` shows those that can, and `tiller restart` is for one that has a pane")), problems)
		}
	}
	results := []wire.Revival{}
	for _, s := range dormant {
		if len(req.Names) > 0 && !slices.Contains(req.Names, s.Name) {
			continue
		}
		result := wire.Revival{ID: s.ID, Name: s.Name, Missing: []string{}}
		var err error
		if req.Forget {
			err = w.forget(s.ID, by)
		} else {
			err = w.resume(&result, req, by, dormant)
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

// explicitEnv returns the variables that an agent was given by name. None may change unless the request says so.
func explicitEnv(s store.Agent, req wire.Resume) (env []wire.Bytes, err error) {
	if req.OnlyEnv {
		return req.Env, nil
	}
	caller := launch.Env(wire.Convert[string](req.Environ))
	names := slices.Compact(slices.Sorted(slices.Values(wire.Convert[string](s.Spec.Env))))
	var faults, flags []string
	for _, name := range names {
		check, checked := s.EnvChecks[name]
		fault := "has another value in your environment"
		switch value := caller.Get(name); {
		case slices.Contains(variableNames(req.Env), wire.Bytes(name)):
			continue
		case check == store.CheckOf(s.ID, name, value):
			env = append(env, wire.Bytes(name+"="+value))
			continue
		case value == "":
			fault = "is missing from your environment"
		case !checked:
			fault = "may have another value in your environment"
		}
		faults, flags = append(faults, name+" "+fault), append(flags, "--env "+name+"=VALUE")
	}
	if faults == nil {
		return append(env, req.Env...), nil
	}
	remedy := fmt.Sprintf("`tiller resume %s %s`", s.Name, strings.Join(flags, " "))
	if s.Spec.Origin != nil {
		remedy = "`tiller up " + string(s.Spec.Origin.File) + "`, or " + remedy
	}
	return nil, fmt.Errorf("of the variables that it was started with, %s. No value is stored, so run %s", strings.Join(faults, ", and "), remedy)
}

// missingEnv returns the variables that an agent had inherited, and that it would now lack.
func (w *Workspace) missingEnv(had []wire.Bytes, spec wire.Spec) []string {
	missing, known := []string{}, variableNames(slices.Concat(spec.Environ, spec.Env))
	for _, name := range wire.Convert[string](had) {
		_, configured := w.Settings().Env[name]
		ofOneLogin := slices.Contains(passing, name) || slices.ContainsFunc(passingPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if !configured && !ofOneLogin && name != config.EnvRelayWorkspace && !slices.Contains(known, wire.Bytes(name)) {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

// checkGone is for an agent that may have outlived both the server and the keeper.
func (a *Agent) checkGone(s store.Agent) error {
	if s.Ending != "" && s.Run.Exit != nil {
		return nil
	}
	tree := a.tree()
	if s.Run.Started != 0 && ptyio.Started(s.Run.PID) == s.Run.Started {
		tree.Leader = s.Run.PID
	}
	pids, err := tree.Members()
	if err != nil || len(pids) == 0 {
		return err
	}
	return fmt.Errorf("it still runs, without a terminal, and would run twice; let it finish, or end it with `kill %s`", strings.Trim(fmt.Sprint(pids), "[]"))
}

// resume needs w.naming.
func (w *Workspace) resume(result *wire.Revival, req wire.Resume, by Actor, dormant []store.Agent) error {
	s, err := w.saved.Load(result.ID)
	if err != nil {
		return err
	}
	spec := s.Spec
	spec.Environ = req.Environ
	if spec.Env, err = explicitEnv(s, req); err != nil {
		return err
	}
	result.Missing = w.missingEnv(s.Spec.Environ, spec)
	a := w.newAgent(s, spec)
	if err := cmp.Or(w.checkRoom(s.Name), a.checkGone(s)); err != nil {
		return err
	}
	// Or a crash could leave a running agent with a file that says to stop it.
	if err := a.file.Save(); err != nil {
		return notSaved(err, "it was not started")
	}
	o := opening{cols: cmp.Or(s.Run.Cols, spec.Cols, defaultCols), rows: cmp.Or(s.Run.Rows, spec.Rows, defaultRows), event: wire.KindSpawned}
	for e := range record.Open(w.store.Folder(s.ID)).From(time.Now().AddDate(1, 0, 0)) {
		o.offset, o.after = e.End, e.Time
	}
	a.planAgain(&o, req.Fresh || s.Ending == store.RestartFresh, dormant)
	if err := w.admit(a, o); err != nil {
		return err
	}
	a.Record(by, "resume", "", "ok")
	result.Conversation = orNil(o.outcome)
	return nil
}
