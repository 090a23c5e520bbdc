package kind

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"tiller/session/conversation"
)

// codexRecord is a line of a rollout. A response_item is what the model sees, and an event_msg what the user does.
type codexRecord struct {
	Timestamp string       `json:"timestamp"`
	Type      string       `json:"type"`
	Payload   codexPayload `json:"payload"`
}

type codexPayload struct {
	Type         string          `json:"type"`
	ID           string          `json:"id"`
	ThreadSource string          `json:"thread_source"`
	Parent       string          `json:"parent_thread_id"`
	Dir          string          `json:"cwd"`
	Model        string          `json:"model"`
	Window       int64           `json:"model_context_window"`
	Message      string          `json:"message"`
	Answer       string          `json:"last_agent_message"`
	CallID       string          `json:"call_id"`
	Name         string          `json:"name"`
	Input        string          `json:"input"`
	Arguments    string          `json:"arguments"`
	Output       json.RawMessage `json:"output"`
	StartedAt    int64           `json:"started_at_ms"`
	Item         codexItem       `json:"item"`
	ResponseID   string          `json:"response_id"`
	Usage        codexTokens     `json:"usage"`
	Error        struct {
		Message string `json:"message"`
	} `json:"error"`
	Info struct {
		Total codexTokens `json:"total_token_usage"`
		Last  codexTokens `json:"last_token_usage"`
	} `json:"info"`
	Limits struct {
		Primary   codexLimit `json:"primary"`
		Secondary codexLimit `json:"secondary"`
	} `json:"rate_limits"`
}

type codexItem struct {
	Type    string              `json:"type"`
	Content json.RawMessage     `json:"content"`
	Text    string              `json:"text"`
	Status  string              `json:"status"`
	Output  string              `json:"aggregated_output"`
	Stdout  string              `json:"stdout"`
	Stderr  string              `json:"stderr"`
	Changes map[string]struct{} `json:"changes"`
	Thread  string              `json:"agent_thread_id"`
}

type codexTokens struct {
	Input      int64 `json:"input_tokens"` // with the cache
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (t codexTokens) neutral() conversation.Tokens {
	t.Input = max(0, t.Input-t.CacheRead-t.CacheWrite)
	return conversation.Tokens(t)
}

type codexLimit struct {
	UsedPercent float64 `json:"used_percent"`
	Minutes     int64   `json:"window_minutes"`
	ResetsAt    int64   `json:"resets_at"`
}

type codexParser struct {
	model string
	// Older versions tell texts as messages and not as items, and tokens only as a running count.
	hasItems, hasRecords bool
	count                codexTokens
	// call is the latest that has no output yet, and items are the commands and edits that it has made.
	call     string
	calledAt time.Time
	items    []codexItem
	started  []string // subagents whose rollouts are yet to be found
}

func newCodexParser() lineParser { return &codexParser{} }

func (p *codexParser) subagents(path string) map[string]string {
	found := map[string]string{}
	p.started = slices.DeleteFunc(p.started, func(id string) bool {
		rollout := cmp.Or(findRollout(filepath.Join(path, "../../../.."), id), cmp.Or(glob(filepath.Dir(path), "*-"+id+".jsonl")...))
		if rollout != "" {
			found[id] = rollout
		}
		return rollout != ""
	})
	return found
}

func (p *codexParser) parse(line []byte, out *emitter) {
	var r codexRecord
	if !decode(line, &r) {
		return
	}
	out.at(r.Timestamp)
	body := &r.Payload
	switch cmp.Or(body.Type, r.Type) {
	case "session_meta", "turn_context", "task_started":
		p.model = cmp.Or(body.Model, p.model)
		out.state(conversation.Facts{Dir: body.Dir, Window: body.Window})
	case "item_completed":
		p.item(body, out)
	case "user_message", "agent_message":
		p.message(body, out)
	case "custom_tool_call", "function_call":
		p.call, p.calledAt, p.items = body.CallID, out.now, nil
		out.emit(conversation.Event{Kind: conversation.Called, Call: codexCall(body)})
	case "custom_tool_call_output", "function_call_output":
		out.emit(conversation.Event{Kind: conversation.Returned, Result: p.result(body)})
	case "token_usage_record":
		p.hasRecords = true
		p.reply(body.ResponseID, cmp.Or(body.Model, p.model), body.Usage, out)
	case "token_count":
		p.tokenCount(&r, out)
	case "task_complete":
		if body.Error.Message != "" {
			out.emit(ended(conversation.Failed, body.Error.Message))
		} else {
			out.emit(ended(conversation.Done, body.Answer))
		}
	case "turn_aborted":
		out.emit(ended(conversation.Interrupted, ""))
	case "compacted":
		out.compacted()
	}
}

func (p *codexParser) message(body *codexPayload, out *emitter) {
	switch {
	case p.hasItems || body.Message == "":
	case body.Type == "user_message":
		out.hold(conversation.Event{Kind: conversation.Prompted, Text: body.Message})
	default:
		out.emit(conversation.Event{Kind: conversation.Said, Text: body.Message})
	}
}

func (p *codexParser) item(body *codexPayload, out *emitter) {
	const maxItems = 256 // of one script
	switch item := body.Item; item.Type {
	case "UserMessage":
		p.hasItems = true
		out.withdraw(conversation.Prompted)
		out.emit(conversation.Event{Kind: conversation.Prompted, Text: textOf(item.Content)})
	case "AgentMessage", "Plan":
		out.emit(conversation.Event{Kind: conversation.Said, Text: cmp.Or(item.Text, textOf(item.Content))})
	case "CommandExecution", "FileChange":
		// A command that was left in the background ends during some later call.
		earlier := body.StartedAt != 0 && time.UnixMilli(body.StartedAt).Before(p.calledAt.Add(-time.Second))
		if p.call != "" && !earlier && len(p.items) < maxItems {
			p.items = append(p.items, item)
		}
	case "SubAgentActivity":
		if ValidID(item.Thread) && !slices.Contains(p.started, item.Thread) && len(p.started) < maxSubagents {
			p.started = append(p.started, item.Thread)
		}
	}
}

func (p *codexParser) reply(id, model string, tokens codexTokens, out *emitter) {
	out.emit(conversation.Event{Kind: conversation.Replied, Reply: conversation.Reply{ID: id, Model: model, Tokens: tokens.neutral()}})
}

func (p *codexParser) tokenCount(r *codexRecord, out *emitter) {
	if info := r.Payload.Info; !p.hasRecords && info.Total != p.count && info.Total.Input > 0 {
		p.count = info.Total
		id, _ := json.Marshal(info) // a fork's copy has the same counts, and another time
		p.reply(string(id), p.model, info.Last, out)
	}
	var limits []conversation.Limit
	for _, l := range []codexLimit{r.Payload.Limits.Primary, r.Payload.Limits.Secondary} {
		if l.Minutes > 0 {
			limits = append(limits, conversation.Limit{Period: time.Duration(l.Minutes) * time.Minute, UsedPercent: l.UsedPercent, ResetsAt: unixOrZero(l.ResetsAt)})
		}
	}
	if limits != nil {
		out.state(conversation.Facts{Limits: limits})
	}
}

func unixOrZero(seconds int64) time.Time {
	const year9999 = 253402214400 // JSON has no later time
	if seconds <= 0 || seconds > year9999 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// scriptCall finds the tools that a script calls, each with the start of its input if that is a command or a text.
var scriptCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`tools\.(\w+)\(\s*(?:(?:\{\s*"?cmd"?\s*:\s*)?("(?:[^"\\]|\\.)*")\s*[,)}])?`)
})

