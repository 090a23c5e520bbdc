// Package workflow reads, checks and runs workflows in Agent Relay's format.
// It is a part of the tiller application, not an API.
//
// [Parse] turns a file into a [Workflow] and a list of problems; [Workflow.Survey]
// adds those that only the repository can tell. A [Runner] owns a workspace's
// runs. Each step of a run is a goroutine that follows one pane at a time, and
// saves where it has got to before it acts, so that a new server can go on
// from there.
package workflow

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"tiller/config"
	"tiller/config/plain"
	"tiller/session/workflow/internal/yamltree"
)

const (
	maxSteps   = 500 // half of a workspace's agents
	maxRetries = 100
)

// Workflow is one workflow of a file, with the file's agents and settings.
type Workflow struct {
	Name string

	source    *source
	file      []*Workflow // all of its file's, itself included
	preflight []check
	steps     []*step
	byName    map[string]*step
	keepGoing bool // past a failure, with the steps that do not depend on it
	settings
}

// settings are what the workflows of a file share.
type settings struct {
	agents      map[string]*agent
	paths       map[string]namedPath
	concurrency int // 0 for no limit
	timeout     time.Duration
	grace       time.Duration
	nudge       *nudge
	retries     int
	retryDelay  time.Duration
}

type nudge struct {
	after, escalateAfter time.Duration
	most                 int
}

// text is a value of the file. Its line is 0 if it is absent.
type text struct {
	value string
	line  int
}

type namedPath struct {
	path     text
	required bool
}

// place is where something runs: a directory, or the name of a path or a worktree step.
type place struct{ cwd, workdir text }

type agent struct {
	cli               text
	argv              []string
	role, task, model text
	oneShot           bool
	timeout           time.Duration
	retries           *int
	place
}

type check struct {
	command           text
	description       string
	failIf, successIf *regexp.Regexp
	failure           string // failIf as it was written
}

// The types of step.
const (
	typeAgent    = "agent"
	typeCommand  = "deterministic"
	typeWorktree = "worktree"
)

type step struct {
	name      text
	kind      string
	dependsOn []text
	timeout   time.Duration
	retries   *int
	verify    verification
	place

	agent, task text

	command                    text
	failOnError, captureOutput bool

	branch, baseBranch, path text
	createBranch             bool
}

// The types of verification.
const (
	verifyOutput = "output_contains"
	verifyFile   = "file_exists"
	verifyExit   = "exit_code"
	verifyCustom = "custom"
)

type verification struct {
	kind  string // empty for none
	value text
	code  int
}

// Parse reads a file's text and returns the workflow of that name, or the first
// if name is empty. It may be nil, and must not be run, if a problem is an error.
func Parse(file string, data []byte, name string) (*Workflow, Problems) {
	src := &source{file: file}
	content, err := config.DecodeText(data)
	if err != nil {
		src.errorf(1, "%v", err)
		return nil, src.take()
	}
	src.lines = strings.Split(content, "\n")
	root, syntaxErr := yamltree.Parse(content)
	if syntaxErr != nil {
		src.errorf(syntaxErr.Line, "%s", syntaxErr.Message)
		return nil, src.take()
	}
	all := src.decodeFile(root)
	var names []string
	for _, w := range all {
		w.file = all
		w.check()
		names = append(names, w.Name)
	}
	at := 0
	if name != "" && len(all) > 0 {
		if at = slices.Index(names, name); at < 0 {
			src.errorf(1, "no workflow is named %.80q%s", name, plain.Suggest(name, names, "the file has "+strings.Join(names, ", ")))
		}
	}
	problems := src.take()
	if len(all) == 0 || at < 0 {
		return nil, problems
	}
	return all[at], problems
}

// Waves groups the steps by how many must run before them, one after another.
// A step in a cycle is in none.
func (w *Workflow) Waves() [][]string {
	waves, placed := [][]string{}, map[string]bool{}
	for {
		var wave []string
		for _, s := range w.steps {
			if !placed[s.name.value] && !slices.ContainsFunc(s.dependsOn, func(d text) bool { return !placed[d.value] }) {
				wave = append(wave, s.name.value)
			}
		}
		if len(wave) == 0 {
			return waves
		}
		for _, name := range wave {
			placed[name] = true
		}
		waves = append(waves, wave)
	}
}

// Describe says in a few words what a step does.
func (w *Workflow) Describe(name string) string {
	switch s := w.byName[name]; s.kind {
	case typeCommand:
		return "$ " + firstLine(s.command.value)
	case typeWorktree:
		return "worktree on " + s.branch.value
	default:
		if w.oneShot(s) {
			return s.agent.value + " (" + w.agentOf(s).cli.value + ", one-shot)"
		}
		return s.agent.value + " (" + w.agentOf(s).cli.value + ")"
	}
}

// agentOf returns an empty agent for a step that has none.
func (w *Workflow) agentOf(s *step) *agent { return cmp.Or(w.agents[s.agent.value], &agent{}) }

func (w *Workflow) oneShot(s *step) bool { return w.agentOf(s).oneShot }

func (w *Workflow) placeOf(s *step) place { return cmp.Or(s.place, w.agentOf(s).place) }

func (w *Workflow) timeoutOf(s *step) time.Duration {
	return cmp.Or(s.timeout, w.agentOf(s).timeout, w.timeout)
}

func (w *Workflow) attemptsOf(s *step) int {
	return 1 + *cmp.Or(s.retries, w.agentOf(s).retries, &w.retries)
}
