package e2e

import (
	"bytes"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// FuzzRequest gives a real server any line. The connection is confined, so that
// it can start no program, and the agent is one that runs nothing that it is told.
func FuzzRequest(f *testing.F) {
	for _, line := range []string{
		request(wire.TypeRead, `{"name":"a","history":true}`), request(wire.TypeResize, `{"name":"a","cols":1e9}`),
		request(wire.TypeSubscribe, `{"since":18446744073709551615,"offsets":{"a":-1},"agents":[""]}`), request(wire.TypeSpawn, `{"agent":{"cli":{"b64":"/w=="}}}`),
		request(wire.TypeRewind, `{"name":"../..","at":"9999-01-01T00:00:00Z"}`), request(wire.TypePage, `{"id":"../../x"}`),
		request(wire.TypeSearch, `{"pattern":"(","limit":-1}`), request(wire.TypeMessage, `{"to":"#","text":" x"}`),
		request(wire.TypeWait, `{"ids":[],"timeout_ms":-1}`), request(wire.TypeShowView, `{"panes":[{"cols":-5}]}`), `{"v":1e400}`, `[`, "\x00",
	} {
		f.Add([]byte(line))
	}
	r := rig.New(f)
	reader(r, "a")
	r.Configure("[rights]\nmax_spawned = 0")
	status := r.Status()
	f.Fuzz(func(t *testing.T, line []byte) {
		r := &rig.Rig{T: t, Home: r.Home, Env: r.Env}
		peer := r.Dial(status.Socket)
		peer.Say(request(wire.TypeDefaults, `{"confined":true}`))
		peer.Say(string(bytes.ReplaceAll(line, []byte("\n"), nil)))
		_ = peer.Conn.(interface{ CloseWrite() error }).CloseWrite()
		for reply := peer.Next(); reply != ""; reply = peer.Next() {
			if e := rig.Decode[wire.Envelope](r, reply); e.V != wire.Version || e.Type == wire.TypeError && rig.Decode[wire.Error](r, string(e.Payload)).Code == "" {
				t.Errorf("it is answered by %s", reply)
			}
		}
		peer = r.Dial(status.Socket)
		if peer.Say(request(wire.TypeStatus, "{}")); rig.Decode[struct{ Payload wire.OK[wire.Status] }](r, peer.Next()).Payload.Result != status {
			t.Errorf("the server has died:\n%s", strings.TrimSpace(r.File(".local/state/tiller/default/server.log")))
		}
	})
}
