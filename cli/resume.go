package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tiller/config/plain"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) resumeVerb() *cobra.Command {
	var (
		req  wire.Resume
		list bool
		env  []string
	)
	cmd := &cobra.Command{
		Use:   "resume [NAME...]",
		Short: "Bring back the agents that a reboot or a stop ended",
		Long: `Start again the agents that a reboot or "tiller stop" ended, with their commands and
directories, each in its own conversation. Only the names of their variables were
stored: the values come from your environment, and those that it lacks are listed.
One that was set with --env must have the same value there, or be set again.`,
		Example: "  tiller resume\n  tiller resume --list\n  tiller resume api --env DATABASE_URL=scratch",
		RunE: func(cmd *cobra.Command, args []string) error {
			if list && len(args) > 0 {
				return usagef("--list takes no names; --host lists those of another machine")
			} else if list {
				return a.withServer(cmd.Context(), func(c *client.Client) error { return a.listResumable(cmd.Context(), c) })
			}
			req.Env = wire.Convert[wire.Bytes](env)
			req.Names, req.Environ = args, wire.Convert[wire.Bytes](os.Environ())
			return a.withFleet(starting, func(f *fleet.Fleet) error {
				blocked := blockedTasks(cmd.Context(), f)
				revivals, err := f.Resume(cmd.Context(), req)
				if err != nil {
					return err
				}
				if blocked > 0 {
					blocked -= blockedTasks(cmd.Context(), f)
				}
				return a.showRevivals(revivals, req.Forget, blocked)
			})
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "only list those that can be resumed")
	cmd.Flags().BoolVar(&req.Fresh, "fresh", false, "begin new conversations")
	cmd.Flags().BoolVar(&req.Forget, "forget", false, "drop them from the list instead; their recordings stay")
	cmd.Flags().StringArrayVar(&env, "env", nil, "set a variable for the named agents, as `NAME=VALUE`; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("list", "fresh", "forget")
	return cmd
}

// resumeHint ends a line that would otherwise suggest that the agents are gone for good.
func (a *app) resumeHint(ctx context.Context) string {
	w, err := a.workspace()
	if err != nil || a.host != "" {
		return ""
	}
	switch n := survey(ctx, w).Resumable; n {
	case 0:
		return ""
	case 1:
		return "; `tiller resume` brings back 1 agent"
	default:
		return fmt.Sprintf("; `tiller resume` brings back %d agents", n)
	}
}

func (a *app) listResumable(ctx context.Context, c *client.Client) error {
	agents, err := c.Resumables(ctx)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, agent := range agents {
		rows = append(rows, []string{plain.Line(agent.Name), agent.SavedAt.Local().Format(timeLayout), tui.Command(agent.Argv...), plain.Line(agent.Cwd)})
	}
	return show(a, agents, columns(rows)...)
}

func (a *app) showRevivals(revivals []wire.Revival, forgot bool, tasks int) (err error) {
	var lines []string
	for _, r := range revivals {
		switch {
		case r.Error != nil:
			err = errors.Join(err, errors.New(tui.Revived(r)))
		case forgot:
			lines = append(lines, "forgot "+plain.Line(r.Name))
		default:
			lines = append(lines, tui.Revived(r))
		}
	}
	if tasks > 0 {
		lines = append(lines, "resumed the backlog, with "+count(tasks, "task"))
	} else if len(revivals) == 0 {
		lines = []string{"nothing to resume"}
	}
	if a.json && err != nil {
		err = errors.Join(errReported, err)
	}
	return errors.Join(show(a, revivals, lines...), err)
}
