package hooks

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// Events is the format that Claude Code, Codex and Gemini CLI share:
//
//	{"hooks": {EVENT: [{"hooks": [{"type": "command", "command": ...}]}]}}
type Events struct {
	Names []string // of the events that tiller wants
	// Labelled is for an agent that shows a running hook by its name, or else by its whole command.
	Labelled bool
}

// group is tiller's entry in an event's list. It goes last, because Codex
// remembers its trust in the user's own by their positions.
func (e Events) group() string {
	label := ""
	if e.Labelled {
		label = `"name":"tiller",`
	}
	return fmt.Sprintf(`{"hooks":[{%s"type":"command","command":%s}]}`, label, []byte(hujson.String(command)))
}

// With implements Format.
func (e Events) With(text []byte) ([]byte, error) {
	doc, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	if member(&doc.root, "hooks") == nil {
		doc.add(&doc.root, 0, "hooks", "{}")
	}
	table := member(&doc.root, "hooks")
	if table.Value.Kind() != '{' {
		return nil, errors.New(`"hooks" is not an object`)
	}
	for _, event := range e.Names {
		switch groups := member(table, event); {
		case groups == nil:
			doc.add(table, 1, event, "["+e.group()+"]")
		case groups.Value.Kind() != '[':
			return nil, fmt.Errorf(`"hooks.%s" is not a list`, event)
		case !slices.ContainsFunc(slices.Collect(groups.All()), isOurs):
			doc.add(groups, 2, "", e.group())
		}
	}
	return doc.text(), nil
}

// Without implements Format.
func (Events) Without(text []byte) ([]byte, error) {
	doc, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	table := member(&doc.root, "hooks")
	if table == nil || !prune(table) {
		return text, nil
	}
	if isEmpty(table) {
		remove(&doc.root, func(v *hujson.Value) bool { return v == table })
	}
	if isEmpty(&doc.root) && doc.root.IsStandard() {
		return nil, nil
	}
	return doc.text(), nil
}

// prune removes tiller's handlers, and the groups and events that it thereby empties.
func prune(table *hujson.Value) (changed bool) {
	remove(table, func(groups *hujson.Value) bool {
		return remove(groups, func(group *hujson.Value) bool {
			handlers := member(group, "hooks")
			found := handlers != nil && remove(handlers, isOurs)
			changed = changed || found
			return found && isEmpty(handlers)
		}) && isEmpty(groups)
	})
	return changed
}

func isOurs(handler *hujson.Value) bool { return stringOf(member(handler, "command")) == command }
