package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"tiller/session/wire"
)

func TestOneKeyInTheInboxOffersANudgeThatStatesTheEvidence(t *testing.T) {
	r := start(t)
	startActor(r, "loops", "-first", "loop x")
	r.Wait("loops", "--for", "stuck")
	r.Must("upgrade")
	if s := r.Agent("loops").Stuck; s == nil || s.Wasted.Seconds < 1 || s.Wasted.Tokens != nil || s.Wasted.CostUSD != nil {
		t.Fatalf("after an upgrade, with no transcript: %s", r.Must("ls", "--json"))
	}
	term := r.Console(80, 24)
	term.ExpectStatus("loops stuck: [")
	term.Type(prefix + "i")
	awaitItem(term, "u nudge", "Since the last progress: ")
	term.Type("u")
	term.Expect("Nudge loops", "You seem to be stuck: `go test ./cart` failed", "[x] interrupt first")
	term.Type(" Try the docs.\r")
	r.Until("the nudge", func() (string, bool) {
		log := r.File("loops.log")
		return log, strings.Contains(log, "`go test ./cart` failed") && strings.Contains(log, "what you need. Try the docs.")
	})
}

func TestExplainJudgesATranscriptWithItsSubagents(t *testing.T) {
	r := start(t)
	record := func(second int, kind, message string) string {
		return fmt.Sprintf(`{"type":%q,"timestamp":"2026-01-01T00:00:%02dZ","message":%s}`+"\n", kind, second, message)
	}
	r.Write("talk.jsonl", record(1, "user", `{"content":"go"}`)+record(50, "user", `{"content":"stop"}`))
	var sub string
	for i := range 4 {
		const call = `{"id":"m%d","usage":{"input_tokens":100},"content":[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"make"}}]}`
		sub += record(10*i+5, "assistant", fmt.Sprintf(call, i))
		sub += record(10*i+6, "user", `{"content":[{"type":"tool_result","tool_use_id":"c","is_error":true,"content":"no rule"}]}`)
	}
	r.Write("talk/subagents/agent-a.jsonl", sub)
	var alerts []string
	for line := range strings.Lines(r.Must("explain", "--transcript", "talk.jsonl", "--profile", "claude", "--json")) {
		var change struct {
			T     float64
			Stuck *struct {
				Evidence string
				Wasted   *wire.Wasted
			}
		}
		if err := json.Unmarshal([]byte(line), &change); err != nil {
			t.Fatal(err)
		}
		if s := change.Stuck; s != nil {
			alerts = append(alerts, fmt.Sprint(change.T, " ", s.Evidence, " ", s.Wasted))
		}
	}
	if want := "35 in a subagent, `make` failed 4 times in 30s, no edits between: `no rule` 30s, 300 tokens"; len(alerts) != 1 || alerts[0] != want {
		t.Errorf("the alerts are %q", alerts)
	}
	r.Fails(2, "--profile", "explain", "--transcript", "talk.jsonl")
	r.Fails(2, "claude", "explain", "--transcript", "talk.jsonl", "--profile", "vim")
	r.Fails(1, "holds no conversation of codex", "explain", "--transcript", "talk.jsonl", "--profile", "codex")
	r.Fails(1, "give the path", "explain", "--transcript", "none.jsonl", "--profile", "claude")
}
