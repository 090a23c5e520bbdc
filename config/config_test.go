package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
)

const sample = `prefix = "C-a"
theme = "light"
[thresholds]
stalled = "90s"
[keys]
zoom = ["x", "Enter"]
[env]
Editor = "vi"
`

func mustParse(t *testing.T, text string) *Settings {
	t.Helper()
	s, err := parse("c.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	want := Defaults()
	want.Prefix, want.Theme = Key{Name: "a", Ctrl: true}, ThemeLight
	want.Thresholds.Stalled, want.Env["Editor"] = Duration(90*time.Second), "vi"
	want.Keys[Zoom], want.Keys[Close] = []Key{{Name: "x"}, {Name: "enter"}}, []Key{}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	if err != nil {
		t.Fatal(err)
	}
	printed, err := toml.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":        sample,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(sample, "\n", " \r\n"),
		"UTF-16":       utf16,
		"as printed":   string(printed),
		"case, spaces": "Prefix=' Ctrl + A '\nTHEME='Light '\nThresholds={Stalled='1m 30s'}\nkeys.Zoom=['x','return']\nENV.Editor='vi'",
	} {
		if got := mustParse(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nprefx = 'C-a'":                 `c.toml:2: unknown setting "prefx"; did you mean "prefix"?`,
		"[thresholds]\nstaled = '1m'":     `c.toml:2: unknown setting "thresholds.staled"; did you mean "thresholds.stalled"?`,
		"[treshold]":                      `c.toml:1: unknown table "treshold"; did you mean "thresholds"?`,
		"[keys]\nprefix = 'C-a'":          "prefix belongs above the first [table]",
		"stalled = '1m'":                  "stalled belongs under [thresholds]",
		"theme = 'drak'":                  `c.toml:1: theme: "drak" is not one of auto, dark, light, none; did you mean "dark"?`,
		"thresholds.stalled = 90":         "write it with a unit",
		"scrollback = -1\nmouse = 'nah'":  "from 0 to 1000000\nc.toml:2: mouse:",
		"prefix = 'C-Spcae'":              `did you mean "Space"?`,
		"prefix = 'Enter'":                "agents need Enter",
		"[keys]\nzoom = 'q'\nnew = 'q'":   "c.toml:3: keys.new: q is already the key of zoom",
		"[keys]\nzoom = 'C-q'":            "c.toml:2: C-q is the prefix",
		"theme = 'dark'\nTheme = 'light'": "c.toml:2: theme is already set on line 1",
		"theme = 'dark'\ntheme = 'light'": "c.toml:2: not valid TOML",
		"\n\ntheme = dark":                "c.toml:3: not valid TOML",
		"[[policy]]\non = 'stuck:staled'": `c.toml:2: policy.on: "stuck:staled" is not a condition; did you mean "stuck:stalled"?`,
		"[[policy]]\non = 'stuck:any'":    "c.toml:1: this policy needs a [[policy.step]]",
		"[[policy]]\non = 'stuck:any'\n[[policy.step]]\ndo = 'nudge'": "c.toml:3: a nudge needs text",
		"[[policy]]\ndo = 'nudge'":                                    "do belongs under [[policy.step]]",
		"[[policy]]\nstep.do = 'nudge'":                               "belongs under a [[policy.step]] line",
		"policy.on = 'stuck:any'":                                     "belongs under a [[policy]] line",
		"[policy]\non = 'stuck:any'":                                  "with double brackets",
		"[[policy.step]]\ndo = 'notify'":                              "needs a [[policy]] above it",
		"approve.allow = ['go test; ls']":                             "not the first words of a command",
		"notify.webhook = 'example.org'":                              "starts with https://",
		"[env]\nA = [1]":                                              "c.toml:2: env:",
	} {
		if _, err := parse("c.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestKeysAreSpelledAsInTmux(t *testing.T) {
	for text, want := range map[string]string{
		"C-c": "C-c", "^C": "C-c", "ctrl+Q": "C-q", "M-B": "M-B", "BTab": "S-Tab", "shift+enter": "S-Enter",
		"-": "-", "C--": "C--", "+": "+", "npage": "PageDown", " ": "Space", "É": "É",
	} {
		if k, err := ParseKey(text); err != nil || k.String() != want {
			t.Errorf("%q is %v (%v), want %s", text, k, err, want)
		}
	}
	for _, text := range []string{"", "hello", "C-", "\x1b", "X-a"} {
		if k, err := ParseKey(text); err == nil {
			t.Errorf("%q was taken for %v", text, k)
		}
	}
}

func TestWorkspacePrecedence(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv(EnvWorkspace, " ")
	t.Setenv(EnvRelayWorkspace, "")
	expect := func(flag, want string) {
		t.Helper()
		if w, err := SelectWorkspace(flag); err != nil || w.ID() != want {
			t.Errorf("got %q (%v), want %q", w.ID(), err, want)
		}
	}
	expect("", DefaultWorkspace)
	t.Setenv(EnvRelayWorkspace, "environment")
	expect("", "environment")
	if err := os.MkdirAll(filepath.Dir(SettingsFile()), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(SettingsFile(), []byte("env.WORKSPACE_ID = 'settings'"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect("", "settings")
	t.Setenv(EnvWorkspace, "pane")
	expect("", "pane")
	expect("flag", "flag")
	if _, err := SelectWorkspace("../up"); err == nil {
		t.Error("an id that leaves its folder was accepted")
	}
}

func TestNames(t *testing.T) {
	for name, valid := range map[string]bool{
		"api.v2_x-y": true, "日本語": true, strings.Repeat("é", 64): true, strings.Repeat("a", 65): false,
		"": false, "all": false, "-x": false, "..": false, "a/b": false, "a b": false, "a,b": false, "a\x1b": false,
	} {
		if err := CheckName(name); (err == nil) != valid {
			t.Errorf("%q: %v", name, err)
		}
		if err := CheckName(NameFrom(name)); err != nil {
			t.Errorf("the name made from %q: %v", name, err)
		}
	}
}

func TestARuntimeFolderThatOthersCanUseIsRefused(t *testing.T) {
	t.Setenv(EnvTempDir, t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	if err := os.Symlink(t.TempDir(), runtimeRoot()); err != nil {
		t.Fatal(err)
	}
	if err := (Workspace{"w"}).Prepare(); err == nil || !strings.Contains(err.Error(), EnvTempDir) {
		t.Errorf("got %v", err)
	}
}
