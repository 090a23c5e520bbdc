package line

import (
	"fmt"
	"testing"
)

func TestShapes(t *testing.T) {
	for raw, want := range map[string]Line{
		"  ⎿  $ make":        {Text: "⎿  $ make", Body: "$ make", Lead: '⎿', Indent: 2, BodyCol: 5},
		"│ │ ls -l     │ │":  {Text: "ls -l", Body: "ls -l", Indent: 4, BodyCol: 4, Depth: 2},
		"| ● 1. Yes     |":   {Text: "● 1. Yes", Body: "1. Yes", Lead: '●', Indent: 2, BodyCol: 4, Depth: 1},
		"┃ text          █":  {Text: "text", Body: "text", Indent: 2, BodyCol: 2, Depth: 1},
		"›⠁Ask   ⠈":          {Text: "› Ask", Body: "Ask", Lead: '›', BodyCol: 2},
		"╭─ Title ──────╮":   {Rule: '╭'},
		"-----------":        {Rule: '-'},
		"===== 3 failed ===": {Text: "===== 3 failed ===", Body: "===== 3 failed ==="},
	} {
		if want.Raw = raw; Parse(raw) != want {
			t.Errorf("got %+v\nwant %+v", Parse(raw), want)
		}
	}
}

func TestTemplatesMaskNoiseAndKeepProgress(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"12:00:01 no", "9:41:07.123 no", true},
		{"2026-12-25T09:15:49.5Z no", "2026-12-26T10:00:00.25Z no", true},
		{"took 59s", "took 1m 0s", true},
		{"after 5 seconds", "after 630ms", true},
		{"attempt 9/10", "attempt 10/10", true},
		{`{"attempt":3}`, `{"attempt":4}`, true},
		{"0x7fd058e81990>", "0x7f7c04b2d990>", true},
		{"no reply to req_011CXy7z9Kp2 today", "no reply to req_022DAb4c1Lq8 today", true},
		{"job 550e8400-e29b-41d4-a716-446655440000 has died", "job 6ba7b810-9dad-11d1-80b4-00c04fd430c8 has died", true},
		{"read 10.0.0.1:50123", "read 10.0.0.1:50999", true},
		{"/tmp/go-build123/a.go", "/tmp/go-build987/a.go", true},
		{"/var/folders/k2/x9/T/tmpab3x_k/a.py", "/var/folders/k2/x9/T/tmpzq81mw/a.py", true},
		{"/tmp/tmpab3x_k/a.py", "/tmp/tmpab3x_k/b.py", false},
		{"Loading.", "Loading...", true},
		{"9 failed", "3 failed", false},
		{"cart.py:12:34: bad", "cart.py:13:34: bad", false},
		{"cc unit_30.c", "cc unit_31.c", false},
		{"/tmp/x/f1.c", "/tmp/x/f2.c", false},
		{"ping 10.0.0.1", "ping 10.0.0.2", false},
		{"Deleted 3fa9c1d2", "Deleted 77b0e9aa", false},
		{"copied 5M", "copied 6M", false},
		{"[####  ]", "[##### ]", false},
	} {
		if a, b := Template(c.a), Template(c.b); (a == b) != c.same {
			t.Errorf("%q and %q give %q and %q", c.a, c.b, a, b)
		}
	}
}

func TestTheMinerMasksOnlyNumbersThatSayNothing(t *testing.T) {
	for label, c := range map[string]struct {
		values         []int
		failed, masked bool
	}{
		"wandering":              {[]int{500, 800, 300, 900, 400}, true, true},
		"work done out of order": {[]int{101, 103, 102, 105, 104}, false, false},
		"a tally of failures":    {[]int{1, 2, 3, 4, 5}, true, true},
		"a tally of work":        {[]int{1, 2, 3, 4, 5}, false, false},
		"failures falling":       {[]int{900, 800, 700, 600, 500}, true, false},
		"small counts wandering": {[]int{9, 5, 7, 3, 4}, true, false},
		"a counter that resets":  {[]int{100, 110, 120, 100, 110, 120, 130}, true, false},
	} {
		m := NewMiner()
		var got string
		for _, v := range c.values {
			got = m.Learn(fmt.Sprint("the value is ", v), func() bool { return c.failed })
		}
		if (got == "the value is *") != c.masked {
			t.Errorf("%s: got %q", label, got)
		}
	}
}
