package kind

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"

	"tiller/session/conversation"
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
			forking:   []string{"--fork"},
			switches:  []string{"--continue", "-c", "--fork"},
		},
		transcripts: opencodeTranscripts,
		hooks: &hooks.Agent{
			Home: func() string {
				return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config")), "opencode")
			},
			File: "plugins/tiller.js", Format: hooks.Plugin(opencodePlugin),
			Note: "OpenCode downloads its plugin library when it next starts, which takes over a minute if it is offline",
		},
		vocabulary: vocabulary{
			tools: map[string]conversation.Class{
				"bash": conversation.Command, "edit": conversation.Edit, "multiedit": conversation.Edit, "write": conversation.Edit,
				"apply_patch": conversation.Edit, "task": conversation.Delegate,
			},
			asking: []string{"question"},
		},
	})
}
