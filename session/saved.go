package session

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tiller/config"
	"tiller/ptyio/keeper"
	"tiller/session/internal/atomicfile"
	"tiller/session/internal/launch"
	"tiller/session/kind"
	"tiller/session/wire"
)

const (
	savedVersion = 1
	savedSuffix  = ".json"
	// A file that could not be brought up to date is given this suffix instead,
	// which needs no room on the disk.
	staleSuffix = ".stale"
)

// saved is an agent's file. Each has its own, so no start can overwrite another's.
type saved struct {
	Version int       `json:"v"`
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	// Spec has only the names of its variables.
	Spec         wire.Spec         `json:"spec"`
	Parent       string            `json:"parent,omitempty"`
	Channels     []string          `json:"channels,omitempty"`
	Mailbox      config.Mailbox    `json:"mailbox"`
	FollowsAuth  bool              `json:"follows_auth,omitempty"`
	Muted        bool              `json:"muted,omitempty"`
	Snooze       *snooze           `json:"snooze,omitempty"`
	Conversation kind.Conversation `json:"conversation"`
	Restarts     int               `json:"restarts,omitempty"`
	Dialogs      int               `json:"dialogs,omitempty"`
	Chatter      chatter           `json:"chatter,omitzero"`
	Queue        []savedPrompt     `json:"queue,omitempty"`
	Settled      []savedPrompt     `json:"settled,omitempty"` // without their texts
	Run          savedRun          `json:"run"`
	// Stopped says that the workspace's end was the agent's, whatever Run says.
	Stopped bool `json:"stopped,omitempty"`

	stale   bool
	savedAt time.Time
}

type savedRun struct {
	PID    int          `json:"pid"`
	Cols   int          `json:"cols"`
	Rows   int          `json:"rows"`
	Exit   *keeper.Exit `json:"exit,omitempty"`
	Ended  bool         `json:"ended,omitempty"`
	Dialog *wire.Dialog `json:"dialog,omitempty"`

	Tenant      string `json:"tenant,omitempty"`
	TenantAgent bool   `json:"tenant_agent,omitempty"`
	Draft       bool   `json:"draft,omitempty"`
	Answer      string `json:"answer,omitempty"`
	Problem     string `json:"problem,omitempty"`

	TurnPrompt int           `json:"turn_prompt,omitempty"` // the id of the last prompt that was typed
	TurnText   string        `json:"turn_text,omitempty"`
	TurnRow    int           `json:"turn_row"`
	TurnBegan  time.Duration `json:"turn_began,omitempty"`
}

type savedPrompt struct {
	Order
	ID       int           `json:"id"`
	QueuedAt time.Time     `json:"queued_at"`
	Status   wire.Delivery `json:"status"` // "delivering" from just before it is
	Reason   string        `json:"reason,omitempty"`
	Turn     string        `json:"turn,omitempty"`
}

func variableNames(environ []wire.Bytes) (names []wire.Bytes) {
	for _, entry := range environ {
		name, _, _ := strings.Cut(string(entry), "=")
		names = append(names, wire.Bytes(name))
	}
	return names
}

func savePrompt(p *prompt) savedPrompt {
	s := savedPrompt{Order: p.Order, ID: p.id, QueuedAt: p.queuedAt, Status: p.status}
	switch {
	case p.status != wire.Queued && p.status != wire.Delivering:
		s.Order, s.Reason, s.Turn = Order{Actor: Actor{By: p.By}, Key: p.Key, Expires: p.Expires}, p.reason, p.turn
	case p.armed:
		s.Status = wire.Delivering
	}
	return s
}

// describe needs a.mu.
func (a *Agent) describe() saved {
	s := saved{
		Version: savedVersion, ID: a.id, Name: a.name, Created: a.created, Spec: a.spec, Parent: a.parent, Channels: a.channels,
		Mailbox: a.mailbox, FollowsAuth: a.followsAuth.Load(), Muted: a.muted, Snooze: a.snooze, Conversation: a.conversation,
		Restarts: a.restarts, Dialogs: a.dialogs, Chatter: a.chatter,
	}
	inherited := wire.Convert[wire.Bytes](launch.Scrub(wire.Convert[string](a.spec.Environ)))
	s.Spec.Environ, s.Spec.Env, s.Spec.Prompt = variableNames(inherited), variableNames(a.spec.Env), ""
	for _, p := range a.queue {
		s.Queue = append(s.Queue, savePrompt(p))
	}
	for _, p := range a.settled {
		s.Settled = append(s.Settled, savePrompt(p))
	}
	if r := a.run; r != nil {
		s.Run = savedRun{
			PID: r.child.PID, Exit: r.exit, Ended: r.ended, Dialog: r.dialogOf(r.verdict.Dialog),
			Tenant: r.tenant.name, TenantAgent: r.tenant.agent, Draft: r.typing.draft > 0, Answer: r.answer, Problem: r.problem,
			TurnPrompt: r.turn.id, TurnText: r.turn.text, TurnRow: r.turn.row, TurnBegan: r.turn.began,
		}
		s.Run.Cols, s.Run.Rows = r.watch.Screen().Size()
	}
	return s
}

