package detect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"tiller/config/plain"
	"tiller/detect/internal/sieve"
)

// maxRuleFile is far more than anyone writes; every rule costs time on every new row.
const maxRuleFile = 256 << 10

type ruleFile struct {
	Profile       string
	Commands      []string
	Hooks         *bool
	Disable       []string
	InterruptKeys []string `toml:"interrupt_keys"`
	DenyKeys      []string `toml:"deny_keys"`
	ClearKeys     []string `toml:"clear_keys"`
	TextKeys      []string `toml:"text_keys"`
	Rule          []ruleSpec
}

type ruleSpec struct {
	ID, Kind, Match, Unless, Means, Extends string
}

var (
	fileKeys = []string{"profile", "commands", "hooks", "disable", "interrupt_keys", "deny_keys", "clear_keys", "text_keys", "rule"}
	ruleKeys = []string{"id", "kind", "match", "unless", "means", "extends"}
)

// apply adds a file's rules to its profile, before those already there.
func (r *Rules) apply(file RuleFile, builtin bool) error {
	data := plain.TrimBOM(file.Data)
	spec, line, err := decodeRules(data)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", file.Name, line, err)
	}
	fail := func(table int, key string, err error) error {
		return fmt.Errorf("%s:%d: %w", file.Name, lineOf(data, table, key), err)
	}
	name := cmp.Or(strings.ToLower(strings.TrimSpace(spec.Profile)), genericProfile)
	p := r.profiles[name]
	if p == nil {
		if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
			return fail(0, "profile", fmt.Errorf("profile %q: a name is ASCII letters, digits, _ and -", spec.Profile))
		}
		// Without this a misspelt name would make a profile that nothing ever uses.
		if spec.Commands == nil {
			_, err := oneOf("profile", name, r.Profiles())
			return fail(0, "profile", fmt.Errorf("%w (a new profile needs commands = [...])", err))
		}
		p = &profile{name: name, builtin: builtin}
		r.profiles[name] = p
	}
	r.commands = withCommands(r.commands, name, spec.Commands)
	if spec.Hooks != nil {
		p.hooks = *spec.Hooks
	}
	for target, keys := range map[*[]string][]string{
		&p.keys.Interrupt: spec.InterruptKeys, &p.keys.Deny: spec.DenyKeys, &p.keys.Clear: spec.ClearKeys, &p.keys.Text: spec.TextKeys,
	} {
		if keys != nil {
			*target = keys
		}
	}
	var added []*rule
	ids, findGeneric := map[string]bool{}, ruleFinder(r.profiles[genericProfile].own)
	for i, s := range spec.Rule {
		if s.Extends != "" {
			if key, err := p.extend(s, findGeneric); err != nil {
				return fail(i+1, key, err)
			}
			continue
		}
		compiled, key, err := s.compile()
		if err != nil {
			return fail(i+1, key, err)
		}
		compiled.id = cmp.Or(compiled.id, fmt.Sprint(name, "#", len(p.own)+i))
		if ids[compiled.id] {
			return fail(i+1, "id", fmt.Errorf("two rules have the id %q", s.ID))
		}
		added, ids[compiled.id] = append(added, compiled), true
	}
	p.own = append(added, p.own...)
	findRule := ruleFinder(slices.Concat(p.own, r.profiles[genericProfile].own))
	for _, id := range spec.Disable {
		known, err := findRule(id)
		if err != nil {
			return fail(0, "disable", err)
		}
		p.disabled = append(p.disabled, known.id)
	}
	return nil
}

// extend adds a phrase to a generic rule. It also returns the key that is at fault.
func (p *profile) extend(s ruleSpec, findGeneric func(id string) (*rule, error)) (key string, err error) {
	base, err := findGeneric(s.Extends)
	if err != nil {
		return "extends", err
	}
	if s != (ruleSpec{Extends: s.Extends, Match: s.Match}) {
		return "extends", errors.New("a rule that extends another takes only match; the rest is the other's")
	}
	added, key, err := ruleSpec{Kind: string(base.kind), Means: base.means, Match: s.Match}.compile()
	if err == nil {
		added.unless = base.unless
		base.phrases = append(base.phrases, phrase{added, p})
	}
	return key, err
}

