package kind

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tiller/session/conversation"
)

// Gemini CLI appends to tmp/PROJECT/chats/session-TIME-ID8.jsonl. A later line with
// a message's id tells more of it. What it removes from the model's history was
// still asked, done and paid for, so removals are not followed.
var geminiTranscripts = &transcripts{
	home: func(getenv func(string) string) string {
		if home := getenv("GEMINI_CLI_HOME"); home != "" {
			return filepath.Join(home, ".gemini")
		}
		return underHome(getenv, ".gemini")
	},
	find:    findGemini,
	list:    listGemini,
	open:    lineTranscripts(newGeminiParser),
	leaving: []string{"/clear", "/new"},
}

// geminiWindow is the context that Gemini CLI itself reckons with for its own models.
const geminiWindow = 1 << 20

// findGemini takes the oldest file, as a resume makes a second one for a moment.
func findGemini(home, id string) string {
	for _, path := range glob(home, "tmp/*/chats/session-*-"+id[:min(len(id), 8)]+".jsonl") {
		if readHeader[geminiRecord](path).Session == id {
			return path
		}
	}
	return ""
}

// geminiDir returns the directory of the project that a transcript belongs to, which its records do not say.
func geminiDir(path string) string {
	const maxPath = 4096
	file, _, err := openRegular(filepath.Join(path, "../../.project_root"))
	if err != nil {
		return ""
	}
	defer file.Close()
	dir, _ := io.ReadAll(io.LimitReader(file, maxPath))
	return strings.TrimSpace(string(dir))
}

func listGemini(ctx context.Context, home string, since time.Time, inDir func(string) bool) (list []Earlier) {
	paths := slices.DeleteFunc(glob(home, "tmp/*/chats/session-*.jsonl"), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.ModTime().Before(since) || !inDir(geminiDir(path))
	})
	for _, e := range describeFiles(ctx, paths, since, inDir, newGeminiParser) {
		header := readHeader[geminiRecord](e.Path)
		e.ID, e.Dir = header.Session, geminiDir(e.Path)
		if header.Kind != "subagent" && !slices.ContainsFunc(list, func(other Earlier) bool { return other.ID == e.ID }) {
			list = append(list, e)
		}
	}
	return list
}

type geminiRecord struct {
	Session   string          `json:"sessionId"`
	Kind      string          `json:"kind"`
	StartTime string          `json:"startTime"`
	ID        string          `json:"id"`
	Timestamp string          `json:"timestamp"`
	Type      string          `json:"type"`
	Content   json.RawMessage `json:"content"`
	Typed     json.RawMessage `json:"displayContent"` // a prompt without the files that it names
	Model     string          `json:"model"`
	Tokens    json.RawMessage `json:"tokens"`
	Calls     []geminiCall    `json:"toolCalls"`
	Patch     *struct{}       `json:"$patch"`
	Set       struct {
		Summary string `json:"summary"`
	} `json:"$set"`
}

type geminiCall struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Args      json.RawMessage `json:"args"`
	Status    string          `json:"status"`
	Timestamp string          `json:"timestamp"`
	Result    []struct {
		Function struct {
			Response struct {
				Output string `json:"output"`
				Error  string `json:"error"`
			} `json:"response"`
		} `json:"functionResponse"`
	} `json:"result"`
	Display struct {
		Path string `json:"filePath"`
	} `json:"resultDisplay"`
}

type geminiParser struct {
	session string
	told    told
	// copiedAt is set while the history is being written again under new ids, as after a compaction.
	copiedAt time.Time
}

// geminiBurst is the longest that the writing of a whole history takes.
const geminiBurst = 250 * time.Millisecond

func newGeminiParser() lineParser { return &geminiParser{} }

func (p *geminiParser) subagents(path string) map[string]string {
	found := map[string]string{}
	if ValidID(p.session) {
		for _, file := range glob(filepath.Dir(path), p.session+"/*.jsonl") {
			found[strings.TrimSuffix(filepath.Base(file), ".jsonl")] = file
		}
	}
	return found
}

