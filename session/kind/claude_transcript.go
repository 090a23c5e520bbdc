package kind

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"tiller/session/conversation"
)

// Claude Code appends to projects/DIR/ID.jsonl. DIR is a lossy form of a path
// and stays when the conversation moves, so it is searched for and never computed.
var claudeTranscripts = &transcripts{
	home: func(getenv func(string) string) string {
		return cmp.Or(getenv("CLAUDE_CONFIG_DIR"), underHome(getenv, ".claude"))
	},
	link: linkByPIDFile,
	find: func(home, id string) string { return cmp.Or(glob(home, "projects/*/"+id+".jsonl")...) },
	list: func(ctx context.Context, home string, since time.Time, inDir func(string) bool) []Earlier {
		var list []Earlier
		for _, e := range describeFiles(ctx, glob(home, "projects/*/*.jsonl"), since, inDir, newClaudeParser) {
			e.ID = strings.TrimSuffix(filepath.Base(e.Path), ".jsonl")
			if e.Dir != "" && !strings.HasPrefix(e.ID, "agent-") {
				list = append(list, e)
			}
		}
		return list
	},
	open:    lineTranscripts(newClaudeParser),
	leaving: []string{"/clear", "/new", "/reset"},
}

type claudeRecord struct {
	Type      string `json:"type"`
	Subtype   string `json:"subtype"`
	Timestamp string `json:"timestamp"`
	Dir       string `json:"cwd"`
	Sidechain bool   `json:"isSidechain"`
	Agent     string `json:"agentId"`
	Meta      bool   `json:"isMeta"`
	Summary   bool   `json:"isCompactSummary"`
	APIError  bool   `json:"isApiErrorMessage"`
	RowSource string `json:"rowSource"`
	Denial    string `json:"toolDenialKind"`
	Origin    struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Message struct {
		ID      string          `json:"id"`
		Model   string          `json:"model"`
		Stop    string          `json:"stop_reason"`
		Content json.RawMessage `json:"content"`
		Usage   struct {
			Input      int64 `json:"input_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
			Output     int64 `json:"output_tokens"`
		} `json:"usage"`
	} `json:"message"`
	Attachment struct {
		Type   string          `json:"type"`
		Mode   string          `json:"commandMode"`
		Prompt json.RawMessage `json:"prompt"`
	} `json:"attachment"`
	Title       string  `json:"aiTitle"`
	CustomTitle string  `json:"customTitle"`
	Cost        float64 `json:"totalCostUSD"`
}

type claudeBlock struct {
	Type    string          `json:"type"`
	Text    string          `json:"text"`
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Input   json.RawMessage `json:"input"`
	CallID  string          `json:"tool_use_id"`
	Content json.RawMessage `json:"content"`
	IsError bool            `json:"is_error"`
}

type claudeParser struct {
	dir   string
	named bool // the user has given it a title
	// command is a slash command, which is a prompt only if the model goes on to reply to it.
	command *conversation.Event
}

func newClaudeParser() lineParser { return &claudeParser{} }

func (p *claudeParser) subagents(path string) map[string]string {
	found := map[string]string{}
	for _, file := range glob(strings.TrimSuffix(path, ".jsonl"), "subagents/agent-*.jsonl") {
		found[strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "agent-"), ".jsonl")] = file
	}
	return found
}

func (p *claudeParser) parse(line []byte, out *emitter) {
	var r claudeRecord
	if !decode(line, &r) {
		return
	}
	out.at(r.Timestamp)
	if r.Sidechain && out.subagent == "" { // older versions keep a subagent's records in its parent's file
		out.subagent = cmp.Or(r.Agent, "sidechain")
		defer func() { out.subagent = "" }()
	}
	if r.Dir != "" && r.Dir != p.dir && !r.Sidechain {
		p.dir = r.Dir
		out.state(conversation.Facts{Dir: r.Dir})
	}
	switch cmp.Or(r.Subtype, r.Type) {
	case "user":
		p.user(&r, out)
	case "assistant":
		p.assistant(&r, out)
	case "attachment": // a prompt that was typed during a turn
		text := textOf(r.Attachment.Prompt)
		if r.Attachment.Type == "queued_command" && r.Attachment.Mode == "prompt" && !startsWithAny(text, claudeOwnTexts...) {
			out.emit(conversation.Event{Kind: conversation.Prompted, Text: withoutPasteTags(text)})
		}
	case "turn_duration":
		out.withdraw(conversation.Ended)
		out.emit(ended(conversation.Done, ""))
	case "compact_boundary":
		out.compacted()
	case "ai-title", "custom-title":
		if r.CustomTitle != "" || !p.named {
			p.named = r.CustomTitle != ""
			out.state(conversation.Facts{Title: cmp.Or(r.CustomTitle, r.Title)})
		}
	case "cost-state":
		out.state(conversation.Facts{Cost: r.Cost})
	}
}

// claudeOwnTexts begin what Claude Code itself says in the user's name.
var claudeOwnTexts = []string{"<local-command-", "<task-notification", "<bash-", "<system-reminder", "<teammate-message"}

func (p *claudeParser) user(r *claudeRecord, out *emitter) {
	var blocks []claudeBlock
	decode(r.Message.Content, &blocks)
	results := false
	for _, b := range blocks {
		if b.Type == "tool_result" {
			results = true
			out.emit(conversation.Event{Kind: conversation.Returned, Result: claudeResult(b, r.Denial)})
		}
	}
	if results {
		return
	}
	text := textOf(r.Message.Content)
	automatic := r.Meta || r.Summary || cmp.Or(r.Origin.Kind, "human") != "human"
	switch {
	case strings.HasPrefix(text, "[Request interrupted by user"):
		out.emit(ended(conversation.Interrupted, ""))
	case automatic:
	case startsWithAny(text, "<command-name>", "<command-message>"):
		typed := strings.TrimSpace(inTag(text, "command-name") + " " + inTag(text, "command-args"))
		p.command = &conversation.Event{Kind: conversation.Prompted, Text: typed, At: out.now}
	case r.Origin.Kind == "" && (startsWithAny(text, claudeOwnTexts...) || r.RowSource == "local" || r.RowSource == "harness"):
		p.command = nil
	default:
		p.command = nil
		out.emit(conversation.Event{Kind: conversation.Prompted, Text: withoutPasteTags(text)})
	}
}

func claudeResult(b claudeBlock, denial string) conversation.Result {
	result := conversation.Result{CallID: b.CallID, Outcome: conversation.Done, Output: textOf(b.Content)}
	byUser := denial == "user-rejected" || strings.HasPrefix(result.Output, "The user doesn't want to proceed")
	if b.IsError && byUser {
		result.Outcome = conversation.Interrupted
	} else if b.IsError {
		result.Outcome = conversation.Failed
	}
	return result
}

// assistant reads one block of a reply. Each repeats the reply's id, usage and reason to stop.
func (p *claudeParser) assistant(r *claudeRecord, out *emitter) {
	m := r.Message
	if r.APIError {
		out.emit(ended(conversation.Failed, textOf(m.Content)))
	}
	if r.APIError || m.Model == "<synthetic>" {
		return
	}
	if command := p.command; command != nil && out.subagent == "" {
		now := out.now
		p.command, out.now = nil, command.At
		out.emit(*command)
		out.now = now
	}
	out.withdraw(conversation.Ended)
	out.emit(conversation.Event{Kind: conversation.Replied, Reply: conversation.Reply{ID: m.ID, Model: m.Model, Tokens: conversation.Tokens(m.Usage)}})
	var blocks []claudeBlock
	decode(m.Content, &blocks)
	for _, b := range blocks {
		switch b.Type {
		case "tool_use":
			out.emit(conversation.Event{Kind: conversation.Called, Call: newCall(b.ID, b.Name, b.Input)})
		case "text":
			out.emit(conversation.Event{Kind: conversation.Said, Text: b.Text})
			if m.Stop == "end_turn" { // a one-shot run has no other record of its end
				out.hold(ended(conversation.Done, ""))
			}
		}
	}
}

func inTag(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inner, _, _ := strings.Cut(rest, "</"+tag+">")
	return inner
}

var pasteTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<pasted_content id="\w+">\n?|\n?</pasted_content( id="\w+")?>`)
})

func withoutPasteTags(text string) string { return pasteTag().ReplaceAllString(text, "") }
