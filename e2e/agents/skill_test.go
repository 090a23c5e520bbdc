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
		if !strings.Contains(a.model.LastBody(), "Start other coding agents as helpers") {
			t.Error("the model was not told of the skill")
		}
	})
}
