package review

// This file finds things to look at in a patch, by patterns alone.

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tiller/config/plain"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	largeFile   = 1 << 20 // bytes, for one that is new; ten times that for one that was there
	maxFindings = 200
	// maxLine is how much of a line is searched. Longer ones are generated.
	maxLine = 2000
)

func pattern(alternatives ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(alternatives, "|")) })
}

var (
	testPath = pattern(`(^|/)(tests?|specs?|__tests__|e2e)/`, `(^|/)(test|spec)s?[_.][^/]*$`, `[._-](test|spec)s?\.\w+$`, `[a-z](Tests?|Spec)\.\w+$`)
	// testCase matches the line that begins one, in Python, Go, JavaScript, Ruby, Rust, Java, C#, Swift, PHP and C++.
	testCase = pattern(
		`^\s*(async\s+)?def test`, `^func (Test|Fuzz)`, `^\s*x?(it|test)(\.\w+)*[\s(]+["'`+"`]", `^\s*#\[(\w+::)?test\b`,
		`^\s*@(Parameterized)?Test\b`, `^\s*\[(Fact|Theory|Test|TestMethod)\b`, `^\s*(public )?func(tion)? test`, `^TEST(_F|_P|_CASE)?\(`,
	)
	testSkip = pattern(
		`\bmark\.(skip|xfail)`, `\b(pytest|unittest)\.(skip|xfail|expectedFailure)`, `^\s*@skip`, `\.skipTest\(`, `\bSkipTest\b`, `\b[tbf]\.Skip(f|Now)?\(`,
		`\b(it|test|describe|context|suite)\.(skip|only|todo|fixme)\b`, `^\s*(xit|xtest|xdescribe|fit|fdescribe)[\s(]+["'`+"`]", `^\s*#\[ignore\b`,
		`^\s*@(Disabled|Ignore)\b`, `^\s*\[Ignore\b`, `\(Skip\s*=`, `\bmarkTestSkipped\(`, `\bGTEST_SKIP\(`, `\bXCTSkip`, `^\s*(skip|pending)( +["']|$)`,
	)
	// secretToken matches what is a secret by its form alone.
	secretToken = pattern(
		`-----BEGIN [A-Z ]*PRIVATE KEY`, `\bA[KS]IA[0-9A-Z]{16}\b`, `\bgh[pousr]_[A-Za-z0-9]{30,}`, `\bgithub_pat_\w{30,}`, `\bglpat-[\w-]{20,}`,
		`\bsk-[\w-]*[A-Za-z0-9]{20,}`, `\bsk-(ant|proj)-[\w-]{20,}`, `\b[sr]k_live_[A-Za-z0-9]{16,}`, `\bxox[abprs]-\d[\w-]{10,}`, `\bAIza[\w-]{35}`, `\b(npm|hf)_[A-Za-z0-9]{30,}`,
		`\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`,
	)
	// secretValue matches a literal that is given a secret's name, or is the password in a URL.
	secretValue = pattern(
		`(?i:(?:api[_-]?key|access[_-]?key|private[_-]?key|secret|token|passw(?:or)?d)\w*["']?\s*(?::=|=>|[=:])\s*)["']([\w+/=.~!@#%^&*-]{12,})["']`,
		`^\s*(?:export )?[A-Z_]*(?:KEY|SECRET|TOKEN|PASSWORD)[A-Z_]*=([\w+/=.~-]{12,})\s*$`, `://[^\s/:@]+:([\w+=.~!%-]{12,})@`,
	)
	placeholder = pattern(`(?i)example|changeme|dummy|fake|placeholder|your|xxxx|test`)
	testCommand = pattern(
		`\b(pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|tox|nextest)\b`,
		`\b(go|cargo|npm|pnpm|yarn|bun|deno|make|mvn|gradle|gradlew|dotnet|mix|swift|rake|just)( +(run|-\S+))* +test`, `\bnode +--test`, `\bmake +check\b`,
	)
)

