package tasktext

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tiller/config"
)

func TestAListBecomesSeveralTasks(t *testing.T) {
	for text, want := range map[string][]string{
		"":                                     nil,
		" \n\t\n":                              nil,
		"- one\n* two\n+ three\n• four":        {"one", "two", "three", "four"},
		"\ufeff1. one\r\n2) two  \r\n\r\n":     {"one", "two"},
		" 9. nine\n10. ten\n(11) eleven":       {"nine", "ten", "eleven"},
		"- [ ] one\n- [x] done\n[ ] two\n- ":   {"one", "two"},
		"- [\u00a0]\u00a0one":                  {"one"},
		"- one\n\x1b[31m- two\x1b[m":           {"one", "two"},
		"- [X] done":                           nil,
		"  - one\n  - two":                     {"one", "two"},
		"- one\n  goes on\nand on\n- two":      {"one\ngoes on\nand on", "two"},
		"- [ ] one\n  - a\n    - b\n\n- two":   {"one\n- a\n  - b", "two"},
		"1. one\n\n   more\n2. two\n\t- a":     {"one\n\nmore", "two\n- a"},
		"# To do\n\n- one\n\n## Later\n- two":  {"one", "two"},
		"- one\n```\n- a\n\n# b\n```\n- two":   {"one\n```\n- a\n\n# b\n```", "two"},
		"- [link](x) is broken\n- -v is loud":  {"[link](x) is broken", "-v is loud"},
		"\u00a0•\u00a0one\n\u00a0•\u00a0two\n": {"one", "two"},
	} {
		if got := Split(text); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestOtherTextStaysOneTask(t *testing.T) {
	for _, text := range []string{
		"Fix the login.\nIt fails on Safari.\n\nAdd a test.",
		"Fix the login:\n- keep the API\n- add a test",
		"- keep the API\n- add a test\n\nDo both in one commit.",
		"```\n- a\n- b\n```",
		"--- a/x\n+++ b/x\n- old\n+ new",
		"-v is too loud\n-q does nothing",
		"3.14 is not pi\n2.71 is not e",
		"# Only a heading",
	} {
		if got := Split(text); !slices.Equal(got, []string{text}) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestNamesComeFromTheFirstWords(t *testing.T) {
	for text, want := range map[string]string{
		"Fix the login redirect on Safari":    "fix-login-redirect",
		"Please don't crash\nwhen it is late": "dont-crash",
		"Add internationalisation support":    "add",
		"../../etc/passwd":                    "etc-passwd",
		"--force it.lock":                     "force-lock",
		"Исправить вход":                      "исправить-вход",
		"ログイン画面の不具合を直してください":                  "ログイン画面の不具合",
		"⚠️ 🎉\n\nship":                        "ship",
		"🎉":                                   "task",
		"all":                                 "task",
		"this":                                "this",
	} {
		if got := Name(text, nil); got != want {
			t.Errorf("%q is named %q, want %q", text, got, want)
		}
	}
	if got := Name("Fix it", func(name string) bool { return name == "fix" || name == "fix-2" }); got != "fix-3" {
		t.Errorf("the third is named %q", got)
	}
}

func TestAnyTextGivesAValidName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := Name(rapid.String().Draw(t, "text"), nil)
		if err := config.CheckName(name); err != nil || strings.ContainsAny(name, "._") || config.NameFrom(name) != name {
			t.Fatalf("%q: %v", name, err)
		}
	})
}
