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
	"time"

	"golang.org/x/sys/unix"

	"tiller/config"
	"tiller/ptyio/keeper"
	"tiller/ptyio/screen"
	"tiller/session/internal/launch"
	"tiller/session/internal/store"
	"tiller/session/kind"
	"tiller/session/wire"
)

const (
	// The size of a pane that no console has shown: room for any agent's dialogs.
	defaultCols, defaultRows = 120, 40

	maxAgents = 1000 // twenty times the crowd that tiller is made for
	idLength  = 12   // base32 characters, so 60 bits

	// An agent takes its PTY, its socket, its outbox and at times a file of its recording.
	// The spare ones are for saving, for clients and for starting a new keeper.
	agentDescriptors, spareDescriptors = 4, 64

	runtimePTY = "pty"
)

// Spawn starts an agent on the operator's behalf.
func (w *Workspace) Spawn(spec wire.Spec) (*Agent, error) {
	return w.SpawnBy(Actor{By: "script"}, spec)
}

// SpawnBy starts an agent, if the actor may, and queues its first prompt.
func (w *Workspace) SpawnBy(by Actor, spec wire.Spec) (*Agent, error) {
	w.Reload()
	if err := w.checkSpec(spec); err != nil {
		return nil, err
	}
	channels, err := channelNames(spec.Channels)
	if err != nil {
		return nil, err
	}
	w.naming.Lock()
	defer w.naming.Unlock()
	if err := w.checkSpawn(by, spec); err != nil {
		return nil, err
	}
	name := spec.Name
	if name == "" {
		name = w.freeName(filepath.Base(string(spec.CLI)))
	}
	if err := errors.Join(w.checkRoom(name), w.checkReplaces(name)); err != nil {
		return nil, err
	}
	a := w.newAgent(store.Agent{ID: strings.ToLower(rand.Text()[:idLength]), Name: name, Created: time.Now(), Parent: by.Agent, Channels: channels}, spec)
	first := opening{cols: cmp.Or(spec.Cols, defaultCols), rows: cmp.Or(spec.Rows, defaultRows), event: wire.KindSpawned}
	first.argv, first.conversation = kind.First(a.argv())
	a.conversation = first.conversation
	if spec.Prompt != "" {
		text, _ := cleanPrompt(spec.Prompt) // checkSpec has
		by.Why = cmp.Or(by.Why, "it was starting")
		p := newPrompt(text, Terms{Actor: by}, int(w.prompts.Add(1)), time.Now().UTC().Truncate(time.Millisecond))
		p.kept, a.queue = true, []*prompt{p}
		closeOnce(p.heldUp)
	}
	// It is saved with its first prompt before it runs, so no crash leaves one without the other.
	if err = a.file.Save(); err != nil {
		err = notSaved(err, "the agent was not started")
	} else {
		err = w.admit(a, first)
	}
	if err != nil {
		return nil, errors.Join(err, a.closeFile(store.Remove))
	}
	if by.Agent != "" {
		by.Why = "it asked for a helper"
		a.Record(by, "spawn", strings.Join(a.argv(), " "), "ok")
	}
	return a, nil
}

// checkRoom says why no agent of that name can start now. It needs w.naming.
func (w *Workspace) checkRoom(name string) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		return err
	}
	switch count := len(w.Agents()); {
	case w.stopped:
		return refusal(wire.CodeFailed, "the workspace is stopping; try again")
	case count >= maxAgents:
		return refusal(wire.CodeRefused, "the workspace is at its limit of %d agents; remove some, or use another workspace", maxAgents)
	case uint64((count+1)*agentDescriptors+spareDescriptors) > limit.Cur:
		return refusal(wire.CodeRefused, "the server may open only %d files, which is enough for %d agents; remove some, or raise `ulimit -Hn` and stop and resume the workspace", limit.Cur, count)
	}
	return w.checkFree(name)
}

// admit starts an agent and adds it to the workspace. It needs w.naming.
func (w *Workspace) admit(a *Agent, first opening) error {
	box := w.opt.Post.Open(a.id, a.name, config.Mailbox{})
	a.mu.Lock()
	a.mailbox = box
	a.mu.Unlock()
	if err := a.start(first); err != nil {
		w.opt.Post.Close(a.id)
		return err
	}
	return nil
}

// list adds an agent whose first run has begun.
func (w *Workspace) list(a *Agent) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.agents, a) {
		at, _ := slices.BinarySearchFunc(w.agents, a, func(a, b *Agent) int { return a.created.Compare(b.created) })
		w.agents = slices.Insert(slices.Clone(w.agents), at, a)
		w.changes.wake()
	}
}

