package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"tiller/config"
	"tiller/session/conversation"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

var (
	a, b  = store.Payer{Agent: "a"}, store.Payer{Agent: "b"}
	start = time.Unix(1_800_000_000, 0)
)

func reply(id string, output int64) conversation.Reply {
	return conversation.Reply{ID: id, Model: "M", Tokens: conversation.Tokens{Input: 1000, CacheRead: 500, Output: output}}
}

func expect(t *testing.T, u wire.Usage, want string) {
	t.Helper()
	got := fmt.Sprintf("%d+%d, %d unpriced", u.InputTokens, u.OutputTokens, u.UnpricedTokens)
	if u.CostUSD != nil {
		got += fmt.Sprint(", $", *u.CostUSD)
	}
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAReplyCountsOnceThroughForksAndServers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "usage.jsonl")
	for range 2 {
		l := New(path)
		l.Reply(a, "first", start, reply("1", 1))
		l.Reply(a, "first", start, reply("1", 10)) // it has grown
		l.Reply(b, "fork", start, reply("1", 10))
		l.Reply(b, "fork", start.Add(time.Hour), reply("2", 20))
		l.Save()
		expect(t, l.Of("a", nil), "1500+10, 1510 unpriced")
		expect(t, l.Of("b", nil), "1500+20, 1520 unpriced")
		if accounts := l.Since(start.Add(time.Minute), nil); len(accounts) != 1 || accounts[0].Agent != "b" {
			t.Errorf("since a minute: %+v", accounts)
		}
		text, _ := os.ReadFile(path)
		if err := os.WriteFile(path, append(text, `{"v":1,"key":"7","tok`...), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestMoneyIsTheAgentsOwnFigureOrElseTheUsersPrice(t *testing.T) {
	l, models := New(filepath.Join(t.TempDir(), "usage.jsonl")), config.Models{"m": {Input: new(100.0), Output: new(1000.0)}}
	l.Reply(a, "c", start, reply("1", 10))
	expect(t, l.Of("a", models), "1500+10, 500 unpriced, $0.11")
	for i, figure := range []struct {
		dollars float64
		live    bool
	}{{2, true}, {3, true}, {2, false}, {3, true}, {1, true}, {1.5, true}} { // a stored one is read again, and a process loses count
		l.Figure(a, "c", start.Add(time.Duration(i)*time.Second), figure.dollars, figure.live)
	}
	expect(t, l.Of("a", models), "1500+10, 0 unpriced, $3.5")
	l.Reply(a, "c", start.Add(time.Hour), reply("2", 10))
	expect(t, l.Of("a", models), "3000+20, 500 unpriced, $3.61")
	own := reply("3", 10)
	own.Cost = 7
	l.Reply(b, "d", start, own)
	expect(t, l.Of("b", models), "1500+10, 0 unpriced, $7")
}

func TestTheStoredSampleOpens(t *testing.T) {
	expect(t, New("../../../testdata/formats/2/usage.jsonl").Of("o3esrsitwgxc", nil), "1900+30, 0 unpriced, $0.25")
}
