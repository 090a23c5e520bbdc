package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tiller/config/plain"
	"tiller/session/client"
	"tiller/session/server"
)

func (a *app) upgradeVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "upgrade",
		Short: "Swap the running server for this binary; the agents go on",
		Long: `Swap the workspace's running server and keeper for this binary. No agent is ended,
and consoles reconnect by themselves. It downloads nothing.`,
		Example: "  go install . && tiller upgrade",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			type result struct {
				Upgraded bool    `json:"upgraded"`
				From     *string `json:"from"`
				To       string  `json:"to"`
			}
			w, err := a.workspace()
			if err != nil {
				return err
			}
			old, err := server.Upgrade(cmd.Context(), w)
			if errors.Is(err, client.ErrNoServer) {
				return show(a, result{To: version}, "the workspace is not running, so there is nothing to upgrade")
			} else if err != nil {
				return err
			}
			return show(a, result{true, &old.Release, version}, fmt.Sprintf("workspace %s went from tiller %s to %s", w.ID(), plain.Line(old.Release), version))
		},
	}
}
