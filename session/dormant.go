package session

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tiller/config"
	"tiller/session/internal/launch"
	"tiller/session/record"
	"tiller/session/wire"
)

// passing are the variables that belong to one login, and whose absence is no news.
var passing = []string{"_", "OLDPWD", "PWD", "SHLVL", "TERM", "COLORTERM", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "GPG_TTY", "MOTD_SHOWN"}

var passingPrefixes = []string{"SSH_", "XDG_SESSION_", "XDG_SEAT", "XDG_VTNR", "DBUS_", "TILLER_", "GNOME_", "VSCODE_"}

// interrupted reports whether an agent that is not running was cut off, and did not finish.
func (s saved) interrupted() bool {
	exit := s.Run.Exit
	if s.Spec.Job != nil { // its workflow is what is resumed
		return false
	}
	if s.Stopped || exit == nil {
		return true
	}
	const hangUp, terminate = 128 + 1, 128 + 15 // as a shell reports them
	return !s.Run.Ended && (exit.Code == nil || *exit.Code == hangUp || *exit.Code == terminate)
}

// readDormant returns the files of agents that can be resumed, oldest first, and the ids of those that never will be.
func readDormant(paths config.Workspace, live func(id string) bool) (dormant []saved, spent []string, problems error) {
	entries, _ := os.ReadDir(paths.Saved()) // it is made by the first agent
	for _, e := range entries {
		id, ok := strings.CutSuffix(strings.TrimSuffix(e.Name(), staleSuffix), savedSuffix)
		if !ok || live(id) || slices.ContainsFunc(dormant, func(s saved) bool { return s.ID == id }) {
			continue
		}
		switch s, err := loadSaved(filepath.Join(paths.Saved(), id+savedSuffix)); {
		case err != nil:
			problems = errors.Join(problems, err)
		case s.interrupted():
			dormant = append(dormant, s)
		default:
			spent = append(spent, id)
		}
	}
	slices.SortFunc(dormant, func(a, b saved) int { return a.Created.Compare(b.Created) })
	// Of several with one name, the later has taken the earlier's place.
	newest := map[string]string{}
	for _, s := range dormant {
		if old, ok := newest[s.Name]; ok {
			spent = append(spent, old)
		}
		newest[s.Name] = s.ID
	}
	return slices.DeleteFunc(dormant, func(s saved) bool { return newest[s.Name] != s.ID }), spent, problems
}

// SavedDirs returns the directories of the agents that run in a workspace or
// can be resumed there, by their names. It reads only files, so any process may ask.
func SavedDirs(paths config.Workspace) (map[string]string, error) {
	dormant, _, problems := readDormant(paths, func(string) bool { return false })
	dirs := map[string]string{}
	for _, s := range dormant {
		dirs[s.Name] = string(s.Spec.Cwd)
	}
	return dirs, problems
}

// CountSaved returns how many agents a workspace that is not running could resume.
func CountSaved(paths config.Workspace) int {
	dormant, _, _ := readDormant(paths, func(string) bool { return false })
	return len(dormant)
}

// dormant needs w.naming.
func (w *Workspace) dormant() ([]saved, error) {
	dormant, spent, problems := readDormant(w.opt.Paths, func(id string) bool {
		_, err := w.Find(wire.Target{ID: id})
		return err == nil
	})
	for _, id := range spent {
		w.deleteSaved(id)
	}
	return dormant, problems
}

// Resumables lists the agents that a reboot or a stop has ended.
func (w *Workspace) Resumables() []wire.Resumable {
	w.naming.Lock()
	defer w.naming.Unlock()
	list := []wire.Resumable{}
	dormant, _ := w.dormant() // Resume tells of a file that cannot be read
	for _, s := range dormant {
		list = append(list, wire.Resumable{
			ID: s.ID, Name: s.Name, Argv: argvOf(s.Spec), Cwd: string(s.Spec.Cwd), SavedAt: s.savedAt, Queued: len(s.Queue), Origin: s.Spec.Origin,
		})
	}
	return list
}

// Resume starts dormant agents again, or forgets them.
func (w *Workspace) Resume(req wire.Resume, by Actor) ([]wire.Revival, error) {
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
		switch {
		case len(req.Names) > 0 && !slices.Contains(req.Names, s.Name):
		case req.Forget:
			w.deleteSaved(s.ID)
			results = append(results, wire.Revival{ID: s.ID, Name: s.Name, Missing: []string{}})
		default:
			results = append(results, w.resume(s, req, by, dormant))
		}
	}
	if problems != nil && len(req.Names) == 0 {
		results = append(results, wire.Revival{Missing: []string{}, Error: new(problems.Error())})
	}
	return results, nil
}

// refill gives a saved spec the caller's values, and returns the names that it has none for.
func (w *Workspace) refill(spec *wire.Spec, environ []wire.Bytes) (missing []string) {
	caller, configured := launch.Env(wire.Convert[string](environ)), w.Settings().Env
	known := wire.Convert[string](variableNames(environ))
	inherited, set := wire.Convert[string](spec.Environ), wire.Convert[string](spec.Env)
	spec.Environ, spec.Env, missing = environ, nil, []string{}
	for _, name := range slices.Concat(set, inherited) {
		_, isConfigured := configured[name]
		switch explicit := slices.Contains(set, name); {
		case slices.Contains(known, name):
			if entry := wire.Bytes(name + "=" + caller.Get(name)); explicit && !slices.Contains(spec.Env, entry) {
				spec.Env = append(spec.Env, entry)
			}
		case explicit, !isConfigured && name != config.EnvRelayWorkspace && !slices.Contains(passing, name) &&
			!slices.ContainsFunc(passingPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

// resume needs w.naming.
func (w *Workspace) resume(s saved, req wire.Resume, by Actor, dormant []saved) wire.Revival {
	spec := s.Spec
	result := wire.Revival{ID: s.ID, Name: s.Name, Missing: w.refill(&spec, req.Environ)}
	a := w.revive(s, spec)
	o := opening{cols: s.Run.Cols, rows: s.Run.Rows, event: wire.KindSpawned}
	for e := range record.Open(w.store.Folder(s.ID)).From(time.Now().AddDate(1, 0, 0)) {
		o.offset, o.after = e.End, e.Time
	}
	a.planAgain(&o, req.Fresh, dormant)
	a.saver.freeze() // until it has its prompts again
	if err := w.admit(a, o); err != nil {
		result.Error = new(err.Error())
		return result
	}
	a.mu.Lock()
	a.requeue(s)
	a.publish()
	a.mu.Unlock()
	a.saver.thaw()
	a.save()
	a.Record(by, "resume", "", "ok")
	result.Conversation = orNil(o.outcome)
	return result
}