// toolFiles say what a program that a check names does.
var toolFiles = map[string][]string{
	"make": {"Makefile", "makefile", "GNUmakefile"}, "just": {"justfile", "Justfile"}, "task": {"Taskfile.yml"}, "rake": {"Rakefile"},
	"npm": {"package.json"}, "pnpm": {"package.json"}, "yarn": {"package.json"}, "bun": {"package.json"},
	"pytest": {"pytest.ini", "conftest.py", "tox.ini", "setup.cfg", "pyproject.toml"}, "tox": {"tox.ini"}, "nox": {"noxfile.py"},
	"mvn": {"pom.xml"}, "gradle": {"build.gradle", "build.gradle.kts"}, "gradlew": {"build.gradle", "build.gradle.kts"},
	"golangci-lint": {".golangci.yml", ".golangci.yaml"},
}

func (t *tracker) inspect(ctx context.Context, from, to string) ([]wire.Finding, error) {
	changes, changesErr := t.at.Changes(ctx, from, to)
	diff, diffErr := t.at.Compare(ctx, from, to, worktree.Readable)
	if err := errors.Join(changesErr, diffErr); err != nil {
		return nil, err
	}
	found := slices.Concat(inPatch(diff.Patch), inFiles(changes, t.at.Sizes(changes), t.command(), t.at.Folder(t.dir)))
	found = found[:min(len(found), maxFindings)]
	if diff.Truncated {
		found = append(found, finding(wire.FindingLargeFile, "", 0, "the changes are too large to search them all"))
	}
	return found, nil
}

func finding(kind wire.FindingKind, file string, line int, what string) wire.Finding {
	switch {
	case line > 0:
		what = fmt.Sprintf("%s in %s:%d", what, file, line)
	case file != "":
		what += ": " + file
	}
	return wire.Finding{Kind: kind, Path: file, Line: line, Text: plain.Line(what)}
}

// interpreters run the files that they are given.
var interpreters = pattern(`^((ba|da|z)?sh|python[\d.]*|node|deno|tsx|ruby|perl|php|source|\.|env|timeout|uv|poetry|npx|bundle)$`)

// ownFiles returns the paths of what a check runs, and the names of the files that its tools obey.
// What it merely reads is the work itself.
func ownFiles(check, dir string) (paths, names []string) {
	for _, command := range strings.FieldsFunc(check, func(r rune) bool { return strings.ContainsRune("\n;&|()", r) }) {
		words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(command))
		words = slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, "=") })
		for i, word := range words {
			names = append(names, toolFiles[path.Base(word)]...)
			run := i == 0 && strings.Contains(word, "/") || i > 0 && interpreters().MatchString(path.Base(words[0]))
			if run || i > 0 && testPath().MatchString(word) {
				paths = append(paths, path.Join(dir, word))
			}
		}
	}
	return paths, names
}

// inFiles goes by names and sizes. The check runs in dir, which is a path from the checkout's root.
func inFiles(changes []worktree.Change, sizes map[string]int64, check, dir string) (found []wire.Finding) {
	named, byName := ownFiles(check, dir)
	for _, c := range changes {
		if slices.Contains(named, c.Path) || slices.Contains(byName, path.Base(c.Path)) || c.Path == "tiller.toml" {
			found = append(found, finding(wire.FindingCheckChanged, c.Path, 0, "the check's own file changed"))
		}
		if size := sizes[c.Path]; c.Added && size > largeFile || size > 10*largeFile {
			found = append(found, finding(wire.FindingLargeFile, c.Path, 0, fmt.Sprintf("a large file (%d MiB)", size>>20)))
		}
	}
	return found
}

// filePatch is one file's part of a patch.
type filePatch struct {
	path    string
	deleted bool
	added   []addedLine
	removed []string
}

type addedLine struct {
	n    int
	text string
}

