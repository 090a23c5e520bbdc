package kind

import "tiller/session/conversation"

func init() {
	register(Kind{
		Name:          "pi",
		markers:       []string{"PI_CODING_AGENT", "PI_SESSION_ID", "PI_SESSION_FILE"},
		oneShot:       &oneShot{piped: []string{"-p"}}, // it would take an argument that begins with @ for a file
		conversations: piConversations,
		transcripts:   piTranscripts,
		vocabulary: vocabulary{tools: map[string]conversation.Class{
			"bash": conversation.Command, "powershell": conversation.Command, "edit": conversation.Edit, "write": conversation.Edit,
		}},
	})
}

var piConversations = &conversations{
	grammar: grammar{
		verbs: "auth config install list mcp remove uninstall update",
		switches: `-a --approve -c --continue -h --help -na -nbt -nc -ne -np -ns -nt --offline -p --print -r --resume --verbose
			-v --version`,
		valued: `--agent-dir --api-key --append-system-prompt -e --extension --export --fork --mode --model --models -n --name
			--prompt-template --provider --session --session-dir --session-id --skill --system-prompt -t --tools --theme --thinking
			--tui-mode --use-theme -xt --exclude-tools`,
		optional: "--list-models",
	},
	// Unlike --session, --session-id also opens one in which nothing has been said.
	id: uuidPattern, resume: []string{"--session-id", "--session"}, assign: "--session-id",
	fork:      func(t Transcript) []string { return []string{"--fork", t.ID} },
	tasks:     "-p --print --mode",
	none:      "--export -h --help --list-models -v --version",
	choosing:  "--session --session-id -c --continue -r --resume --fork",
	forking:   "--fork",
	paths:     "--agent-dir --append-system-prompt -e --extension --prompt-template --session-dir --skill --theme",
	tiedToDir: true,
}
