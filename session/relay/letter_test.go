package relay

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

var letters = map[string]letter{
	"TO: Bo\n\nhi\n\nthere\n":                                {Kind: kindMessage, To: "Bo", Body: "hi\n\nthere"},
	"\ufeff\r\n to :Bo \r\nAWAIT: true\r\n \r\nTO: Al\r\n":   {Kind: kindMessage, To: "Bo", Body: "TO: Al"},
	"TO: Al\nTO: Bo\nKIND: gossip\nNote: no blank line":      {Kind: kindMessage, To: "Bo", Body: "Note: no blank line"},
	"TO: Bo\nsee this: first\n\nsecond":                      {Kind: kindMessage, To: "Bo", Body: "see this: first\n\nsecond"},
	"KIND: Spawn\nNAME: x\nCLI: codex\nDIR: a:b\n\ntask":     {Kind: kindSpawn, Name: "x", CLI: "codex", Cwd: "a:b", Body: "task"},
	"kind: release\rname: x":                                 {Kind: kindRelease, Name: "x"},
	`{"kind":"spawn","name":"x","cli":"claude","task":"t"}`:  {Kind: kindSpawn, Name: "x", CLI: "claude", Body: "t", Task: "t"},
	"{\"to\":\"#a\",\"body\":\"go\\! \\d \\\"x\\\"\nnext\"}": {Kind: kindMessage, To: "#a", Body: "go! \\d \"x\"\nnext"},
}

func TestLettersAreReadAsTheyAreReallyWritten(t *testing.T) {
	for text, want := range letters {
		if got, err := parseLetter([]byte(text)); got != want || err != nil {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func FuzzLetter(f *testing.F) {
	for text := range letters {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := parseLetter(data)
		if err != nil {
			return
		}
		if l.Kind == kindMessage && (l.To == "" || l.Body == "") || l.Kind != kindMessage && l.Name == "" || !utf8.ValidString(l.Body) {
			t.Fatalf("%q is taken as %+v", data, l)
		}
		if text := string(data); utf8.ValidString(text) && !strings.Contains(text, "\r") {
			if other, err := parseLetter([]byte(strings.ReplaceAll(text, "\n", "\r\n"))); other != l {
				t.Fatalf("with CRLF, %q is %+v (%v) and not %+v", data, other, err, l)
			}
		}
	})
}

func FuzzSocketRequest(f *testing.F) {
	for _, line := range []string{`{"type":"inject","id":"日本語x","from":"a\nb","body":"c","priority":-1}`, `{"type":"send_enter"}`, `{"type":"status"}`, `null`} {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		r, err := parseRequest(line)
		if err != nil || r.Type != "inject" {
			return
		}
		head, _ := strings.CutSuffix(envelope(*r.From, *r.ID, "", *r.Body), *r.Body)
		if !json.Valid(line) || len(*r.ID) > maxID || !utf8.ValidString(head) || strings.ContainsAny(head, "\r\n") {
			t.Fatalf("%q is typed with %q", line, head)
		}
	})
}
