package cli

import (
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/config/plain"
	"tiller/session/tuning"
)

func (a *app) configVerb() *cobra.Command {
	var defaults bool
	cmd := &cobra.Command{
		Use:     "config",
		Short:   "Check the settings and rule files, and print the settings in effect",
		Example: "  tiller config\n  tiller config --defaults",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			settings := config.Defaults()
			if !defaults {
				var err error
				if settings, err = config.Load(); err == nil {
					_, err = tuning.LoadRules()
				}
				if err != nil {
					return asUsage(err)
				}
			}
			text, err := toml.Marshal(settings)
			if err != nil {
				return err
			}
			return show(a, settings, "# "+plain.Line(config.SettingsFile()), strings.TrimSpace(string(text)))
		},
	}
	cmd.Flags().BoolVar(&defaults, "defaults", false, "print the defaults instead")
	return cmd
}
