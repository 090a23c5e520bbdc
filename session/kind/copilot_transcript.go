package kind

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"time"

	"tiller/session/conversation"
)

// Copilot CLI appends to session-state/ID/events.jsonl, for its subagents too. One
// process holds the locks of several conversations, so they do not say which is on show.
var copilotTranscripts = &transcripts{
	home: func(getenv func(string) string) string {
		return cmp.Or(getenv("COPILOT_HOME"), underHome(getenv, ".copilot"))
	},
	find: func(home, id string) string { return cmp.Or(glob(home, "session-state/"+id+"/events.jsonl")...) },
	list: func(ctx context.Context, home string, since time.Time, inDir func(string) bool) (list []Earlier) {
		for _, e := range describeFiles(ctx, glob(home, "session-state/*/events.jsonl"), since, inDir, newCopilotParser) {
			e.ID = filepath.Base(filepath.Dir(e.Path))
			if e.Dir != "" {
				list = append(list, e)
			}
		}
		return list
	},
	open:    lineTranscripts(newCopilotParser),
	leaving: []string{"/clear", "/new", "/fork"},
}

type copilotRecord struct {
	Type      string      `json:"type"`
	ID        string      `json:"id"`
	Timestamp string      `json:"timestamp"`
	Subagent  string      `json:"agentId"`
	Data      copilotData `json:"data"`
}

type copilotData struct {
	Context struct {
		Dir string `json:"cwd"`
	} `json:"context"`
	Dir       string     `json:"cwd"`
	Title     string     `json:"title"`
	Content   string     `json:"content"`
	Source    string     `json:"source"`
	Automatic bool       `json:"isAutopilotContinuation"`
	Requests  []struct{} `json:"toolRequests"`
	Message   string     `json:"message"`
	Usage     struct {
		Model      string `json:"model"`
		Input      int64  `json:"inputTokens"` // with the cache
		CacheRead  int64  `json:"cacheReadTokens"`
		CacheWrite int64  `json:"cacheWriteTokens"`
		Output     int64  `json:"outputTokens"`
		Window     int64  `json:"maxPromptTokens"`
	} `json:"usage"`

	CallID    string                   `json:"toolCallId"`
	Tool      string                   `json:"toolName"`
	Arguments json.RawMessage          `json:"arguments"`
	Success   bool                     `json:"success"`
	Result    struct{ Content string } `json:"result"`
	Error     struct{ Message string } `json:"error"`
	Shell     struct{ ExitCode int }   `json:"shellExecution"`
}

type copilotParser struct{ alone }

func newCopilotParser() lineParser { return copilotParser{} }

func (copilotParser) parse(line []byte, out *emitter) {
	var r copilotRecord
	if !decode(line, &r) {
		return
	}
	out.at(r.Timestamp)
	out.subagent = r.Subagent
	switch d := &r.Data; r.Type {
	case "session.start", "session.resume", "session.context_changed":
		out.state(conversation.Facts{Dir: cmp.Or(d.Context.Dir, d.Dir)})
	case "session.title_changed":
		out.state(conversation.Facts{Title: d.Title})
	case "session.compaction_complete":
		if d.Success {
			out.compacted()
		}
	case "session.usage_record":
		u := d.Usage
		tokens := conversation.Tokens{Input: max(0, u.Input-u.CacheRead-u.CacheWrite), CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output}
		out.state(conversation.Facts{Window: u.Window})
		out.emit(conversation.Event{Kind: conversation.Replied, Reply: conversation.Reply{ID: r.ID, Model: u.Model, Tokens: tokens}})
	case "user.message":
		if cmp.Or(d.Source, "user") == "user" && !d.Automatic {
			out.emit(conversation.Event{Kind: conversation.Prompted, Text: d.Content})
		}
	case "assistant.message":
		out.emit(conversation.Event{Kind: conversation.Said, Text: d.Content})
		if len(d.Requests) == 0 && d.Content != "" { // its own turn_end follows every reply
			out.emit(ended(conversation.Done, ""))
		}
	case "tool.execution_start":
		out.emit(conversation.Event{Kind: conversation.Called, Call: newCall(d.CallID, d.Tool, d.Arguments)})
	case "tool.execution_complete":
		result := conversation.Result{CallID: d.CallID, Outcome: conversation.Done, Output: cmp.Or(d.Result.Content, d.Error.Message)}
		if !d.Success || d.Shell.ExitCode != 0 {
			result.Outcome = conversation.Failed
		}
		out.emit(conversation.Event{Kind: conversation.Returned, Result: result})
	case "abort":
		out.emit(ended(conversation.Interrupted, ""))
	case "session.error":
		out.emit(ended(conversation.Failed, d.Message))
	}
}
