package agents

import (
	"strings"
	"testing"
)

func TestTheSkillIsOfferedToTheModelFromWhereItsHelpSays(t *testing.T) {
	forEachKind(t, func(t *testing.T, a *agent) {
		path := ".agents/skills/tiller/SKILL.md"
		if a.kind == claude {
			path = ".claude/skills/tiller/SKILL.md"
		}
		if help := a.Must("skill", "--help"); !strings.Contains(help, "~/"+path) {
			t.Fatal(help)
		}
		a.Write(path, a.Must("skill"))
		a.launch(a.asking...)
		a.send("Hello", "--wait=done")
		// Codex gives only its name and file.
		if body := a.model.LastBody(); !strings.Contains(body, "Start other coding agents as helpers") && !strings.Contains(body, "tiller/SKILL.md") {
			t.Error("the model was not told of the skill")
		}
	})
}
