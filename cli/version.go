package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"tiller/session/wire"
)

// version is a variable so that a release build can set it with -ldflags -X.
var version = "0.1.0"

func (a *app) versionVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  tiller version",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return show(a, struct {
				Version  string `json:"version"`
				Protocol int    `json:"protocol"`
				Platform string `json:"platform"`
			}{version, wire.Version, runtime.GOOS + "/" + runtime.GOARCH}, "tiller "+version)
		},
	}
}
