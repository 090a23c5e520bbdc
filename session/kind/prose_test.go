package kind

import "testing"

func TestNoPromptIsAShellEscapeAndOnlyTheOperatorsIsACommand(t *testing.T) {
	for _, c := range [][3]string{ // the text; as the operator's; as anyone else's
		{"!rm -rf x", `\!rm -rf x`, `\!rm -rf x`}, {" \n\u200b!ls", `\!ls`, `\!ls`}, {"/exit", "/exit", `\/exit`}, {"\t/quit", "\t/quit", `\/quit`},
		{":q", ":q", `\:q`}, {"& deploy", "& deploy", `\& deploy`}, {"Exit ", "Exit ", "Exit."}, {"$", "$", "$."},
		{"exit early", "exit early", "exit early"}, {"# Task\n!x", "# Task\n!x", "# Task\n!x"}, {"", "", ""},
	} {
		if own, other := Prose(c[0], true), Prose(c[0], false); own != c[1] || other != c[2] || Prose(other, false) != other {
			t.Errorf("%q becomes %q and %q", c[0], own, other)
		}
	}
}

func TestALastWordDoesNotChangeWhatEnterDoes(t *testing.T) {
	for text, spaced := range map[string]bool{
		"explain @cart.py": true, "use\n$skill": true, `in C:\temp\`: true, "see (@a": true, "then /review": true, "fix #12": true, "ok :smi": true,
		"say hello": false, "@a is wrong": false, "edit src/cart.go": false, "/clear": false, "done @a ": false,
	} {
		if got := Finished(text); (got == text+" ") != spaced || !spaced && got != text {
			t.Errorf("%q becomes %q", text, got)
		}
	}
}
