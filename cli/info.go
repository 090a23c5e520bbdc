package cli

import (
	"strconv"

	"tiller/config/plain"

	"github.com/spf13/cobra"
)

func (a *app) infoVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "info",
		Short:   "Describe the workspace's server, starting it if need be",
		Example: "  tiller info --json",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := a.start(cmd.Context())
			if err != nil {
				return err
			}
			defer c.Close()
			s, err := c.Status(cmd.Context())
			if err != nil {
				return err
			}
			return show(a, s, columns([][]string{
				{"workspace", s.Workspace},
				{"server pid", strconv.Itoa(s.ServerPID)},
				{"keeper pid", strconv.Itoa(s.KeeperPID)},
				{"socket", plain.Line(s.Socket)},
				{"version", s.Version},
			})...)
		},
	}
}
