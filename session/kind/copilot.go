package kind

import "tiller/session/conversation"

func init() {
	register(Kind{
		Name:          "copilot",
		markers:       []string{"COPILOT_AGENT_SESSION_ID", "COPILOT_CLI", "COPILOT_CLI_BINARY_VERSION", "COPILOT_CLI_RESOLVED_DIST_DIR", "COPILOT_LOADER_PID"},
		oneShot:       &oneShot{before: []string{"-p"}, piped: []string{}},
		conversations: copilotConversations,
		transcripts:   copilotTranscripts,
		vocabulary: vocabulary{
			tools: map[string]conversation.Class{
				"bash": conversation.Command, "powershell": conversation.Command, "create": conversation.Edit, "edit": conversation.Edit,
				"apply_patch": conversation.Edit, "task": conversation.Delegate,
			},
			asking: []string{"ask_user"},
			noise:  []string{"<shellId: "},
		},
	})
}

var copilotConversations = &conversations{
	grammar: grammar{
		verbs: "app completion config help init instruction login lsp mcp memories plugin sandbox sessions skill update version workflow",
		switches: `--acp --allow-all --allow-all-mcp-server-instructions --allow-all-paths --allow-all-tools --allow-all-urls
			--assisted-approval --autopilot --banner --continue --disable-builtin-mcps --disable-client-telemetry --disallow-temp-dir
			--enable-all-github-mcp-tools --enable-memory --experimental --fleet -h --help --plain-diff --plan --remote --remote-export
			--screen-reader --share-gist -s --silent --trust-folder -v --version --yolo`,
		valued: `--add-dir --add-github-mcp-tool --add-github-mcp-toolset --additional-mcp-config --agent --attachment --auto-tier -C --context
			--disable-mcp-server --dynamic-retrieval --enable-mcp-server --environment-compute-id --environment-host --extension-sdk-path
			-i --interactive --log-dir --log-level --max-ai-credits --max-autopilot-continues --mcp-github-auth --mode --model -n --name
			--output-format --plugin-dir -p --prompt --reasoning-effort --session-id --stream --usage-output-file`,
		optional: "--bash-env --connect --mouse -r --resume --share -w --worktree",
		lists:    "--allow-tool --allow-url --available-tools --deny-tool --deny-url --excluded-tools --secret-env-vars",
	},
	// Unlike --resume, --session-id also opens one in which nothing has been said.
	id: uuidPattern, resume: []string{"--session-id", "--resume"}, assign: "--session-id",
	tasks:     "-p --prompt",
	none:      "--acp --connect --environment-host -h --help -v --version",
	choosing:  "--resume -r --continue --session-id",
	prompting: "-i --interactive",
	branching: "-w --worktree",
	placing:   "-C",
	paths:     "--add-dir --extension-sdk-path --log-dir --plugin-dir",
}
