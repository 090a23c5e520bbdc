package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/wire"
	"tiller/session/worktree"
	"tiller/tui"
)

// What up did about an agent.
const (
	upStarted = "started"
	upResumed = "resumed"
	upRunning = "running"
	upFailed  = "failed"
)

type upResult struct {
	Name   string      `json:"name"`
	Result string      `json:"result"`
	Reason *string     `json:"reason"`
	Agent  *wire.Agent `json:"agent"`
}

func (r upResult) String() string {
	if r.Result == upRunning {
		return r.Agent.Name + " is already running"
	}
	return r.Result + " " + r.Agent.Name
}

func (a *app) upVerb() *cobra.Command {
	var detach bool
	cmd := &cobra.Command{
		Use:   "up [FILE]",
		Short: "Start a project's agents, and open the console",
		Long: `Start the agents of a project's tiller.toml that are not running, each named
PROJECT.NAME, and open the console. One that a stop or a reboot ended goes on
with its conversation. Paths start from the file's folder.

  name = "shop"              # default: the folder's name
  check = "npm test"         # says that work is good; an agent may have its own

  [[agent]]
  name = "api"
  command = "claude"         # or a list, which no shell reads
  cwd = "services/api"
  env = { PORT = "8080" }
  prompt = "Read TODO.md and start on the first item."
  worktree = true            # on the branch tiller/shop.api, or branch = "..."
  restart = "on-failure"     # or "always", or "never"

  [worktree]                 # for each new worktree
  copy = [".env"]
  setup = "npm ci"
  teardown = "docker compose down"`,
		Example: "  tiller up\n  tiller up -d ~/shop/tiller.toml",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := config.FindProject(strings.Join(args, ""))
			if err != nil {
				return asUsage(err)
			}
			project, err := config.LoadProject(file)
			if _, settingsErr := config.Load(); err != nil || settingsErr != nil {
				return asUsage(errors.Join(err, settingsErr))
			}
			if err := a.withServer(cmd.Context(), func(c *client.Client) error { return a.up(cmd.Context(), c, project) }); err != nil {
				return err
			}
			if detach || a.json || tui.CheckTerminal() != nil || os.Getenv(config.EnvAgentID) != "" {
				return nil
			}
			return a.attach(cmd.Context(), nil, false)
		},
	}
	cmd.Flags().BoolVarP(&detach, "detach", "d", false, "do not open the console")
	return cmd
}

func (a *app) up(ctx context.Context, c *client.Client, project *config.Project) (failures error) {
	agents, err := c.List(ctx, wire.List{})
	if err != nil {
		return err
	}
	for _, agent := range agents {
		if from := agent.Origin; from != nil && deref(agent.Project) == project.Name && string(from.File) != project.File {
			return wire.Errorf(wire.CodeRefused, "this workspace already has a project named %q, from %s; give this one another with name = \"...\" at the top of %s",
				project.Name, from.File, project.File)
		}
	}
	dormant, err := c.Resumables(ctx)
	if err != nil {
		return err
	}
	results := []upResult{}
	for _, member := range project.Agents {
		r := upResult{Name: project.AgentName(member)}
		if r.Agent, r.Result, err = bringUp(ctx, c, project, member, agents, dormant); err != nil {
			r.Result, r.Reason = upFailed, new(err.Error())
			failures = errors.Join(failures, fmt.Errorf("%s:%d: %s was not started: %w", project.File, member.Line, r.Name, err))
		} else if !a.json {
			fmt.Println(r)
		}
		results = append(results, r)
	}
	return a.partly(show(a, results), failures)
}

// bringUp knows an agent by its entry in the file, so a rename does not start it twice.
func bringUp(ctx context.Context, c *client.Client, project *config.Project, member *config.ProjectAgent,
	agents []wire.Agent, dormant []wire.Resumable) (*wire.Agent, string, error) {
	origin := wire.Origin{File: wire.Bytes(project.File), Entry: member.Name}
	ours := func(a wire.Agent) bool { return a.Origin != nil && *a.Origin == origin }
	old := slices.IndexFunc(agents, ours)
	if old >= 0 && agents[old].State != wire.Exited {
		return &agents[old], upRunning, nil
	}
	spec, err := specOf(ctx, project, member)
	if err != nil {
		return nil, "", err
	}
	spec.Origin = &origin
	if old >= 0 {
		_, _ = c.Release(ctx, wire.Target{ID: agents[old].ID}) // if it stays, its name is refused
	}
	result := upStarted
	if at := slices.IndexFunc(dormant, func(d wire.Resumable) bool { return d.Origin != nil && *d.Origin == origin }); at >= 0 {
		result, err = wake(ctx, c, dormant[at], spec)
	}
	if result == upStarted && err == nil {
		var agent wire.Agent
		if agent, err = c.Spawn(ctx, spec); err == nil {
			return &agent, result, nil
		}
	}
	if err != nil { // another up may have got there first
		result = upRunning
	}
	now, listErr := c.List(ctx, wire.List{})
	if at := slices.IndexFunc(now, ours); at >= 0 && (err == nil || now[at].State != wire.Exited) {
		return &now[at], result, nil
	}
	return nil, "", cmp.Or(err, listErr, errors.New("it was removed at once"))
}

// wake resumes a dormant agent, with the variables that were not stored. If its
// entry has since been given another command or directory, it makes way for a new one.
func wake(ctx context.Context, c *client.Client, d wire.Resumable, spec wire.Spec) (result string, err error) {
	req := wire.Resume{Names: []string{d.Name}, Environ: spec.Environ, Env: spec.Env, OnlyEnv: true}
	argv := wire.Convert[string](append([]wire.Bytes{spec.CLI}, spec.Args...))
	result = upResumed
	if d.Cwd != string(spec.Cwd) || !slices.Equal(d.Argv, argv) {
		result, req.Forget = upStarted, true
	}
	revivals, err := c.Resume(ctx, req)
	if err == nil && len(revivals) > 0 && revivals[0].Error != nil {
		err = errors.New(*revivals[0].Error)
	}
	return result, err
}

// specOf makes the agent's worktree, if it is to have one and has none.
func specOf(ctx context.Context, project *config.Project, member *config.ProjectAgent) (wire.Spec, error) {
	argv := wire.Convert[wire.Bytes](member.Command)
	spec := wire.Spec{
		Name: project.AgentName(member), CLI: argv[0], Args: argv[1:], Cwd: wire.Bytes(member.Cwd),
		Environ: wire.Convert[wire.Bytes](os.Environ()), Env: wire.Convert[wire.Bytes](member.Env),
		Profile: strings.ToLower(member.Profile), Role: member.Role, Prompt: member.Prompt, Project: project.Name, Restart: member.Restart,
		Check: cmp.Or(member.Check, project.Check),
	}
	folder := filepath.Dir(project.File)
	if member.Worktree {
		if err := moveToWorktree(ctx, &spec, worktree.Request{Worktree: project.Worktree, Branch: member.Branch, From: folder}); err != nil {
			return spec, err
		}
	}
	// A program's path starts from the agent's directory, as in a shell, or else from the file's.
	if program := member.Command[0]; strings.Contains(program, "/") && !filepath.IsAbs(program) {
		if _, err := os.Stat(filepath.Join(member.Cwd, program)); err != nil {
			spec.CLI = wire.Bytes(filepath.Join(folder, program))
		}
	}
	return spec, nil
}
