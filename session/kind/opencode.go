package kind

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"
	"strings"

	"tiller/session/conversation"
	"tiller/session/hooks"
)

//go:embed opencode.js
var opencodePlugin string

func init() {
	register(Kind{
		Name:          "opencode",
		markers:       []string{"OPENCODE", "OPENCODE_PID"},
		oneShot:       &oneShot{piped: []string{"run"}}, // it would put an argument in quotes
		conversations: opencodeConversations,
		transcripts:   opencodeTranscripts,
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

var opencodeConversations = &conversations{
	grammar: grammar{
		verbs: `acp agent attach auth completion db debug export github import mcp models plug plugin pr providers run serve session stats
			uninstall upgrade web`,
		switches:   "--auto -c --continue --fork -h --help --mdns --mini --print-logs --pure -v --version",
		valued:     "--agent --hostname --log-level --mdns-domain -m --model --port --prompt --replay-limit -s --session",
		lists:      "--cors",
		spelledOut: true,
	},
	id: `ses_\w{8,64}`, resume: []string{"--session", "-s"},
	fork:      func(t Transcript) []string { return []string{"--session", t.ID, "--fork"} },
	blank:     func(screen string) bool { return strings.Contains(screen, "Ask anything") },
	tasks:     "run",
	none:      "-h --help -v --version",
	choosing:  "--session -s --continue -c --fork",
	forking:   "--fork",
	prompting: "--prompt",
	bareIsDir: true,
}
