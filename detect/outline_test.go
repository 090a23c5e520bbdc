package detect

import (
	"strings"
	"testing"
)

func TestAnOutlineKeepsTheProfileAndNoArgument(t *testing.T) {
	rules, err := LoadRules(RuleFile{"f", []byte("profile = 'mine'\ncommands = ['/my/agent/']")})
	if err != nil {
		t.Fatal(err)
	}
	for _, argv := range [][]string{
		{"claude", "--key", "hunter2"}, {"env", "K=hunter2", "npx", "@openai/codex@latest"}, {"sh", "-c", "K=hunter2 claude"},
		{"/bin/sh", "-c", "curl -u me:hunter2; ls"}, {"-bash"}, {"bash", "--rcfile", "hunter2"}, {"mysql", "-phunter2"},
		{"npm exec a/hunter2"}, {"/bin/db --password hunter2"}, {"python3", "/my/agent/main.py", "hunter2"}, {"sudo", "-p", "hunter2"}, nil,
	} {
		outline := rules.Outline(argv)
		line := strings.Join(outline, " ")
		want := rules.choose("", argv)
		if strings.Contains(line, "hunter2") || rules.choose("", outline) != want || rules.choose("", []string{"sh", "-c", line}) != want {
			t.Errorf("%q, of profile %s, is outlined as %q", argv, want.name, outline)
		}
	}
}
