package launch

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/google/renameio/v2"

	"tiller/config"
	"tiller/ptyio/keeper"
	"tiller/session/kind"
	"tiller/session/wire"
)

// Command is how an agent was asked to start, and all else that is the same for each of its runs.
type Command struct {
	Spec    wire.Spec
	Mailbox config.Mailbox

	paths            config.Workspace
	version, agentID string
	followsAuth      atomic.Bool
	plain            atomic.Bool // the program has rejected an option that was added
}

// NewCommand returns an agent's. FollowsAuth is what its file says.
func NewCommand(paths config.Workspace, version, agentID string, spec wire.Spec, box config.Mailbox, followsAuth bool) *Command {
	c := &Command{Spec: spec, Mailbox: box, paths: paths, version: version, agentID: agentID}
	c.followsAuth.Store(followsAuth)
	return c
}

// Argv returns a spec's program and arguments.
func Argv(spec wire.Spec) []string {
	return append([]string{string(spec.CLI)}, wire.Convert[string](spec.Args)...)
}

// Marker is the variable by which an agent's detached helpers are found.
func Marker(agentID string) string { return config.EnvAgentID + "=" + agentID }

// Inherited returns what the agent gets of its caller's environment.
func (c *Command) Inherited() Env { return Scrub(wire.Convert[string](c.Spec.Environ)) }

// FollowsAuth reports whether its SSH_AUTH_SOCK is the workspace's link.
func (c *Command) FollowsAuth() bool { return c.followsAuth.Load() }

// Resolve returns what the keeper is to run, but for its size. Worktree is where, if not in the Spec's directory.
func (c *Command) Resolve(name string, argv []string, worktree string, settings *config.Settings) (keeper.Spec, error) {
	dir, env := cmp.Or(worktree, string(c.Spec.Cwd)), c.Environ(name, settings.Env)
	if worktree != "" {
		env = append(env, "PWD="+worktree)
	}
	if err := CheckDir(dir); err != nil {
		return keeper.Spec{}, err
	}
	path, err := Find(argv[0], dir, env)
	site := kind.Site{Dir: dir, Private: c.paths.LaunchDir()}
	if !c.plain.Load() {
		site.Launch = settings.Launch
	}
	return keeper.Spec{Path: path, Argv: kind.Launch(argv, site), Env: env, Dir: dir}, err
}

// GoPlain leaves the options of the settings out of later runs. It reports false if they were left out already.
func (c *Command) GoPlain() bool { return !c.plain.Swap(true) }

// Environ returns the environment of a run. Configured has the variables of the settings.
func (c *Command) Environ(name string, configured map[string]string) Env {
	env := c.Inherited()
	// A restart must not point the link back at a login that is long gone.
	if c.FollowsAuth() || FollowAuthSocket(c.paths, env.Get("SSH_AUTH_SOCK")) {
		c.followsAuth.Store(true)
		env = append(env, "SSH_AUTH_SOCK="+c.paths.AuthSocket())
	}
	env = append(env, "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=tiller",
		"TERM_PROGRAM_VERSION="+c.version, "PWD="+string(c.Spec.Cwd))
	env = append(env, Configured(configured)...)
	env = append(env, wire.Convert[string](c.Spec.Env)...)
	// The caller's own WORKSPACE_ID may be of another workspace than it asked for.
	env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, config.EnvRelayWorkspace+"=") })
	if id := c.paths.ID(); id != config.DefaultWorkspace {
		env = append(env, config.EnvRelayWorkspace+"="+id)
	}
	if c.Mailbox.Root != "" {
		env = append(env, config.EnvRelayOutbox+"="+filepath.Join(c.Mailbox.Root, c.Mailbox.Outbox))
	}
	return append(env, config.EnvRelayName+"="+name, "RELAY_AGENT_NAME="+name, Marker(c.agentID), config.EnvAgentName+"="+name, config.EnvWorkspace+"="+c.paths.ID(),
		config.EnvBinary+"="+c.paths.Binary(), config.EnvTempDir+"="+config.TempDir())
}

// FollowAuthSocket points the panes' SSH_AUTH_SOCK at a caller's, and reports
// whether it now leads there.
func FollowAuthSocket(paths config.Workspace, socket string) bool {
	link := paths.AuthSocket()
	target, err := filepath.EvalSymlinks(socket) // the caller may be in a pane, with the link itself
	if err != nil || !filepath.IsAbs(target) {
		return socket == link
	}
	if info, err := os.Stat(target); err != nil || info.Mode().Type() != fs.ModeSocket {
		return false
	}
	return renameio.Symlink(target, link) == nil
}

// passing are the variables that belong to one login, and whose absence is no news.
var passing = []string{"_", "OLDPWD", "PWD", "SHLVL", "TERM", "COLORTERM", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "GPG_TTY", "MOTD_SHOWN"}

var passingPrefixes = []string{"SSH_", "XDG_SESSION_", "XDG_SEAT", "XDG_VTNR", "DBUS_", "TILLER_", "GNOME_", "VSCODE_"}

func ofOneLogin(name string) bool {
	return slices.Contains(passing, name) || slices.ContainsFunc(passingPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Lasting returns, in order, the variables that are neither markers nor of one login.
func Lasting(environ []string) []string {
	lasting := slices.DeleteFunc(Scrub(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return ofOneLogin(name) || name == config.EnvRelayWorkspace
	})
	slices.Sort(lasting)
	return slices.Compact(lasting)
}

// Missing returns those of the names that the agent once inherited, and would now lack.
func (c *Command) Missing(had []wire.Bytes, configured map[string]string) []string {
	missing, env := []string{}, c.Environ("", configured)
	for _, name := range wire.Convert[string](had) {
		set := slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		if !set && !ofOneLogin(name) && name != config.EnvRelayWorkspace {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}
