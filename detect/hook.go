package detect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tiller/detect/internal/line"
)

const (
	// maxSubject is the most runes of a command that a Hook carries.
	maxSubject = 4096
	// maskedLines is how many lines at each end of a result are masked, so that a hook stays quick.
	maskedLines = 500
	// maxExcerpt is the most runes of a failure that are kept to classify it.
	maxExcerpt = 1500
)

// HookEvent is the moment in an agent's turn at which a hook ran.
type HookEvent string

// The events. Each agent has its own names for them.
const (
	HookSession    HookEvent = "session"
	HookPrompt     HookEvent = "prompt"
	HookToolStart  HookEvent = "tool_start"
	HookToolEnd    HookEvent = "tool_end"
	HookPermission HookEvent = "permission"
	HookQuestion   HookEvent = "question"
	HookStop       HookEvent = "stop"
	HookFailure    HookEvent = "failure" // the turn ended on an API error
	HookOther      HookEvent = "other"
)

// Hook is a hook's payload, reduced to a few kilobytes at most. It survives a trip through JSON.
type Hook struct {
	Event   HookEvent `json:"event"`
	Session string    `json:"session,omitempty"` // the agent's id for the conversation
	Tool    string    `json:"tool,omitempty"`
	Subject string    `json:"subject,omitempty"` // the command, file or pattern
	Step    string    `json:"step,omitempty"`    // a digest of the call and its result
	Edit    bool      `json:"edit,omitempty"`
	Failed  bool      `json:"failed,omitempty"`
	Message string    `json:"message,omitempty"` // a notification, or the ends of a result
}

type hookPayload struct {
	Event        string          `json:"hook_event_name"`
	Session      string          `json:"session_id"`
	Subagent     string          `json:"agent_id"`
	Tool         string          `json:"tool_name"`
	Input        json.RawMessage `json:"tool_input"`
	Response     json.RawMessage `json:"tool_response"`
	Error        json.RawMessage `json:"error"`
	ErrorDetails json.RawMessage `json:"error_details"`
	LastMessage  string          `json:"last_assistant_message"`
	Interrupted  bool            `json:"is_interrupt"`
	Notification string          `json:"notification_type"`
	Message      string          `json:"message"`
}

// ParseHook reads the JSON that Claude Code, Codex or Gemini CLI gives a hook.
// An event that it does not know is no error, since agents keep adding them.
func ParseHook(payload []byte) (Hook, error) {
	var p hookPayload
	if err := json.Unmarshal(bytes.TrimPrefix(payload, []byte("\ufeff")), &p); err != nil {
		return Hook{}, fmt.Errorf("a hook's payload must be a JSON object: %w", err)
	}
	if p.Event == "" {
		return Hook{}, errors.New("the hook's payload has no hook_event_name")
	}
	h := Hook{Event: p.event(), Session: line.Clean(p.Session, maxQuote), Tool: line.Clean(p.Tool, maxQuote), Message: line.Clean(p.Message, maxQuestion)}
	call, subject := readCall(p.Input)
	if h.Subject = line.Printable(subject); len([]rune(h.Subject)) > maxSubject {
		h.Subject = string([]rune(h.Subject)[:maxSubject]) + "…"
	}
	switch h.Event {
	case HookFailure:
		h.Message = line.Clean(strings.Join(slices.Concat(texts(p.Error), texts(p.ErrorDetails), []string{p.LastMessage}), " "), maxQuestion)
	case HookToolEnd:
		result := slices.Concat(texts(p.Error), texts(p.Response))
		h.Failed = p.Event == "PostToolUseFailure" || len(texts(p.Error)) > 0 || reportsFailure(p.Response)
		// Five subagents that each begin with the same call are not looping.
		h.Step = digest(p.Subagent+"\n"+p.Tool+"\n"+call, result)
		h.Edit = !h.Failed && containsAny(strings.ToLower(p.Tool), "edit", "write", "patch", "replace") && !containsAny(strings.ToLower(p.Tool), "todo", "stdin")
		h.Message = excerpt(strings.Join(result, "\n"))
	}
	return h, nil
}

func (p *hookPayload) event() HookEvent {
	asks := slices.Contains([]string{"AskUserQuestion", "request_user_input", "ask_user", "question"}, p.Tool)
	switch p.Event {
	case "SessionStart", "SessionEnd":
		return HookSession
	case "UserPromptSubmit", "BeforeAgent":
		return HookPrompt
	case "PreToolUse", "BeforeTool", "PermissionRequest":
		if asks {
			return HookQuestion
		} else if p.Event == "PermissionRequest" {
			return HookPermission
		}
		return HookToolStart
	case "PostToolUse", "PostToolUseFailure", "AfterTool":
		if p.Interrupted {
			return HookStop
		}
		return HookToolEnd
	case "Stop", "AfterAgent", "Interrupt":
		return HookStop
	case "StopFailure":
		return HookFailure
	case "Notification":
		switch p.Notification {
		case "permission_prompt", "ToolPermission":
			return HookPermission
		case "elicitation_dialog":
			return HookQuestion
		case "idle_prompt":
			return HookStop
		}
	}
	return HookOther
}

// digest is equal for two calls that did the same and got the same.
func digest(call string, result []string) string {
	var b strings.Builder
	b.WriteString(call)
	for i, text := range result {
		switch {
		case strings.HasPrefix(text, "Chunk ID:"), strings.HasPrefix(text, "Process Group PGID:"):
			continue // Codex and Gemini CLI add these to each result
		case min(i, len(result)-i) < maskedLines:
			text = line.Template(text)
		}
		b.WriteString("\n" + text)
	}
	return strconv.FormatUint(line.Hash(b.String()), 36)
}

// readCall returns a tool's input in a fixed order, less the parts that a model rewords, and its main argument.
func readCall(input json.RawMessage) (call, subject string) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil {
		subject = strings.Join(texts(input), "\n")
		return subject, subject
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains([]string{"description", "justification", "explanation", "instruction", "timeout", "timeout_ms", "yield_time_ms"}, key) {
			call += key + "=" + string(fields[key]) + "\n"
		}
	}
	for _, key := range []string{"command", "cmd", "file_path", "filePath", "pattern", "query", "url", "path"} {
		separator := "\n"
		if bytes.HasPrefix(fields[key], []byte("[")) {
			separator = " "
		}
		subject = cmp.Or(subject, strings.Join(texts(fields[key]), separator))
	}
	return call, subject
}

// texts returns the lines of all strings in a JSON value. Its numbers are mostly timings, and are left out.
func texts(value json.RawMessage) []string {
	var lines []string
	var walk func(v any)
	walk = func(v any) {
		switch v := v.(type) {
		case string:
			if v != "" {
				lines = append(lines, strings.Split(strings.TrimRight(v, "\n"), "\n")...)
			}
		case []any:
			for _, item := range v {
				walk(item)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				walk(v[key])
			}
		}
	}
	var v any
	if json.Unmarshal(value, &v) == nil {
		walk(v)
	}
	return lines
}

func reportsFailure(response json.RawMessage) bool {
	var r struct {
		Error    json.RawMessage `json:"error"`
		IsError  bool            `json:"is_error"`
		ExitCode int             `json:"exit_code"`
	}
	return json.Unmarshal(response, &r) == nil && (r.IsError || r.ExitCode != 0 || len(texts(r.Error)) > 0)
}

func excerpt(text string) string {
	if runes := []rune(text); len(runes) > maxExcerpt {
		text = string(runes[:maxExcerpt/2]) + "\n" + string(runes[len(runes)-maxExcerpt/2:])
	}
	return line.Printable(text)
}

func containsAny(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(s, w) })
}
