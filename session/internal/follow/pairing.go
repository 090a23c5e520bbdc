package follow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tiller/ptyio"
	"tiller/session/internal/store"
	"tiller/session/kind"
	"tiller/session/wire"
)

// maxFamily is how many of a pane's processes are looked at. An agent is among the first.
const maxFamily = 64

// search spaces out the searches of a pane's processes while nothing stirs.
type search struct {
	at    time.Time
	pause time.Duration
}

func (s *search) restart()  { s.pause = 0 }
func (s *search) due() bool { return time.Since(s.at) >= s.pause }
func (s *search) done()     { s.at, s.pause = time.Now(), min(max(2*s.pause, pace), maxSearchPause) }

func (f *Follower) searchIsFresh(since time.Time) bool {
	f.looking.Lock()
	defer f.looking.Unlock()
	return f.search.at.After(since)
}

// agent is what the last search has found of the paired agent.
type agent struct {
	live    bool
	dir     string
	started time.Time
	// launch stands for a first prompt on its command line.
	launch store.Line
	seenAt time.Time
}

// findAgent returns the processes of the outermost agent in the foreground: its launchers first, and itself
// last. What it runs as a tool, even another agent, is in a process group of its own.
func findAgent(foreground int) (name string, chain []ptyio.Process) {
	if foreground <= 0 {
		return "", nil
	}
	for _, p := range ptyio.Family(foreground, maxFamily, kind.SharedDaemon) {
		writer := kind.Writer(p.Argv)
		if name == "" {
			name = writer
		}
		if writer != "" && writer == name && (chain == nil || p.Group == chain[0].Group) {
			chain = append(chain, p)
		}
	}
	return name, chain
}

// finding is what an agent's processes say of themselves.
type finding struct {
	store  kind.Store
	dir    string
	linked kind.Transcript
	named  string // on a command line
}

// inspect takes the store from the agent's own environment, which a wrapper may have changed.
func inspect(name string, chain []ptyio.Process) (found finding) {
	for _, p := range chain {
		dir := p.Dir()
		s, known := kind.StoreOf(name, dir, p.Getenv())
		if !known {
			continue
		}
		found = finding{store: s, dir: dir, linked: s.Linked(p), named: cmp.Or(found.named, kind.NamedIn(p.Argv))}
		if found.linked.ID != "" {
			break
		}
	}
	return found
}

// pair finds the pane's agent and its conversation.
func (f *Follower) pair() {
	defer f.search.done()
	name, chain := findAgent(f.pane.Foreground())
	found := inspect(name, chain)
	if !found.store.Valid() {
		f.Known.lose()
		return
	}
	outermost := chain[0]
	if argv := f.pane.Info().Argv; kind.HidesArguments(name) && kind.Writer(argv) == name && kind.Direct(argv) {
		outermost.Argv, found.named = argv, cmp.Or(found.named, f.pane.Known().ID)
	}
	next := f.Known.meet(outermost, found)
	if found.linked.ID != "" {
		next = f.preferLink(next, found)
	} else if next.Tie != store.ByProcess {
		next = f.match(next)
	}
	if next.ID != "" && next.Path == "" {
		next.Path = found.store.Find(next.ID)
	}
	if f.Known.tie(next) {
		f.reading.reader = nil
	}
}

// lose notes that the agent has ended, or left the foreground. Its conversation stays on show until the pane goes on to other things.
func (k *Known) lose() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.agent.live = false
}

// choice is a conversation, and how it is known to be the pane's.
type choice struct {
	kind.Transcript
	Tie store.Tie
}

