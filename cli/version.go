package cli

import (
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"tiller/session/wire"
)

// version is set by a release build, with -ldflags -X.
var version string

// Any other build has the tag or the commit that Go found in the checkout.
func init() {
	if version != "" {
		return
	}
	version = "0.0.0-dev"
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		// A pseudo-version's time and long hash would fill the status bar.
		version = regexp.MustCompile(`[-.](?:0\.)?\d{14}-(\w{7})\w+`).ReplaceAllString(info.Main.Version[1:], "-dev.$1")
	}
}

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
