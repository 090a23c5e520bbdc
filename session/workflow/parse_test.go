package workflow

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const header = "version: 1.0\nname: n\nswarm: {pattern: dag}\n"

// expectProblems takes each line's "#! severity words" for what must be said of it, and of no other.
func expectProblems(t *testing.T, file string, got Problems) {
	t.Helper()
	said := map[int]bool{}
	lines := strings.Split(file, "\n")
	for _, p := range got {
		_, want, _ := strings.Cut(lines[p.Line-1], "#! ")
		severity, words, _ := strings.Cut(want, " ")
		if said[p.Line] = true; severity != string(p.Severity) || !strings.Contains(p.Message, words) {
			t.Errorf("unexpected: %s", p)
		}
	}
	for i, line := range lines {
		if strings.Contains(line, "#! ") && !said[i+1] {
			t.Errorf("nothing was said of %q", line)
		}
	}
}

func TestEveryProblemIsReportedWithItsLine(t *testing.T) {
	file := `version: "1.0"
name: n
swarm:
  pattern: dag
  maxConcurrency: many #! error whole number
  channel: c #! note not supported
agents:
  - name: dev
    cli: claude
    preset: wroker #! error did you mean "worker"
    constraints:
      maxTokens: 9 #! warning not supported
  - name: dev #! error first used on line 8
    cli: a | b #! error no shell reads it
  - name: bare #! error has no cli
coordination:
  barriers: [] #! warning not supported
workflows:
  - name: w
    preflight:
      - command: echo {{steps.a.output}} #! error before any step
        failIf: "(" #! error regular expression
    steps:
      - name: a
        agent: dve #! error did you mean "dev"
        task: t
        dependsOn: [c]
        retires: 1 #! warning did you mean "retries"
      - name: b
        type: deterministic
        dependsOn:
          - a #! error a -> c -> b -> a
          - z #! error unknown step "z"
        command: |
          true
          eval {{steps.a.output}} #! error would not stay text
      - name: c
        agent: dev
        dependsOn: b
        workdir: nowhere #! error neither in paths
        task: |
          {{steps.a.output}}
          {{steps.d.output}} #! error not upstream
          {{steps.q.output}} #! error unknown step
          {{steps.a.result}} #! error not of the form
          {{task | upper}} #! error unknown filter
          {{.Id}} and ${{ steps.x.outputs.y }}
        task: again #! error already set on line 41
      - name: d
        type: integration #! error not supported
      - name: d #! error duplicate step name
        use: lint #! error not supported
      - name: e #! error add ` + "`type: deterministic`" + `
        command: make
      - just words #! error must be a map
      - name: f
        agent: dev
        task: [task] #! error put it in quotes
        verification: {type: exit_code} #! warning does not exit
`
	_, problems := Parse("f.yaml", []byte(file), "")
	expectProblems(t, file, problems)
}

func TestTheSurveyNamesWhatIsMissingAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	if err := os.MkdirAll(filepath.Join(dir, "web/src"), 0o700); err != nil {
		t.Fatal(err)
	}
	file := header + `agents:
  - {name: a, cli: no-such-agent --flag} #! warning "no-such-agent" is not on PATH
workflows:
  - name: w
    steps:
      - name: one
        type: deterministic
        command: |
          mkdir -p out && echo a/b.txt > out/log.txt && cat out/log.txt /dev/null
          f() { :; }; f; command -v maybe; true origin/main {{x}}/y.go https://a.org/b.js
          (cd web && ls src); ls web/src
          timeout 5 no-such-tool #! warning "no-such-tool" is not on PATH
          ./scripts/gate #! warning scripts/gate does not exist: there is no scripts/
          grep -q old/name.go Main.java #! warning Main.java does not exist
          tar -C build -t; ls -C web #! warning build does not exist
          cd web; test -f Makefile #! warning web/Makefile does not exist
      - name: two
        agent: a
        task: |
          Use Node.js and/or Go at 10/sec, e.g. with github.com/x/y.v2 or @scope/pkg.js in web/src.
          Edit web/lib (see below). #! warning web/lib does not exist
          See **api/v1/user.go:12**. #! warning there is no api/
          Write notes/plan.md.
        verification: {type: file_exists, value: notes/plan.md}
`
	// The expectations in the task are prose too.
	plain := strings.NewReplacer("#! warning there is no api/", "").Replace(file)
	w, problems := Parse("f.yaml", []byte(plain), "")
	expectProblems(t, file, problems.Join(w.Survey(dir, os.Environ())))
}

func TestAnchorsAndMergesAreFollowed(t *testing.T) {
	w, problems := Parse("f.yaml", []byte(header+`x-base: &base {type: deterministic, command: "true", retries: 3}
workflows:
  - name: w
    steps:
      - {name: 007, <<: *base}
      - <<: *base
        name: no
        retries: 1
        depends_on: 007
`), "")
	if len(problems) > 0 || !reflect.DeepEqual(w.Waves(), [][]string{{"007"}, {"no"}}) || w.attemptsOf(w.steps[0]) != 4 || w.attemptsOf(w.steps[1]) != 2 {
		t.Fatal(problems, w)
	}
}

func TestHugeAndEndlessFilesAreRefusedAtOnce(t *testing.T) {
	bomb, merges, keys := "a0: &a0 [x, x]\n", "a0: &a0 {k: v}\n", ""
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i+1, i)
	}
	for i := range 1000 {
		keys += strings.Repeat(" ", i) + "k:\n"
	}
	for file, want := range map[string]string{
		bomb: "aliases written out", merges: "aliases written out", keys: "nested", "a: &a [*a]": "no anchor",
		strings.Repeat("[", 30_000): "nested", strings.Repeat("- ", 30_000): "nested", strings.Repeat("a: b\n", 200_000): "over the limit",
		strings.Repeat("a: b\n", 13_000): "has no version", "": "must be a map", "a: 1\n---\nb: 2": "second YAML document", "a:\n\tb: 1": "not tabs",
		"a: \xff": "UTF-8",
	} {
		_, problems := Parse("f.yaml", []byte(file), "")
		if err := problems.err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %.200v", file, err)
		}
	}
}
