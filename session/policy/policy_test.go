package policy

import (
	"testing"
	"time"

	"tiller/session/internal/steer"
	"tiller/session/wire"
)

func TestOnlyAWholeAllowedCommandLinePasses(t *testing.T) {
	allow := []string{"go test", "git status", "head"}
	for command, want := range map[string]bool{
		"go test":                                  true,
		"go  test ./... -run 'A|B' 2>&1 | head":    true,
		`git status && go test "./a b" >/dev/null`: true,
		"go test\ngit status":                      true,

		"go test ./...; rm -rf x": false, "go test && rm x": false, "go test || rm x": false, "go test | sh": false,
		"go test\nrm x": false, "go test & rm x": false, "go test &": false, "go testify": false, "go": false, "": false,
		"go test $(rm x)": false, "go test `rm x`": false, `go test "$(rm x)"`: false, "go test <(rm x)": false,
		"go test $X": false, "go test ${X:=y}": false, "go test $((1))": false, `go test $'\x3b'`: false,
		"go test >main.go": false, "go test >>x": false, "go test >&x": false, "go test <<E\n$(rm x)\nE": false, ">x": false,
		"PATH=. go test": false, "(go test)": false, "f() { go test; }": false, "sudo go test": false,
		"go test # \\\nrm x": false, "go test 'open": false, "go test\u00a0x": false, "go test\rrm x": false, "go test …": false,
	} {
		if got := allowed(command, allow); got != want {
			t.Errorf("%q: got %v", command, got)
		}
	}
}

func TestACommandMustBeKnownInFull(t *testing.T) {
	for _, c := range []struct {
		kind, subject, asked string
		truncated, file      bool
		want                 string
	}{
		{"permission", "go test", "", false, false, "go test"},
		{"permission", "go test ./a\n./b", "go test ./a ./b", false, false, "go test ./a ./b"},
		{"permission", "go test\nrm x", "", false, false, ""},
		{"permission", "go test", "go test; rm x", false, false, ""},
		{"permission", "go test", "", true, false, ""},
		{"permission", "go test", "", false, true, ""},
		{"question", "go test", "", false, false, ""},
	} {
		q := steer.Question{Dialog: wire.Dialog{Kind: c.kind, Subject: &c.subject, Truncated: c.truncated}, File: c.file, Asked: c.asked}
		if got, ok := commandOf(q); ok != (c.want != "") || ok && got != c.want {
			t.Errorf("%+v gives %q, %v", c, got, ok)
		}
	}
}

func TestResetTimes(t *testing.T) {
	now := time.Date(2026, 12, 30, 14, 5, 0, 0, time.UTC)
	for stated, want := range map[string]string{
		"in 14s": "12-30 14:05:14", "in 2 hours 5 minutes": "12-30 16:10:00", "after 1h2m3.5s": "12-30 15:07:03", "in 4 days 1 hour": "01-03 15:05:00",
		"at 3:45 PM": "12-30 15:45:00", "at 12am": "12-31 00:00:00", "at 14:00": "12-30 14:00:00", "at 09:30": "12-31 09:30:00",
		"6pm (Europe/Berlin)": "12-30 17:00:00", "on Jan 2nd, 2027 9:00 AM": "01-02 09:00:00",
		"soon": "", "in 400 days": "", "at 27:99": "", "on Jun 1 at 9am": "",
	} {
		if at, ok := parseReset(stated, now); ok != (want != "") || ok && at.UTC().Format("01-02 15:04:05") != want {
			t.Errorf("%q is %v (%v), want %s", stated, at.UTC(), ok, want)
		}
	}
}
