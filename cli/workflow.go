package cli

import (
	"github.com/spf13/cobra"
)

func (a *app) workflowVerb() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "workflow",
		Short:   "Check and run workflows of agents and commands",
		Example: "  tiller workflow validate feature.yaml",
		Args:    takes(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.validateVerb())
	return cmd
}