// codexCall describes a call. The tool exec takes JavaScript, which mostly does no more than call one other.
func codexCall(body *codexPayload) conversation.Call {
	if body.Type == "function_call" {
		return newCall(body.CallID, body.Name, json.RawMessage(body.Arguments))
	}
	c := conversation.Call{ID: body.CallID, Tool: body.Name, Class: conversation.Other, Subject: body.Input, Input: body.Input, Key: body.Input}
	if strings.HasPrefix(body.Input, patchStart) {
		describePatch(&c, body.Input)
		return c
	}
	inner := scriptCall().FindAllStringSubmatch(body.Input, 2)
	var text string
	if len(inner) != 1 || !decode([]byte(inner[0][2]), &text) {
		return c
	}
	c.Tool, c.Key = inner[0][1], text
	if strings.HasPrefix(text, patchStart) {
		describePatch(&c, text)
	} else if classOf(c.Tool) == conversation.Command {
		c.Class, c.Subject, c.Input = conversation.Command, text, text
	}
	return c
}

// result prefers the items of a call to its output, which is wrapped for the model and says "completed" of a command that failed.
func (p *codexParser) result(body *codexPayload) conversation.Result {
	result := conversation.Result{CallID: body.CallID}
	result.Output, result.Outcome = readCodexOutput(textsOf(body.Output))
	if body.CallID != p.call {
		return result
	}
	var outputs []string
	for _, item := range p.items {
		outputs = append(outputs, cmp.Or(item.Output, item.Stdout+item.Stderr))
		switch item.Status {
		case "failed":
			result.Outcome = conversation.Failed
		case "declined":
			result.Outcome = conversation.Interrupted
		default:
			result.Files = append(result.Files, slices.Sorted(maps.Keys(item.Changes))...)
		}
	}
	if joined := strings.Join(outputs, "\n"); joined != "" && !strings.HasPrefix(result.Output, "Script error") {
		result.Output = joined
	}
	p.call, p.items = "", nil
	return result
}

func readCodexOutput(texts []string) (output string, outcome conversation.Outcome) {
	outcome = conversation.Done
	var parts []string
	for _, text := range texts {
		var chunk struct {
			Output *string `json:"output"`
			Exit   int     `json:"exit_code"`
		}
		header, rest, headed := strings.Cut(text, "Output:\n")
		failed := startsWithAny(text, "Script failed", "apply_patch verification failed")
		switch {
		case strings.HasPrefix(text, "aborted by user"):
			return text, conversation.Interrupted
		case headed && startsWithAny(header, "Script ", "Chunk ID:", "Exit code:", "Wall time:", "Command:"):
			text, failed = rest, failed || codexExit().MatchString(header)
		case decode([]byte(text), &chunk) && chunk.Output != nil:
			text, failed = *chunk.Output, chunk.Exit != 0
		}
		if failed {
			outcome = conversation.Failed
		}
		if text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n"), outcome
}

var codexExit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(Exit code:|Process exited with code) -?[1-9]`) })
