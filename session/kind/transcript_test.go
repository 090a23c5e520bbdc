package kind

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"tiller/ptyio"
	"tiller/session/conversation"
)

const (
	claudeSample   = "7ee6fb5e-4aa7-4991-8ade-de590c6d1b05"
	codexSample    = "01a2c96f-95a2-7e61-a2eb-2fdf295c617c"
	geminiSample   = "53ed60c1-6d48-4081-b847-7b7672f2d18d"
	opencodeSample = "ses_d368f4c69ffel60T7artgA73aQ"
	piSample       = "01a2ca50-9e50-76ff-bbd4-3ba5b479e77f"
	qwenSample     = "c292824d-6b37-4e73-9134-15fb6a6a5db9"
	copilotSample  = "6b186f77-79e2-4803-b4b0-1cfeac27c922"
)

var sampleIDs = map[string]string{
	"claude": claudeSample, "codex": codexSample, "gemini": geminiSample, "opencode": opencodeSample,
	"pi": piSample, "qwen": qwenSample, "copilot": copilotSample,
}

// lineKinds keep files of JSON lines.
var lineKinds = []string{"claude", "codex", "gemini", "pi", "qwen", "copilot"}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	ok(t, err)
	return data
}

func put(t testing.TB, path string, data []byte) {
	ok(t, os.MkdirAll(filepath.Dir(path), 0o700))
	ok(t, os.WriteFile(path, data, 0o600))
}

// sampleStore lays an agent's recorded conversation out as the agent does, in a home whose name is a pattern.
func sampleStore(t testing.TB, kind string) Store {
	home := filepath.Join(t.TempDir(), "[me]?")
	s, _ := StoreOf(kind, "/", func(name string) string { return map[string]string{"HOME": home}[name] })
	lay := func(name, path string) { put(t, filepath.Join(s.Home, path), sample(t, name)) }
	switch kind {
	case "claude":
		lay("claude.jsonl", "projects/-shop/"+claudeSample+".jsonl")
		lay("claude-subagent.jsonl", "projects/-shop/"+claudeSample+"/subagents/agent-aba481f52324c7d8c.jsonl")
	case "codex":
		lay("codex.jsonl", "sessions/2026/12/30/rollout-2026-12-30T23-59-03-"+codexSample+".jsonl")
		lay("codex-subagent.jsonl", "sessions/2026/12/31/rollout-2026-12-31T00-01-33-01a2c971-e18f-7932-ad8f-ba3362a9e27a.jsonl")
	case "gemini":
		lay("gemini.jsonl", "tmp/shop/chats/session-2026-12-31T00-11-53ed60c1.jsonl")
		lay("gemini-subagent.jsonl", "tmp/shop/chats/"+geminiSample+"/29a75f2e-a280-4e2b-a60c-cc97d0111619.jsonl")
		put(t, filepath.Join(s.Home, "tmp/shop/.project_root"), []byte("/home/dev1/shop"))
	case "pi":
		lay("pi.jsonl", "--home-dev1-shop--/2026-12-31T04-16-50-771Z_"+piSample+".jsonl")
	case "qwen":
		lay("qwen.jsonl", "projects/-home-dev1-shop/chats/"+qwenSample+".jsonl")
	case "copilot":
		lay("copilot.jsonl", "session-state/"+copilotSample+"/events.jsonl")
	case "opencode":
		put(t, s.Home, nil)
		db := writeDatabase(t, s.Home)
		_, err := db.Exec("PRAGMA journal_mode=WAL; BEGIN;" + string(sample(t, "opencode.sql")) + "COMMIT")
		ok(t, errors.Join(err, db.Close()))
	}
	return s
}

func writeDatabase(t testing.TB, path string) *sql.DB {
	db, err := sql.Open("sqlite", "file:"+strings.ReplaceAll(path, "?", "%3F")+"?_pragma=synchronous(off)")
	ok(t, err)
	return db
}

func newLog() *conversation.Log { return conversation.NewLog(conversation.Bounds{Bytes: 1 << 20}) }

func readInto(t testing.TB, r Reader, log *conversation.Log) {
	t.Helper()
	ok(t, r.Read(t.Context(), func(e conversation.Event) { log.Add(e) }))
}

