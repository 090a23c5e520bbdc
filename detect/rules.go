package detect

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tiller/detect/internal/command"
	"tiller/detect/internal/sieve"
)

//go:embed profiles/*.toml
var embedded embed.FS

const (
	genericProfile = "generic"
	shellProfile   = command.Shell
)

// RuleFile is a TOML file of rules. Name is used in errors.
type RuleFile struct {
	Name string
	Data []byte
}

// Rules is a set of profiles. It never changes, so Detectors may share one.
type Rules struct {
	profiles map[string]*profile
	commands command.Table
}

// ruleKind says which question a rule answers. docs/detection.md describes each.
type ruleKind string

var (
	ruleComposer     = newRuleKind("composer")
	rulePlaceholder  = newRuleKind("placeholder")
	rulePrompt       = newRuleKind("prompt")
	ruleShellPrompt  = newRuleKind("shell_prompt")
	ruleContinuation = newRuleKind("continuation")
	ruleProgram      = newRuleKind("program")
	ruleWorking      = newRuleKind("working")
	ruleInterrupt    = newRuleKind("interrupt")
	ruleRunning      = newRuleKind("running")
	ruleRetry        = newRuleKind("retry")
	ruleAsk          = newRuleKind("ask")
	ruleBanner       = newRuleKind("banner")
	ruleReply        = newRuleKind("reply")
	ruleIgnore       = newRuleKind("ignore")
	ruleProse        = newRuleKind("prose")
	ruleAction       = newRuleKind("action")
	ruleRead         = newRuleKind("read")
	ruleSummary      = newRuleKind("summary")
	ruleEdit         = newRuleKind("edit")
	ruleWrite        = newRuleKind("write")
	rulePoll         = newRuleKind("poll")
	ruleRound        = newRuleKind("round")
	ruleServing      = newRuleKind("serving")
	ruleFailure      = newRuleKind("failure")
	ruleError        = newRuleKind("error")
	ruleResets       = newRuleKind("resets")
	ruleSubject      = newRuleKind("subject")
	ruleClass        = newRuleKind("class")
	ruleDialog       = newRuleKind("dialog")
	ruleOption       = newRuleKind("option")
	ruleTitle        = newRuleKind("title")
	ruleNotice       = newRuleKind("notice")
	ruleStuck        = newRuleKind("stuck")
	ruleHint         = newRuleKind("hint")
	ruleChoice       = newRuleKind("choice")
	ruleForm         = newRuleKind("form")
	ruleTrailer      = newRuleKind("trailer")
	ruleElision      = newRuleKind("elision")
	ruleFold         = newRuleKind("fold")
	ruleGap          = newRuleKind("gap")
	ruleMore         = newRuleKind("more_options")
	ruleHeader       = newRuleKind("header")
	ruleReview       = newRuleKind("review")
	ruleNextPage     = newRuleKind("next_page")
	ruleOpening      = newRuleKind("opening")
	ruleClips        = newRuleKind("clips")
	ruleCrops        = newRuleKind("crops")
	ruleThinking     = newRuleKind("thinking")
	ruleReasoning    = newRuleKind("reasoning")
	ruleTokens       = newRuleKind("tokens")
	ruleWait         = newRuleKind("wait")
	ruleRetryNotice  = newRuleKind("retry_notice")
	ruleRetryNoise   = newRuleKind("retry_noise")
	ruleAPIRetry     = newRuleKind("api_retry")
	ruleAPIError     = newRuleKind("api_error")
)

// The kinds that tell an agent's modes apart, and what goes on behind its composer.
var (
	ruleReady      = newRuleKind("ready")
	ruleMode       = newRuleKind("mode")
	ruleModeAbove  = newRuleKind("mode_above")
	ruleModeBelow  = newRuleKind("mode_below")
	ruleVim        = newRuleKind("vim")
	ruleSubagent   = newRuleKind("subagent")
	ruleBackground = newRuleKind("background")
)

var ruleKinds []ruleKind

func newRuleKind(kind ruleKind) ruleKind {
	ruleKinds = append(ruleKinds, kind)
	return kind
}

type rule struct {
	id     string
	kind   ruleKind
	match  *regexp.Regexp
	sieve  *sieve.Sieve   // for match
	unless *regexp.Regexp // may be nil
	means  string

	phrases []phrase
}

// phrase is one profile's addition to a generic rule. It is tried right after that rule.
type phrase struct {
	*rule
	of *profile
}

// profile is what is known about one program.
type profile struct {
	name     string
	builtin  bool
	hooks    bool
	keys     Keys
	own      []*rule  // in the order in which they are tried
	disabled []string // ids, of its own rules or of generic ones
	byKind   map[ruleKind][]*rule
}

