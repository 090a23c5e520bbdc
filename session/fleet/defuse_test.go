package fleet

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"tiller/session/wire"
)

func FuzzDefuse(f *testing.F) {
	for _, line := range []string{
		`{"name":"a\u001b[2J\r\b\\u001b\"","chunk":"\u001b[1m\r\"","body":"one\ntwo\t日"}`, "{\"name\":\"\u009b\x7f\\u009B\"}",
		`{"name":"\u00\u001b1b"}`, `{"name":"x,"chunk":"\u001b"}`, `{"name":"\\\u0007u001b"}`, "{\"name\":\"\xc2\\u0000\x9b\"}", `{"name":"a",\u0000"chunk":"x"}`,
	} {
		f.Add([]byte(line))
	}
	bad := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	f.Fuzz(func(t *testing.T, line []byte) {
		var before, after wire.Event
		wasValid := json.Unmarshal(line, &before) == nil
		_ = json.Unmarshal(defuse(line), &after) // whatever part it has read must be clean
		if strings.ContainsFunc(after.Name+after.Body+after.Reason+string(after.Kind), bad) {
			t.Fatalf("%q gives %+v", line, after)
		}
		if encoded, _ := json.Marshal(before); wasValid {
			if err := json.Unmarshal(defuse(encoded), &after); err != nil || after.Chunk != before.Chunk || !strings.ContainsFunc(before.Body, bad) && after.Body != before.Body {
				t.Fatalf("%s gives %+v, %v", encoded, after, err)
			}
		}
	})
}

func TestAPatchKeepsItsLineEnds(t *testing.T) {
	line, _ := json.Marshal(wire.Diff{Patch: "+saved on Windows\r\n"})
	if got := defuse(line); string(got) != string(line)+"\n" {
		t.Errorf("%s became %s", line, got)
	}
}
