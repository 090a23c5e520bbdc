package review

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tiller/session/wire"
	"tiller/session/worktree"
)

func texts(found []wire.Finding) string {
	var lines []string
	for _, f := range found {
		lines = append(lines, f.Text)
	}
	return strings.Join(lines, "; ")
}

func patchOf(file, lines string) string {
	return fmt.Sprintf("diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -10,2 +10,2 @@\n%s\n", file, lines)
}

func TestWhatIsWorthALookInAPatch(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1", 18)
	for _, c := range []struct{ patch, want string }{
		{patchOf("test_cart.py", "-def test_tax():\n-    assert tax(1)"), "tests deleted (1): test_cart.py"},
		{patchOf("cart_test.go", "-func TestOld(t *testing.T) {\n+func TestNew(t *testing.T) {"), ""},
		{patchOf("a.test.js", "-it('adds', () => {") + patchOf("b.test.js", "+  it('adds', () => {"), ""},
		{patchOf("src/lib.rs", "-    #[test]\n+#[ignore]"), "tests deleted (1): src/lib.rs; a test is skipped in src/lib.rs:10"},
		{"diff --git a/tests/run.sh b/tests/run.sh\n--- a/tests/run.sh\n+++ /dev/null\n@@ -1 +0,0 @@\n-true\n", "a test file is deleted: tests/run.sh"},
		{patchOf("tests/cart.py", " x\n+@pytest.mark.skip(reason='later')"), "a test is skipped in tests/cart.py:11"},
		{patchOf("a.spec.ts", "-it('adds', f)\n+it.skip('adds', f)"), "a test is skipped in a.spec.ts:10"},
		{patchOf("cart_test.go", "-t.Skip()\n+\tt.Skip()"), ""},
		{patchOf("reader.go", "+\tb.Skip(4)"), ""},
		{patchOf("cart.py", "+<<<<<<< HEAD\n+=======\n+>>>>>>> main"), "conflict markers in cart.py:10"},
		{patchOf("README.md", "+Title\n+======="), ""},
		{patchOf("deploy.sh", "--- a/other\n+++ b/other\n+curl -u "+token), "a likely secret in deploy.sh:11"},
		{patchOf("app.py", `+DB_PASSWORD = "k8Jq2mZp0vXr4tLw"`), "a likely secret in app.py:10"},
		{patchOf(".env.prod", "+STRIPE_KEY=k8Jq2mZp0vXr4tLw"), "a likely secret in .env.prod:10"},
		{patchOf("app.py", "+token = os.environ[\"GITHUB_TOKEN\"]\n+secret = \"your-key-goes-here-1\"\n+token_type = \"access_token_name\""), ""},
		{patchOf("app.py", "-key = '"+token+"'"), ""},
	} {
		if got := texts(inPatch(c.patch)); got != c.want {
			t.Errorf("%s\ngave %q, want %q", c.patch, got, c.want)
		}
	}
}

func TestOnlyWhatACheckRunsIsItsOwn(t *testing.T) {
	var changes []worktree.Change
	for _, name := range []string{"api/Makefile", "api/check.sh", "api/cart.py", "api/test_cart.py", "ci/run", "package.json"} {
		changes = append(changes, worktree.Change{Path: name})
	}
	for check, want := range map[string][]string{
		"make test":                      {"api/Makefile"},
		"CI=1 ./check.sh && npm test":    {"api/check.sh", "package.json"},
		"bash -e '../ci/run'":            {"ci/run"},
		"pytest -q test_cart.py":         {"api/test_cart.py"},
		"grep -q tax cart.py; go vet ./": nil,
	} {
		var got []string
		for _, f := range inFiles(changes, nil, check, "api") {
			got = append(got, f.Path)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", check, got, want)
		}
	}
	large := []worktree.Change{{Path: "dump", Added: true}, {Path: "lock"}}
	if got := texts(inFiles(large, map[string]int64{"dump": 3 << 20, "lock": 3 << 20}, "", ".")); got != "a large file (3 MiB): dump" {
		t.Error(got)
	}
}

func TestOnlyTheLastTurnsLastRunOfTestsCounts(t *testing.T) {
	run := func(turn int, line, outcome string) wire.Part {
		return wire.Part{Turn: turn, Call: &wire.Call{Class: "command", Input: line, Outcome: outcome}}
	}
	for _, c := range []struct {
		parts  []wire.Part
		failed bool
	}{
		{[]wire.Part{run(1, "go test ./...", "failed"), run(1, "git status", "done"), {Turn: 1}}, true},
		{[]wire.Part{run(1, "cd api && ./verify", "failed")}, true},
		{[]wire.Part{run(1, "npm run test", "failed"), run(1, "npm test", "done")}, false},
		{[]wire.Part{run(1, "pytest", "failed"), {Turn: 2}}, false},
		{[]wire.Part{run(1, "test -f x", "failed")}, false},
	} {
		if got := len(lastTestRun(c.parts, "./verify")) > 0; got != c.failed {
			t.Errorf("%+v: got %v", c.parts[0].Call, got)
		}
	}
}
