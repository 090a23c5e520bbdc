package kind

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"tiller/session/conversation"
)

// Qwen Code appends to projects/DIR/chats/ID.jsonl. No record ends a turn, or tells that one was interrupted.
var qwenTranscripts = &transcripts{
	home: func(getenv func(string) string) string {
		return cmp.Or(getenv("QWEN_RUNTIME_DIR"), getenv("QWEN_HOME"), underHome(getenv, ".qwen"))
	},
	link: linkByPIDFile,
	find: func(home, id string) string { return cmp.Or(glob(home, "projects/*/chats/"+id+".jsonl")...) },
	list: func(ctx context.Context, home string, since time.Time, inDir func(string) bool) (list []Earlier) {
		for _, e := range describeFiles(ctx, glob(home, "projects/*/chats/*.jsonl"), since, inDir, newQwenParser) {
			e.ID = strings.TrimSuffix(filepath.Base(e.Path), ".jsonl")
			if e.Dir != "" {
				list = append(list, e)
			}
		}
		return list
	},
	open:    lineTranscripts(newQwenParser),
	leaving: []string{"/clear", "/new", "/reset"},
}

type qwenRecord struct {
	ID         string `json:"uuid"`
	Type       string `json:"type"`
	Subtype    string `json:"subtype"`
	Provenance string `json:"provenance"`
	Timestamp  string `json:"timestamp"`
	Dir        string `json:"cwd"`
	Model      string `json:"model"`
	Message    struct {
		Parts json.RawMessage `json:"parts"`
	} `json:"message"`
	Usage struct {
		Input  int64 `json:"promptTokenCount"`
		Cached int64 `json:"cachedContentTokenCount"`
		Total  int64 `json:"totalTokenCount"`
	} `json:"usageMetadata"`
	Window int64 `json:"contextWindowSize"`
	Result struct {
		Status string `json:"status"`
	} `json:"toolCallResult"`
	Payload struct {
		Title string `json:"customTitle"`
		Event struct {
			Name   string `json:"event.name"`
			Prompt string `json:"prompt_id"`
			Error  string `json:"error_message"`
		} `json:"uiEvent"`
	} `json:"systemPayload"`
}

type qwenPart struct {
	Call *struct {
		ID, Name string
		Args     json.RawMessage
	} `json:"functionCall"`
	Result *struct {
		ID       string
		Response struct{ Output, Error string }
	} `json:"functionResponse"`
}

// qwenOwnRequest is in the id of each request of the conversation itself, and not of those made beside it.
const qwenOwnRequest = "########"

type qwenParser struct {
	alone
	dir string
}

func newQwenParser() lineParser { return &qwenParser{} }

func (p *qwenParser) parse(line []byte, out *emitter) {
	var r qwenRecord
	if !decode(line, &r) {
		return
	}
	out.at(r.Timestamp)
	if r.Dir != "" && r.Dir != p.dir {
		p.dir = r.Dir
		out.state(conversation.Facts{Dir: r.Dir})
	}
	var parts []qwenPart
	decode(r.Message.Parts, &parts)
	switch event := r.Payload.Event; {
	case r.Type == "user" && (r.Provenance == "real_user" || r.Provenance == "" && r.Subtype == ""):
		out.emit(conversation.Event{Kind: conversation.Prompted, Text: textOf(r.Message.Parts)})
	case r.Type == "assistant":
		r.tellReply(parts, out)
	case r.Type == "tool_result":
		r.tellResults(parts, out)
	case r.Subtype == "chat_compression":
		out.compacted()
	case r.Subtype == "custom_title":
		out.state(conversation.Facts{Title: r.Payload.Title})
	case event.Name == "qwen-code.api_error" && strings.Contains(event.Prompt, qwenOwnRequest):
		out.emit(ended(conversation.Failed, event.Error)) // a retry that succeeds takes the turn up again
	}
}

func (r *qwenRecord) tellReply(parts []qwenPart, out *emitter) {
	if r.Window > 0 {
		out.state(conversation.Facts{Window: r.Window})
	}
	if u := r.Usage; u.Input > 0 {
		// Providers differ in whether their count of the output has the thoughts. The total always does.
		tokens := conversation.Tokens{Input: max(0, u.Input-u.Cached), CacheRead: u.Cached, Output: max(0, u.Total-u.Input)}
		out.emit(conversation.Event{Kind: conversation.Replied, Reply: conversation.Reply{ID: r.ID, Model: r.Model, Tokens: tokens}})
	}
	out.emit(conversation.Event{Kind: conversation.Said, Text: textOf(r.Message.Parts)})
	calls := false
	for _, part := range parts {
		if call := part.Call; call != nil {
			calls = true
			out.emit(conversation.Event{Kind: conversation.Called, Call: newCall(call.ID, call.Name, call.Args)})
		}
	}
	if !calls {
		out.emit(ended(conversation.Done, ""))
	}
}

func (r *qwenRecord) tellResults(parts []qwenPart, out *emitter) {
	outcome := conversation.Done
	switch r.Result.Status {
	case "error":
		outcome = conversation.Failed
	case "cancelled":
		outcome = conversation.Interrupted
	}
	for _, part := range parts {
		if result := part.Result; result != nil {
			output := result.Response.Output + result.Response.Error
			out.emit(conversation.Event{Kind: conversation.Returned, Result: conversation.Result{CallID: result.ID, Outcome: outcome, Output: output}})
		}
	}
	if outcome == conversation.Interrupted {
		out.emit(ended(conversation.Interrupted, ""))
	}
}
