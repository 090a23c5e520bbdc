package kind

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"time"

	"tiller/session/conversation"
)

// Pi appends to sessions/DIR/TIME_ID.jsonl. Its records form a tree, but
// a branch that was left was still asked, done and paid for, so all are read in order.
var piTranscripts = &transcripts{
	home: func(getenv func(string) string) string {
		if dir := getenv("PI_CODING_AGENT_DIR"); dir != "" {
			return cmp.Or(getenv("PI_CODING_AGENT_SESSION_DIR"), filepath.Join(dir, "sessions"))
		}
		return cmp.Or(getenv("PI_CODING_AGENT_SESSION_DIR"), underHome(getenv, ".pi/agent/sessions"))
	},
	find: func(home, id string) string { return cmp.Or(piFiles(home, id)...) },
	list: func(ctx context.Context, home string, since time.Time, inDir func(string) bool) []Earlier {
		list := describeFiles(ctx, piFiles(home, "*"), since, inDir, newPiParser)
		for i, e := range list {
			list[i].ID = readHeader[piRecord](e.Path).ID
		}
		return list
	},
	open:           lineTranscripts(newPiParser),
	leaving:        []string{"/new", "/clone"},
	hidesArguments: true,
}

// piFiles also looks in the store itself, as one that the user has named has no folder for each directory.
func piFiles(home, id string) []string {
	name := "*_" + id + ".jsonl"
	return append(glob(home, "*/"+name), glob(home, name)...)
}

type piRecord struct {
	Type      string    `json:"type"`
	ID        string    `json:"id"`
	Timestamp string    `json:"timestamp"`
	Dir       string    `json:"cwd"`
	Name      string    `json:"name"`
	Message   piMessage `json:"message"`
}

type piMessage struct {
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"`
	Model   string          `json:"model"`
	Stop    string          `json:"stopReason"`
	Error   string          `json:"errorMessage"`
	CallID  string          `json:"toolCallId"`
	IsError bool            `json:"isError"`
	Usage   struct {
		Input, CacheRead, CacheWrite, Output int64
		Cost                                 struct{ Total float64 }
	} `json:"usage"`
}

type piParser struct{ alone }

func newPiParser() lineParser { return piParser{} }

func (p piParser) parse(line []byte, out *emitter) {
	var r piRecord
	if !decode(line, &r) {
		return
	}
	out.at(r.Timestamp)
	switch m := r.Message; cmp.Or(m.Role, r.Type) {
	case "session":
		out.state(conversation.Facts{Dir: r.Dir})
	case "session_info":
		out.state(conversation.Facts{Title: r.Name})
	case "compaction":
		out.compacted()
	case "user":
		out.emit(conversation.Event{Kind: conversation.Prompted, Text: textOf(m.Content)})
	case "assistant":
		p.reply(r.ID+" "+r.Timestamp, &m, out) // an id alone is unique only within its file
	case "toolResult":
		result := conversation.Result{CallID: m.CallID, Outcome: conversation.Done, Output: textOf(m.Content)}
		if m.IsError {
			result.Outcome = conversation.Failed
		}
		out.emit(conversation.Event{Kind: conversation.Returned, Result: result})
	}
}

func (piParser) reply(id string, m *piMessage, out *emitter) {
	u := m.Usage
	if tokens := (conversation.Tokens{Input: u.Input, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output}); tokens.Total() > 0 {
		out.emit(conversation.Event{Kind: conversation.Replied, Reply: conversation.Reply{ID: id, Model: m.Model, Tokens: tokens, Cost: u.Cost.Total}})
	}
	var blocks []struct {
		Type, Text, ID, Name string
		Arguments            json.RawMessage
	}
	decode(m.Content, &blocks)
	for _, b := range blocks {
		switch b.Type {
		case "text":
			out.emit(conversation.Event{Kind: conversation.Said, Text: b.Text})
		case "toolCall":
			out.emit(conversation.Event{Kind: conversation.Called, Call: newCall(b.ID, b.Name, b.Arguments)})
		}
	}
	switch m.Stop {
	case "stop", "length":
		out.emit(ended(conversation.Done, ""))
	case "aborted":
		out.emit(ended(conversation.Interrupted, ""))
	case "error":
		out.emit(ended(conversation.Failed, m.Error))
	}
}
