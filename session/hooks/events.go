package hooks

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// events is the format that Claude Code, Codex and Gemini CLI share, with the
// names of the events that tiller wants:
//
//	{"hooks": {EVENT: [{"hooks": [{"type": "command", "command": ...}]}]}}
type events []string

// group is tiller's entry in an event's list. It goes last, because Codex
// remembers its trust in the user's own by their positions.
func group(members string) string {
	return fmt.Sprintf(`{"hooks":[{%s"type":"command","command":%s}]}`, members, []byte(hujson.String(command)))
}

// named is events for an agent that shows a running hook by its name, or else by its whole command.
type named struct{ events }

func (n named) with(text []byte) ([]byte, error) { return n.withGroup(text, group(`"name":"tiller",`)) }

func (e events) with(text []byte) ([]byte, error) { return e.withGroup(text, group("")) }

func (e events) withGroup(text []byte, group string) ([]byte, error) {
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
	for _, event := range e {
		switch groups := member(table, event); {
		case groups == nil:
			doc.add(table, 1, event, "["+group+"]")
		case groups.Value.Kind() != '[':
			return nil, fmt.Errorf(`"hooks.%s" is not a list`, event)
		case !slices.ContainsFunc(slices.Collect(groups.All()), isOurs):
			doc.add(groups, 2, "", group)
		}
	}
	return doc.text(), nil
}

func (events) without(text []byte) ([]byte, error) {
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
