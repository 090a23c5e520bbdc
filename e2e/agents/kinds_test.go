package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"tiller/e2e/internal/mockmodel"
	"tiller/e2e/internal/rig"
)

// kind is all that the tests know of one agent.
type kind struct {
	name string // of its command and its profile
	npm  npmPackage
	// asking and trusting are the flags with which it asks before it runs a command, and does not.
	asking, trusting []string
	// configure points it at a model, gets it past its first-run dialogs, and returns its variables.
	configure func(r *rig.Rig, url string) (env []string)
	// shell and ask are its tools for running a command, and for a question with two options. An agent with no ask never asks leave either.
	shell func(command, why string) *mockmodel.Call
	ask   func(question, a, b string) *mockmodel.Call
	// trustedShell replaces shell under the trusting flags, if the two differ.
	trustedShell func(command string) *mockmodel.Call
}

const dummyKey = "dummy-key-for-the-mock-model"

var (
	// hooked are the agents for which tiller has hooks.
	hooked = []*kind{claude, codex, gemini, opencode}
	kinds  = append(slices.Clone(hooked), pi, qwen, copilot)
)

func packages() []npmPackage {
	list := []npmPackage{opencodeLibrary}
	for _, k := range kinds {
		list = append(list, k.npm)
	}
	return list
}

// call fills each %s of a tool's input with a text, as a JSON string.
func call(tool, input string, texts ...string) *mockmodel.Call {
	var quoted []any
	for _, text := range texts {
		quoted = append(quoted, mockmodel.Quote(text))
	}
	return &mockmodel.Call{Tool: tool, Input: fmt.Sprintf(input, quoted...)}
}

// asker makes the question tool, which differs between agents only in its name and a member.
func asker(tool, member string) func(question, a, b string) *mockmodel.Call {
	return func(question, a, b string) *mockmodel.Call {
		return call(tool, `{"questions":[{`+member+`,"header":"Choice","question":%s,`+
			`"options":[{"label":%s,"description":"The first."},{"label":%s,"description":"The second."}]}]}`, question, a, b)
	}
}

var claude = &kind{
	name: "claude", npm: npmPackage{"@anthropic-ai/claude-code", "2.1.358"},
	asking:   []string{"--permission-mode", "manual"},
	trusting: []string{"--permission-mode", "acceptEdits", "--allowedTools=Bash"},
	configure: func(r *rig.Rig, url string) []string {
		r.Write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding":true,"theme":"dark","customApiKeyResponses":{"approved":[%q]},
			"projects":{%q:{"hasTrustDialogAccepted":true}}}`, dummyKey[len(dummyKey)-20:], r.Path(project)))
		return []string{
			"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=" + dummyKey, "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1",
			"DISABLE_ERROR_REPORTING=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		}
	},
	shell: func(command, why string) *mockmodel.Call {
		return call("Bash", `{"command":%s,"description":%s}`, command, why)
	},
	ask: asker("AskUserQuestion", `"multiSelect":false`),
}

var codex = &kind{
	name: "codex", npm: npmPackage{"@openai/codex", "0.177.3"},
	asking:   []string{"--no-daemon", "-s", "read-only", "-a", "on-request"},
	trusting: []string{"--no-daemon", "-s", "danger-full-access", "-a", "never"},
	configure: func(r *rig.Rig, url string) []string {
		r.Write(".codex/config.toml", fmt.Sprintf(`model_provider = "mock"
			check_for_update_on_startup = false
			analytics.enabled = false
			feedback.enabled = false
			[model_providers.mock]
			name = "Mock"
			base_url = "%s/v1"
			env_key = "MOCK_API_KEY"
			wire_api = "responses"
			[projects.%q]
			trust_level = "trusted"
			`, url, r.Path(project)))
		return []string{"MOCK_API_KEY=" + dummyKey}
	},
	shell: func(command, why string) *mockmodel.Call {
		return call("exec", `text(await tools.exec_command({cmd: %s, sandbox_permissions: "require_escalated", justification: %s}))`, command, why)
	},
	trustedShell: func(command string) *mockmodel.Call {
		return call("exec", `text(await tools.exec_command({cmd: %s}))`, command)
	},
	ask: asker("request_user_input", `"id":"choice"`),
}

var gemini = &kind{
	name: "gemini", npm: npmPackage{"@google/gemini-cli", "0.72.0"},
	asking:   []string{"-m", "gemini-2.5-pro"},
	trusting: []string{"-m", "gemini-2.5-pro", "--approval-mode", "yolo"},
	configure: func(r *rig.Rig, url string) []string {
		r.Write(".gemini/settings.json", `{
			"security": {"auth": {"selectedType": "gemini-api-key"}},
			"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}}`)
		r.Write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, r.Path(project)))
		return []string{"GEMINI_API_KEY=" + dummyKey, "GOOGLE_GEMINI_BASE_URL=" + url}
	},
	shell: func(command, why string) *mockmodel.Call {
		return call("run_shell_command", `{"command":%s,"description":%s}`, command, why)
	},
	ask: asker("ask_user", `"type":"choice"`),
}

