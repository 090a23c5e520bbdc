package cli

import (
	"os"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
)

func (a *app) completionVerb() *cobra.Command {
	return &cobra.Command{
		Use:       "completion {bash|zsh|fish}",
		Short:     "Print a shell's completion script",
		Example:   "  source <(tiller completion bash)\n  tiller completion fish > ~/.config/fish/completions/tiller.fish",
		Args:      takes(1, 1),
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch args[0] {
			case "bash":
				return cmd.Root().GenBashCompletionV2(os.Stdout, true)
			case "zsh":
				return cmd.Root().GenZshCompletion(os.Stdout)
			case "fish":
				return cmd.Root().GenFishCompletion(os.Stdout, true)
			}
			return usagef("no completion for %.80q; choose bash, zsh or fish", args[0])
		},
	}
}

func (a *app) completeAgent(cmd *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		agents, _ := a.list(cmd.Context(), fleet.HostOf(typed)+"/") // a completion has no way to report an error
		for _, agent := range agents {
			names = append(names, agent.Name+"\t"+string(agent.State))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
