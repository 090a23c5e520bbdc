package kind

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tiller/config/plain"
	"tiller/detect"
	"tiller/session/conversation"
)

// Hook is what one run of a hook has told.
type Hook struct {
	Step    detect.Step
	Session string             // the agent's id for the conversation; see ValidID
	Answer  string             // at the end of a turn, the model's last words, whole and not cleaned
	Event   conversation.Event // with no Kind if it is no part of the conversation, and with no time
}

// vocabulary is the words that an agent adds to Claude Code's format of payload,
// which all of them follow. A payload does not say who sent it, and an agent may
// run inside another, so every kind's words hold for every payload.
type vocabulary struct {
	events   map[string]detect.StepEvent   // by name; a notification's is followed by a slash and its type
	failures []string                      // the events that tell of a failed call
	asking   []string                      // the tools that put a question to the user
	tools    map[string]conversation.Class // those that are no Other, by name
	noise    []string                      // the starts of lines that it adds to every result
}

func anyVocabulary(holds func(vocabulary) bool) bool {
	return slices.ContainsFunc(kinds, func(k *Kind) bool { return holds(k.vocabulary) })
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
	Details      json.RawMessage `json:"details"` // in a notification of a permission, the call
	Prompt       json.RawMessage `json:"prompt"`
}

// ParseHook reads the JSON that an agent gives a hook. An event that it does
// not know is no error, since agents keep adding them.
func ParseHook(payload []byte) (Hook, error) {
	var p hookPayload
	if err := json.Unmarshal(plain.TrimBOM(payload), &p); err != nil {
		return Hook{}, fmt.Errorf("a hook's payload must be a JSON object: %w", err)
	}
	if p.Event == "" {
		return Hook{}, errors.New("the hook's payload has no hook_event_name")
	}
	event := p.event()
	if event == detect.StepFailure {
		p.Message = strings.Join(slices.Concat(detect.Texts(p.Error), detect.Texts(p.ErrorDetails), []string{p.LastMessage}), " ")
	}
	call, subject := readCall(p.Input)
	h := Hook{Step: detect.NewStep(detect.FromHook, event, p.Tool, subject, p.Message), Session: p.Session}
	h.Step.Agent = p.Subagent
	switch event {
	case detect.StepStop:
		h.Answer = p.LastMessage
	case detect.StepPermission:
		p.readRequest(&h.Step)
	case detect.StepToolEnd:
		p.readResult(&h.Step, call)
	default:
	}
	h.Event = p.tell(h.Step)
	return h, nil
}

func (p *hookPayload) tell(step detect.Step) conversation.Event {
	e := conversation.Event{Subagent: p.Subagent}
	call := newCall("", p.Tool, p.Input)
	call.ID = p.Tool + "\n" + call.Key // not every agent gives one
	switch step.Event {
	case detect.StepPrompt:
		e.Text = withoutPasteTags(textOf(p.Prompt))
		if !startsWithAny(e.Text, claudeOwnTexts...) {
			e.Kind = conversation.Prompted
		}
	case detect.StepToolStart:
		e.Kind, e.Call = conversation.Called, call
	case detect.StepToolEnd:
		e.Kind, e.Result = conversation.Returned, conversation.Result{CallID: call.ID, Outcome: conversation.Done, Output: step.Message}
		if step.Failed {
			e.Result.Outcome = conversation.Failed
		}
	case detect.StepStop:
		e.Kind, e.Outcome, e.Text = conversation.Ended, conversation.Done, p.LastMessage
	case detect.StepFailure:
		e.Kind, e.Outcome, e.Text = conversation.Ended, conversation.Failed, step.Message
	default:
	}
	return e
}

func (p *hookPayload) event() detect.StepEvent {
	var event detect.StepEvent
	for _, k := range kinds {
		event = cmp.Or(event, k.vocabulary.events[p.Event], k.vocabulary.events[p.Event+"/"+p.Notification])
	}
	asks := anyVocabulary(func(v vocabulary) bool { return slices.Contains(v.asking, p.Tool) })
	switch {
	case asks && (event == detect.StepToolStart || event == detect.StepPermission):
		return detect.StepQuestion
	case event == detect.StepToolEnd && p.Interrupted:
		return detect.StepStop
	}
	return cmp.Or(event, detect.StepOther)
}

func (p *hookPayload) readResult(s *detect.Step, call string) {
	failureEvent := anyVocabulary(func(v vocabulary) bool { return slices.Contains(v.failures, p.Event) })
	s.Failed = failureEvent || len(detect.Texts(p.Error)) > 0 || reportsFailure(p.Response)
	s.Shell = p.toolNamed("bash", "shell", "exec")
	s.Edit = p.toolNamed("edit", "write", "patch", "replace") && !p.toolNamed("todo", "stdin")
	result := slices.DeleteFunc(slices.Concat(detect.Texts(p.Error), detect.Texts(p.Response)), isNoise)
	s.SetResult(p.Tool+"\n"+call, result)
}

// toolNamed goes by parts of the name, which also serves for the tools of MCP servers.
func (p *hookPayload) toolNamed(parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(p.Tool), part) })
}

func isNoise(line string) bool {
	return anyVocabulary(func(v vocabulary) bool { return startsWithAny(line, v.noise...) })
}

// readCall returns a tool's input in a fixed order, less the parts that a model rewords, and its main argument.
func readCall(input json.RawMessage) (call, subject string) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil {
		subject = strings.Join(detect.Texts(input), "\n")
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
		subject = cmp.Or(subject, strings.Join(detect.Texts(fields[key]), separator))
	}
	return call, subject
}

func reportsFailure(response json.RawMessage) bool {
	var r struct {
		Error    json.RawMessage `json:"error"`
		IsError  bool            `json:"is_error"`
		ExitCode int             `json:"exit_code"`
	}
	return json.Unmarshal(response, &r) == nil && (r.IsError || r.ExitCode != 0 || len(detect.Texts(r.Error)) > 0)
}