func builtinFiles() (files []RuleFile) {
	names, _ := fs.Glob(embedded, "profiles/*.toml") // embedded files are always there
	// The others extend the generic rules, so those come first.
	const first = "profiles/" + genericProfile + ".toml"
	for _, name := range append([]string{first}, slices.DeleteFunc(names, func(name string) bool { return name == first })...) {
		data, _ := embedded.ReadFile(name)
		files = append(files, RuleFile{name, data})
	}
	return files
}

// LoadRules returns the built-in profiles with the user's files applied in order.
func LoadRules(user ...RuleFile) (*Rules, error) {
	r := &Rules{profiles: map[string]*profile{genericProfile: {name: genericProfile}}}
	builtin := builtinFiles()
	for i, file := range append(builtin, user...) {
		if err := r.apply(file, i < len(builtin)); err != nil {
			return nil, err
		}
	}
	for _, p := range r.profiles {
		p.index(r.profiles[genericProfile])
	}
	return r, nil
}

var builtinRules = sync.OnceValue(func() *Rules {
	r, err := LoadRules()
	if err != nil {
		panic(fmt.Sprint("built-in rules: ", err)) // every test would fail
	}
	return r
})

// Profiles returns the names of the profiles, sorted.
func (r *Rules) Profiles() []string { return slices.Sorted(maps.Keys(r.profiles)) }

// index puts the profile's own rules before the generic ones that it has not replaced.
func (p *profile) index(generic *profile) {
	p.byKind = map[ruleKind][]*rule{}
	skip := map[string]bool{}
	for _, from := range []*profile{p, generic} {
		for _, id := range from.disabled {
			skip[id] = true
		}
		for _, r := range from.own {
			if skip[r.id] {
				continue
			}
			p.byKind[r.kind], skip[r.id] = append(p.byKind[r.kind], r), true
			for _, added := range r.phrases {
				if p.takesPhrasesOf(added.of) {
					p.byKind[r.kind] = append(p.byKind[r.kind], added.rule)
				}
			}
		}
	}
}

// takesPhrasesOf lends the built-in agents' phrases to any program not known to
// be another of them, since ssh, a container or a script may hide which it is.
func (p *profile) takesPhrasesOf(other *profile) bool {
	knownAgent := p.builtin && p.agent()
	return other == p || other.name == genericProfile || other.builtin && !knownAgent
}

// agent reports whether the profile describes one particular agent.
func (p *profile) agent() bool { return p.name != genericProfile && p.name != shellProfile }

// find returns the first rule of a kind that matches text, or nil.
func (p *profile) find(kind ruleKind, text string) *rule {
	var room [256]byte
	folded := sieve.Fold(room[:0], text)
	for _, r := range p.byKind[kind] {
		if r.sieve.Passes(folded) && r.match.MatchString(text) && (r.unless == nil || !r.unless.MatchString(text)) {
			return r
		}
	}
	return nil
}

func (p *profile) matches(kind ruleKind, text string) bool { return p.find(kind, text) != nil }

// means returns what the first matching rule says, or "".
func (p *profile) means(kind ruleKind, text string) string {
	if r := p.find(kind, text); r != nil {
		return r.means
	}
	return ""
}

// groups returns the first matching rule's whole match and its groups, or nil.
// There are always two groups at least, as a user's rule may leave them out.
func (p *profile) groups(kind ruleKind, text string) []string {
	if r := p.find(kind, text); r != nil {
		return append(r.match.FindStringSubmatch(text), "", "")
	}
	return nil
}

// capture returns the first group that the first matching rule fills, or else its whole match.
func (p *profile) capture(kind ruleKind, text string) string {
	groups := p.groups(kind, text)
	if groups == nil {
		return ""
	}
	return strings.TrimSpace(cmp.Or(cmp.Or(groups[1:]...), groups[0]))
}

// captureAll is capture for each match of the first matching rule.
func (p *profile) captureAll(kind ruleKind, text string) (found []string) {
	if r := p.find(kind, text); r != nil {
		for _, groups := range r.match.FindAllStringSubmatch(text, -1) {
			found = append(found, strings.TrimSpace(cmp.Or(cmp.Or(groups[1:]...), groups[0])))
		}
	}
	return found
}

// without blanks all that the rules of a kind match.
func (p *profile) without(kind ruleKind, text string) string {
	for _, r := range p.byKind[kind] {
		if r.unless == nil || !r.unless.MatchString(text) {
			text = r.match.ReplaceAllString(text, " ")
		}
	}
	return strings.TrimSpace(text)
}
