package kind

import (
	"cmp"
	"os"

	"tiller/detect"
	"tiller/session/hooks"
)

func init() {
	register(Kind{
		Name:    "codex",
		markers: []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI", "CODEX_SANDBOX*"},
		oneShot: &oneShot{before: []string{"exec"}, piped: []string{"exec", "-"}},
		conversations: &conversations{
			id: uuidPattern, resume: []string{"resume"}, latest: []string{"resume", "--last"},
			none:     []string{"exec", "e", "review"},
			choosing: []string{"resume", "fork", "--last"},
			switches: []string{"--last", "--full-auto", "--yolo", "--search", "--oss", "--no-alt-screen", "--no-daemon", "--dangerously-bypass-approvals-and-sandbox"},
		},
		hooks: &hooks.Agent{
			Home:   func() string { return cmp.Or(os.Getenv("CODEX_HOME"), inHome(".codex")) },
			File:   "hooks.json",
			Format: hooks.Events{Names: []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "Interrupt"}},
			Note:   "Codex asks you to review new hooks when it next starts, and runs them once you trust them",
		},
		vocabulary: vocabulary{
			events: map[string]detect.StepEvent{"Interrupt": detect.StepStop},
			asking: []string{"request_user_input"},
			noise:  []string{"Chunk ID:"},
		},
	})
}
