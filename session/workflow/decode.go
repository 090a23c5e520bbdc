package workflow

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"tiller/session/workflow/internal/shell"
	"tiller/session/workflow/internal/yamltree"
)

// The format's defaults.
const (
	defaultGrace      = 5 * time.Second
	defaultNudge      = 2 * time.Minute
	defaultRetryDelay = time.Second
)

const noChannels = "steps pass text through {{steps.NAME.output}}, and there are no channels"

func (src *source) decodeFile(root *yamltree.Node) (all []*Workflow) {
	f := src.fieldsOf(root, "the file")
	f.line = 1
	defer f.finish()
	f.require("version", "name", "swarm", "workflows")
	if v := f.word("version"); v.line != 0 && v.value != "1" && !strings.HasPrefix(v.value, "1.") {
		src.report(Warning, v.line, "version %.80q is read as 1.0, the only one that tiller knows", v.value)
	}
	f.word("name")
	f.text("description")
	f.notRun(Note, "state", "a run is always kept in the workspace's state folder")
	f.notRun(Note, "trajectories", "`tiller workflow status` and `tiller log` tell what happened")
	coordination := f.child("coordination")
	coordination.notRun(Warning, "barriers", "only dependsOn orders the steps")
	coordination.finish()

	shared := settings{agents: decodeAgents(f), paths: decodePaths(f)}
	decodeSwarm(f.child("swarm"), &shared)
	handling := f.child("errorHandling")
	strategy := handling.choice("strategy", "fail-fast", "continue", "retry")
	shared.retries = *cmp.Or(handling.number("maxRetries", 0, maxRetries), new(0))
	shared.retryDelay = handling.milliseconds("retryDelayMs", defaultRetryDelay)
	handling.notRun(Note, "notifyChannel", "a failure goes to the inbox and to your notifications")
	handling.finish()

	names := unique{src: src, what: "workflow"}
	nodes := f.items("workflows")
	if field := f.get("workflows"); field != nil && len(nodes) == 0 {
		src.errorf(field.Line, "workflows is empty; add one, with a name and steps")
	}
	for _, n := range nodes {
		w := &Workflow{source: src, settings: shared, byName: map[string]*step{}}
		names.add(w.decode(src.fieldsOf(n, "the workflow"), strategy))
		all = append(all, w)
	}
	return all
}

// unique reports a name that is used twice.
type unique struct {
	src   *source
	what  string
	lines map[string]int
}

func (u *unique) add(name text) (fresh bool) {
	if first, twice := u.lines[name.value]; twice {
		u.src.errorf(name.line, "duplicate %s name %.80q, first used on line %d; rename one", u.what, name.value, first)
		return false
	}
	if u.lines == nil {
		u.lines = map[string]int{}
	}
	if name.line != 0 {
		u.lines[name.value] = name.line
	}
	return name.line != 0
}

func decodeSwarm(f *fields, s *settings) {
	defer f.finish()
	f.require("pattern")
	if p := f.word("pattern"); p.line != 0 && !strings.EqualFold(p.value, "dag") {
		f.src.report(Note, p.line, "the pattern %.80q has no effect: only dependsOn orders the steps", p.value)
	}
	s.concurrency = *cmp.Or(f.number("maxConcurrency", 1, maxSteps), new(0))
	s.timeout = f.milliseconds("timeoutMs", 0)
	s.grace = f.milliseconds("completionGracePeriodMs", defaultGrace)
	f.notRun(Note, "channel", noChannels)
	if n := f.child("idleNudge"); !n.wrong {
		s.nudge = &nudge{
			after: n.milliseconds("nudgeAfterMs", defaultNudge), escalateAfter: n.milliseconds("escalateAfterMs", defaultNudge),
			most: *cmp.Or(n.number("maxNudges", 0, maxRetries), new(1)),
		}
		n.finish()
	}
}

func decodePaths(file *fields) map[string]namedPath {
	paths, names := map[string]namedPath{}, unique{src: file.src, what: "path"}
	for _, n := range file.items("paths") {
		f := file.src.fieldsOf(n, "the path")
		f.require("name", "path")
		f.text("description")
		if name, p := f.word("name"), (namedPath{f.word("path"), f.boolean("required", true)}); names.add(name) {
			paths[name.value] = p
		}
		f.finish()
	}
	return paths
}

func decodePlace(f *fields) place {
	p := place{f.word("cwd"), f.word("workdir")}
	if p.cwd.line != 0 && p.workdir.line != 0 {
		f.src.errorf(p.workdir.line, "%s has both cwd and workdir; keep one", f.what)
	}
	return p
}

// named reads a map's name, and uses it in the messages from then on.
func (f *fields) named(kind string) text {
	f.require("name")
	name := f.word("name")
	if name.line != 0 {
		f.what = fmt.Sprintf("%s %.80q", kind, name.value)
	}
	return name
}

