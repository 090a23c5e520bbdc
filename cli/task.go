package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/config/plain"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) taskVerb() *cobra.Command {
	list := func(cmd *cobra.Command, _ []string) error { return a.listTasks(cmd.Context()) }
	cmd := &cobra.Command{
		Use:   "task",
		Short: "Keep a backlog of tasks, which start as slots come free",
		Long: `Keep a backlog of tasks. Up to the limit run at once, each as a fresh agent in a
fresh worktree, and a slot frees when its task is ready for review. A task on
another machine is HOST/ID.`,
		Example: "  tiller task add 'Add a tax field' -- claude\n  tiller task add - < todo.md\n  tiller task",
		Args:    subverbOnly, RunE: list,
	}
	cmd.AddCommand(
		a.addTaskVerb(),
		&cobra.Command{Use: "ls", Aliases: []string{"list"}, Short: "List them, with what each waits for", Example: "  tiller task ls --json", Args: takes(0, 0), RunE: list},
		&cobra.Command{
			Use: "rm ID...", Aliases: []string{"remove"}, Short: "Take some off the list; an agent that has started stays",
			Example: "  tiller task rm 7 8", Args: takes(1, -1), ValidArgsFunction: a.completeTask,
			RunE: func(cmd *cobra.Command, args []string) error {
				return a.eachTask(args, removedLine, func(f *fleet.Fleet, ref taskRef) (wire.Task, error) {
					return fleet.On(cmd.Context(), f, ref.host, wire.ReqRemoveTask, wire.TaskID{ID: ref.id})
				})
			},
		},
		a.editTaskVerb(), a.moveTaskVerb(), a.retryTaskVerb(), a.limitTasksVerb(),
	)
	return cmd
}

// taskRef is a task as the command line names it.
type taskRef struct {
	host string
	id   int
}

func parseTask(word string) (taskRef, error) {
	word = strings.TrimSpace(word)
	id, err := strconv.Atoi(strings.TrimPrefix(fleet.Bare(word), "#"))
	if err != nil || id < 1 {
		return taskRef{}, usagef("%.80q is not a task's id; `tiller task ls` lists them", word)
	}
	return taskRef{fleet.HostOf(word), id}, nil
}

// parseTasksOn returns the ids of tasks that must share a host's backlog. A word may be empty, or "none".
func (a *app) parseTasksOn(host string, words []string) ([]int, error) {
	ids := []int{}
	for _, word := range words {
		if word = strings.TrimSpace(word); word == "" || strings.EqualFold(word, "none") {
			continue
		}
		ref, err := parseTask(word)
		if err != nil {
			return nil, err
		}
		if ref.host != "" && !strings.EqualFold(ref.host, cmp.Or(host, a.host, config.LocalHost)) {
			return nil, usagef("task %.80q is in another machine's backlog; name one of the same", word)
		}
		ids = append(ids, ref.id)
	}
	return ids, nil
}

func taskID(t wire.Task) string {
	return strings.TrimPrefix(deref(t.Host)+"/"+strconv.Itoa(t.ID), "/")
}

func taskTitle(t wire.Task) string { return ansi.Truncate(plain.Line(t.Text), textWidth, "…") }

func taskLine(t wire.Task) string {
	line := fmt.Sprintf("task %s: %s", taskID(t), t.State)
	if t.Detail != nil {
		line += "; " + plain.Line(*t.Detail)
	}
	return line
}

func removedLine(t wire.Task) string {
	if t.Agent != nil && (t.State == wire.TaskRunning || t.State == wire.TaskReview) {
		return plain.Line(fmt.Sprintf("removed task %s; its work stays, and `tiller discard %s` puts that away", taskID(t), *t.Agent))
	}
	return "removed task " + taskID(t)
}

// eachTask goes on after a task that is refused.
func (a *app) eachTask(words []string, line func(wire.Task) string, do func(*fleet.Fleet, taskRef) (wire.Task, error)) error {
	var refs []taskRef
	for _, word := range strings.Split(strings.Join(words, ","), ",") {
		ref, err := parseTask(word)
		if err != nil {
			return err
		}
		refs = append(refs, ref)
	}
	return a.withFleet(starting, func(f *fleet.Fleet) (failures error) {
		var tasks []wire.Task
		var lines []string
		for _, ref := range refs {
			t, err := do(f, ref)
			if failures = errors.Join(failures, err); err == nil {
				tasks, lines = append(tasks, t), append(lines, line(t))
			}
		}
		if len(tasks) == 0 {
			return failures
		}
		if failures != nil && a.json {
			warn(failures.Error())
		}
		return a.partly(show(a, tasks, lines...), failures)
	})
}

// ifBacklog starts the server only for a workspace that has had tasks.
func ifBacklog(ctx context.Context, w config.Workspace) (*client.Client, error) {
	if _, err := os.Stat(w.Backlog()); err != nil {
		return ifRunning(ctx, w)
	}
	return starting(ctx, w)
}

func (a *app) tasks(ctx context.Context, reach local) ([]wire.Task, error) {
	tasks := []wire.Task{}
	err := a.withFleet(reach, func(f *fleet.Fleet) (err error) {
		tasks, err = f.Tasks(ctx)
		return err
	})
	if errors.Is(err, client.ErrNoServer) {
		err = nil
	}
	return tasks, err
}

