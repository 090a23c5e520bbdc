package mcp

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/wire"
)

const (
	// defaultWait is below the time after which MCP clients commonly give up on a call.
	defaultWait  = 50 * time.Second
	defaultLines = 200
)

func (s *service) addTools() {
	add(s, "list_agents", "List the agents, each with its state, and why it is stuck or what it asks.", true, list)
	add(s, "read_agent", "Read an agent's screen, its scrollback, or the answer of its last finished turn.", true, read)
	add(s, "explain_agent", "Give the evidence for an agent's state.", true, explain)
	add(s, "wait_for_agents", "Wait until an agent is idle, waiting, stuck or has exited, or shows some text.", true, wait)
	add(s, "send_prompt", "Queue a prompt for an agent. It is typed once that is idle, and never into a dialog.", false, send)
	add(s, "spawn_agent", "Start another agent, in your own directory or one below it.", false, s.spawn)
	add(s, "release_agent", "End and remove an agent that you spawned.", false, release)
	add(s, "list_undo", "List what the operator can take back in a repository, such as removals of worktrees, newest first.", true, s.listUndo)
	add(s, "list_tasks", "List the backlog: each task with its state, its agent and what it waits for.", true, listTasks)
	s.addConversationTools()
	s.addReviewTools()
}

type summary struct {
	Name      string       `json:"name"`
	Profile   string       `json:"profile"`
	Cwd       string       `json:"cwd"`
	Branch    *string      `json:"branch,omitempty"`
	State     wire.State   `json:"state"`
	Since     time.Time    `json:"state_since"`
	Stuck     *wire.Stuck  `json:"stuck,omitempty"`
	Dialog    *wire.Dialog `json:"dialog,omitempty"`
	Review    *wire.Review `json:"review,omitempty"`
	Queued    int          `json:"queued"`
	ExitCode  *int         `json:"exit_code,omitempty"`
	Task      *string      `json:"task,omitempty"`
	Doing     *string      `json:"doing,omitempty"`
	Asks      *bool        `json:"asks,omitempty"`
	Usage     *wire.Usage  `json:"usage,omitempty"`
	Why       string       `json:"why,omitempty"`
	Match     *string      `json:"match,omitempty"`
	IsCurrent bool         `json:"is_you,omitempty"`
}

func summarize(a wire.Agent) summary {
	return summary{
		Name: a.Name, Profile: a.Profile, Cwd: a.Cwd, Branch: a.Branch, State: a.State, Since: a.StateSince, Stuck: a.Stuck,
		Dialog: a.Dialog, Queued: a.Queued, ExitCode: a.ExitCode, IsCurrent: a.ID == os.Getenv(config.EnvAgentID),
		Task: a.Task, Doing: a.Doing, Asks: a.Asks, Usage: a.Usage, Review: a.Review,
	}
}

type summaries struct {
	Agents   []summary `json:"agents"`
	TimedOut bool      `json:"timed_out,omitempty"`
}

type named struct {
	Name string `json:"name" jsonschema:"the agent's name"`
}

type listArgs struct {
	Select string `json:"select,omitempty" jsonschema:"names joined by commas, or state:idle, stuck:any, project:NAME; all if left out"`
}

func list(ctx context.Context, c *client.Client, in listArgs) (summaries, error) {
	agents, err := c.List(ctx, wire.List{Select: in.Select})
	out := summaries{Agents: []summary{}}
	for _, a := range agents {
		out.Agents = append(out.Agents, summarize(a))
	}
	return out, err
}

type readArgs struct {
	named
	Last    bool `json:"last,omitempty" jsonschema:"only the answer of its last finished turn"`
	History bool `json:"history,omitempty" jsonschema:"the scrollback too"`
	Lines   int  `json:"lines,omitempty" jsonschema:"at most so many lines, from the end; 200 if left out"`
}

type text struct {
	Text    string `json:"text"`
	Partial bool   `json:"partial,omitempty" jsonschema:"the answer was read from a screen which its start may have left"`
}

func read(ctx context.Context, c *client.Client, in readArgs) (text, error) {
	if in.Last {
		answer, err := client.Do(ctx, c, wire.ReqLastAnswer, wire.Target{Name: in.Name})
		return text{answer.Text, answer.Partial}, err
	}
	screen, err := c.Read(ctx, wire.Read{Target: wire.Target{Name: in.Name}, History: in.History})
	var lines []string
	for _, row := range slices.Concat(screen.History, screen.Lines) {
		lines = append(lines, strings.TrimRight(row.Text(), " "))
	}
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return text{Text: strings.Join(lines[max(0, len(lines)-cmp.Or(max(0, in.Lines), defaultLines)):], "\n")}, err
}