func decodeAgents(file *fields) map[string]*agent {
	agents, names := map[string]*agent{}, unique{src: file.src, what: "agent"}
	for _, n := range file.items("agents") {
		f := file.src.fieldsOf(n, "the agent")
		name := f.named("agent")
		f.require("cli")
		a := &agent{cli: f.word("cli"), role: f.word("role"), task: f.word("task"), place: decodePlace(f)}
		var plain bool
		if a.argv, plain = shell.Words(a.cli.value); !plain && a.cli.line != 0 {
			f.src.errorf(a.cli.line, "cli must be a program and its arguments, as no shell reads it; put anything more in a script")
		}
		preset := f.choice("preset", "lead", "worker", "reviewer", "analyst")
		a.oneShot = !f.boolean("interactive", preset == "" || preset == "lead")
		f.notRun(Note, "channels", noChannels)

		limits := f.child("constraints")
		a.model, a.timeout, a.retries = limits.word("model"), limits.milliseconds("timeoutMs", 0), limits.number("retries", 0, maxRetries)
		limits.notRun(Warning, "maxTokens", "tiller does not see tokens; use timeoutMs")
		limits.notRun(Note, "idleThresholdSecs", "the detector tells when an agent is idle")
		limits.finish()
		f.finish()
		if names.add(name) {
			agents[name.value] = a
		}
	}
	return agents
}

func (w *Workflow) decode(f *fields, strategy string) (name text) {
	defer f.finish()
	name = f.named("workflow")
	w.Name = name.value
	f.require("steps")
	f.text("description")
	strategy = cmp.Or(strategy, f.choice("onError", "fail", "skip", "retry", "fail-fast", "continue"))
	w.keepGoing = strategy == "continue" || strategy == "skip"
	for _, n := range f.items("preflight") {
		w.preflight = append(w.preflight, decodeCheck(f.src.fieldsOf(n, "the preflight check")))
	}
	nodes, names := f.items("steps"), unique{src: f.src, what: "step"}
	if field := f.get("steps"); field != nil && (len(nodes) == 0 || len(nodes) > maxSteps) {
		f.src.errorf(field.Line, "%s has %d steps; it needs from 1 to %d", f.what, len(nodes), maxSteps)
		return name
	}
	for _, n := range nodes {
		s := decodeStep(f.src.fieldsOf(n, "the step"))
		if w.steps = append(w.steps, s); names.add(s.name) {
			w.byName[s.name.value] = s
		}
	}
	return name
}

func decodeCheck(f *fields) check {
	defer f.finish()
	f.require("command")
	pattern := func(key string, t text) *regexp.Regexp {
		if t.line == 0 {
			return nil
		}
		re, err := regexp.Compile(t.value)
		if err != nil {
			f.src.errorf(t.line, "%s is not a regular expression that Go accepts: %v", key, err)
		}
		return re
	}
	failIf := f.word("failIf")
	c := check{command: f.text("command"), description: f.word("description").value, failure: failIf.value}
	if sameKey(failIf.value, "non-empty") {
		failIf.value = `\S`
	} else if sameKey(failIf.value, "empty") {
		failIf.value = `^$`
	}
	c.failIf, c.successIf = pattern("failIf", failIf), pattern("successIf", f.word("successIf"))
	return c
}

func decodeStep(f *fields) *step {
	s := &step{name: f.named("step"), place: decodePlace(f)}
	s.timeout, s.retries = f.milliseconds("timeoutMs", 0), f.number("retries", 0, maxRetries)
	for _, n := range f.items("dependsOn") {
		if d := f.scalar("each of dependsOn", n, n.Line); d.line != 0 {
			s.dependsOn = append(s.dependsOn, text{strings.TrimSpace(d.value), d.line})
		}
	}
	s.verify = decodeVerification(f.child("verification"))
	f.text("description")
	f.notRun(Warning, "maxIterations", "use retries")
	if f.get("use") != nil {
		f.notRun(Error, "use", "write the step out here")
		return s
	}
	if kind := f.word("type"); sameKey(kind.value, "integration") {
		f.src.errorf(kind.line, "integration steps are not supported; call the service from a deterministic step")
		return s
	}
	if s.kind = f.choice("type", typeAgent, typeCommand, typeWorktree); f.get("type") == nil {
		if s.kind = typeAgent; f.get("command") != nil && f.get("agent") == nil {
			f.src.errorf(f.line, "%s has a command but no type; add `type: deterministic`", f.what)
			return s
		}
	}
	switch s.kind {
	case typeAgent:
		f.require("agent", "task")
		s.agent, s.task = f.word("agent"), f.text("task")
		f.notRun(Warning, "command", "an agent step runs only its task")
	case typeCommand:
		f.require("command")
		s.command, s.failOnError, s.captureOutput = f.text("command"), f.boolean("failOnError", true), f.boolean("captureOutput", true)
	case typeWorktree:
		f.require("branch")
		s.branch, s.baseBranch, s.path, s.createBranch = f.word("branch"), f.word("baseBranch"), f.word("path"), f.boolean("createBranch", true)
	default:
		return s // its other keys cannot be judged
	}
	f.finish()
	return s
}

func decodeVerification(f *fields) verification {
	defer f.finish()
	f.require("type")
	f.text("description")
	v := verification{kind: f.choice("type", verifyOutput, verifyFile, verifyExit, verifyCustom), value: f.word("value")}
	if v.kind == verifyExit {
		v.code, v.value = *cmp.Or(f.number("value", 0, 255), new(0)), text{line: f.line}
	} else if v.kind != "" {
		f.require("value")
	}
	return v
}