// revive returns the agent that a file describes, with no run and no prompts yet.
func (w *Workspace) revive(s saved, spec wire.Spec) *Agent {
	a := &Agent{
		ws: w, id: s.ID, name: s.Name, created: s.Created, spec: spec, parent: s.Parent, channels: s.Channels,
		muted: s.Muted, conversation: s.Conversation, restarts: s.Restarts, dialogs: s.Dialogs, chatter: s.Chatter,
	}
	for _, p := range slices.Concat(s.Queue, s.Settled) {
		w.prompts.Store(max(w.prompts.Load(), int64(p.ID)))
	}
	return a
}

// requeue gives an agent that has a run the prompts of its file. It needs a.mu.
func (a *Agent) requeue(s saved) {
	r := a.run
	for _, old := range s.Settled {
		p := newPrompt(old.Order, old.ID, old.QueuedAt)
		p.status, p.reason, p.turn = old.Status, old.Reason, old.Turn
		close(p.settled)
		if a.settled = append(a.settled, p); p.id == r.turn.id {
			p.Text, p.answer = r.turn.text, r.answer
		}
		if p.id == r.turn.id && p.turn == "" {
			r.turn.prompt = p
		} else {
			close(p.turnOver)
		}
	}
	for _, old := range s.Queue {
		p := newPrompt(old.Order, old.ID, old.QueuedAt)
		if a.queue = append(a.queue, p); old.Status == wire.Delivering || s.stale {
			reason := "the server was cut off while it typed this; see in the pane whether it arrived"
			a.settle(p, wire.Uncertain, reason)
			a.ws.Warn(a.id, fmt.Sprintf("%s: prompt %d is uncertain: %s", a.name, p.id, reason))
			// Part of it may be on a line that the next prompt would finish.
			switch {
			case r.watch.InputState().Composer || r.child.PID != s.Run.PID || r.typing.draft > 0:
			case r.child.PTY.LineLimit() > 0:
				r.input.add([]byte{killLine})
			case old.Status == wire.Delivering: // the program edits its own line, with keys that we do not know
				r.typing.draft = len(p.Text)
			}
		}
	}
	a.startDispatch()
}

// killLine makes the kernel drop the line that is being typed.
const killLine = 'U' & 0x1f

// saver writes one agent's file.
type saver struct {
	pending atomic.Bool // a goroutine is on its way to save

	mu     sync.Mutex // taken before the agent's mu
	last   []byte
	frozen bool
}

func (s *saver) freeze() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frozen = true
}

func (s *saver) thaw() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frozen = false
}

func (w *Workspace) savedPath(agentID string) string {
	return filepath.Join(w.opt.Paths.Saved(), agentID+savedSuffix)
}

// saveSoon may be called with a.mu held.
func (a *Agent) saveSoon() {
	if a.saver.pending.CompareAndSwap(false, true) {
		go a.save()
	}
}

// save brings the agent's file up to date. A failure, such as a full disk, stops nothing.
func (a *Agent) save() {
	a.saver.mu.Lock()
	defer a.saver.mu.Unlock()
	if a.saver.pending.Store(false); !a.saver.frozen {
		a.mu.Lock()
		s := a.describe()
		a.mu.Unlock()
		a.write(s)
	}
}

// write needs a.saver.mu.
func (a *Agent) write(s saved) {
	path := a.ws.savedPath(a.id)
	data, err := json.Marshal(s)
	sum := sha256.Sum256(data) // not the data, which holds a whole answer
	if err == nil && !bytes.Equal(sum[:], a.saver.last) {
		if err = atomicfile.WriteDurably(path, data); a.saver.last == nil && err == nil {
			os.Remove(path + staleSuffix)
		}
	}
	if a.saver.last = sum[:]; err == nil {
		return
	}
	a.saver.last = nil
	_ = os.Rename(path, path+staleSuffix) // it has been already, or was never there
	if a.ws.saveWarned.CompareAndSwap(false, true) {
		a.ws.Warn(a.id, fmt.Sprintf("the workspace's state cannot be saved: %v. The agents go on, but a crash may lose their queued prompts, and a reboot the agents; make room", err))
	}
}

// saveConversation completes the frozen file of an agent that a stop has ended.
func (a *Agent) saveConversation() {
	a.saver.mu.Lock()
	defer a.saver.mu.Unlock()
	if s, err := a.ws.load(a.id); err == nil {
		a.mu.Lock()
		s.Conversation, s.Stopped = a.conversation, true
		a.mu.Unlock()
		a.write(s)
	}
}

func (a *Agent) unsave() {
	a.saver.freeze()
	a.ws.deleteSaved(a.id)
}

func (w *Workspace) deleteSaved(agentID string) {
	os.Remove(w.savedPath(agentID))
	os.Remove(w.savedPath(agentID) + staleSuffix)
}

func (w *Workspace) load(agentID string) (saved, error) { return loadSaved(w.savedPath(agentID)) }

func loadSaved(path string) (s saved, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		path, s.stale = path+staleSuffix, true
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return s, err
	}
	if info, err := os.Stat(path); err == nil {
		s.savedAt = info.ModTime().UTC().Truncate(time.Millisecond)
	}
	switch err = json.Unmarshal(data, &s); {
	case s.Version > savedVersion:
		err = fmt.Errorf("%s was written by a later tiller, in format %d; use that tiller", path, s.Version)
	case err != nil || !strings.HasPrefix(filepath.Base(path), s.ID+savedSuffix) || config.CheckName(s.Name) != nil:
		err = fmt.Errorf("%s is damaged, and was left as it is; mend or delete it", path)
	}
	if err != nil {
		slog.Warn("reading an agent's file", "error", err)
	}
	return s, err
}