func parsePatch(patch string) (files []*filePatch) {
	f, inHunk, n := &filePatch{}, false, 0
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line[:min(len(line), maxLine)], "\r\n")
		switch {
		case strings.HasPrefix(line, "diff --git "):
			f, inHunk = &filePatch{}, false
			files = append(files, f)
		case strings.HasPrefix(line, "@@ "):
			_, _ = fmt.Sscanf(line[strings.IndexByte(line, '+'):], "+%d", &n)
			inHunk = true
		case line == "+++ /dev/null" && !inHunk:
			f.deleted = true
		case !inHunk && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
			f.path = headerPath(line[len("--- "):])
		case !inHunk:
		case strings.HasPrefix(line, "+"):
			f.added = append(f.added, addedLine{n, line[1:]})
			n++
		case strings.HasPrefix(line, "-"):
			f.removed = append(f.removed, line[1:])
		case !strings.HasPrefix(line, `\`):
			n++
		}
	}
	return files
}

func headerPath(name string) string {
	name = strings.TrimSuffix(name, "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	_, name, _ = strings.Cut(name, "/")
	return name
}

func inPatch(patch string) (found []wire.Finding) {
	files := parsePatch(patch)
	moved := map[string]int{} // a test that only went to another file is not deleted
	for _, f := range files {
		for _, line := range f.added {
			if testCase().MatchString(line.text) {
				moved[strings.TrimSpace(line.text)]++
			}
		}
	}
	for _, f := range files {
		found = append(found, f.deletedTests(moved)...)
		found = append(found, f.firstLine(wire.FindingTestSkipped, "a test is skipped", f.skips)...)
		found = append(found, f.firstLine(wire.FindingMarkers, "conflict markers", isMarker)...)
		found = append(found, f.firstLine(wire.FindingSecret, "a likely secret", isSecret)...)
	}
	return found
}

// deletedTests counts, so a test that was renamed is not one.
func (f *filePatch) deletedTests(moved map[string]int) []wire.Finding {
	removed, gone, added := 0, 0, 0
	for _, line := range f.removed {
		if !testCase().MatchString(line) {
			continue
		}
		removed++
		if moved[strings.TrimSpace(line)] == 0 {
			gone++
		}
	}
	for _, line := range f.added {
		if testCase().MatchString(line.text) {
			added++
		}
	}
	lost := min(gone, removed-added)
	switch {
	case f.deleted && (lost > 0 || removed == 0 && testPath().MatchString(f.path)):
		return []wire.Finding{finding(wire.FindingTestDeleted, f.path, 0, "a test file is deleted")}
	case lost > 0:
		return []wire.Finding{finding(wire.FindingTestDeleted, f.path, 0, fmt.Sprintf("tests deleted (%d)", lost))}
	}
	return nil
}

func (f *filePatch) firstLine(kind wire.FindingKind, what string, matches func(string) bool) []wire.Finding {
	for _, line := range f.added {
		if matches(line.text) {
			return []wire.Finding{finding(kind, f.path, line.n, what)}
		}
	}
	return nil
}

// skips passes over a line that was only moved or indented.
func (f *filePatch) skips(line string) bool {
	if !testPath().MatchString(f.path) && path.Ext(f.path) != ".rs" || !testSkip().MatchString(line) {
		return false
	}
	return !slices.ContainsFunc(f.removed, func(old string) bool { return strings.TrimSpace(old) == strings.TrimSpace(line) })
}

func isMarker(line string) bool {
	return strings.HasPrefix(line, "<<<<<<< ") || strings.HasPrefix(line, ">>>>>>> ")
}

// isSecret wants letters and digits in a value, which a variable's name or a phrase seldom has.
func isSecret(line string) bool {
	if secretToken().MatchString(line) {
		return true
	}
	match := secretValue().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	value := strings.Join(match[1:], "")
	mixed := strings.ContainsAny(value, "0123456789") && strings.ToUpper(value) != strings.ToLower(value)
	return mixed && !placeholder().MatchString(value)
}

// lastTestRun reports the last run of tests in the last turn of a conversation, if that failed.
func lastTestRun(parts []wire.Part, check string) []wire.Finding {
	for _, part := range slices.Backward(parts) {
		call := part.Call
		switch {
		case part.Turn != parts[len(parts)-1].Turn:
			return nil
		case call == nil || call.Class != "command":
		case !testCommand().MatchString(call.Input) && (check == "" || !strings.Contains(call.Input, check)):
		case call.Outcome == "failed":
			return []wire.Finding{finding(wire.FindingTestsFailed, "", 0, "the turn's last run of tests failed")}
		default:
			return nil
		}
	}
	return nil
}