func outline(log *conversation.Log) (lines []string) {
	for _, turn := range log.Turns() {
		var tokens conversation.Tokens
		for _, r := range turn.Spent {
			tokens = tokens.Plus(r.Tokens)
		}
		lines = append(lines, fmt.Sprintf("%s|%s|%s|%d/%d|%s|%d+%d", turn.Prompt, turn.Outcome, turn.Answer,
			turn.FailedCalls, turn.Calls, strings.Join(turn.Files, " "), tokens.AllInput(), tokens.Output))
	}
	return lines
}

func TestEachAgentsTranscriptGivesItsTurns(t *testing.T) {
	for kind, want := range map[string][]string{
		"claude": {
			"Fix the failing test.|done|The total now adds.|1/3|/home/dev1/shop/cart.py|8800+120",
			"Ask a subagent.|done|Noted.|0/2||12800+150",
			"Wait.|interrupted||0/1||4900+30",
			"Go on.|failed||0/0||0+0",
			"Make it.|interrupted||0/1||2200+30",
			"Plan it.|done|Planned.|0/2||7800+90",
		},
		"codex": {
			"Fix the failing test.|done|The total now adds.|1/3|/home/dev1/shop/cart.py|8300+120",
			"Ask a subagent.|done|The subagent has counted.|0/3||12100+150",
			"Plan it.|done|Planned.|1/1||6800+60",
			"Open none.py.|done|It is missing.|1/1||7600+60",
			"Go on.|failed||0/0||0+0",
			"Show the environment.|done|Done.|0/1||8600+60",
			"Wait.|interrupted||0/1||9600+60",
		},
		"gemini": {
			"Fix the failing test.|done|The total now adds.|1/3|/home/dev1/shop/cart.py|5600+160",
			"Ask a subagent.|done|The subagent has counted.|0/3||6400+160",
			"Plan it.|done|Planned.|0/1||4800+80",
			"Open none.py.|done|It is missing.|1/1||5600+80",
			"Go on.|failed||0/0||0+0",
			"Show the environment.|done|Done.|0/1||6400+80",
			"Wait.|interrupted||0/1||3500+40",
			"Make it.|interrupted||0/1||2100+40",
			"Plan it.|running||0/1||2100+40",
		},
		"opencode": {
			"Fix the failing test.|done|The total now adds.|1/3|/home/dev1/shop/cart.py|6000+120",
			"Ask a subagent.|done|The subagent has counted.|0/2||6800+120",
			"Plan it.|done|Planned.|0/1||5000+60",
			"Open none.py.|done|It is missing.|1/1||5800+60",
			"Go on.|failed||0/0||0+0",
			"Show the environment.|done|Done.|0/1||6800+60",
			"Wait.|interrupted||0/1||1200+30",
		},
	} {
		t.Run(kind, func(t *testing.T) {
			s, log := sampleStore(t, kind), newLog()
			r := s.Open(Transcript{ID: sampleIDs[kind], Path: s.Find(sampleIDs[kind])})
			readInto(t, r, log)
			readInto(t, r, log) // nothing is told twice
			if got := outline(log); !slices.Equal(got, want) {
				t.Errorf("got\n%s", strings.Join(got, "\n"))
			}
			var steps []conversation.Step
			for _, e := range log.Entries() {
				if e.Step != nil {
					steps = append(steps, *e.Step)
				}
			}
			test, edit := steps[0], steps[2]
			if test.Title() != "./test.sh" || test.Outcome != conversation.Failed || !strings.Contains(test.Output, "FAIL: total(1, 2) is -1, want 3") {
				t.Errorf("the first step is %+v", test)
			}
			if edit.Class != conversation.Edit || !strings.Contains(edit.Input, "a - b\n+") {
				t.Errorf("the third step is %+v", edit)
			}
		})
	}
}

