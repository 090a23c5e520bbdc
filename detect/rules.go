package detect

import (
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

// ruleKind says which question a rule answers. docs/rules.md describes each.
type ruleKind string

const (
	ruleComposer    ruleKind = "composer"
	rulePlaceholder ruleKind = "placeholder"
	rulePrompt      ruleKind = "prompt"
	ruleWorking     ruleKind = "working"
	ruleInterrupt   ruleKind = "interrupt"
	ruleRunning     ruleKind = "running"
	ruleRetry       ruleKind = "retry"
	ruleAsk         ruleKind = "ask"
	ruleIgnore      ruleKind = "ignore"
	ruleProse       ruleKind = "prose"
	ruleAction      ruleKind = "action"
	ruleRead        ruleKind = "read"
	ruleSummary     ruleKind = "summary"
	ruleEdit        ruleKind = "edit"
	rulePoll        ruleKind = "poll"
	ruleRound       ruleKind = "round"
	ruleServing     ruleKind = "serving"
	ruleFailure     ruleKind = "failure"
	ruleError       ruleKind = "error"
	ruleResets      ruleKind = "resets"
	ruleSubject     ruleKind = "subject"
	ruleClass       ruleKind = "class"
	ruleDialog      ruleKind = "dialog"
	ruleOption      ruleKind = "option"
	ruleTitle       ruleKind = "title"
	ruleNotice      ruleKind = "notice"
	ruleStuck       ruleKind = "stuck"
)

var ruleKinds = []ruleKind{
	ruleComposer, rulePlaceholder, rulePrompt, ruleWorking, ruleInterrupt, ruleRunning, ruleRetry, ruleAsk, ruleIgnore,
	ruleProse, ruleAction, ruleRead, ruleSummary, ruleEdit, rulePoll, ruleRound, ruleServing, ruleFailure, ruleError, ruleResets,
	ruleSubject, ruleClass, ruleDialog, ruleOption, ruleTitle, ruleNotice, ruleStuck,
}

type rule struct {
	id     string
	kind   ruleKind
	match  *regexp.Regexp
	sieve  *sieve.Sieve   // for match
	unless *regexp.Regexp // may be nil
	means  string
}

// profile is what is known about one program.
type profile struct {
	name     string
	hooks    bool
	keys     Keys
	own      []*rule  // in the order in which they are tried
	disabled []string // ids, of its own rules or of generic ones
	byKind   map[ruleKind][]*rule
}

func builtinFiles() (files []RuleFile) {
	names, _ := fs.Glob(embedded, "profiles/*.toml") // embedded files are always there
	for _, name := range names {
		data, _ := embedded.ReadFile(name)
		files = append(files, RuleFile{name, data})
	}
	return files
}

// LoadRules returns the built-in profiles with the user's files applied in order.
func LoadRules(user ...RuleFile) (*Rules, error) {
	r := &Rules{profiles: map[string]*profile{genericProfile: {name: genericProfile}}}
	for _, file := range append(builtinFiles(), user...) {
		if err := r.apply(file); err != nil {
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
			if !skip[r.id] {
				p.byKind[r.kind], skip[r.id] = append(p.byKind[r.kind], r), true
			}
		}
	}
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

// capture returns the first group that the first matching rule fills, or else its whole match.
func (p *profile) capture(kind ruleKind, text string) string {
	r := p.find(kind, text)
	if r == nil {
		return ""
	}
	groups := r.match.FindStringSubmatch(text)
	if i := slices.IndexFunc(groups[1:], func(g string) bool { return g != "" }); i >= 0 {
		return strings.TrimSpace(groups[i+1])
	}
	return strings.TrimSpace(groups[0])
}
