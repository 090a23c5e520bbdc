package detect

import (
	"slices"
	"strings"
	"testing"
)

func mustLoad(t *testing.T, texts ...string) *Rules {
	t.Helper()
	var files []RuleFile
	for _, text := range texts {
		files = append(files, RuleFile{"mine.toml", []byte(text)})
	}
	r, err := LoadRules(files...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestBuiltInProfiles(t *testing.T) {
	want := []string{"claude", "codex", "copilot", "gemini", "generic", "opencode", "pi", "qwen", "shell"}
	if got := mustLoad(t).Profiles(); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestUsersAddOverrideAndDisableRules(t *testing.T) {
	r := mustLoad(t,
		"[[rule]]\nkind = 'class'\nmeans = 'auth'\nmatch = 'badge|overloaded'",
		"[[rule]]\nkind = 'class'\nmeans = 'resource'\nmatch = 'no tea'",
		"profile = 'claude'\n[[rule]]\nid = 'tip'\nkind = 'ignore'\nmatch = '^Hint'",
		"profile = 'codex'\ndisable = ['tip']",
		"profile = 'mine'\ncommands = ['mine', 'gemini']",
	)
	claude, codex, mine := r.profiles["claude"], r.profiles["codex"], r.profiles["mine"]
	for what, ok := range map[string]bool{
		"a generic rule reaches every profile":   claude.classify("lost badge") == ClassAuth && mine.classify("no tea") == ClassResource,
		"a user's rule comes first":              codex.classify("overloaded") == ClassAuth,
		"an id replaces a rule":                  claude.matches(ruleIgnore, "Hint") && !claude.matches(ruleIgnore, "Tip: x"),
		"disable holds for its profile only":     !codex.matches(ruleIgnore, "Tip: x") && mine.matches(ruleIgnore, "Tip: x"),
		"a command can move to another profile":  r.choose("", []string{"gemini"}) == mine,
		"other loads do not see a user's change": mustLoad(t).profiles["codex"].matches(ruleIgnore, "Tip: x"),
	} {
		if !ok {
			t.Error("not true:", what)
		}
	}
}

func TestRuleFilesMayComeFromWindows(t *testing.T) {
	r := mustLoad(t, "\ufeffProfile = 'Claude'\r\n[[Rule]]\r\nKind = 'Class'\r\nMeans = 'Rate-Limit'\r\nMatch = 'slow down'\r\n")
	if got := r.profiles["claude"].classify("slow down"); got != ClassRateLimit {
		t.Errorf("got %q", got)
	}
}

func TestRuleErrorsNameTheLineAndTheFix(t *testing.T) {
	const good = "[[rule]]\nkind = 'ignore'\nmatch = 'x'\n"
	for text, want := range map[string]string{
		"\nprofil = 'claude'":                          `mine.toml:2: unknown key "profil"; did you mean "profile"?`,
		"[[rules]]\nkind = 'ignore'":                   `mine.toml:1: unknown key "rules"; did you mean "rule"?`,
		good + "[[rule]]\nmach = 'x'":                  `mine.toml:5: unknown key "mach"; did you mean "match"?`,
		good + "[[rule]]\nmatch = 'x'\nkind = 'workn'": `mine.toml:6: unknown kind "workn"; did you mean "working"?`,
		good + "\n[[rule]]\nkind = 'ignore'":           `mine.toml:5: a rule needs match`,
		good + "unless = '('":                          "mine.toml:4: error parsing regexp",
		good + "means = 'auth'":                        `mine.toml:4: a rule of kind "ignore" takes no means`,
		good + "disable = ['tip']":                     `mine.toml:4: "disable" must come before the first [[rule]]`,
		"[[rule]]\nkind = 'title'\nmatch = 'x'":        `mine.toml:1: unknown value of means ""; use one of working, waiting, idle, done`,
		"# mine\ndisable = ['tips']":                   `mine.toml:2: unknown rule "tips"; did you mean "tip"?`,
		"[[rule]]\nextends = 'tips'\nmatch = 'x'":      `mine.toml:2: unknown rule "tips"; did you mean "tip"?`,
		good + "extends = 'tip'":                       "mine.toml:4: a rule that extends another takes only match",
		"profile = 'cluade'":                           `mine.toml:1: unknown profile "cluade"; did you mean "claude"? (a new profile needs commands`,
		"profile = 'my agent'":                         `mine.toml:1: profile "my agent": a name is`,
		"\n\nprofile = claude":                         "mine.toml:3: ",
		"\ncommands = 'mine'":                          "mine.toml:2: ",
		"\xff\xfep\x00":                                "mine.toml:1: not UTF-8",
		strings.Repeat("#", maxRuleFile+1):             "mine.toml:1: larger than the limit",
		good + "id = 'a'\n" + good + "id = 'a'":        `mine.toml:8: two rules have the id "a"`,
	} {
		if _, err := LoadRules(RuleFile{"mine.toml", []byte(text)}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.60q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestTheProfileIsChosenByWhatActuallyRuns(t *testing.T) {
	r := mustLoad(t)
	for argv, want := range map[string]string{
		"claude|--resume":                              "claude",
		"node|--no-warnings|/x/bin/claude":             "claude",
		"node|/x/@anthropic-ai/claude-code/cli.js":     "claude",
		"/home/a/.local/share/claude/versions/2.1.358": "claude",
		"node|/x/bin/codex.js":                         "codex",
		"npx|-y|@google/gemini-cli":                    "gemini",
		"env|A=b|opencode":                             "opencode",
		"sh|-c|exec codex --no-daemon":                 "codex",
		"-bash":                                        "shell",
		"/bin/zsh|-l":                                  "shell",
		"bash|--rcfile|my.rc|-i":                       "shell",
		"bash|script.sh":                               "generic",
		"bash|-lc|claude -p hi; make":                  "generic",
		"vim|claude":                                   "generic",
		"python3|agent.py|claude":                      "generic",
		"sh|-c|":                                       "generic",
		"":                                             "generic",
	} {
		if got := r.choose("", strings.Split(argv, "|")).name; got != want {
			t.Errorf("%s: got %s, want %s", argv, got, want)
		}
	}
	if a, b := r.choose("Codex", []string{"claude"}).name, r.choose("nobody", []string{"claude"}).name; a != "codex" || b != "generic" {
		t.Errorf("pinned: got %s and %s", a, b)
	}
}

func TestErrorsAreClassified(t *testing.T) {
	p := mustLoad(t).profiles[genericProfile]
	for text, want := range map[string]Class{
		"exceeded retry limit, last status: 429 Too Many Requests": ClassRateLimit,
		`{"level":"error","code":429,"msg":"no"}`:                  ClassRateLimit,
		`{"level":"error","code":"context_length_exceeded"}`:       ClassContextFull,
		"401 invalid x-api-key":                                    ClassAuth,
		"API Error: Repeated 529 Overloaded errors":                ClassOverload,
		"502 Bad Gateway":                                          ClassServer,
		"dial tcp: connection refused":                             ClassNetwork,
		"cart.go:3:2: undefined: rate":                             ClassBuild,
		"--- FAIL: TestTotal":                                      ClassTest,
		"open /etc/x: permission denied":                           ClassPermission,
		"sh: gcc: command not found":                               ClassNotFound,
		"compiled 429 files in 401 ms":                             "",
	} {
		if got := p.classify(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestReportedStatesAndClassesAreValidated(t *testing.T) {
	if s, err := ParseState("Blocked"); s != Waiting || err != nil {
		t.Errorf("got %q, %v", s, err)
	}
	if c, err := ParseClass("rate-limit"); c != ClassRateLimit || err != nil {
		t.Errorf("got %q, %v", c, err)
	}
	if _, err := ParseState("workign"); err == nil || !strings.Contains(err.Error(), `did you mean "working"`) {
		t.Errorf("got %v", err)
	}
	if _, err := ParseClass("zzz"); err == nil || !strings.Contains(err.Error(), "use one of rate_limit, auth") {
		t.Errorf("got %v", err)
	}
}

func TestAnAgentsPhrasesHoldForItAndForProgramsThatMayHideIt(t *testing.T) {
	r := mustLoad(t, "profile = 'mine'\ncommands = []\n[[rule]]\nextends = 'plan-dialog'\nmatch = 'Shall I brew'")
	for text, want := range map[string]string{"Ready to code?": "claude generic mine shell", "Shall I brew?": "mine"} {
		got := slices.DeleteFunc(r.Profiles(), func(name string) bool { return r.profiles[name].means(ruleDialog, text) != KindPlan })
		if strings.Join(got, " ") != want {
			t.Errorf("%q is a plan for %v", text, got)
		}
	}
}

func TestDisablingOrReplacingARuleTakesItsPhrasesWithIt(t *testing.T) {
	const replace = "[[rule]]\nid = 'plan-dialog'\nkind = 'dialog'\nmeans = 'plan'\nmatch = 'x'"
	for _, text := range []string{"disable = ['plan-dialog']", replace} {
		for _, profile := range []string{"generic", "claude"} {
			r := mustLoad(t, "profile = '"+profile+"'\n"+text)
			if got := r.profiles["claude"].means(ruleDialog, "Ready to code?"); got != "" {
				t.Errorf("after %q in %s, it is still a %s", text, profile, got)
			}
		}
	}
}

func TestAUsersCommandsAreFoundBehindWrappersAndMayBeWrappers(t *testing.T) {
	r := mustLoad(t,
		"profile = 'mine'\ncommands = ['brewer', '@openai/codex', 'deno', 'agent.py']",
		"profile = 'shell'\ncommands = ['osh']",
	)
	for argv, want := range map[string]string{
		"timeout 1h mise exec -- brewer": "mine", "python3.13 -u agent.py": "mine", "node /x/@openai/codex/bin/codex.js": "mine",
		"deno run claude": "mine", "osh": "shell", "osh -c claude": "claude", "nice -n 5 make brewer": "generic",
	} {
		if got := r.choose("", strings.Fields(argv)).name; got != want {
			t.Errorf("%s: got %s, want %s", argv, got, want)
		}
	}
}
