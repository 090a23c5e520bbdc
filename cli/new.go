package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) newVerb() *cobra.Command {
	var (
		dir, size, profile, role, prompt, resume string
		check, beside                            string
		count                                    int
		env, channels                            []string
		tree                                     worktreeFlags
	)
	cmd := &cobra.Command{
		Use:   "new [NAME] -- CMD...",
		Short: "Start an agent and print its name",
		Long: `Start an agent and print its name. CMD is run as it stands, by no shell, with
your directory and environment. Without NAME it is named after the program.
HOST/NAME, or HOST/, starts it on another machine, with that one's environment.`,
		Example: "  tiller new api -- claude\n  tiller new --cwd ~/shop --env CI=1 -- sh -c 'make test'",
		Args:    checkNewArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("beside") {
				return a.newBeside(cmd, beside)
			}
			names, argv := args, []wire.Bytes{""} // with --resume, the conversation's agent is the default
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				names, argv = args[:dash], wire.Convert[wire.Bytes](args[dash:])
			}
			spec := wire.Spec{
				CLI: argv[0], Args: argv[1:], Profile: strings.ToLower(profile), Role: strings.ToLower(role), Channels: channels, Check: strings.TrimSpace(check),
				Environ: wire.Convert[wire.Bytes](os.Environ()), Env: wire.Convert[wire.Bytes](env),
			}
			if _, err := config.Load(); err != nil {
				return asUsage(err)
			}
			if count < 1 || count > maxCount {
				return usagef("--count %d is not from 1 to %d", count, maxCount)
			}
			var err error
			if spec.Prompt, err = promptText([]string{prompt}); err != nil {
				return err
			}
			if prompt == "-" && strings.TrimSpace(spec.Prompt) == "" {
				return usagef("--prompt - found nothing on standard input")
			}
			if spec.Cols, spec.Rows, err = parseSize(size); err != nil {
				return err
			}
			return a.withFleet(starting, func(f *fleet.Fleet) error {
				if len(names) > 0 {
					spec.Name = names[0]
					if f.CheckName(spec.Name) != nil {
						return asUsage(f.CheckName(spec.Name))
					}
				}
				if cmd.Flags().Changed("count") {
					spec.Cwd = wire.Bytes(cmp.Or(dir, "."))
					return a.newSeveral(cmd.Context(), f, spec, count, dir, tree)
				}
				if err := place(cmd.Context(), f, &spec, dir, &tree); err != nil {
					return err
				}
				agent, err := f.SpawnIn(cmd.Context(), resume, spec)
				if err != nil {
					return err
				}
				return show(a, agent, agent.Name)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&dir, "cwd", "", "start in `DIR` (default: here)")
	flags.StringArrayVar(&env, "env", nil, "set a variable, as `NAME=VALUE`; may be repeated")
	flags.StringVar(&size, "size", "", "the terminal's `COLSxROWS` until a console shows it (default 120x40)")
	flags.StringVar(&profile, "profile", "", "detect with this `PROFILE`, whatever runs in the pane")
	flags.StringVar(&prompt, "prompt", "", "queue this `TEXT` as its first prompt; - reads it from standard input")
	flags.StringVar(&role, "role", "", "treat it as an agent, a shell or a program, whatever it looks like (`ROLE`)")
	flags.StringSliceVar(&channels, "channel", nil, "get the messages of only these `CHANNELS` (default: of all)")
	flags.StringVar(&check, "check", "", "the shell `COMMAND` that says its work is good")
	flags.IntVar(&count, "count", 1, "start `N` agents on the same task, in a new worktree each: NAME-1, NAME-2...")
	flags.StringVar(&resume, "resume", "", "go on with the conversation `ID`, in its directory; CMD may be left out")
	flags.StringVar(&beside, "beside", "", "open your shell beside the agent `NAME`, in its checkout; takes no CMD")
	tree.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("resume", "worktree")
	return cmd
}

// place gives a spec its directory. Another machine completes that itself.
func place(ctx context.Context, f *fleet.Fleet, spec *wire.Spec, dir string, tree *worktreeFlags) error {
	spec.Cwd = wire.Bytes(dir)
	if f.Remote(spec.Name) {
		if tree.on {
			return usagef("a worktree is made on this machine alone; use `ssh HOST tiller new --worktree`")
		}
		return nil
	}
	cwd, err := workingDir(dir)
	if err != nil {
		return err
	}
	c, err := f.Client(ctx, spec.Name)
	if err != nil {
		return err
	}
	spec.Name, spec.Cwd = fleet.Bare(spec.Name), wire.Bytes(cwd)
	return tree.move(ctx, c, spec)
}

func checkNewArgs(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("beside") {
		return checkBesideArgs(cmd, args)
	}
	if cmd.Flags().Changed("resume") {
		return checkResumeArgs(cmd, args)
	}
	return checkNewCommand(cmd, args)
}

func checkNewCommand(cmd *cobra.Command, args []string) error {
	switch dash := cmd.ArgsLenAtDash(); {
	case dash < 0 && len(args) > 0:
		return fmt.Errorf("put -- before the command, as in `tiller new -- %s` or `tiller new NAME -- %[1]s`", args[len(args)-1])
	case dash < 0 || dash == len(args):
		return errors.New("the command is missing: write it after --, as in `tiller new api -- claude`")
	case dash > 1:
		return fmt.Errorf("only a name may come before --, but there is also %.80q", args[1])
	}
	return nil
}

func parseSize(size string) (cols, rows int, err error) {
	if size == "" {
		return 0, 0, nil
	}
	width, height, _ := strings.Cut(strings.ToLower(size), "x")
	cols, colsErr := strconv.Atoi(strings.TrimSpace(width))
	rows, rowsErr := strconv.Atoi(strings.TrimSpace(height))
	if colsErr != nil || rowsErr != nil || cols < 1 || rows < 1 {
		return 0, 0, usagef("--size %.80q is not columns x rows, such as 80x24", size)
	}
	return cols, rows, nil
}

func workingDir(dir string) (string, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return "", fmt.Errorf("the current directory is gone (%w); change to another", err)
	}
	return abs, nil
}
