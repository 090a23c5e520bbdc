package hooks

import (
	"encoding/json"
	"strings"
	"testing"

	"tiller/config/plain"

	"github.com/tailscale/hujson"
)

const usersHook = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}`

func commandsOf(t *testing.T, text []byte, event string) (commands []string) {
	t.Helper()
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	standard, err := hujson.Standardize([]byte(strings.TrimPrefix(string(text), plain.BOM)))
	if err != nil || json.Unmarshal(standard, &settings) != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	for _, group := range settings.Hooks[event] {
		for _, handler := range group.Hooks {
			commands = append(commands, handler.Command)
		}
	}
	return commands
}

func TestInstallingIsIdempotentAndUninstallingGivesBackEveryByte(t *testing.T) {
	format := Events{Names: []string{"Stop", "PreToolUse"}}
	for _, original := range []string{
		"",
		`{"a":1}`,
		`{ "a": 1e400, "b": "\u00e9<" }`,
		"{\n\t\"a\": [1,\n 2]\n}\n",
		plain.BOM + "{\r\n    \"a\": 1\r\n}\r\n",
		"// mine\n{\n  /* why */\n  \"a\": 1 // note\n  // more\n}\n// end\n",
		"{\r\n  \"a\": 1, // trailing comma\r\n}",
		"{\n  // only a comment\n}\n",
		"{\n  \"hooks\": {\n    \"Stop\": [\n      " + usersHook + " // keep\n    ]\n  },\n  \"z\": null\n}\n",
		`{"hooks":{"Other":[],"Stop":[` + usersHook + `]}}`,
	} {
		installed, err := format.With([]byte(original))
		if err != nil {
			t.Fatalf("%q: %v", original, err)
		}
		for _, event := range format.Names {
			if got := commandsOf(t, installed, event); len(got) == 0 || got[len(got)-1] != command {
				t.Errorf("%s runs %q in:\n%s", event, got, installed)
			}
		}
		if json.Valid(plain.TrimBOM([]byte(original))) && !json.Valid(plain.TrimBOM(installed)) {
			t.Errorf("no longer plain JSON:\n%s", installed)
		}
		if crlf := strings.Count(string(installed), "\r\n"); crlf > 0 && crlf != strings.Count(string(installed), "\n") {
			t.Errorf("mixed line ends: %q", installed)
		}
		if again, _ := format.With(installed); string(again) != string(installed) {
			t.Errorf("a second install gave:\n%s", again)
		}
		if back, err := format.Without(installed); string(back) != original || err != nil {
			t.Errorf("got back %q, %v; want %q", back, err, original)
		}
	}
}

func TestUninstallingKeepsWhatTheUserPutBesideOurHooks(t *testing.T) {
	ours := `{"command": ` + string(hujson.String(command)) + `}`
	got, err := Events{}.Without([]byte(`{"hooks": {"Stop": [{"hooks": [ // mine` + "\n" + ours + `, {"command": "lint"}]}], "Old": [{"hooks": [` + ours + `]}]}}`))
	if want := `{"hooks": {"Stop": [{"hooks": [ // mine` + "\n" + ` {"command": "lint"}]}]}}`; string(got) != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSettingsOfAnotherShapeAreRefused(t *testing.T) {
	for _, text := range []string{"{", "[]", "null", `{"hooks": []}`, `{"hooks": {"Stop": {}}}`, "\xff\xfe{\x00}\x00"} {
		if got, err := (Events{Names: []string{"Stop"}}).With([]byte(text)); err == nil {
			t.Errorf("%q became %s", text, got)
		}
	}
}