// In each of these, a command fails, a file is made and edited, and later the model is over its rate limit.
func TestTranscriptsOfAgentsWithoutHooksGiveTheirTurns(t *testing.T) {
	for kind, want := range map[string][]string{
		"pi": {"Do it|done|All done.|1/4|/home/dev1/shop/a.txt|4500+150", "limit|failed||0/0||0+0", "hang|interrupted||0/0||0+0"},
		"qwen": {
			"Do it|done|All done.|1/4|/home/dev1/shop/b.txt|4500+150", "limit|failed||0/0||0+0", "hang|done|Noted, as request 37.|0/0||900+30",
		},
		"copilot": {
			"Do it|done|All done.|2/4|/home/dev1/shop/c.txt|4500+150", "ask|done|Noted, as request 48.|0/1||1800+60",
			"think|interrupted||0/0||0+0", "den|interrupted||0/1||900+30", "lim|failed||0/0||0+0",
		},
	} {
		s, log := sampleStore(t, kind), newLog()
		readInto(t, s.Open(Transcript{Path: s.Find(sampleIDs[kind])}), log)
		if got := outline(log); !slices.Equal(got, want) {
			t.Errorf("%s gives\n%s", kind, strings.Join(got, "\n"))
		}
		edits := func(e conversation.Entry) bool {
			return e.Step != nil && strings.HasSuffix(e.Step.Input, "@@\n-one\n+two")
		}
		if !slices.ContainsFunc(log.Entries(), edits) {
			t.Errorf("%s has no step with the edit's lines", kind)
		}
	}
}

func TestAPIDFileIsBelievedOnlyOfTheProcessThatWroteIt(t *testing.T) {
	s := sampleStore(t, "qwen")
	put(t, filepath.Join(s.Home, "sessions/7.json"), []byte("{\n  \"procStart\": \"fd64fa86-58b3:1095\",\n  \"sessionId\": \"own\"\n}"))
	if own, later := s.Linked(ptyio.Process{PID: 7, Started: 1095}), s.Linked(ptyio.Process{PID: 7, Started: 2000}); own.ID != "own" || later.ID != "" {
		t.Errorf("it gives %+v, and %+v to a later one", own, later)
	}
}

func TestAStoreListsItsConversationsAndNotThoseOfSubagents(t *testing.T) {
	titles := map[string]string{
		"claude": "Shop upkeep", "codex": "Fix the failing test.", "gemini": "Fix the failing test.", "opencode": "Shop upkeep",
		"pi": "Do it", "qwen": "Do it", "copilot": "Do it",
	}
	for kind, id := range sampleIDs {
		s := sampleStore(t, kind)
		inShop := func(dir string) bool { return dir == "/home/dev1/shop" }
		list := s.List(t.Context(), time.Time{}, inShop)
		if len(list) != 1 || list[0].ID != id || list[0].Title != titles[kind] || list[0].Path != s.Find(id) {
			t.Errorf("%s lists %+v", kind, list)
		}
		elsewhere := s.List(t.Context(), time.Time{}, func(string) bool { return false })
		if later := s.List(t.Context(), time.Now().AddDate(100, 0, 0), inShop); len(later)+len(elsewhere) > 0 {
			t.Errorf("%s lists %+v from later and %+v from elsewhere", kind, later, elsewhere)
		}
	}
}

func appendTo(t testing.TB, path string, data []byte) {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	ok(t, err)
	_, err = file.Write(data)
	ok(t, errors.Join(err, file.Close()))
}

func TestATranscriptReadAsItGrowsGivesTheSameAsWhole(t *testing.T) {
	for _, kind := range lineKinds {
		path := filepath.Join(t.TempDir(), "t.jsonl")
		growing, _ := OpenFile(kind, path, "")
		whole, _ := OpenFile(kind, path, "")
		got, want := newLog(), newLog()
		for piece := range slices.Chunk(sample(t, kind+".jsonl"), 331) {
			appendTo(t, path, piece)
			readInto(t, growing, got)
		}
		readInto(t, whole, want)
		if !slices.Equal(outline(got), outline(want)) || !reflect.DeepEqual(got.Entries(), want.Entries()) {
			t.Errorf("%s: got %q, want %q", kind, outline(got), outline(want))
		}
	}
}

func claudePrompt(text string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":%q}}`+"\n", text)
}