func (p *geminiParser) parse(line []byte, out *emitter) {
	var r geminiRecord
	if !decode(line, &r) {
		return
	}
	out.at(cmp.Or(r.Timestamp, r.StartTime))
	switch {
	case r.Session != "":
		p.session = r.Session
	case r.Patch != nil:
		p.copiedAt = time.Time{}
	case r.Set.Summary != "" && !strings.HasPrefix(r.Set.Summary, "<"):
		out.state(conversation.Facts{Title: r.Set.Summary})
	case r.Type == "gemini" && r.Tokens == nil && bytes.HasPrefix(r.Content, []byte("[")):
		if out.held != nil && out.now.Sub(out.held.At) < geminiBurst {
			out.withdraw(conversation.Prompted) // it was the summary
		}
		p.copiedAt = out.now
	case r.Type == "gemini" && r.Model != "":
		p.reply(&r, out)
	case r.Type == "user":
		p.user(&r, out)
	case r.Type == "error" && strings.HasPrefix(textOf(r.Content), "[API Error"):
		out.emit(ended(conversation.Failed, textOf(r.Content)))
	case r.Type == "info" && textOf(r.Content) == "Request cancelled.":
		out.emit(ended(conversation.Interrupted, ""))
	}
}

func (p *geminiParser) user(r *geminiRecord, out *emitter) {
	texts := slices.DeleteFunc(textsOf(r.Content), func(text string) bool {
		return startsWithAny(strings.TrimSpace(text), "<session_context>", "<hook_context>", "System: Please continue.")
	})
	text := cmp.Or(textOf(r.Typed), strings.Join(texts, "\n"))
	isCopy := !p.copiedAt.IsZero() && out.now.Sub(p.copiedAt) < geminiBurst
	switch {
	case text == "" || isCopy || !p.told.first(r.ID):
	case strings.HasPrefix(strings.TrimSpace(text), "<state_snapshot>"):
		out.compacted()
	case !bytes.Contains(r.Content, []byte(`"functionResponse":`)):
		out.hold(conversation.Event{Kind: conversation.Prompted, Text: text})
	}
}

func (p *geminiParser) reply(r *geminiRecord, out *emitter) {
	out.withdraw(conversation.Ended)
	var tokens struct{ Input, Output, Cached, Thoughts, Tool int64 }
	if decode(r.Tokens, &tokens) && tokens.Input > 0 && p.told.first("tokens "+r.ID) {
		if strings.HasPrefix(r.Model, "gemini") {
			out.state(conversation.Facts{Window: geminiWindow})
		}
		out.emit(conversation.Event{Kind: conversation.Replied, Reply: conversation.Reply{ID: r.ID, Model: r.Model, Tokens: conversation.Tokens{
			Input: max(0, tokens.Input-tokens.Cached) + tokens.Tool, CacheRead: tokens.Cached, Output: tokens.Output + tokens.Thoughts,
		}}})
	}
	text := textOf(r.Content)
	if text != "" && p.told.first("text "+r.ID) {
		out.emit(conversation.Event{Kind: conversation.Said, Text: text})
	}
	// No record ends a turn. A reply without calls does, but each is first written without its calls.
	if text != "" && len(r.Calls) == 0 {
		out.hold(ended(conversation.Done, ""))
	}
	for _, call := range r.Calls {
		if p.told.first("call " + call.ID) {
			out.emit(conversation.Event{Kind: conversation.Called, Call: newCall(call.ID, call.Name, call.Args)})
		}
		if result, over := call.result(); over && p.told.first("result "+call.ID) {
			out.at(call.Timestamp)
			out.emit(conversation.Event{Kind: conversation.Returned, Result: result})
		}
	}
}

func (c geminiCall) result() (result conversation.Result, over bool) {
	result.CallID = c.ID
	for _, part := range c.Result {
		result.Output += part.Function.Response.Output + part.Function.Response.Error
	}
	result.Output = strings.TrimSuffix(strings.TrimPrefix(result.Output, "<untrusted_context>\n"), "\n</untrusted_context>")
	switch c.Status {
	case "success":
		result.Outcome = conversation.Done
	case "error":
		result.Outcome = conversation.Failed
	case "cancelled":
		result.Outcome = conversation.Interrupted
	default:
		return result, false
	}
	if classOf(c.Name) == conversation.Command && c.Status == "success" {
		// It adds lines of its own to the output. That for the exit code is there only if the command failed.
		lines := slices.DeleteFunc(strings.Split(strings.TrimPrefix(result.Output, "Output: "), "\n"), isNoise)
		if slices.ContainsFunc(lines[max(0, len(lines)-3):], isGeminiFailure) {
			result.Outcome = conversation.Failed
		}
		result.Output = strings.Join(lines, "\n")
	}
	if c.Display.Path != "" && classOf(c.Name) == conversation.Edit && result.Outcome == conversation.Done {
		result.Files = []string{c.Display.Path}
	}
	return result, true
}

func isGeminiFailure(line string) bool {
	return strings.HasPrefix(line, "Exit Code: ") && line != "Exit Code: 0"
}
