package kind

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"tiller/detect"
	"tiller/session/conversation"
	"tiller/session/hooks"
)

func init() {
	register(Kind{
		Name:          "gemini",
		markers:       []string{"GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH", "GEMINI_SESSION_ID"},
		oneShot:       &oneShot{before: []string{"-p"}, piped: []string{}},
		conversations: geminiConversations,
		transcripts:   geminiTranscripts,
		hooks: &hooks.Agent{
			Home:   func() string { return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), inHome("")), ".gemini") },
			File:   "settings.json",
			Format: hooks.Events{Names: []string{"SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent"}, Labelled: true},
		},
		// AfterAgent's prompt_response is no answer: it has every remark of the turn, with words repeated.
		vocabulary: vocabulary{
			events: map[string]detect.StepEvent{
				"BeforeAgent": detect.StepPrompt, "BeforeTool": detect.StepToolStart, "AfterTool": detect.StepToolEnd,
				"AfterAgent": detect.StepStop, "Notification/ToolPermission": detect.StepPermission,
			},
			tools: map[string]conversation.Class{
				"run_shell_command": conversation.Command, "replace": conversation.Edit, "write_file": conversation.Edit,
				"invoke_agent": conversation.Delegate,
			},
			asking: []string{"ask_user"},
			noise:  []string{"Process Group PGID:"},
		},
	})
}

var geminiConversations = &conversations{
	grammar: grammar{
		verbs: "mcp extensions extension skills skill hooks hook gemma models",
		switches: `--accept-raw-output-risk --acp -d --debug --experimental-acp -h --help -l --list-extensions --list-models --list-sessions
			--raw-output -s --sandbox --screen-reader --skip-trust -v --version -y --yolo`,
		// Its lists take one word each time that they are given.
		valued: `--admin-policy --allowed-mcp-server-names --allowed-tools --approval-mode --delete-session -e --extensions
			--include-directories -i --prompt-interactive -m --model -o --output-format -p --prompt --policy --session-file --session-id`,
		optional:   "-r --resume -w --worktree",
		spelledOut: true,
	},
	id: uuidPattern, resume: []string{"--resume"}, assign: "--session-id",
	fork: func(t Transcript) []string { return []string{"--session-file", t.Path} },
	blank: func(screen string) bool {
		history := regexp.MustCompile(`(?m)^ ?(?:✦|>) \S`) // the composer has more spaces after its mark
		return strings.Contains(screen, "Type your message") && !history.MatchString(screen)
	},
	tasks:     "-p --prompt",
	none:      "--acp --experimental-acp --delete-session -h --help -l --list-extensions --list-models --list-sessions -v --version",
	choosing:  "--resume -r --session-id --session-file",
	forking:   "--session-file",
	prompting: "-i --prompt-interactive --promptInteractive",
	branching: "-w --worktree",
	paths:     "--admin-policy --include-directories --policy --session-file",
	tiedToDir: true,
}
