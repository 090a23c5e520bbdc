package server

import (
	"encoding/json"
	"reflect"
	"testing"

	"tiller/session/wire"
)

func FuzzAConsolesRequestsAreReadAsAnyOthers(f *testing.F) {
	for _, payload := range []string{
		`{"id":"a","input":[{"key":{"name":"é","text":"\u00c9\"","shift":true}},{"mouse":{"x":1,"button":4}}],"expires":"2026-01-01T00:00:00Z"}`,
		`{"name":"a","data":{"b64":"/w=="},"input":[{"paste":"one\ntwo \ud83d\ude00"}]}`, `{"input":[null,{"key":null}]}`, `{"input":[[[[`,
	} {
		f.Add([]byte(payload))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		var got, want wire.SendInput
		console := &conn{console: &console{}}
		_ = console.decode(payload, &got) // it must not panic
		if json.Unmarshal(payload, &want) != nil {
			return
		}
		// As a client would write it.
		payload, err := json.Marshal(want)
		got, want = wire.SendInput{}, wire.SendInput{}
		if err != nil || json.Unmarshal(payload, &want) != nil {
			return
		}
		if err := console.decode(payload, &got); err != nil || !got.Expires.Equal(want.Expires) {
			t.Fatalf("%s: got %+v, %v", payload, got, err)
		}
		if got.Expires = want.Expires; !reflect.DeepEqual(got, want) {
			t.Fatalf("%s: got %+v, want %+v", payload, got, want)
		}
	})
}
