package agents

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/mockmodel"
	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// project is the folder of the home that agents work in, and trust.
const project = "shop"

// start returns a user whose PATH has the fresh agents first. The tests do not
// run in parallel, since one agent can fill a core.
func start(t *testing.T) *rig.Rig {
	t.Helper()
	if os.Getenv(envFolder) == "" {
		t.Skip("it runs real agents: set " + envFolder + " to a folder to install them in (docs/agents.md)")
	}
	r := rig.New(t)
	node, err := exec.LookPath("node")
	must(r, err)
	path := []string{filepath.Dir(rig.Binary)}
	for _, k := range kinds {
		path = append(path, filepath.Join(k.npm.folder(), "node_modules", ".bin"))
	}
	r.Write(project+"/README.md", "A shop.\n")
	must(r, os.Mkdir(r.Path("tmp"), 0o700))
	return r.With("PATH="+strings.Join(append(path, filepath.Dir(node), "/usr/bin", "/bin"), ":"), "TMPDIR="+r.Path("tmp"))
}

func must(r *rig.Rig, err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// forEachKind runs a test with each agent in a home of its own, configured but not yet launched.
func forEachKind(t *testing.T, test func(t *testing.T, a *agent)) { forEachOf(t, kinds, test) }

// forEachAsker is forEachKind for those that ask leave, and questions.
func forEachAsker(t *testing.T, test func(t *testing.T, a *agent)) {
	forEachOf(t, slices.DeleteFunc(slices.Clone(kinds), func(k *kind) bool { return k.ask == nil }), test)
}

func forEachOf(t *testing.T, some []*kind, test func(t *testing.T, a *agent)) {
	for _, k := range some {
		t.Run(k.name, func(t *testing.T) { test(t, configure(start(t), k)) })
	}
}

// agent is a real agent with a model of its own. Its Rig has the agent's
// variables, so a workflow or a shell that it starts can run the agent too.
type agent struct {
	*rig.Rig
	*kind
	model *mockmodel.Model
	pane  string
}

func configure(r *rig.Rig, k *kind) *agent {
	model := mockmodel.Start(r.T)
	return &agent{Rig: r.With(k.configure(r, model.URL)...), kind: k, model: model, pane: k.name}
}

// spawn starts a command in the agent's pane, which is shown if the test fails.
func (a *agent) spawn(command ...string) {
	a.T.Helper()
	a.Must(append([]string{"new", a.pane, "--size", cmp.Or(os.Getenv(envSize), "120x40"), "--cwd", project, "--"}, command...)...)
	a.T.Cleanup(func() {
		if a.T.Failed() {
			a.T.Log(a.describe())
		}
	})
}

// launch starts the agent and waits for its composer.
func (a *agent) launch(flags ...string) {
	a.T.Helper()
	a.spawn(append([]string{a.name}, flags...)...)
	a.await("idle")
}

var blankRows = regexp.MustCompile(`\n{3,}`)

func (a *agent) describe() string {
	var last mockmodel.Request
	requests := a.model.Requests()
	if len(requests) > 0 {
		last = requests[len(requests)-1]
	}
	return fmt.Sprintf("%s%s%s\n%d requests, the last with %.300q and %.300q", a.Run("explain", a.pane).Stdout, a.Run("queue").Stdout,
		blankRows.ReplaceAllString(a.Run("read", a.pane).Stdout, "\n\n"), len(requests), last.Texts, last.Results)
}

// await waits for one of some states, as `wait --for` takes them.
func (a *agent) await(states string) wire.Agent {
	a.T.Helper()
	a.Must("wait", a.pane, "--for", states, "--timeout", rig.Patience.String())
	return a.Agent(a.pane)
}

func (a *agent) until(what string, holds func() bool) {
	a.T.Helper()
	a.Until(what, func() (string, bool) { return "", holds() })
}

// send returns once a prompt is delivered or, with --wait=done, answered.
func (a *agent) send(text string, flags ...string) {
	a.T.Helper()
	a.Must(append([]string{"send", a.pane, text, "--wait", "--timeout", rig.Patience.String()}, flags...)...)
}

// running returns the call by which a trusting agent runs a command, for a given reason.
func (a *agent) running(command string) func(why string) *mockmodel.Call {
	return func(why string) *mockmodel.Call {
		if a.trustedShell != nil {
			return a.trustedShell(command)
		}
		return a.shell(command, why)
	}
}

// additions are what Claude Code puts round a paste of more than three lines, and Copilot CLI before any prompt.
var additions = regexp.MustCompile(`</?pasted_content id="\w+">|<current_datetime>.*</current_datetime>`)

func asTyped(text string) string { return strings.TrimSpace(additions.ReplaceAllString(text, "")) }

// submissions counts the texts that the model was newly given and that are exactly this one.
func (a *agent) submissions(prompt string) (n int) {
	for _, request := range a.model.Requests() {
		for _, text := range request.Texts {
			if asTyped(text) == prompt {
				n++
			}
		}
	}
	return n
}

// toldOf reports whether a tool's result has told the model of a text.
func (a *agent) toldOf(text string) bool {
	return slices.ContainsFunc(a.model.Requests(), func(r mockmodel.Request) bool {
		return strings.Contains(strings.Join(r.Results, "\n"), text)
	})
}

func (a *agent) made(file string) bool {
	_, err := os.Stat(a.Path(filepath.Join(project, file)))
	return err == nil
}
