package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"tiller/config/plain"

	"github.com/pelletier/go-toml/v2/unstable"
)

// What a notification can be about.
const (
	OnWaiting = "waiting"
	OnStuck   = "stuck"
	OnFailed  = "failed"
	OnDone    = "done"
)

// What a step of a policy can do.
const (
	DoNotify    = "notify"
	DoNudge     = "nudge"
	DoInterrupt = "interrupt"
	DoRestart   = "restart"
	DoRun       = "run"
	DoContinue  = "continue"
)

// MessageLoop is the one stuck reason that is the queue's, not the detector's.
const MessageLoop = "message_loop"

// The words of selectors and of a policy's condition. A test holds them equal to the detector's.
var (
	States       = []string{"starting", "working", "waiting", "idle", "done", "exited", "unknown"}
	StuckReasons = []string{"error_loop", "tool_loop", "output_loop", "stalled", "api_retry", "rate_limit", "auth", "output_flood", MessageLoop}
	ErrorClasses = []string{
		"rate_limit", "auth", "overload", "server", "network", "context_full", "test_failure",
		"build_failure", "permission", "not_found", "resource", "timeout", "other",
	}
)

var (
	notifyEvents = []string{OnWaiting, OnStuck, OnFailed, OnDone}
	stepKinds    = []string{DoNotify, DoNudge, DoInterrupt, DoRestart, DoRun, DoContinue}
)

const (
	defaultCooldown = 2 * time.Minute
	defaultForget   = 30 * time.Minute
	maxStepTimes    = 1000
)

// Notify says how the operator is told that an agent needs them.
type Notify struct {
	On        []string `json:"on"         toml:"on"`
	Bell      bool     `json:"bell"       toml:"bell"`
	Terminal  bool     `json:"terminal"   toml:"terminal"`
	Desktop   bool     `json:"desktop"    toml:"desktop"`
	Command   []string `json:"command"    toml:"command"`
	Webhook   string   `json:"webhook"    toml:"webhook"`
	SentryDSN string   `json:"sentry_dsn" toml:"sentry_dsn"`
	// SendEvidence lets an agent's own words leave the machine, by Webhook and Sentry.
	SendEvidence bool `json:"send_evidence" toml:"send_evidence"`
}

// Approve says which commands are approved without asking.
type Approve struct {
	Agents string   `json:"agents" toml:"agents"`
	Allow  []string `json:"allow"  toml:"allow"`
}

// Policy says what to do, step by step, about agents in some condition.
type Policy struct {
	Name   string   `json:"name"   toml:"name"`
	On     []string `json:"on"     toml:"on"`
	Agents string   `json:"agents" toml:"agents"`
	After  Duration `json:"after"  toml:"after,omitempty"`
	Forget Duration `json:"forget" toml:"forget"` // of the condition's absence, after which the steps start over
	Steps  []Step   `json:"step"   toml:"step"`

	line int
}

// Step is one thing that a policy does.
type Step struct {
	Do       string   `json:"do"       toml:"do"`
	Text     string   `json:"text"     toml:"text,omitempty"`
	Command  []string `json:"command"  toml:"command,omitempty"`
	Cooldown Duration `json:"cooldown" toml:"cooldown"` // before this or the next step
	Max      int      `json:"max"      toml:"max"`

	line int
}

func (r *reader) addSteering() {
	n := &r.Notify
	policy := func(set func(*Policy) setter) setter {
		return func(v value) error { return set(&r.Policies[len(r.Policies)-1])(v) }
	}
	step := func(set func(*Step) setter) setter {
		return policy(func(p *Policy) setter { return set(&p.Steps[len(p.Steps)-1]) })
	}
	maps.Copy(r.setters, map[string]setter{
		"notify.on": each(&n.On, func(v value) (event string, err error) {
			err = oneOf(&event, notifyEvents...)(v)
			return event, err
		}),
		"notify.bell":          boolean(&n.Bell),
		"notify.terminal":      boolean(&n.Terminal),
		"notify.desktop":       boolean(&n.Desktop),
		"notify.command":       command(&n.Command),
		"notify.webhook":       webAddress(&n.Webhook, false),
		"notify.sentry_dsn":    webAddress(&n.SentryDSN, true),
		"notify.send_evidence": boolean(&n.SendEvidence),
		"approve.agents":       selector(&r.Approve.Agents),
		"approve.allow":        each(&r.Approve.Allow, allowRule),

		"policy.name":          policy(func(p *Policy) setter { return text(&p.Name) }),
		"policy.on":            policy(func(p *Policy) setter { return each(&p.On, condition) }),
		"policy.agents":        policy(func(p *Policy) setter { return selector(&p.Agents) }),
		"policy.after":         policy(func(p *Policy) setter { return duration(&p.After) }),
		"policy.forget":        policy(func(p *Policy) setter { return duration(&p.Forget) }),
		"policy.step.do":       step(func(s *Step) setter { return oneOf(&s.Do, stepKinds...) }),
		"policy.step.text":     step(func(s *Step) setter { return text(&s.Text) }),
		"policy.step.command":  step(func(s *Step) setter { return command(&s.Command) }),
		"policy.step.cooldown": step(func(s *Step) setter { return duration(&s.Cooldown) }),
		"policy.step.max":      step(func(s *Step) setter { return integer(&s.Max, 1, maxStepTimes) }),
	})
}

