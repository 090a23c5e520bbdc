package kind

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"tiller/detect"
	"tiller/session/conversation"
	"tiller/session/hooks"
)

func init() {
	register(Kind{
		Name:          "codex",
		markers:       []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI", "CODEX_SANDBOX*"},
		daemon:        isCodexDaemon,
		oneShot:       &oneShot{before: []string{"exec"}, piped: []string{"exec", "-"}},
		conversations: codexConversations,
		transcripts:   codexTranscripts,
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
		launch: launchCodex,
	})
}

var codexConversations = &conversations{
	grammar: grammar{
		verbs: codexVerbs + " resume fork",
		switches: `--all --approve-for-me --cloud --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --full-auto
			-h --help --include-non-interactive --last --oss --search --strict-config -V --version --worktree --yolo`,
		valued: `-a --ask-for-approval --add-dir -c --config -C --cd --disable --enable --env --local-provider -m --model -p --profile
			--remote --remote-auth-token-env -s --sandbox`,
		lists: "-i --image",
	},
	id: uuidPattern, resume: []string{"resume"},
	fork:      func(t Transcript) []string { return []string{"fork", t.ID} },
	tasks:     "exec e review queue",
	none:      "-h --help -V --version",
	choosing:  "resume fork --last --all --include-non-interactive",
	forking:   "fork",
	prompting: "-i --image",
	branching: "--worktree",
	placing:   "-C --cd",
	paths:     "--add-dir",
}

const noDaemon = "--no-daemon"

// codexVerbs open no conversation in the terminal, and most of them reject noDaemon.
const codexVerbs = `a agents app app-server apply archive cloud completion debug delete doctor e exec exec-server execpolicy features help login
	logout mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue remote-control review sandbox unarchive update`

// launchCodex keeps it out of the shared daemon, where nothing tells which conversation is which terminal's.
func launchCodex(c command, site Site) []string {
	options := c.args
	if end := slices.Index(options, "--"); end >= 0 {
		options = options[:end]
	}
	for i, arg := range options {
		isValue := i > 0 && (codexConversations.valued + " " + codexConversations.lists).has(options[i-1])
		isVerb := !isValue && slices.Contains(strings.Fields(codexVerbs), arg)
		if isVerb || slices.Contains([]string{noDaemon, "--remote", "--cloud"}, optionName(arg)) {
			return c.args
		}
	}
	if !site.NoDaemon {
		return c.args
	}
	return slices.Concat([]string{noDaemon}, c.args)
}

// RejectsLaunch reports whether an agent's last screen says that it is too old for an option which Launch has added to argv.
func RejectsLaunch(argv []string, screen string) bool {
	return !slices.Contains(argv, noDaemon) && strings.Contains(screen, "unexpected argument '"+noDaemon+"'")
}

// isCodexDaemon knows the server and its updater. Any other app-server is some program's own.
func isCodexDaemon(args []string) bool {
	return startsWith(args, "app-server", "daemon") || startsWith(args, "app-server") && slices.Contains(args, "--managed-daemon")
}