// ruleFinder returns a function that finds one of these rules by its id.
func ruleFinder(rules []*rule) func(id string) (*rule, error) {
	var ids []string
	byWord := map[string]*rule{}
	for _, r := range rules {
		ids = append(ids, r.id)
		byWord[plainWord(r.id)] = cmp.Or(byWord[plainWord(r.id)], r)
	}
	return func(id string) (*rule, error) {
		if r := byWord[plainWord(id)]; r != nil {
			return r, nil
		}
		_, err := oneOf("rule", id, ids)
		return nil, err
	}
}

func decodeRules(data []byte) (spec ruleFile, line int, err error) {
	if len(data) > maxRuleFile {
		return spec, 1, fmt.Errorf("larger than the limit of %d KiB", maxRuleFile>>10)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return spec, 1, errors.New("not UTF-8 text; if the file is UTF-16, save it as UTF-8")
	}
	if line, err := checkKeys(data); err != nil {
		return spec, line, err
	}
	err = toml.Unmarshal(data, &spec)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = syntax.Position()
	}
	return spec, max(1, line), err
}

// compile also returns the key that is at fault.
func (s ruleSpec) compile() (r *rule, key string, err error) {
	r = &rule{id: strings.ToLower(strings.TrimSpace(s.ID))}
	if r.kind, err = oneOf("kind", s.Kind, ruleKinds); err != nil {
		return nil, "kind", err
	}
	if s.Match == "" {
		return nil, "match", errors.New("a rule needs match = 'a regular expression'")
	}
	if r.match, err = regexp.Compile(s.Match); err != nil {
		return nil, "match", err
	}
	r.sieve = sieve.For(r.match)
	if s.Unless != "" {
		if r.unless, err = regexp.Compile(s.Unless); err != nil {
			return nil, "unless", err
		}
	}
	switch r.kind {
	case ruleClass:
		r.means, err = parseMeans(s, classes)
	case ruleDialog:
		r.means, err = parseMeans(s, dialogKinds)
	case ruleOption:
		r.means, err = parseMeans(s, meanings)
	case ruleTitle, ruleNotice:
		r.means, err = parseMeans(s, reportable)
	case rulePrompt:
		if s.Means != "" {
			r.means, err = parseMeans(s, []string{meansPager})
		}
	case ruleProgram:
		r.means, err = parseMeans(s, programMeanings)
	case ruleStuck:
		r.means, err = parseMeans(s, reasons)
	case ruleVim:
		r.means, err = parseMeans(s, []Vim{VimInsert, VimNormal})
	case ruleMode, ruleModeAbove, ruleModeBelow:
		r.means = strings.TrimSpace(plain.Spaced(s.Means))
		if r.means == "" {
			err = fmt.Errorf(`a rule of kind %q needs the mode's name, such as means = "shell mode"`, r.kind)
		}
	case ruleReady:
		if s.Means != "" {
			r.means, err = parseMeans(s, []string{needsCursor, needsBare})
		}
	default:
		if s.Means != "" {
			err = fmt.Errorf("a rule of kind %q takes no means", r.kind)
		}
	}
	return r, "means", err
}

func parseMeans[T ~string](s ruleSpec, valid []T) (string, error) {
	v, err := oneOf("value of means", s.Means, valid)
	return string(v), err
}

// lineOf finds a key in the table-th [[rule]], or before the first if table is
// 0. For a key that is missing it gives the table's first line.
func lineOf(data []byte, table int, key string) int {
	var p unstable.Parser
	p.Reset(data)
	line := 1
	for at := 0; at <= table && p.NextExpression(); {
		e := p.Expression()
		keys := e.Key()
		keys.Next()
		if e.Kind != unstable.KeyValue {
			at++
		}
		if at == table && (e.Kind != unstable.KeyValue || strings.EqualFold(string(keys.Node().Data), key)) {
			line = p.Shape(keys.Node().Raw).Start.Line
		}
	}
	return line
}
