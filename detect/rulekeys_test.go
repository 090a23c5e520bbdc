package detect

import (
	"fmt"
	"strings"
	"testing"
)

func numbered(line string, size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, line, i)
	}
	return text.String()
}

// Read in the square of their size, these took up to minutes.
func TestARuleFileOfAnyShapeIsJudgedInOnePass(t *testing.T) {
	const size = maxRuleFile - 100
	rules := numbered("[[rule]]\nid='r%d'\nkind='class'\nmatch='x'\nmeans='auth'\n", size/2)
	for name, c := range map[string]struct{ text, want string }{
		"keys":     {numbered("k%d=1\n", size), `f:1: unknown key "k0"`},
		"tables":   {numbered("[t%d]\n", size), `f:1: unknown key "t0"`},
		"in rules": {numbered("[[rule]]\nk%d=1\n", size), `f:2: unknown key "k0"`},
		"inline":   {"\ncommands=[{" + numbered("k%d=1,", size) + "z=1}]", `f:2: unknown key "k0"`},
		"cases":    {"profile='a'\nProfile='b'", "f:2: key profile is already defined"},
		"disabled": {"disable=[" + strings.Repeat("'r2000',", size/17) + "]\n" + rules, "<nil>"},
		"misspelt": {"disable=['" + strings.Repeat("r", size/3) + "']\n" + rules, "f:1: unknown rule"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := LoadRules(RuleFile{"f", []byte(c.text)}); !strings.HasPrefix(fmt.Sprint(err), c.want) {
				t.Errorf("it gave %.200s", fmt.Sprint(err))
			}
		})
	}
}
