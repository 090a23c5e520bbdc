package kind

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tiller/config"
	"tiller/detect"
	"tiller/session/conversation"
	"tiller/session/hooks"
)

func init() {
	register(Kind{
		Name: "claude",
		// CLAUDE_CODE_CHILD_SESSION turns off its transcripts.
		markers: []string{
			"CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_MESSAGING_*",
			"CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT", "CLAUDE_ENV_FILE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR",
		},
		daemon:        isClaudeDaemon,
		oneShot:       &oneShot{before: []string{"-p"}, piped: []string{"-p"}},
		conversations: claudeConversations,
		transcripts:   claudeTranscripts,
		hooks: &hooks.Agent{
			Home: func() string { return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), inHome(".claude")) },
			File: "settings.json", Format: claudeEvents, AtLaunch: true,
		},
		vocabulary: vocabulary{
			events: map[string]detect.StepEvent{
				"SessionStart": detect.StepSession, "SessionEnd": detect.StepSession, "UserPromptSubmit": detect.StepPrompt,
				"PreToolUse": detect.StepToolStart, "PermissionRequest": detect.StepPermission,
				"PostToolUse": detect.StepToolEnd, "PostToolUseFailure": detect.StepToolEnd,
				"Stop": detect.StepStop, "StopFailure": detect.StepFailure,
				"Notification/permission_prompt": detect.StepPermission, "Notification/elicitation_dialog": detect.StepQuestion,
				"Notification/idle_prompt": detect.StepStop,
			},
			tools: map[string]conversation.Class{
				"Bash": conversation.Command, "PowerShell": conversation.Command, "ExitPlanMode": conversation.Plan,
				"Edit": conversation.Edit, "MultiEdit": conversation.Edit, "Write": conversation.Edit, "NotebookEdit": conversation.Edit,
				"Agent": conversation.Delegate, "Task": conversation.Delegate,
			},
			failures: []string{"PostToolUseFailure"},
			asking:   []string{"AskUserQuestion"},
		},
		launch: launchClaude,
	})
}

var claudeConversations = &conversations{
	grammar: grammar{
		verbs: claudeVerbs,
		switches: `--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bg --background --bare --brief --chrome
			-c --continue --dangerously-skip-permissions --desktop --disable-slash-commands --exclude-dynamic-system-prompt-sections
			--fork-session --forward-subagent-text -h --help --ide --include-hook-events --include-partial-messages -p --print
			--replay-user-messages --restricted --safe-mode --strict-mcp-config --tmux --verbose -v --version`,
		valued: `--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --debug-file --effort --environment
			--fallback-model --input-format --json-schema --max-budget-usd --max-turns --model -n --name --output-format --permission-mode
			--permission-prompts --permission-prompt-tool --plugin-dir --plugin-url --remote-control-session-name-prefix --session-id
			--setting-sources --settings --system-prompt --system-prompt-file --system-prompt-snapshot --teammate-mode`,
		optional: "--cloud -d --debug --from-pr --prompt-suggestions --remote-control -r --resume --teleport -w --worktree",
		lists:    "--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config --tools",
	},
	id: uuidPattern, resume: []string{"--resume"}, assign: "--session-id",
	fork:      func(t Transcript) []string { return []string{"--resume", t.ID, "--fork-session"} },
	tasks:     "-p --print --bg --background --cloud --environment ultrareview",
	none:      "-h --help -v --version --desktop",
	choosing:  "--resume -r --continue -c --session-id --fork-session --from-pr --teleport",
	forking:   "--fork-session",
	branching: "-w --worktree --tmux",
	paths:     "--add-dir --agents --append-system-prompt-file --mcp-config --plugin-dir --settings --system-prompt-file",
}

const claudeSettings = "--settings"

var claudeEvents = hooks.Events{Names: []string{
	"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure",
	"Notification", "Stop", "StopFailure",
}}

// claudeVerbs start no conversation, and some must be the first argument.
const claudeVerbs = `accept-program agents attach auth auto-mode config doctor gateway import install kill logs mcp
	plugin plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade`

// anchoredRule finds rules whose paths may count from the settings file's own
// folder. In a copy elsewhere they would guard other files.
const anchoredRule = `"(Read|\w*Edit|Write|Glob|Grep)\(/[^/]|"(allow|deny)(Read|Write)"`

// launchClaude adds the hooks and the status line to --settings. A value that it cannot make sense
// of is left for Claude Code to complain of.
func launchClaude(c command, site Site) []string {
	if len(c.args) > 0 && slices.Contains(strings.Fields(claudeVerbs), c.args[0]) {
		return c.args
	}
	// With these it shows no status line, or would not read the settings in which we look for the user's own.
	site.StatusLine = site.StatusLine && !c.has([]string{"-p", "--print", "--bare", "--safe-mode", "--restricted", "--setting-sources"})
	merge := func(value string) string {
		if strings.HasPrefix(strings.TrimSpace(value), "{") {
			return cmp.Or(withClaudeHooks([]byte(value), site), value)
		}
		if c.elsewhere {
			return value // we might read another file than it would, or it could not read our copy
		}
		return cmp.Or(copyClaudeSettings(value, site), value)
	}
	args, given := slices.Clone(c.args), false
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		option, value, joined := strings.Cut(args[i], "=")
		if option != claudeSettings {
			continue
		}
		given = true
		if joined {
			args[i] = option + "=" + merge(value)
		} else if i+1 < len(args) {
			i++
			args[i] = merge(args[i])
		}
	}
	if given {
		return args
	}
	return slices.Insert(args, 0, claudeSettings, merge("{}"))
}

// copyClaudeSettings returns the path of a copy of a settings file that has the hooks, or "".
func copyClaudeSettings(path string, site Site) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(site.Dir, path)
	}
	data, readErr := hooks.ReadRegular(path)
	text, decodeErr := config.DecodeText(data)
	merged := []byte(withClaudeHooks([]byte(text), site))
	if cmp.Or(readErr, decodeErr) != nil || len(merged) == 0 || regexp.MustCompile(anchoredRule).MatchString(text) {
		return ""
	}
	// Named by its contents, so that a thousand launches leave one file.
	path = filepath.Join(site.Private, fmt.Sprintf("claude-%.8x.json", sha256.Sum256(merged)))
	if hooks.Replace(path, merged) != nil {
		return ""
	}
	return path
}

// withClaudeHooks returns "" for settings that are not plain JSON of the right shape.
func withClaudeHooks(settings []byte, site Site) string {
	var compact bytes.Buffer
	merged, err := claudeEvents.With(settings)
	if err != nil || !json.Valid(settings) || json.Compact(&compact, merged) != nil {
		return ""
	}
	if site.StatusLine {
		return withStatusLine(compact.String())
	}
	return compact.String()
}

// isClaudeDaemon also knows the host of a background session, which can outlive the daemon.
func isClaudeDaemon(args []string) bool {
	return startsWith(args, "daemon") || startsWith(args, "bg-pty-host") || startsWith(args, "--bg-pty-host")
}