func (w *Workspace) checkSpec(spec wire.Spec) error {
	if _, err := cleanPrompt(spec.Prompt); spec.Prompt != "" && err != nil {
		return err
	}
	if spec.Runtime != "" && spec.Runtime != runtimePTY {
		return refusal(wire.CodeUnsupported, "every agent runs on a PTY; the runtime %.80q is not supported", spec.Runtime)
	}
	if spec.CLI == "" {
		return refusal(wire.CodeBadRequest, "no command was given")
	}
	if spec.Cols != 0 || spec.Rows != 0 {
		if err := CheckSize(spec.Cols, spec.Rows); err != nil {
			return err
		}
	}
	if err := checkEnv(spec.Env); err != nil {
		return err
	}
	if profiles := w.tuning.current().rules.Profiles(); spec.Profile != "" && !slices.Contains(profiles, spec.Profile) {
		return refusal(wire.CodeBadRequest, "no profile named %.80q%s", spec.Profile,
			config.Suggest(spec.Profile, profiles, "the profiles are "+strings.Join(profiles, ", ")))
	}
	return nil
}

func checkEnv(env []wire.Bytes) error {
	for _, entry := range env {
		if strings.IndexByte(string(entry), '=') < 1 {
			return refusal(wire.CodeBadRequest, "%.80q is not of the form NAME=value", entry)
		}
	}
	return nil
}

// CheckSize says what is wrong with a size for a pane, if anything.
func CheckSize(cols, rows int) error {
	if cols < screen.MinCols || cols > screen.MaxCols || rows < screen.MinRows || rows > screen.MaxRows {
		return refusal(wire.CodeBadRequest, "the size %dx%d is not between %dx%d and %dx%d",
			cols, rows, screen.MinCols, screen.MinRows, screen.MaxCols, screen.MaxRows)
	}
	return nil
}

// freeName passes over the names of dormant agents, whose place it would take. It needs w.naming.
func (w *Workspace) freeName(program string) string {
	base := config.NameFrom(program)
	name := base
	dormant, _ := w.dormant() // Resume tells of a file that cannot be read
	for n := 2; w.checkFree(name) != nil || slices.ContainsFunc(dormant, func(s store.Agent) bool { return s.Name == name }); n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}

func (a *Agent) argv() []string { return argvOf(a.spec) }

func argvOf(spec wire.Spec) []string {
	return append([]string{string(spec.CLI)}, wire.Convert[string](spec.Args)...)
}

// marker is the variable by which an agent's detached helpers are found.
func (a *Agent) marker() string { return config.EnvAgentID + "=" + a.id }

// command resolves the agent's spec into what the keeper runs.
func (a *Agent) command(name string, argv []string, cols, rows int) (keeper.Spec, error) {
	dir, env := string(a.spec.Cwd), a.environment(name)
	if err := launch.CheckDir(dir); err != nil {
		return keeper.Spec{}, err
	}
	path, err := launch.Find(string(a.spec.CLI), dir, env)
	argv = kind.Launch(argv, dir, a.ws.opt.Paths.LaunchDir())
	return keeper.Spec{Path: path, Argv: argv, Env: env, Dir: dir, Cols: cols, Rows: rows}, err
}

func (a *Agent) environment(name string) launch.Env {
	w := a.ws
	env := launch.Scrub(wire.Convert[string](a.spec.Environ))
	// A restart must not point the link back at a login that is long gone.
	if socket := env.Get("SSH_AUTH_SOCK"); a.followsAuth.Load() || w.FollowAuthSocket(socket) {
		a.followsAuth.Store(true)
		env = append(env, "SSH_AUTH_SOCK="+w.opt.Paths.AuthSocket())
	}
	env = append(env, "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=tiller",
		"TERM_PROGRAM_VERSION="+w.opt.Version, "PWD="+string(a.spec.Cwd))
	configured := w.tuning.current().settings.Env
	for _, key := range slices.Sorted(maps.Keys(configured)) {
		env = append(env, key+"="+configured[key])
	}
	env = append(env, wire.Convert[string](a.spec.Env)...)
	// The caller's own WORKSPACE_ID may be of another workspace than it asked for.
	env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, config.EnvRelayWorkspace+"=") })
	if id := w.opt.Paths.ID(); id != config.DefaultWorkspace {
		env = append(env, config.EnvRelayWorkspace+"="+id)
	}
	if a.mailbox.Root != "" {
		env = append(env, config.EnvRelayOutbox+"="+filepath.Join(a.mailbox.Root, a.mailbox.Outbox))
	}
	return append(env, config.EnvRelayName+"="+name, "RELAY_AGENT_NAME="+name, a.marker(), config.EnvAgentName+"="+name, config.EnvWorkspace+"="+w.opt.Paths.ID(),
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
