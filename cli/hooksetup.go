package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tiller/config/plain"
	"tiller/session/hooks"
	"tiller/session/kind"
	"tiller/session/wire"
)

// hookSetup is what is known of one agent's hooks after a verb.
type hookSetup struct {
	Agent   string       `json:"agent"`
	Path    string       `json:"path"`
	State   *hooks.State `json:"state"`
	Changed bool         `json:"changed"`
	Note    *string      `json:"note"`
	Error   *string      `json:"error"`
}

func (a *app) hookSetupVerbs() []*cobra.Command {
	verb := func(name, short string, unnamed func(hooks.Agent) bool, do func(hooks.Agent) (bool, error)) *cobra.Command {
		return &cobra.Command{
			Use: name + " [AGENT...]", Short: short,
			Example:   "  tiller hook " + name + "\n  tiller hook " + name + " codex gemini",
			ValidArgs: hookAgentNames(),
			RunE: func(_ *cobra.Command, names []string) error {
				agents, err := hookAgents(names, unnamed)
				if err != nil {
					return err
				}
				return a.setUpHooks(agents, do)
			},
		}
	}
	all := func(hooks.Agent) bool { return true }
	return []*cobra.Command{
		verb("install", "Add tiller's hooks to agents' own settings (default: every agent found)", hooks.Agent.Present, hooks.Agent.Install),
		verb("uninstall", "Take them out again", all, hooks.Agent.Uninstall),
		verb("status", "Say which agents have them, and in which file", all, func(hooks.Agent) (bool, error) { return false, nil }),
	}
}

func hookAgentNames() (names []string) {
	for _, agent := range kind.WithHooks() {
		names = append(names, agent.Name)
	}
	return names
}

// hookAgents returns the agents that are named or, if none is, those that a test picks.
func hookAgents(names []string, unnamed func(hooks.Agent) bool) ([]hooks.Agent, error) {
	known := hookAgentNames()
	for i, name := range names {
		names[i] = strings.ToLower(name)
		if !slices.Contains(known, names[i]) {
			return nil, usagef("tiller has no hooks for %.80q%s", name, plain.Suggest(name, known, "it has them for "+strings.Join(known, ", ")))
		}
	}
	agents := slices.DeleteFunc(kind.WithHooks(), func(agent hooks.Agent) bool {
		return !slices.Contains(names, agent.Name) && (len(names) > 0 || !unnamed(agent))
	})
	if len(agents) == 0 {
		return nil, wire.Errorf(wire.CodeFailed, "found none of %s; name one to install its hooks all the same", strings.Join(known, ", "))
	}
	return agents, nil
}

// setUpHooks goes on after an agent that fails.
func (a *app) setUpHooks(agents []hooks.Agent, do func(hooks.Agent) (bool, error)) (failures error) {
	var (
		results []hookSetup
		rows    [][]string
		notes   []string
	)
	for _, agent := range agents {
		changed, err := do(agent)
		state, stateErr := agent.State()
		if err == nil && !changed {
			err = stateErr
		}
		result := hookSetup{Agent: agent.Name, Path: agent.Path(), Changed: changed}
		if err != nil {
			result.Error, failures = new(err.Error()), errors.Join(failures, err)
			results = append(results, result)
			continue
		}
		word := string(state)
		result.State = &state
		if changed && state == hooks.Absent {
			word = "removed"
		} else if changed && agent.Note != "" {
			result.Note, notes = &agent.Note, append(notes, agent.Note+".")
		}
		results, rows = append(results, result), append(rows, []string{agent.Name, word, plain.Line(result.Path)})
	}
	if a.json && failures != nil {
		failures = errors.Join(errReported, failures)
	}
	return errors.Join(show(a, results, append(columns(rows), notes...)...), failures)
}
