package session

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"tiller/config"
	"tiller/session/internal/atomicfile"
	"tiller/session/internal/hub"
	"tiller/session/wire"
)

// Subscriber is one connection's share of the event stream.
type Subscriber = hub.Subscriber

// Join returns a subscriber to nothing yet.
func (w *Workspace) Join() *Subscriber { return w.hub.Join() }

// Seq returns the number of the last event.
func (w *Workspace) Seq() uint64 { return w.hub.Seq() }

// Publish puts an event on the stream.
func (w *Workspace) Publish(e wire.Event) {
	if e.Name == "" {
		e.Name = w.nameOf(e.ID)
	}
	w.hub.Publish(e)
}

// Tell puts an event on the stream, and gives it to the consoles.
func (w *Workspace) Tell(e wire.Event) { w.opt.Tell(e) }

// Warn tells the operator of a problem, now or when they next attach. The id may be empty.
func (w *Workspace) Warn(agentID, text string) {
	slog.Warn(text)
	w.opt.Tell(wire.Event{Kind: wire.KindNotice, ID: agentID, Text: wire.Bytes(text), Reason: Warning})
}

// Warning is the Reason of a notice from Warn.
const Warning = "warning"

func (w *Workspace) nameOf(agentID string) string {
	for _, a := range w.Agents() {
		if a.id == agentID {
			return a.Info().Name
		}
	}
	return ""
}

// announce publishes what has changed. It needs a.mu.
func (a *Agent) announce(old, info *wire.Agent) {
	if old == nil {
		return
	}
	publish := func(e wire.Event) {
		e.ID, e.Name = a.id, info.Name
		a.ws.hub.Publish(e)
	}
	if old.Name != info.Name {
		publish(wire.Event{Kind: wire.KindRenamed, Previous: old.Name})
	}
	if old.Stuck != nil && info.Stuck == nil {
		publish(wire.Event{Kind: wire.KindUnstuck, Reason: old.Stuck.Reason})
	}
	if old.State != info.State || info.Dialog != nil && (old.Dialog == nil || old.Dialog.ID != info.Dialog.ID) {
		publish(wire.Event{Kind: wire.KindState, State: info.State, Previous: string(old.State), Dialog: info.Dialog})
	}
	if s := info.Stuck; s != nil && (old.Stuck == nil || old.Stuck.Reason != s.Reason) {
		publish(wire.Event{Kind: wire.KindStuck, Reason: s.Reason, Stuck: s})
	}
	if old.State == wire.Starting && info.State != wire.Starting && info.State != wire.Exited {
		publish(wire.Event{Kind: wire.KindReady, Runtime: runtimePTY})
	}
	switch idle := string(wire.Idle); {
	case inState(info, idle) && !inState(old, idle):
		publish(wire.Event{Kind: wire.KindIdle})
		a.conversation.Begun = a.conversation.Begun || info.State == wire.Done
	case info.State == wire.Exited && old.State != wire.Exited:
		publish(wire.Event{Kind: wire.KindExited, Code: info.ExitCode, Signal: deref(info.Signal)})
	}
}

// announcePrompt needs a.mu.
func (a *Agent) announcePrompt(kind wire.Kind, p *prompt) {
	id := strconv.Itoa(p.id)
	a.ws.hub.Publish(wire.Event{
		Kind: kind, ID: a.id, Name: a.name, DeliveryID: id, EventID: cmp.Or(p.EventID, id), Status: p.status, Reason: p.reason, From: p.By,
	})
}

// seqMargin is more events than can pass between two calls of Remember.
const seqMargin = 1_000_000

// Notes are what the server keeps of the workspace as a whole.
type Notes struct {
	Arrangement wire.Arrangement `json:"arrangement"`
	LastUsed    time.Time        `json:"last_used,omitzero"`
}

type workspaceFile struct {
	Version int    `json:"v"`
	Seq     uint64 `json:"seq"`
	Prompts int64  `json:"prompts"`
	Notes
}

// numbering keeps the workspace's own file, so that no number is given out twice.
type numbering struct {
	mu   sync.Mutex
	path string
	last workspaceFile
}

// open returns the number after which events go on.
func (n *numbering) open(paths config.Workspace, revived bool) uint64 {
	n.path = filepath.Join(paths.StateDir(), "workspace.json")
	if data, err := os.ReadFile(n.path); err != nil || json.Unmarshal(data, &n.last) != nil {
		n.last = workspaceFile{} // nothing in it is needed
	}
	if !revived {
		return 0
	}
	return n.last.Seq + seqMargin
}

// Notes returns what the last Remember was given, by this server or an earlier one.
func (w *Workspace) Notes() Notes {
	w.numbering.mu.Lock()
	defer w.numbering.mu.Unlock()
	return w.numbering.last.Notes
}

// Remember saves the workspace's own file, if it has changed.
func (w *Workspace) Remember(notes Notes) {
	n := &w.numbering
	n.mu.Lock()
	defer n.mu.Unlock()
	// Rounded, so that a busy stream does not have it written every second.
	const step = seqMargin / 10
	now := workspaceFile{Version: 1, Seq: w.hub.Seq() / step * step, Prompts: w.prompts.Load(), Notes: notes}
	if data, err := json.Marshal(now); now != n.last && err == nil && atomicfile.Write(n.path, data) == nil {
		n.last = now
	}
}