// opencodeLibrary is what OpenCode would download once it has a plugin.
var opencodeLibrary = npmPackage{"@opencode-ai/plugin", "1.19.3"}

var opencode = &kind{
	name: "opencode", npm: npmPackage{"opencode-ai", "1.19.5"},
	asking: []string{"--agent", "careful"},
	configure: func(r *rig.Rig, url string) []string {
		r.Write(".config/opencode/opencode.json", fmt.Sprintf(`{
			"provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": %q}, "models": {"large": {}}}},
			"agent": {"careful": {"mode": "primary", "permission": {"bash": "ask", "edit": "ask", "question": "allow"}}},
			"model": "mock/large", "autoupdate": false, "share": "disabled"}`, url, dummyKey))
		for _, name := range []string{"package.json", "package-lock.json"} {
			text, err := os.ReadFile(filepath.Join(opencodeLibrary.folder(), name))
			must(r, err)
			r.Write(".config/opencode/"+name, string(text))
		}
		must(r, os.Symlink(filepath.Join(opencodeLibrary.folder(), "node_modules"), r.Path(".config/opencode/node_modules")))
		return []string{
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		}
	},
	shell: func(command, why string) *mockmodel.Call {
		return call("bash", `{"command":%s,"description":%s}`, command, why)
	},
	ask: asker("question", `"multiple":false`),
}

var pi = &kind{
	name: "pi", npm: npmPackage{"@earendil-works/pi-coding-agent", "1.11.0"},
	configure: func(r *rig.Rig, url string) []string {
		r.Write(".pi/agent/models.json", fmt.Sprintf(
			`{"providers": {"mock": {"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": %q, "models": [{"id": "large"}]}}}`, url, dummyKey))
		r.Write(".pi/agent/settings.json", `{"defaultProvider": "mock", "defaultModel": "large", "enableInstallTelemetry": false}`)
		return []string{"PI_OFFLINE=1", "PI_TELEMETRY=0", "PI_SKIP_VERSION_CHECK=1"}
	},
	shell: func(command, _ string) *mockmodel.Call { return call("bash", `{"command":%s}`, command) },
}

var qwen = &kind{
	name: "qwen", npm: npmPackage{"@qwen-code/qwen-code", "0.24.4"},
	asking:   []string{"--approval-mode", "default"},
	trusting: []string{"--approval-mode", "yolo"},
	configure: func(r *rig.Rig, url string) []string {
		// Its suggestions and its memory ask the model with all its tools, and would take the script's steps.
		r.Write(".qwen/settings.json", `{
			"security": {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": true}},
			"ui": {"enableFollowupSuggestions": false}, "memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false},
			"general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}}`)
		r.Write(".qwen/trustedFolders.json", fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, r.Path(project)))
		return []string{"OPENAI_API_KEY=" + dummyKey, "OPENAI_BASE_URL=" + url + "/v1", "OPENAI_MODEL=large"}
	},
	shell: gemini.shell,
	ask:   asker("ask_user_question", `"multiSelect":false`),
}

var copilot = &kind{
	name: "copilot", npm: npmPackage{"@github/copilot", "1.0.102"},
	trusting: []string{"--allow-all"},
	configure: func(r *rig.Rig, url string) []string {
		r.Write(".copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q]}`, r.Path(project)))
		return []string{"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_MODEL=large"}
	},
	shell: opencode.shell,
	ask: func(question, a, b string) *mockmodel.Call {
		return call("ask_user", `{"message":%s,"requestedSchema":{"properties":{"choice":{"type":"string","title":"Choice","enum":[%s,%s]}}}}`, question, a, b)
	},
}
