package kind

import "tiller/session/conversation"

func init() {
	register(Kind{
		Name: "qwen",
		markers: []string{
			"QWEN_CODE", "QWEN_CODE_AGENT_ID", "QWEN_CODE_CLI", "QWEN_CODE_LAUNCHER_PID", "QWEN_CODE_MESSAGING_*", "QWEN_CODE_NO_RELAUNCH",
			"QWEN_CODE_PRIVATE_*", "QWEN_CODE_PROJECT_DIR", "QWEN_CODE_PROMPT_ID", "QWEN_CODE_SESSION_ID",
		},
		oneShot:       &oneShot{before: []string{"-p"}, piped: []string{}},
		conversations: qwenConversations,
		transcripts:   qwenTranscripts,
		vocabulary: vocabulary{
			tools: map[string]conversation.Class{
				"run_shell_command": conversation.Command, "edit": conversation.Edit, "write_file": conversation.Edit, "agent": conversation.Delegate,
			},
			asking: []string{"ask_user_question"},
			noise:  []string{"Process Group PGID:"},
		},
	})
}

var qwenConversations = &conversations{
	grammar: grammar{
		verbs: "auth board channel extensions hooks mcp review sandbox serve sessions update",
		switches: `--acp --bare --chat-recording -c --continue -d --debug --experimental-lsp --fork-session -h --help
			--include-partial-messages --insecure -l --list-extensions --openai-logging --restore-ask-user-question --safe-mode -s --sandbox
			--screen-reader --telemetry --telemetry-log-prompts -v --version -y --yolo`,
		valued: `--append-system-prompt --approval-mode --auth-type --channel -i --prompt-interactive --input-file --input-format --json-fd
			--json-file --json-schema --max-session-turns --max-subagent-depth --max-tool-calls --max-wall-time --mcp-config -m --model
			--openai-api-key --openai-base-url --openai-logging-dir -o --output-format --output-style -p --prompt --proxy --sandbox-image
			--session-id --system-prompt --telemetry-otlp-endpoint --telemetry-otlp-protocol --telemetry-outfile --telemetry-target`,
		optional: "-r --resume --worktree",
		lists: `--add-dir --allowed-mcp-server-names --allowed-tools --core-tools --disabled-slash-commands --exclude-tools -e --extensions
			--fallback-model --include-directories`,
		spelledOut: true,
	},
	id: uuidPattern, resume: []string{"--resume"}, assign: "--session-id",
	fork:       func(t Transcript) []string { return []string{"--resume", t.ID, "--fork-session"} },
	tasks:      "-p --prompt",
	none:       "--acp -h --help -l --list-extensions -v --version",
	choosing:   "--resume -r --continue -c --session-id --fork-session",
	forking:    "--fork-session",
	prompting:  "-i --prompt-interactive",
	branching:  "--worktree",
	paths:      "--add-dir --include-directories --input-file --json-file --mcp-config",
	bareIsTask: true,
	tiedToDir:  true,
}
