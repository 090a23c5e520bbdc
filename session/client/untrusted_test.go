package client

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode"

	"tiller/session/wire"
)

type remoteStream struct{ io.ReadWriteCloser }

func (remoteStream) Untrusted() {}

func FuzzTextFromAnotherMachineIsClean(f *testing.F) {
	for _, line := range []string{
		`{"name":"a\u001b[2J\r\b\\u001b\"","chunk":"\u001b[1m\r\"","body":"one\ntwo\t日"}`, "{\"name\":\"\u009b\x7f\\u009B\"}",
		`{"name":"\u00\u001b1b"}`, `{"name":"x,"chunk":"\u001b"}`, `{"name":"\\\u0007u001b"}`, "{\"name\":\"\xc2\\u0000\x9b\"}", `{"name":"a",\u0000"chunk":"x"}`,
		`{"text":{"b64":"G1sySg=="}}`, `{"name":"\u001b","seq":"wrong"}`,
	} {
		f.Add([]byte(line))
	}
	bad := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	f.Fuzz(func(t *testing.T, line []byte) {
		var before, after wire.Event
		_ = json.Unmarshal(line, &before)
		_ = decode(&link{conn: remoteStream{}}, line, &after) // whatever part it has read must be clean
		if strings.ContainsFunc(after.Name+after.Body+after.Reason+string(after.Kind)+string(after.Text), bad) {
			t.Fatalf("%q gives %+v", line, after)
		}
		if after.Chunk != before.Chunk || !strings.ContainsFunc(before.Body, bad) && after.Body != before.Body {
			t.Fatalf("%q has lost text: %+v", line, after)
		}
	})
}

func TestAPatchKeepsItsLineEnds(t *testing.T) {
	var diff wire.Diff
	err := decode(&link{conn: remoteStream{}}, []byte(`{"patch":"+saved on Windows\r\n","root":"/a\r"}`), &diff)
	if err != nil || diff.Patch != "+saved on Windows\r\n" || diff.Root != "/a" {
		t.Errorf("got %+v, %v", diff, err)
	}
}