// meet takes note of the agent's process, and returns its conversation as far as the command line, hooks and entered commands tell.
func (k *Known) meet(outermost ptyio.Process, found finding) choice {
	started := outermost.StartTime()
	k.mu.Lock()
	defer k.mu.Unlock()
	p := &k.pairing
	next := choice{p.Transcript, p.Tie}
	if p.PID != outermost.PID || p.Started != outermost.Started || p.Kind != found.store.Kind {
		if p.Kind != "" && p.Kind != found.store.Kind {
			k.told, p.Window = told{}, 0
		}
		p.PID, p.Started = outermost.PID, outermost.Started
		p.Lines = slices.DeleteFunc(p.Lines, func(l store.Line) bool { return l.At.Before(started) || l.Turn != 0 })
		next, k.problem = choice{}, ""
	}
	if p.Store != found.store {
		next.Path = ""
	}
	p.Store, p.OneShot, p.Prompted = found.store, kind.IsOneShot(outermost.Argv), kind.Prompted(outermost.Argv)
	k.agent = agent{live: true, seenAt: time.Now(), dir: found.dir, started: started, launch: launchLine(outermost.Argv, started)}
	if next.Tie == "" && found.named != "" {
		next = choice{kind.Transcript{ID: found.named}, store.ByCommand}
	}
	told := k.told
	k.told.session, k.told.leftAt = "", time.Time{}
	switch {
	case next.Tie == store.ByProcess:
	case told.session != "" && told.sessionAt.After(started) && told.sessionAt.After(told.leftAt):
		if told.session != next.ID {
			next.Transcript = kind.Transcript{ID: told.session}
		}
		next.Tie = store.ByHook
	case told.leftAt.After(started) && !told.sessionAt.After(told.leftAt):
		next = choice{Tie: store.Left}
	}
	return next
}

// preferLink takes the process's word, but for a conversation that is empty and that nobody has asked
// for: an agent has one for a moment while it loads another, or starts a subagent.
func (f *Follower) preferLink(next choice, found finding) choice {
	linked := choice{found.linked, store.ByProcess}
	if linked.ID == next.ID {
		linked.Path = cmp.Or(linked.Path, next.Path)
		return linked
	}
	if linked.Path == "" && next.ID != "" && found.store.Find(linked.ID) == "" && found.store.Find(next.ID) != "" {
		lines := f.Known.Saved().Lines
		if len(lines) == 0 || lines[len(lines)-1].Turn != 0 {
			return next
		}
	}
	return linked
}

// tie makes a conversation the pane's, and reports whether its transcript is another.
func (k *Known) tie(next choice) (changed bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	p := &k.pairing
	if changed = p.Transcript != next.Transcript; changed {
		k.log = nil
		for i, l := range p.Lines {
			if l.Turn > 0 {
				p.Lines[i].Turn = -1
			}
		}
	}
	p.Transcript, p.Tie = next.Transcript, next.Tie
	return changed
}

// paired returns the conversation of a live agent.
func (k *Known) paired() (_ kind.Conversation, paired bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	p, begun := k.pairing, k.log != nil && k.log.Count() > 0
	return kind.Conversation{ID: p.ID, Begun: begun}, k.agent.live && p.Tie != "" && !p.OneShot
}

// onShow reports whether the pane is still about its last agent. It needs k.mu.
func (k *Known) onShow() bool {
	movedOn := !k.agent.live && k.otherLineAt.After(k.agent.seenAt)
	return k.pairing.Valid() && !movedOn
}

var tiePhrases = map[store.Tie]string{
	store.ByProcess: "which its process has open", store.ByHook: "which its hooks have named",
	store.ByCommand: "which its command line names", store.ByPrompt: "the only one that matches its directory and a prompt's time and text",
}

// Explain returns the pane's conversation, or nothing, and a note if an agent's transcript is not being read.
func (f *Follower) Explain() (paired *wire.Pairing, note string) {
	f.Refresh()
	return f.Known.explain(f.pane.Info().Profile)
}

func (k *Known) explain(profile string) (paired *wire.Pairing, note string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	const fallback = "; turns and answers come from hooks and the screen"
	p := k.pairing
	if p.ID != "" && k.onShow() {
		paired = &wire.Pairing{ID: p.ID, Path: wire.OrNil(p.Path), Why: tiePhrases[p.Tie]}
	}
	switch {
	case !k.onShow() && slices.Contains(kind.Transcribed(), profile):
		note = fmt.Sprintf("no transcript: no process of %s can be seen in this pane%s", profile, fallback)
	case !k.onShow():
	case k.problem != "":
		note = "no transcript: " + strings.TrimSuffix(k.problem, ".") + fallback
	case p.ID == "":
		note = "no transcript: its conversation is not known until a prompt matches exactly one" + fallback
	case k.overdue():
		note = "its transcript lacks the last prompt, and may be off or of a new format" + fallback
	}
	return paired, note
}