func TestDamageCostsOnlyTheLinesThatHaveIt(t *testing.T) {
	path, log := filepath.Join(t.TempDir(), "t.jsonl"), newLog()
	put(t, path, []byte(claudePrompt("one")+`{"type":"user","mess`+"\n\x00\x00\n[1]\n"+claudePrompt(strings.Repeat("x", maxLine))+
		`{"type":"novel","message":7}`+"\n"+`{"type":"user","isMeta":"no","timestamp":5,"message":{"content":"two\u001b[2J"}}`+"\n"))
	r, _ := OpenFile("claude", path, "")
	readInto(t, r, log)
	if turns := log.Turns(); len(turns) != 2 || turns[1].Prompt != "two" {
		t.Errorf("got %.100q", outline(log))
	}
	put(t, path, []byte(claudePrompt("anew")))
	if err := r.Read(t.Context(), nil); !errors.Is(err, ErrRewritten) {
		t.Errorf("a shorter file gives %v", err)
	}
	pipe := filepath.Join(t.TempDir(), "pipe")
	ok(t, syscall.Mkfifo(pipe, 0o600))
	for _, kind := range Transcribed() {
		if r, _ := OpenFile(kind, pipe, ""); r.Read(t.Context(), nil) == nil {
			t.Errorf("%s has read a pipe", kind)
		}
	}
}

func TestOtherFormsOfRecordAreRead(t *testing.T) {
	const reply = `{"type":"assistant","message":{"id":"m","stop_reason":"end_turn","content":[{"type":"text","text":"Fine."}],"usage":{"input_tokens":5,"output_tokens":%d}}}` + "\n"
	for _, c := range []struct{ kind, lines, want string }{
		{"claude", claudePrompt("<command-name>/model</command-name>") + claudePrompt("<local-command-stdout>Set</local-command-stdout>") +
			claudePrompt("<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>cart</command-args>") +
			fmt.Sprintf(reply, 1) + fmt.Sprintf(reply, 9), "/fix cart|done|Fine.\n\nFine.|0/0||5+9"},
		{"codex", `{"type":"event_msg","payload":{"type":"user_message","message":"Go"}}
			{"type":"response_item","payload":{"type":"function_call","call_id":"c","name":"exec_command","arguments":"{\"cmd\":\"make\"}"}}
			{"type":"response_item","payload":{"type":"function_call_output","call_id":"c","output":"Chunk ID: 1\nProcess exited with code 2\nOutput:\nno"}}
			{"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":7},"last_token_usage":{"input_tokens":7}}}}
			{"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":7},"last_token_usage":{"input_tokens":7}}}}
			{"type":"event_msg","payload":{"type":"agent_message","message":"No."}}
			{"type":"event_msg","payload":{"type":"task_complete"}}`, "Go|done|No.|1/1||7+0"},
		{"gemini", `{"id":"1","type":"user","content":[{"text":"See @a"},{"text":"all of a"}],"displayContent":[{"text":"See @a"}]}`, "See @a|running||0/0||0+0"},
	} {
		path, log := filepath.Join(t.TempDir(), "t.jsonl"), newLog()
		put(t, path, []byte(c.lines))
		r, _ := OpenFile(c.kind, path, "")
		readInto(t, r, log)
		if got := outline(log); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s: got %q, want %q", c.kind, got, c.want)
		}
	}
}

const envWriter = "TILLER_TEST_DATABASE"

// startWriter runs the test again as the process that has the database open. In this one, it would share the reader's handles.
func startWriter(t *testing.T, path string) (write func(statements string)) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), envWriter+"="+path)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	ok(t, errors.Join(inErr, outErr, cmd.Start()))
	t.Cleanup(func() { _ = cmd.Wait() }) // it has been killed
	return func(statements string) {
		ok(t, json.NewEncoder(in).Encode(strings.ReplaceAll(statements, "SES", "'"+opencodeSample+"'")))
		_, err := out.Read(make([]byte, 1))
		ok(t, err)
	}
}

func beWriter(t *testing.T, path string) {
	db, in := writeDatabase(t, path), json.NewDecoder(os.Stdin)
	for statements := ""; in.Decode(&statements) == nil; fmt.Print(".") {
		_, err := db.Exec(statements)
		ok(t, err)
	}
}

