package session

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tiller/config"
	"tiller/ptyio/keeper"
	"tiller/ptyio/screen"
	"tiller/session/hooks"
	"tiller/session/internal/launch"
	"tiller/session/wire"
)

const (
	// The size of a pane that no console has shown: room for any agent's dialogs.
	defaultCols, defaultRows = 120, 40

	maxAgents = 1000 // twenty times the crowd that tiller is made for
	idLength  = 12   // base32 characters, so 60 bits
)

// Spawn starts an agent.
func (w *Workspace) Spawn(spec wire.Spec) (*Agent, error) {
	w.Reload()
	if err := w.checkSpec(spec); err != nil {
		return nil, err
	}
	w.naming.Lock()
	defer w.naming.Unlock()
	if w.stopped {
		return nil, refusal(wire.CodeFailed, "the workspace is stopping; try again")
	}
	if len(w.Agents()) >= maxAgents {
		return nil, refusal(wire.CodeRefused, "the workspace is at its limit of %d agents; remove some, or use another workspace", maxAgents)
	}
	name := cmp.Or(spec.Name, w.freeName(filepath.Base(string(spec.CLI))))
	if err := w.checkFree(name); err != nil {
		return nil, err
	}

	a := &Agent{ws: w, id: strings.ToLower(rand.Text()[:idLength]), spec: spec, name: name}
	if err := a.start(cmp.Or(spec.Cols, defaultCols), cmp.Or(spec.Rows, defaultRows)); err != nil {
		return nil, err
	}
	w.mu.Lock()
	w.agents = append(slices.Clone(w.agents), a)
	w.mu.Unlock()
	w.changes.wake()
	return a, nil
}

func (w *Workspace) checkSpec(spec wire.Spec) error {
	if _, err := cleanPrompt(spec.Prompt); spec.Prompt != "" && err != nil {
		return err
	}
	if spec.CLI == "" {
		return refusal(wire.CodeBadRequest, "no command was given")
	}
	if spec.Cols != 0 || spec.Rows != 0 {
		if spec.Cols < screen.MinCols || spec.Cols > screen.MaxCols || spec.Rows < screen.MinRows || spec.Rows > screen.MaxRows {
			return refusal(wire.CodeBadRequest, "the size %dx%d is not between %dx%d and %dx%d",
				spec.Cols, spec.Rows, screen.MinCols, screen.MinRows, screen.MaxCols, screen.MaxRows)
		}
	}
	for _, entry := range spec.Env {
		if strings.IndexByte(string(entry), '=') < 1 {
			return refusal(wire.CodeBadRequest, "%.80q is not of the form NAME=value", entry)
		}
	}
	if profiles := w.tuning.current().rules.Profiles(); spec.Profile != "" && !slices.Contains(profiles, spec.Profile) {
		return refusal(wire.CodeBadRequest, "no profile named %.80q%s", spec.Profile,
			config.Suggest(spec.Profile, profiles, "the profiles are "+strings.Join(profiles, ", ")))
	}
	return nil
}

func (w *Workspace) freeName(program string) string {
	base := config.NameFrom(program)
	name := base
	for n := 2; w.checkFree(name) != nil; n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}

func (a *Agent) argv() []string {
	return append([]string{string(a.spec.CLI)}, wire.Convert[string](a.spec.Args)...)
}

// marker is the variable by which an agent's detached helpers are found.
func (a *Agent) marker() string { return config.EnvAgentID + "=" + a.id }

// command resolves the agent's spec into what the keeper runs.
func (a *Agent) command(name string, cols, rows int) (keeper.Spec, error) {
	dir, env := string(a.spec.Cwd), a.environment(name)
	if err := launch.CheckDir(dir); err != nil {
		return keeper.Spec{}, err
	}
	path, err := launch.Find(string(a.spec.CLI), dir, env)
	argv := hooks.Launch(a.argv(), dir, a.ws.opt.Paths.LaunchDir())
	return keeper.Spec{Path: path, Argv: argv, Env: env, Dir: dir, Cols: cols, Rows: rows}, err
}

func (a *Agent) environment(name string) launch.Env {
	w := a.ws
	env := launch.Scrub(wire.Convert[string](a.spec.Environ))
	// A restart must not point the link back at a login that is long gone.
	if socket := env.Get("SSH_AUTH_SOCK"); a.followsAuth || w.FollowAuthSocket(socket) {
		a.followsAuth = true
		env = append(env, "SSH_AUTH_SOCK="+w.opt.Paths.AuthSocket())
	}
	env = append(env, "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=tiller",
		"TERM_PROGRAM_VERSION="+w.opt.Version, "PWD="+string(a.spec.Cwd))
	configured := w.tuning.current().settings.Env
	for _, key := range slices.Sorted(maps.Keys(configured)) {
		env = append(env, key+"="+configured[key])
	}
	env = append(env, wire.Convert[string](a.spec.Env)...)
	return append(env, a.marker(), config.EnvAgentName+"="+name, config.EnvWorkspace+"="+w.opt.Paths.ID(),
		config.EnvBinary+"="+w.opt.Paths.Binary(), config.EnvTempDir+"="+config.TempDir())
}

// FollowAuthSocket points the panes' SSH_AUTH_SOCK at a caller's, and reports
// whether it now leads there.
func (w *Workspace) FollowAuthSocket(socket string) bool {
	link := w.opt.Paths.AuthSocket()
	target, err := filepath.EvalSymlinks(socket) // the caller may be in a pane, with the link itself
	if err != nil || !filepath.IsAbs(target) {
		return socket == link
	}
	if info, err := os.Stat(target); err != nil || info.Mode().Type() != fs.ModeSocket {
		return false
	}
	fresh := link + "." + rand.Text()
	return errors.Join(os.Symlink(target, fresh), os.Rename(fresh, link)) == nil
}
