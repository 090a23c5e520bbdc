package kind

import (
	"cmp"
	"os"
	"slices"

	"tiller/detect"
	"tiller/session/conversation"
	"tiller/session/hooks"
)

func init() {
	register(Kind{
		Name:    "codex",
		markers: []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI", "CODEX_SANDBOX*"},
		daemon:  isCodexDaemon,
		oneShot: &oneShot{before: []string{"exec"}, piped: []string{"exec", "-"}},
		conversations: &conversations{
			id: uuidPattern, resume: []string{"resume"}, latest: []string{"resume", "--last"},
			none:     []string{"exec", "e", "review"},
			choosing: []string{"resume", "fork", "--last"},
			forking:  []string{"fork"},
			switches: []string{"--last", "--full-auto", "--yolo", "--search", "--oss", "--no-alt-screen", "--no-daemon", "--dangerously-bypass-approvals-and-sandbox"},
		},
		transcripts: codexTranscripts,
		hooks: &hooks.Agent{
			Home:   func() string { return cmp.Or(os.Getenv("CODEX_HOME"), inHome(".codex")) },
			File:   "hooks.json",
			Format: hooks.Events{Names: []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "Interrupt"}},
			Note:   "Codex asks you to review new hooks when it next starts, and runs them once you trust them",
		},
		vocabulary: vocabulary{
			events: map[string]detect.StepEvent{"Interrupt": detect.StepStop},
			tools: map[string]conversation.Class{
				"exec_command": conversation.Command, "shell": conversation.Command, "shell_command": conversation.Command,
				"apply_patch": conversation.Edit, "spawn_agent": conversation.Delegate, "wait_agent": conversation.Delegate,
			},
			asking: []string{"request_user_input"},
			noise:  []string{"Chunk ID:"},
		},
	})
}

// isCodexDaemon knows the server and its updater. Any other app-server is some program's own.
func isCodexDaemon(args []string) bool {
	return startsWith(args, "app-server", "daemon") || startsWith(args, "app-server") && slices.Contains(args, "--managed-daemon")
}
