package kind

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"

	"tiller/session/hooks"
)

//go:embed opencode.js
var opencodePlugin string

func init() {
	register(Kind{
		Name:    "opencode",
		markers: []string{"OPENCODE", "OPENCODE_PID"},
		oneShot: &oneShot{piped: []string{"run"}}, // it would put an argument in quotes
		conversations: &conversations{
			id: `ses_\w{8,64}`, resume: []string{"--session", "-s"}, latest: []string{"--continue"},
			none:      []string{"run", "serve", "web"},
			choosing:  []string{"--session", "-s", "--continue", "-c", "--fork"},
			prompting: []string{"--prompt"},
			switches:  []string{"--continue", "-c", "--fork"},
		},
		hooks: &hooks.Agent{
			Home: func() string {
				return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config")), "opencode")
			},
			File: "plugins/tiller.js", Format: hooks.Plugin(opencodePlugin),
			Note: "OpenCode downloads its plugin library when it next starts, which takes over a minute if it is offline",
		},
		vocabulary: vocabulary{asking: []string{"question"}},
	})
}
