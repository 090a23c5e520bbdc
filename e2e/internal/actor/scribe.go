package actor

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Scribes are the agents that an actor can pass for, with their transcripts. The
// test binary runs as one through a link of that name.
var Scribes = []string{"claude", "codex", "gemini"}

// LongAnswer is the reply to a prompt that starts with "long". No screen holds it.
var LongAnswer = "It begins here." + strings.Repeat("\n\nAnd it goes on.", 59)

// The tokens of each of a scribe's replies.
const (
	ReplyInput  = 1000
	ReplyOutput = 50
)

// writeLag is how long after its screen a scribe writes a reply.
const writeLag = 400 * time.Millisecond

// scribe answers "Noted." to a prompt, unless that starts with "long", "ask", "edit", "fail", "plan" or "secret", of which it writes nothing.
type scribe struct {
	*actor
	name, id, dir string
	file, lock    *os.File
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Impersonate plays one of the Scribes. A Codex finds itself too old for --no-daemon if the variable OLD is set.
func Impersonate(name string, args []string) {
	if slices.Contains(args, "--no-daemon") && os.Getenv("OLD") != "" {
		fmt.Println("error: unexpected argument '--no-daemon' found")
		os.Exit(2)
	}
	s, id := &scribe{name: name, dir: must(os.Getwd())}, ""
	if i := slices.IndexFunc(args, func(arg string) bool { return arg == "--session-id" || strings.HasSuffix(arg, "resume") }); i >= 0 {
		id = args[i+1]
	}
	if original := s.forked(args, id); original != "" {
		s.open("")
		s.copyTurns(original)
	} else {
		s.open(id)
	}
	play(nil, func(a *actor, prompt string) {
		s.actor = a
		s.turn(prompt)
	})
}

// forked returns the path of the transcript that the arguments ask it to copy, or "".
func (s *scribe) forked(args []string, id string) string {
	home := filepath.Join(os.Getenv("HOME"), "."+s.name)
	for i, arg := range args {
		switch arg {
		case "--fork-session":
			return home + "/projects/p/" + id + ".jsonl"
		case "fork":
			return home + "/sessions/2026/01/01/rollout-0-" + args[i+1] + ".jsonl"
		case "--session-file":
			return args[i+1]
		}
	}
	return ""
}

func (s *scribe) copyTurns(path string) {
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		if !strings.Contains(line, `"sessionId"`) && !strings.Contains(line, `"session_meta"`) {
			must(s.file.WriteString(line))
		}
	}
}

func create(path string) *os.File {
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	return must(os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
}

func (s *scribe) open(id string) {
	var b [16]byte
	must(rand.Read(b[:]))
	s.id = cmp.Or(id, fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
	s.file.Close()
	s.lock.Close()
	home := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), "."+s.name))
	switch s.name {
	case "claude":
		s.file = create(home + "/projects/p/" + s.id + ".jsonl")
		s.write(`"type":"system","cwd":%s`, s.dir)
		pidFile := fmt.Sprintf("%s/sessions/%d.json", home, os.Getpid())
		create(pidFile).Close()
		must(0, os.WriteFile(pidFile, fmt.Appendf(nil, `{"sessionId":%q,"startedAt":%d}`, s.id, time.Now().UnixMilli()), 0o600))
	case "codex":
		s.file = create(home + "/sessions/2026/01/01/rollout-0-" + s.id + ".jsonl")
		s.write(`"type":"session_meta","payload":{"id":%s,"cwd":%s}`, s.id, s.dir)
		s.lock = create(home + "/thread-writer-locks/" + s.id + ".lock")
	case "gemini":
		s.file = create(home + "/tmp/p/chats/session-0-" + s.id[:8] + ".jsonl")
		must(0, os.WriteFile(home+"/tmp/p/.project_root", []byte(s.dir), 0o600))
		s.write(`"sessionId":%s`, s.id)
	}
}

// write appends a record, with each text as a JSON string.
func (s *scribe) write(fields string, texts ...string) {
	quoted := []any{time.Now().UTC().Format(time.RFC3339Nano)}
	for _, text := range texts {
		quoted = append(quoted, must(json.Marshal(text)))
	}
	must(fmt.Fprintf(s.file, `{"timestamp":%q,`+fields+"}\n", quoted...))
}

var promptRecords = map[string]string{
	"claude": `"uuid":%s,"type":"user","message":{"content":%s}`,
	"codex":  `"type":"event_msg","payload":{"type":"item_completed","item":{"id":%s,"type":"UserMessage","content":[{"text":%s}]}}`,
	"gemini": `"id":%s,"type":"user","content":[{"text":%s}]`,
}

func (s *scribe) turn(prompt string) {
	word, _, _ := strings.Cut(prompt, " ")
	answer := "Noted."
	if word == "/clear" {
		s.transcript = nil
		s.open("")
		return
	}
	s.say("❯ " + prompt)
	if word != "secret" {
		s.write(promptRecords[s.name], rand.Text(), prompt)
	}
	s.work(5 * frame)
	switch word {
	case "long":
		answer = LongAnswer
	case "ask":
		answer = "Shall I go on?"
	case "edit":
		must(0, os.WriteFile("notes.txt", []byte(prompt+"\n"), 0o600))
		answer = LongAnswer
	case "fail":
		s.failForEver()
	case "plan":
		answer = s.planAndEdit()
	}
	s.say(strings.Split("● "+strings.ReplaceAll(answer, "\n", "\n  "), "\n")...)
	if word != "secret" {
		s.composer("")
		time.Sleep(writeLag)
		s.reply(answer)
	}
}

func (s *scribe) reply(text string) {
	const tokens = `{"input_tokens":1000,"output_tokens":50}`
	switch s.name {
	case "claude":
		s.write(`"type":"assistant","message":{"id":%s,"model":"m-1.5","stop_reason":"end_turn","content":[{"type":"text","text":%s}],"usage":`+tokens+`}`, rand.Text(), text)
	case "codex":
		s.write(`"type":"token_usage_record","payload":{"response_id":%s,"model":"m-1.5","usage":`+tokens+`}`, rand.Text())
		allowance := cmp.Or(os.Getenv("ALLOWANCE"), `"used_percent":12`)
		s.write(`"type":"event_msg","payload":{"type":"token_count","rate_limits":{"primary":{` + allowance + `,"window_minutes":300}}}`)
		s.write(`"type":"event_msg","payload":{"type":"task_complete","last_agent_message":%s}`, text)
	case "gemini":
		s.write(`"id":%s,"type":"gemini","model":"m-1.5","content":%s,"tokens":{"input":1000,"output":50}`, rand.Text(), text)
	}
}

// failForEver is for Claude Code. It shows nothing of its calls, and leaves the last one running.
func (s *scribe) failForEver() {
	const call = `"type":"assistant","message":{"content":[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"make unseen"}}]}`
	for range 8 {
		s.write(call)
		s.write(`"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c","is_error":true,"content":"no rule unseen"}]}`)
		s.work(3 * frame)
	}
	s.write(call)
	s.work(time.Hour)
}
