package plain

import (
	"reflect"
	"testing"
)

func TestEachCleanerKeepsOnlyWhatItShould(t *testing.T) {
	const text = "a\x1b[1m\r\n\tb\u009b\u202e日\x7f"
	for _, c := range [][2]string{
		{Text(text), "a[1m\n\tb\u202e日"},
		{Line(text), "a[1m  b日"},
		{Spaced(text), "a [1m \n b  日 "},
		{TrimBOM(BOM + "a" + BOM), "a" + BOM},
		{string(TrimBOM([]byte("\xef"))), "\xef"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestFieldsReachesEveryStringButTheExactOnes(t *testing.T) {
	type message struct {
		Pointer, Absent *string
		Nested          map[int][]struct{ Text string }
		Path            string
		Data            []byte
		Raw             string `plain:"exact"`
	}
	with := func(text string) message {
		return message{Pointer: &text, Nested: map[int][]struct{ Text string }{1: {{text}}}, Path: "caf\xe9", Data: []byte("\a"), Raw: "\a"}
	}
	got := with("a\x1b\n")
	Fields(&got)
	if !reflect.DeepEqual(got, with("a\n")) {
		t.Errorf("got %#v", got)
	}
}
