package config

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"
)

// DefaultWorkspace names the workspace of someone who gave no id.
const DefaultWorkspace = "default"

// Variables that tiller sets in every pane.
const (
	EnvWorkspace = "TILLER_WORKSPACE"
	EnvAgentID   = "TILLER_AGENT_ID"
	EnvAgentName = "TILLER_AGENT"
	EnvBinary    = "TILLER_BIN"

	EnvRelayWorkspace = "WORKSPACE_ID"
	EnvRelayName      = "AGENT_RELAY_NAME"
	EnvRelayOutbox    = "AGENT_RELAY_OUTBOX"
)

const (
	maxName = 64  // characters
	maxID   = 200 // bytes, so that it fits in a file name
)

// Workspace is a checked workspace id. Its methods give its paths.
type Workspace struct{ id string }

// SelectWorkspace returns the workspace named by the first of these that is
// not blank: id, TILLER_WORKSPACE, WORKSPACE_ID in [env], WORKSPACE_ID. The
// settings are read only if it comes to them.
func SelectWorkspace(id string) (Workspace, error) {
	if id = firstSet(id, os.Getenv(EnvWorkspace)); id == "" {
		settings, err := Load()
		if err != nil {
			return Workspace{}, err
		}
		id = firstSet(settings.Env[EnvRelayWorkspace], os.Getenv(EnvRelayWorkspace), DefaultWorkspace)
	}
	if err := checkID(id); err != nil {
		return Workspace{}, err
	}
	return Workspace{id}, nil
}

func checkID(id string) error {
	if len(id) > maxID || !safeWord(id) {
		return fmt.Errorf("%.80q is not a workspace id: use up to %d letters, digits, _ . and -, with no - or . at the start", id, maxID)
	}
	return nil
}

func firstSet(values ...string) (first string) {
	for _, v := range values {
		first = cmp.Or(first, strings.TrimSpace(v))
	}
	return first
}

// ID returns the workspace's id.
func (w Workspace) ID() string { return w.id }

// CheckName says what is wrong with an agent's name, if anything.
func CheckName(name string) error {
	if name == "all" {
		return fmt.Errorf("%q means every agent; choose another name", name)
	}
	if utf8.RuneCountInString(name) > maxName || !safeWord(name) {
		return fmt.Errorf("%.80q is not an agent name: use up to %d letters, digits, _ . and -, with no - or . at the start", name, maxName)
	}
	return nil
}

// NameFrom turns a program's name into a valid agent name, with room for a number.
func NameFrom(program string) string {
	runes := []rune(strings.TrimLeft(strings.Map(func(r rune) rune {
		if safeRune(r) {
			return r
		}
		return '-'
	}, program), "-."))
	if name := string(runes[:min(len(runes), maxName/2)]); CheckName(name) == nil {
		return name
	}
	return "agent"
}

// safeWord holds for text that is safe as a file name and as an argument.
func safeWord(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return word != "" && first != '-' && first != '.' && !unicode.IsMark(first) &&
		!strings.ContainsFunc(word, func(r rune) bool { return !safeRune(r) })
}

func safeRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune("_.-", r)
}

// The variables that tell a pop-up's command of the agent that it is for.
const (
	EnvForName   = "TILLER_FOR_NAME"
	EnvForBranch = "TILLER_FOR_BRANCH"
	EnvForDir    = "TILLER_FOR_DIR"
	EnvForRoot   = "TILLER_FOR_ROOT"
)