func TestOpenCodesDatabaseIsFollowedAndNeverChanged(t *testing.T) {
	if path := os.Getenv(envWriter); path != "" {
		beWriter(t, path)
		return
	}
	s, log := sampleStore(t, "opencode"), newLog()
	r := s.Open(Transcript{ID: opencodeSample, Path: s.Home})
	files := func() map[string]string {
		contents := map[string]string{}
		for _, path := range glob(filepath.Dir(s.Home), "*") {
			data, err := os.ReadFile(path)
			ok(t, err)
			contents[path] = string(data)
		}
		return contents
	}
	read := func() conversation.Turn {
		t.Helper()
		before := files()
		readInto(t, r, log)
		if !maps.Equal(before, files()) {
			t.Fatal("reading has changed the store")
		}
		return log.Last()
	}
	read()
	write := startWriter(t, s.Home)
	write(`INSERT INTO message VALUES('u', SES, 1898676067760, 0, '{"role":"user"}'), ('v', SES, 1898676067761, 0, '{"role":"assistant"}');
		INSERT INTO part VALUES('p', 'u', SES, 0, 0, '{"type":"text","text":"More."}'), ('q', 'v', SES, 0, 0, '{"type":"text","text":""}')`)
	if turn := read(); turn.Prompt != "More." || turn.Outcome != conversation.Running {
		t.Errorf("while it streams: %+v", turn)
	}
	write(`UPDATE part SET data = '{"type":"text","text":"Which?","time":{"end":1}}' WHERE id = 'q';
		UPDATE message SET data = '{"role":"assistant","finish":"stop","time":{"completed":1898676067999}}' WHERE id = 'v'`)
	if turn := read(); turn.Answer != "Which?" || !turn.Asks() {
		t.Errorf("at its end: %+v", turn)
	}
}

func TestACommandLineNamesItsConversation(t *testing.T) {
	for line, want := range map[string]string{
		"gemini --session-id " + geminiSample:                 geminiSample,
		"node /bin/gemini -y --resume=" + geminiSample:        geminiSample,
		"gemini --resume latest":                              "",
		"gemini -i " + geminiSample:                           "",
		"opencode -s " + opencodeSample:                       opencodeSample,
		"opencode -s " + opencodeSample + " --fork":           "",
		"codex resume " + codexSample:                         codexSample,
		"codex fork " + codexSample:                           "",
		"claude --resume " + claudeSample + " --fork-session": "",
	} {
		if got := NamedIn(strings.Fields(line)); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// checked returns an emitter into a Log, and a check that all which that holds is safe to show.
func checked(t *testing.T) (out emitter, check func()) {
	log := newLog()
	var observer Observer
	out.tell = func(e conversation.Event) { observer.Observe(e, log.Add(e)) }
	return out, func() {
		shown := fmt.Sprint(outline(log), log.Doing(), log.Facts().Title)
		for _, e := range log.Entries() {
			shown += fmt.Sprint(e.Text)
			if s := e.Step; s != nil {
				shown += fmt.Sprint(s.Tool, s.Subject, s.Input, s.Output, s.Files)
			}
		}
		if strings.ContainsAny(shown, "\x00\a\r\x1b\u009b") {
			t.Fatalf("a control character is in %q", shown)
		}
	}
}

func FuzzLineReaders(f *testing.F) {
	for _, kind := range lineKinds {
		lines := bytes.SplitAfter(sample(f, kind+".jsonl"), []byte("\n"))
		for some := range slices.Chunk(lines, 8) {
			f.Add(bytes.Join(some, nil))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, p := range []lineParser{newClaudeParser(), newCodexParser(), newGeminiParser(), newPiParser(), newQwenParser(), newCopilotParser()} {
			out, check := checked(t)
			out.emit(conversation.Event{Kind: conversation.Prompted})
			for line := range bytes.Lines(data) {
				p.parse(line, &out)
			}
			out.release()
			check()
		}
	})
}

func FuzzOpenCodeReader(f *testing.F) {
	for line := range strings.Lines(string(sample(f, "opencode.sql"))) {
		if _, part, found := strings.Cut(line, ",'{"); found && strings.HasPrefix(line, "INSERT INTO part") {
			f.Add([]byte(`{"role":"assistant","finish":"stop","time":{"completed":5},"tokens":{"input":1}}`), []byte("{"+strings.TrimSuffix(part, "');\n")))
		}
	}
	f.Fuzz(func(t *testing.T, message, part []byte) {
		out, check := checked(t)
		s, m := opencodeSession{out: out}, opencodeMessage{}
		s.out.emit(conversation.Event{Kind: conversation.Prompted})
		decode(message, &m)
		for _, passed := range []bool{false, true} {
			s.tell(opencodeRow{}, &m, []opencodeRow{{data: part}}, passed)
		}
		check()
	})
}
