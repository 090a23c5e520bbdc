package shell

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const hostile = "it's \"so\" $(touch ran) `touch ran` ${HOME} \\ * ; touch ran\nEOF\ntouch ran\n'; touch ran; ' " + slotPrefix + "0X \\"

func withSlots(command string) string {
	for n := 0; strings.Contains(command, "@"); n++ {
		command = strings.Replace(command, "@", Slot(n), 1)
	}
	return command
}

func TestAValueStaysTextWhereverItStands(t *testing.T) {
	for command, want := range map[string]string{
		`printf '[%s]' @`:                       "[@]",
		`printf '[%s]' a/@.txt`:                 "[a/@.txt]",
		`printf '[%s]' "a @ b" 'c @ d'`:         "[a @ b][c @ d]",
		`printf '[%s]' "'@'" '"@"' @@`:          `['@']["@"][@@]`,
		`printf '[%s]' '\@' "\\@"`:              `[\@][\@]`,
		`x=@; export y="@"; printf %s "$x$y"`:   "@@",
		`printf %s "$(printf %s @ '@' "@")"`:    "@@@",
		"x=`printf %s @`; printf %s \"$x\"":     "@",
		"true # @\nprintf done":                 "done",
		"cat <<EOF\n'@' \"@\" $((1+1))\nEOF":    "'@' \"@\" 2\n",
		"cat <<-EOF\n\t@\n\tEOF\necho end":      "@\nend\n",
		"cat <<'EOF'\n$x `y` \\n\\\n@ \\@\nEOF": "$x `y` \\n\\\n@ \\@\n",
		"cat <<\\A - <<\"B\"\n@\nA\n$b @\nB":    "$b @\n",
		"cat <<-'EOF' | cat\n\t$a@\n\tEOF":      "$a@\n",
		"echo \"$(cat <<'E'\n$1\nE\n)\" >/dev/null; printf %s \"$(cat <<'E'\n$1 @\nE\n)\"": "$1 @",
		`sh -c 'printf %s "$1"' sh @`:                 "@",
		`printf %s @ | awk '{ n++ } END { print n }'`: "4\n",
		`case @ in @) echo same;; esac`:               "same\n",
		`for x in @; do printf '[%s]' "$x"; done`:     "[@]",
		`f() { printf %s @; }; env V=@ printenv V; f`: "@\n@",
	} {
		bound, err := Bind(withSlots(command))
		if err != nil {
			t.Errorf("%q: %v", command, err)
			continue
		}
		for _, sh := range []string{"sh", "bash"} {
			if _, err := exec.LookPath(sh); err != nil {
				continue
			}
			cmd := exec.Command(sh, "-c", Assignments(slices.Repeat([]string{hostile}, 4))+bound)
			cmd.Dir = t.TempDir()
			out, err := cmd.CombinedOutput()
			if files, _ := os.ReadDir(cmd.Dir); err != nil || len(files) > 0 || string(out) != strings.ReplaceAll(want, "@", hostile) {
				t.Errorf("%s ran %q as %q: %v, made %v and printed %q", sh, command, bound, err, files, out)
			}
		}
	}
}

func TestAValueThatWouldBeEvaluatedIsRefused(t *testing.T) {
	for _, command := range []string{
		"@", "./@ x", "$(echo @)", "sudo -u root @", "env A=1 timeout 5 @", "@=1", `echo \@`, `echo "\@"`,
		"echo $((@ + 1))", "((x = @))", "let x=@", "[[ @ -gt 1 ]]", "[[ -v @ ]]", "declare -i x=@", "a[@]=1", "export @",
		"echo $@", "echo ${x:-@}", "echo ${x:@}", "@() { :; }",
		`eval "echo @"`, ". @", "trap 'echo @' EXIT", "ssh host echo @", `sh -c "echo @"`, "bash -euo pipefail -c 'echo @'",
		`/usr/bin/python3.12 -c "print('@')"`, "node -e 'f(`@`)'", "perl -e 1 -e @", "awk -F : '/@/'", "sh @",
		`find . -exec sh -c 'echo @' \;`, `xargs -n 1 sh -c "echo @"`,
		"echo @ | sh", "echo @ | tr a b | sudo bash -s x", "python3 - <<EOF\nprint('@')\nEOF", "bash <<<@",
		"cat <<@\nx\n" + Slot(0), "cat <<'a b'\n@\na b",
	} {
		bound, err := Bind(withSlots(command))
		if _, refused := errors.AsType[*UnsafeError](err); !refused {
			t.Errorf("%q became %q, %v", command, bound, err)
		}
	}
}