func (r *reader) openPolicyTable(name string, e entry) error {
	maps.DeleteFunc(r.seen, func(key string, _ int) bool { return strings.HasPrefix(key, name) })
	switch {
	case name == "policy":
		r.Policies = append(r.Policies, Policy{
			Name: "policy " + strconv.Itoa(len(r.Policies)+1), Agents: "all", Forget: Duration(defaultForget), line: e.line,
		})
	case len(r.Policies) == 0:
		return errors.New("a step needs a [[policy]] above it")
	default:
		p := &r.Policies[len(r.Policies)-1]
		p.Steps = append(p.Steps, Step{Cooldown: Duration(defaultCooldown), Max: 1, line: e.line})
	}
	if r.seen[name] = e.line; e.kind != unstable.ArrayTable {
		return fmt.Errorf("write [[%s]], with double brackets", name)
	}
	return nil
}

// incomplete returns what the policies lack, each after its line number.
func (r *reader) incomplete() (problems []error) {
	need := func(ok bool, line int, what string) {
		if !ok {
			problems = append(problems, fmt.Errorf("%d: %s", line, what))
		}
	}
	named := map[string]bool{}
	for i := range r.Policies {
		p := &r.Policies[i]
		need(len(p.On) > 0, p.line, `this policy needs a condition, such as on = "stuck:error_loop"`)
		need(len(p.Steps) > 0, p.line, "this policy needs a [[policy.step]]")
		need(!named[p.Name], p.line, "another policy has this name")
		named[p.Name] = true
		for j := range p.Steps {
			s := &p.Steps[j]
			need(s.Do != "", s.line, "this step needs do = one of "+strings.Join(stepKinds, ", "))
			need(s.Do != DoNudge || s.Text != "", s.line, `a nudge needs text = "what to tell the agent"`)
			need(s.Do != DoRun || len(s.Command) > 0, s.line, `this step needs command = ["program", "argument"]`)
			s.line = 0
		}
		p.line = 0
	}
	return problems
}

func condition(v value) (string, error) {
	var known []string
	for prefix, words := range map[string][]string{
		"state:": append([]string{OnFailed}, States...), "stuck:": append([]string{"any"}, StuckReasons...), "class:": ErrorClasses,
	} {
		for _, word := range words {
			known = append(known, prefix+word)
		}
	}
	word := strings.ReplaceAll(v.word(), " ", "")
	if !slices.Contains(known, word) {
		return "", fmt.Errorf("%q is not a condition%s", v.text, plain.Suggest(word, known, "write state:STATE, stuck:REASON, stuck:any or class:CLASS"))
	}
	return word, nil
}

func selector(target *string) setter {
	return func(v value) error {
		var terms []string
		for _, item := range v.list() {
			for term := range strings.SplitSeq(item.text, ",") {
				term = strings.TrimSpace(term)
				if term != "all" && !strings.HasPrefix(term, "project:") && CheckName(term) != nil {
					return fmt.Errorf(`%q is not an agent's name, "project:NAME" or "all"`, term)
				}
				terms = append(terms, term)
			}
		}
		if *target = strings.Join(terms, ","); *target == "" {
			return errors.New(`name some agents, or write "all"`)
		}
		return nil
	}
}

func allowRule(v value) (string, error) {
	rule := strings.Join(strings.Fields(v.text), " ")
	if rule == "" || strings.ContainsAny(rule, ";&|<>$`'\"\\(){}*?") {
		return "", fmt.Errorf(`%q is not the first words of a command; write plain words, such as "go test", which allows any arguments after them`, v.text)
	}
	return rule, nil
}

// webAddress does not repeat a wrong address, which may hold a secret.
func webAddress(target *string, isDSN bool) setter {
	return func(v value) error {
		if *target = strings.TrimSpace(v.text); *target == "" {
			return nil
		}
		u, err := url.Parse(*target)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
			return errors.New("write an address that starts with https:// or http://")
		}
		if isDSN && (u.User == nil || strings.Trim(u.Path, "/") == "") {
			return errors.New("write the whole DSN, as https://KEY@HOST/PROJECT")
		}
		return nil
	}
}