func explain(ctx context.Context, c *client.Client, in named) (summary, error) {
	e, err := c.Explain(ctx, wire.Target{Name: in.Name})
	out := summarize(e.Agent)
	out.Why = e.Why
	return out, err
}

func milliseconds(seconds float64) int64 {
	if seconds <= 0 {
		return defaultWait.Milliseconds()
	}
	return max(1, int64(min(seconds, 24*time.Hour.Seconds())*1000))
}

type waitArgs struct {
	Name    string   `json:"name" jsonschema:"an agent's name, or several as for list_agents"`
	For     []string `json:"for,omitempty" jsonschema:"states among starting, working, waiting, idle, done, exited, or stuck"`
	Match   string   `json:"match,omitempty" jsonschema:"a regular expression for what it shows"`
	All     bool     `json:"all,omitempty" jsonschema:"wait for all of them, not the first"`
	Timeout float64  `json:"timeout_seconds,omitempty" jsonschema:"50 if left out"`
}

func (in waitArgs) timeout() time.Duration {
	return time.Duration(milliseconds(in.Timeout)) * time.Millisecond
}

func wait(ctx context.Context, c *client.Client, in waitArgs) (summaries, error) {
	agents, err := c.List(ctx, wire.List{Select: in.Name, Strict: true, Caller: os.Getenv(config.EnvAgentID)})
	if err != nil {
		return summaries{}, err
	}
	req := wire.Wait{For: in.For, Match: in.Match, All: in.All, TimeoutMS: milliseconds(in.Timeout)}
	for _, a := range agents {
		req.IDs = append(req.IDs, a.ID)
	}
	met, err := c.Wait(ctx, req)
	out := summaries{Agents: []summary{}}
	if wire.AsError(err).Code == wire.CodeTimeout {
		out.TimedOut, err = true, nil
	}
	for _, m := range met {
		s := summarize(m.Agent)
		s.Why, s.Match = m.Why, m.Match
		out.Agents = append(out.Agents, s)
	}
	return out, err
}

type sendArgs struct {
	named
	Text      string  `json:"text"`
	Wait      string  `json:"wait,omitempty" jsonschema:"delivered, or done to get its answer; if left out, the prompt stays queued for as long as it takes"`
	Interrupt bool    `json:"interrupt,omitempty" jsonschema:"stop its turn first"`
	Timeout   float64 `json:"timeout_seconds,omitempty" jsonschema:"of the wait, after which a prompt that is not yet typed is cancelled; 50 if left out"`
}

func (in sendArgs) timeout() time.Duration {
	if in.Wait == "" {
		return 0
	}
	return time.Duration(milliseconds(in.Timeout)) * time.Millisecond
}

func send(ctx context.Context, c *client.Client, in sendArgs) (wire.Prompt, error) {
	req := wire.SendPrompt{Target: wire.Target{Name: in.Name}, Text: in.Text, Interrupt: in.Interrupt, Until: wire.Until(in.Wait)}
	req.TimeoutMS = in.timeout().Milliseconds()
	return c.Prompt(ctx, req)
}

type spawnArgs struct {
	Name   string `json:"name,omitempty"`
	CLI    string `json:"cli" jsonschema:"claude, codex, gemini, opencode, pi, qwen, copilot, or another profile of the operator's"`
	Prompt string `json:"prompt,omitempty" jsonschema:"its task"`
	Cwd    string `json:"cwd,omitempty"`
}

func (s *service) spawn(ctx context.Context, c *client.Client, in spawnArgs) (summary, error) {
	if !filepath.IsAbs(in.Cwd) {
		in.Cwd = filepath.Join(string(s.defaults.Cwd), in.Cwd)
	}
	a, err := c.Spawn(ctx, wire.Spec{Name: in.Name, CLI: wire.Bytes(in.CLI), Prompt: in.Prompt, Cwd: wire.Bytes(in.Cwd)})
	return summarize(a), err
}

func release(ctx context.Context, c *client.Client, in named) (summary, error) {
	a, err := c.Release(ctx, wire.Target{Name: in.Name})
	return summarize(a), err
}

type undoArgs struct {
	Dir string `json:"dir,omitempty" jsonschema:"a directory of the repository; your own if left out"`
}

func (s *service) listUndo(ctx context.Context, c *client.Client, in undoArgs) (wire.UndoSteps, error) {
	if !filepath.IsAbs(in.Dir) {
		in.Dir = filepath.Join(string(s.defaults.Cwd), in.Dir)
	}
	steps, err := c.UndoSteps(ctx, wire.ListUndo{Dir: wire.Bytes(in.Dir)})
	return wire.UndoSteps{Steps: steps}, err
}

func listTasks(ctx context.Context, c *client.Client, _ struct{}) (wire.Backlog, error) {
	return c.Backlog(ctx)
}
