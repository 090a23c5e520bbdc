package kind

import (
	"cmp"
	"os"
	"path/filepath"

	"tiller/detect"
	"tiller/session/conversation"
	"tiller/session/hooks"
)

func init() {
	register(Kind{
		Name:    "gemini",
		markers: []string{"GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH", "GEMINI_SESSION_ID"},
		oneShot: &oneShot{before: []string{"-p"}, piped: []string{}},
		conversations: &conversations{
			id: uuidPattern, resume: []string{"--resume"}, latest: []string{"--resume", "latest"}, assign: "--session-id",
			none:      []string{"-p", "--prompt"},
			choosing:  []string{"--resume", "-r", "--session-id"},
			prompting: []string{"-i", "--prompt-interactive"},
			switches:  []string{"-y", "--yolo", "-s", "--sandbox", "-d", "--debug", "--skip-trust"},
		},
		transcripts: geminiTranscripts,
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
