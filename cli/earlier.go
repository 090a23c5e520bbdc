package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tiller/config/plain"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) conversationsVerb() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "conversations",
		Short: "List this repository's earlier conversations, of any agent",
		Long: `List the conversations that agents have stored of this repository and its
worktrees, the latest first, whether or not they ran in tiller.
"tiller new --resume ID" goes on with one.`,
		Example: "  tiller conversations\n  tiller conversations --cwd ~/shop --json",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withFleet(starting, func(f *fleet.Fleet) (err error) {
				if !f.Remote("") {
					if dir, err = workingDir(dir); err != nil {
						return err
					}
				}
				list, err := f.Earlier(cmd.Context(), "", wire.ListEarlier{Dir: wire.Bytes(dir), Environ: wire.Convert[wire.Bytes](os.Environ())})
				if err != nil {
					return err
				}
				if list.More {
					defer warn(fmt.Sprintf("warning: these are only the latest %d", len(list.Conversations)))
				}
				return show(a, list.Conversations, earlierLines(list.Conversations)...)
			})
		},
	}
	cmd.Flags().StringVar(&dir, "cwd", "", "those of the repository of `DIR` (default: here)")
	return cmd
}

func earlierLines(list []wire.Earlier) []string {
	if len(list) == 0 {
		return []string{"no agent has stored a conversation here"}
	}
	rows := [][]string{{"ID", "AGENT", "AGE", "OPEN", "TITLE"}}
	for _, e := range list {
		open := "-"
		if e.Open {
			open = cmp.Or(deref(e.Agent), "elsewhere")
		}
		rows = append(rows, []string{plain.Line(e.ID), plain.Line(e.Profile), tui.EarlierAge(e), plain.Line(open), plain.Line(e.Title)})
	}
	return columns(rows)
}

func (a *app) forkVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "fork NAME [NEW]",
		Short: "Start an agent in a copy of another's conversation",
		Long: `Start an agent in a copy of another's conversation, and print its name. It has the
other's options and variables, and works in the same checkout.`,
		Example:           "  tiller fork api\n  tiller fork api api-redis",
		Args:              takes(1, 2),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withAgent(cmd.Context(), args[0], func(f *fleet.Fleet, target wire.Target) error {
				fork := wire.Fork{Target: target}
				if len(args) > 1 {
					fork.To = args[1]
				}
				agent, err := f.Fork(cmd.Context(), fork)
				if err != nil {
					return err
				}
				warnOfComeback(agent)
				return show(a, agent, agent.Name)
			})
		},
	}
}

func warnOfComeback(agent wire.Agent) {
	if back := agent.Comeback; back != nil && back.Note != "" {
		warn(plain.Line("warning: " + agent.Name + ": " + back.Note))
	}
}

// checkResumeArgs is for `new --resume`, which needs no command.
func checkResumeArgs(cmd *cobra.Command, args []string) error {
	id, _ := cmd.Flags().GetString("resume") // it is declared
	switch {
	case id == "":
		return errors.New("--resume needs an id; `tiller conversations` lists them")
	case cmd.ArgsLenAtDash() < 0 && len(args) <= 1:
		return nil
	}
	return checkNewCommand(cmd, args)
}