func (a *app) listTasks(ctx context.Context) error {
	tasks, err := a.tasks(ctx, ifBacklog)
	if err != nil {
		return err
	}
	return a.showTasks(tasks)
}

func (a *app) showTasks(tasks []wire.Task) error {
	if len(tasks) == 0 {
		return show(a, tasks)
	}
	rows := [][]string{{"ID", "STATE", "PROJECT", "AGENT", "TEXT", "DETAIL"}}
	for _, t := range tasks {
		rows = append(rows, cleanLines([]string{taskID(t), string(t.State), t.Project, deref(t.Agent), taskTitle(t), deref(t.Detail)}))
	}
	return show(a, tasks, columns(rows)...)
}

func (a *app) completeTask(cmd *cobra.Command, _ []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	tasks, _ := a.tasks(cmd.Context(), ifRunning) // a completion has no way to report an error
	for _, t := range tasks {
		ids = append(ids, taskID(t)+"\t"+plain.Line(string(t.State))+": "+taskTitle(t))
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func (a *app) moveTaskVerb() *cobra.Command {
	var before string
	var last bool
	cmd := &cobra.Command{
		Use: "move ID", Short: "Put one first in the order, or elsewhere",
		Example: "  tiller task move 7\n  tiller task move 7 --before 3\n  tiller task move 7 --last",
		Args:    takes(1, 1), ValidArgsFunction: a.completeTask,
		RunE: func(cmd *cobra.Command, args []string) error {
			ref, err := parseTask(args[0])
			if err != nil {
				return err
			}
			others, err := a.parseTasksOn(ref.host, []string{before})
			if err != nil {
				return err
			}
			return a.withFleet(starting, func(f *fleet.Fleet) error {
				move := wire.MoveTask{ID: ref.id}
				if len(others) > 0 {
					move.Before = others[0]
				} else if !last {
					if move.Before, err = firstQueued(cmd.Context(), f, ref); err != nil {
						return err
					}
				}
				backlog, err := fleet.On(cmd.Context(), f, ref.host, wire.ReqMoveTask, move)
				if err != nil {
					return err
				}
				return a.showTasks(backlog.Tasks)
			})
		},
	}
	cmd.Flags().StringVar(&before, "before", "", "put it just before the task `ID`")
	cmd.Flags().BoolVar(&last, "last", false, "put it last")
	cmd.MarkFlagsMutuallyExclusive("before", "last")
	_ = cmd.RegisterFlagCompletionFunc("before", a.completeTask) // the flag is there
	return cmd
}

// blockedTasks counts those of the home host that wait for the operator.
func blockedTasks(ctx context.Context, f *fleet.Fleet) (n int) {
	backlog, _ := fleet.On(ctx, f, "", wire.ReqBacklog, wire.None{}) // a server of an earlier tiller has none
	for _, t := range backlog.Tasks {
		if t.Blocked {
			n++
		}
	}
	return n
}

// firstQueued returns the task itself if none is.
func firstQueued(ctx context.Context, f *fleet.Fleet, ref taskRef) (int, error) {
	backlog, err := fleet.On(ctx, f, ref.host, wire.ReqBacklog, wire.None{})
	for _, t := range backlog.Tasks {
		if t.State == wire.TaskQueued {
			return t.ID, nil
		}
	}
	return ref.id, err
}

func (a *app) retryTaskVerb() *cobra.Command {
	var env []string
	var now bool
	cmd := &cobra.Command{
		Use: "retry ID...", Short: "Queue again some that have failed or were discarded",
		Long: `Queue again tasks that have failed or were discarded. Each gets a new agent in a
new worktree, and your environment. With --now, a queued one starts at once.
One in review whose agent is gone, as after an undo, gets another on the same
work, with no prompt.`,
		Example: "  tiller task retry 7\n  tiller task retry 9 --now", Args: takes(1, -1), ValidArgsFunction: a.completeTask,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.eachTask(args, taskLine, func(f *fleet.Fleet, ref taskRef) (wire.Task, error) {
				retry := wire.RetryTask{ID: ref.id, Environ: wire.Convert[wire.Bytes](os.Environ()), Env: wire.Convert[wire.Bytes](env), Now: now}
				return f.RetryTask(cmd.Context(), ref.host, retry)
			})
		},
	}
	cmd.Flags().StringArrayVar(&env, "env", nil, "set a variable, as `NAME=VALUE`; may be repeated")
	cmd.Flags().BoolVar(&now, "now", false, "start it at once, whatever the limit")
	return cmd
}

func (a *app) limitTasksVerb() *cobra.Command {
	return &cobra.Command{
		Use: "limit [N]", Short: "Set or print how many run at once; 0 starts no more",
		Example: "  tiller task limit 6", Args: takes(0, 1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			ask := (*client.Client).Backlog
			if len(args) > 0 {
				limit, err := strconv.Atoi(strings.TrimSpace(args[0]))
				if err != nil {
					return usagef("%.80q is not a number of tasks, such as 4", args[0])
				}
				ask = func(c *client.Client, ctx context.Context) (wire.Backlog, error) {
					return c.LimitTasks(ctx, wire.LimitTasks{Limit: limit})
				}
			}
			return a.withServer(cmd.Context(), func(c *client.Client) error {
				backlog, err := ask(c, cmd.Context())
				if err != nil {
					return err
				}
				return show(a, wire.LimitTasks{Limit: backlog.Limit}, strconv.Itoa(backlog.Limit))
			})
		},
	}
}
