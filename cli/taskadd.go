package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/tasktext"
	"tiller/session/wire"
)

// atDash parts a verb's own arguments from the command after them.
func atDash(cmd *cobra.Command, args []string) (own []string, argv []wire.Bytes) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], wire.Convert[wire.Bytes](args[dash:])
	}
	return args, nil
}

// takesBeforeDash is takes for a verb that may end in a command.
func takesBeforeDash(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		own, _ := atDash(cmd, args)
		if len(own) > most {
			return fmt.Errorf("%.80q is one argument too many: put the text in quotes, and -- before a command", own[most])
		}
		return takes(least, most)(cmd, own)
	}
}

// taskText reads standard input as a file that a user wrote.
func taskText(arg string) (string, error) {
	text, err := promptText([]string{arg})
	if err != nil || arg != "-" {
		return text, err
	}
	if len(text) > wire.MaxPrompt {
		return "", wire.Errorf(wire.CodeRefused, "standard input is over the limit of %d MiB; add the tasks in parts", wire.MaxPrompt>>20)
	}
	text, err = config.DecodeText([]byte(text))
	return text, asUsage(err)
}

func (a *app) addTaskVerb() *cobra.Command {
	var (
		add        wire.AddTasks
		dir        string
		after, env []string
		one        bool
	)
	cmd := &cobra.Command{
		Use:   "add {TEXT | -} [-- CMD...]",
		Short: "Add a task, or one for each item of a list, and print the ids",
		Long: `Add a task, or one for each item of a list, and print the ids. It starts in a new
worktree of this repository, with your environment, and its text is the agent's
first prompt. Without CMD, the agent is that of the last task. Give a list that
begins with "-" on standard input.`,
		Example: "  tiller task add 'Add a tax field' --check 'go test ./...' -- claude\n  tiller task add 'Show the tax' --after 1\n  tiller task add - < todo.md",
		Args:    takesBeforeDash(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := config.Load(); err != nil {
				return asUsage(err)
			}
			own, argv := atDash(cmd, args)
			text, err := taskText(own[0])
			if err != nil {
				return err
			}
			add.Texts = tasktext.Split(text)
			if one {
				add.Texts = []string{text}
			}
			if len(add.Texts) == 0 {
				return usagef("there is no task: the text is empty, or every item is ticked off")
			}
			spec := &add.Agent
			if add.After, err = a.parseTasksOn(fleet.HostOf(spec.Name), after); err != nil {
				return err
			}
			if len(argv) > 0 {
				spec.CLI, spec.Args = argv[0], argv[1:]
			}
			spec.Environ, spec.Env = wire.Convert[wire.Bytes](os.Environ()), wire.Convert[wire.Bytes](env)
			spec.Profile, spec.Role = strings.ToLower(spec.Profile), strings.ToLower(spec.Role)
			return a.withFleet(starting, func(f *fleet.Fleet) error {
				if !f.Remote(spec.Name) {
					if dir, err = workingDir(dir); err != nil {
						return err
					}
				}
				spec.Cwd = wire.Bytes(dir)
				added, err := f.AddTasks(cmd.Context(), add)
				if err != nil {
					return err
				}
				var ids []string
				for _, t := range added.Tasks {
					ids = append(ids, taskID(t))
					if t.Blocked {
						warn("warning: " + taskLine(t))
					}
				}
				return show(a, added.Tasks, ids...)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&after, "after", nil, "start once the task `ID` has landed; may be repeated")
	flags.StringVar(&add.Agent.Check, "check", "", "the shell `COMMAND` that says its work is good")
	flags.StringVar(&dir, "cwd", "", "work on the repository of `DIR` (default: here)")
	flags.StringVar(&add.Base, "base", "", "start from this `BRANCH`, as it is by then (default: the current one)")
	flags.StringVar(&add.Agent.Name, "name", "", "the `NAME` of its agent and branch (default: from the text); HOST/ adds it on another machine")
	flags.StringArrayVar(&env, "env", nil, "set a variable, as `NAME=VALUE`; may be repeated")
	flags.StringVar(&add.Agent.Profile, "profile", "", "detect its agent with this `PROFILE`")
	flags.StringVar(&add.Agent.Role, "role", "", "treat CMD as an agent, a shell or a program, whatever it looks like (`ROLE`)")
	flags.BoolVar(&add.Now, "now", false, "start it at once, whatever the limit")
	flags.BoolVar(&one, "one", false, "keep a list as one task")
	_ = cmd.RegisterFlagCompletionFunc("after", a.completeTask) // the flag is there
	return cmd
}

func (a *app) editTaskVerb() *cobra.Command {
	var after []string
	var check string
	cmd := &cobra.Command{
		Use: "edit ID [TEXT | -] [-- CMD...]", Short: "Change one that has not started, or is to be retried",
		Example: "  tiller task edit 7 'Add a tax field, with tests'\n  tiller task edit 7 --after 3,4\n  tiller task edit 7 --after none -- codex",
		Args:    takesBeforeDash(1, 2), ValidArgsFunction: a.completeTask,
		RunE: func(cmd *cobra.Command, args []string) error {
			own, argv := atDash(cmd, args)
			edit := wire.EditTask{Argv: argv}
			if len(own) > 1 {
				text, err := taskText(own[1])
				if err != nil {
					return err
				}
				edit.Text = &text
			}
			if cmd.Flags().Changed("check") {
				edit.Check = &check
			}
			reorders := cmd.Flags().Changed("after")
			if edit.Text == nil && edit.Check == nil && len(argv) == 0 && !reorders {
				return usagef("there is nothing to change; give a text, --after, --check or a command")
			}
			return a.eachTask(own[:1], taskLine, func(f *fleet.Fleet, ref taskRef) (wire.Task, error) {
				ids, err := a.parseTasksOn(ref.host, after)
				if err != nil {
					return wire.Task{}, err
				}
				if edit.ID = ref.id; reorders {
					edit.After = &ids
				}
				return fleet.On(cmd.Context(), f, ref.host, wire.ReqEditTask, edit)
			})
		},
	}
	cmd.Flags().StringSliceVar(&after, "after", nil, "start once these `IDS` have landed, in place of any others; none for no task")
	cmd.Flags().StringVar(&check, "check", "", "the shell `COMMAND` that says its work is good")
	_ = cmd.RegisterFlagCompletionFunc("after", a.completeTask) // the flag is there
	return cmd
}
