package config

import (
	"os"
	"path/filepath"
	"slices"
)

// Mailbox is where an agent's control socket and outbox go.
type Mailbox struct {
	// Root is an existing folder. Shared, if not empty, is a folder in it that
	// all users make theirs in. Socket and Outbox are below Root.
	Root   string `json:"root"`
	Shared string `json:"shared,omitempty"`
	Socket string `json:"socket"`
	Outbox string `json:"outbox"`
}

// Mailboxes returns the places for an agent's mailbox, best first: Agent
// Relay's, then one that nobody else can have taken, then a short one.
func (w Workspace) Mailboxes(name, agentID string) []Mailbox {
	named := func(id string) Mailbox {
		return Mailbox{TempDir(), "relay", filepath.Join("relay", id, "sockets", name+".sock"), filepath.Join("relay", id, "outbox", name)}
	}
	first := Mailbox{TempDir(), "relay-outbox", "relay-pty-" + name + ".sock", filepath.Join("relay-outbox", name)}
	if w.id != DefaultWorkspace {
		if first = named(w.id); first.tooLong() {
			first = named(shortHash(w.id))
		}
	}
	return slices.DeleteFunc([]Mailbox{
		first,
		{Root: w.RuntimeDir(), Socket: filepath.Join("sockets", name+".sock"), Outbox: filepath.Join("outbox", name)},
		{Root: runtimeRoot(), Socket: "." + agentID, Outbox: "." + agentID + ".outbox"}, // no workspace's id starts with a dot
	}, Mailbox.tooLong)
}

func (m Mailbox) tooLong() bool { return len(filepath.Join(m.Root, m.Socket)) > maxSocketPath }

// Workspaces returns every workspace that has left anything in the state folder.
func Workspaces() (list []Workspace) {
	entries, _ := os.ReadDir(stateRoot()) // it is made by the first server
	for _, e := range entries {
		if e.IsDir() && safeWord(e.Name()) {
			list = append(list, Workspace{e.Name()})
		}
	}
	return list
}
