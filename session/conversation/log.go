package conversation

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	maxOpen    = 256  // calls without a result; the oldest is given up
	maxReplies = 64   // recent replies, any of which may be told again
	maxFiles   = 1000 // of one turn
	maxModels  = 16   // of one turn
	// overhead is what an entry or a turn is taken to weigh beside its texts, in bytes.
	overhead = 300
)

// Turn is the stretch from a prompt to the agent's rest. An agent that goes
// on by itself, as when a subagent reports back, is still in the same turn.
type Turn struct {
	N                  int // from 1
	Prompt, Answer     string
	Outcome            Outcome
	StartedAt, EndedAt time.Time
	Calls, FailedCalls int      // with those of subagents
	Files              []string // that its edits changed
	Spent              []Reply  // summed by model
}

// Asks reports whether the turn has ended in a question.
func (t Turn) Asks() bool { return t.Question() != "" }

// Question returns the sentence that the turn has ended in, as one line, if that asks something.
func (t Turn) Question() string {
	if t.Outcome != Done {
		return ""
	}
	line := closingQuestion(t.Answer)
	if at := strings.LastIndex(line, ". "); at >= 0 && startsSentence(line[at+len(". "):]) {
		line = line[at+len(". "):]
	}
	return Headline(line)
}

// Entry is a prompt, a text, a step or a note. Those of subagents are left out.
type Entry struct {
	N    int // from 1; the same at every reading of a transcript
	Turn int
	Kind Kind // Prompted, Said, Called or Noted
	At   time.Time
	Text string
	Step *Step
}

// Bounds say what a Log keeps: the latest that fit, and always at least one.
type Bounds struct {
	Bytes int // of turns, and as much again of entries
	// Only what comes before these numbers is kept, unless they are 0.
	BeforeTurn, BeforeEntry int
}

// Log is a conversation as far as it has been read. It is not safe for concurrent use.
type Log struct {
	bounds  Bounds
	turns   window[*Turn]
	entries window[Entry]
	last    *Turn // the latest, whether or not it is kept
	counted int   // entries
	open    []*Step
	replies []toldReply
	facts   Facts
	context int64
}

type toldReply struct {
	Reply
	turn     *Turn
	subagent string
}

// NewLog returns an empty one.
func NewLog(bounds Bounds) *Log {
	return &Log{
		bounds:  bounds,
		turns:   window[*Turn]{limit: bounds.Bytes, weigh: weighTurn},
		entries: window[Entry]{limit: bounds.Bytes, weigh: weighEntry},
	}
}

// Add takes the next event. If that begins or ends a step, it returns the step.
func (l *Log) Add(e Event) *Step {
	own := e.Subagent == ""
	switch {
	case e.Kind == Called:
		return l.call(e)
	case e.Kind == Returned:
		return l.result(e)
	case e.Kind == Replied:
		l.reply(e)
	case !own:
	case e.Kind == Prompted:
		l.prompt(e)
	case e.Kind == Said:
		l.say(e)
	case e.Kind == Ended:
		l.end(e)
	case e.Kind == Noted:
		l.enter(Entry{Kind: Noted, At: e.At, Text: clean(e.Text, maxOutput)})
	case e.Kind == Stated:
		l.state(e.Facts)
	}
	return nil
}

func (l *Log) prompt(e Event) {
	n := 1
	if last := l.last; last != nil {
		n = last.N + 1
		if last.Outcome == Running { // the user has spoken into it, or the agent was killed
			last.Outcome, last.EndedAt = Interrupted, e.At
		}
	}
	l.last = &Turn{N: n, Prompt: clean(e.Text, maxText), Outcome: Running, StartedAt: e.At}
	if l.bounds.BeforeTurn == 0 || n < l.bounds.BeforeTurn {
		l.turns.add(l.last)
	}
	l.enter(Entry{Kind: Prompted, At: e.At, Text: l.last.Prompt})
}

// goOn returns the turn in which the agent is at work, or nil before any prompt.
func (l *Log) goOn() *Turn {
	if t := l.last; t != nil && t.Outcome != Running {
		t.Outcome, t.EndedAt, t.Answer = Running, time.Time{}, ""
	}
	return l.last
}

func (l *Log) say(e Event) {
	text := clean(e.Text, maxText)
	if text == "" {
		return
	}
	if t := l.goOn(); t != nil && t.Answer == "" {
		t.Answer = text
	} else if t != nil && len(t.Answer) < maxText {
		t.Answer = shorten(t.Answer+"\n\n"+text, maxText)
	}
	l.enter(Entry{Kind: Said, At: e.At, Text: text})
}

func (l *Log) end(e Event) {
	t := l.last
	if t == nil || t.Outcome != Running && e.Outcome == Done {
		return
	}
	t.Outcome, t.EndedAt = e.Outcome, e.At
	if e.Outcome == Done {
		t.Answer = cmp.Or(clean(e.Text, maxText), t.Answer)
	} else {
		t.Answer = ""
		l.enter(Entry{Kind: Noted, At: e.At, Text: cmp.Or(clean(e.Text, maxOutput), string(e.Outcome))})
	}
	l.open = slices.DeleteFunc(l.open, func(s *Step) bool {
		if s.Subagent != "" && e.Outcome == Done {
			return false // it may work on in the background
		}
		s.Outcome, s.EndedAt = Interrupted, e.At
		return true
	})
}

// turnOf returns the turn that an event belongs to. A subagent's file is read apart from its parent's, so that goes by time.
func (l *Log) turnOf(subagent string, at time.Time) *Turn {
	if subagent == "" || l.last == nil || !at.Before(l.last.StartedAt) {
		return l.last
	}
	for i := len(l.turns.items) - 1; i >= 0; i-- {
		if t := l.turns.items[i]; !at.Before(t.StartedAt) {
			dropped := i == len(l.turns.items)-1 && t.EndedAt.Before(at) // it belongs to a later one, which is not kept
			if dropped {
				return nil
			}
			return t
		}
	}
	return nil
}

func (l *Log) call(e Event) *Step {
	s := &Step{Call: e.Call, Subagent: e.Subagent, StartedAt: e.At, Outcome: Running}
	s.Tool, s.Subject, s.Input = Headline(s.Tool), clean(s.Subject, maxSubject), clean(s.Input, maxText)
	s.Key, s.Files = shorten(s.Key, maxOutput), l.paths(s.Files)
	for _, told := range l.replies {
		if told.subagent == e.Subagent {
			s.Reply = told.ID
		}
	}
	if len(l.open) == maxOpen {
		l.open = slices.Delete(l.open, 0, 1)
	}
	l.open = append(l.open, s)
	if e.Subagent == "" {
		if t := l.goOn(); t != nil {
			t.Answer = "" // what came before a call was a remark
		}
		l.enter(Entry{Kind: Called, At: e.At, Step: s})
	}
	if t := l.turnOf(e.Subagent, e.At); t != nil {
		t.Calls++
	}
	return s
}

func (l *Log) result(e Event) *Step {
	i := slices.IndexFunc(l.open, func(s *Step) bool { return s.ID == e.Result.CallID && s.Subagent == e.Subagent })
	if i < 0 {
		return nil
	}
	s := l.open[i]
	l.open = slices.Delete(l.open, i, i+1)
	s.Outcome, s.EndedAt, s.Output = e.Result.Outcome, e.At, clean(e.Result.Output, maxOutput)
	changed := s.Outcome == Done
	if len(e.Result.Files) > 0 {
		s.Files, changed = l.paths(e.Result.Files), true
	}
	t := l.turnOf(e.Subagent, s.StartedAt)
	if t != nil && s.Outcome == Failed {
		t.FailedCalls++
	}
	if t != nil && changed {
		t.addFiles(s.Files)
	}
	return s
}

func (t *Turn) addFiles(files []string) {
	for _, file := range files {
		if len(t.Files) < maxFiles && !slices.Contains(t.Files, file) {
			t.Files = append(t.Files, file)
		}
	}
}

// paths makes files absolute, where the directory is known.
func (l *Log) paths(files []string) (paths []string) {
	for _, file := range files[:min(len(files), maxFiles)] {
		if !filepath.IsAbs(file) {
			file = filepath.Join(l.facts.Dir, file)
		}
		paths = append(paths, clean(file, maxSubject))
	}
	return paths
}

func (l *Log) reply(e Event) {
	r := e.Reply
	if e.Subagent == "" && r.Tokens.AllInput() > 0 {
		l.context = r.Tokens.AllInput()
	}
	i := slices.IndexFunc(l.replies, func(told toldReply) bool { return told.ID == r.ID })
	if i < 0 {
		if len(l.replies) == maxReplies {
			l.replies = slices.Delete(l.replies, 0, 1)
		}
		i = len(l.replies)
		l.replies = append(l.replies, toldReply{turn: l.turnOf(e.Subagent, e.At), subagent: e.Subagent})
	}
	told := &l.replies[i]
	if told.turn != nil {
		told.turn.spend(Reply{Model: Headline(r.Model), Tokens: r.Tokens.Minus(told.Tokens), Cost: r.Cost - told.Cost})
	}
	told.Reply = r
}

func (t *Turn) spend(more Reply) {
	i := slices.IndexFunc(t.Spent, func(r Reply) bool { return r.Model == more.Model })
	if i >= 0 {
		t.Spent[i].Tokens = t.Spent[i].Tokens.Plus(more.Tokens)
		t.Spent[i].Cost += more.Cost
	} else if len(t.Spent) < maxModels {
		t.Spent = append(t.Spent, more)
	}
}

func (l *Log) state(f Facts) {
	old := l.facts
	l.facts = Facts{
		Title: cmp.Or(Headline(f.Title), old.Title), Dir: cmp.Or(f.Dir, old.Dir),
		Window: cmp.Or(f.Window, old.Window), Cost: cmp.Or(f.Cost, old.Cost), Limits: old.Limits,
	}
	if len(f.Limits) > 0 {
		l.facts.Limits = f.Limits
	}
	if f.Compacted {
		l.context = 0
	}
}

func (l *Log) enter(e Entry) {
	l.counted++
	e.N = l.counted
	if l.last != nil {
		e.Turn = l.last.N
	}
	if l.bounds.BeforeEntry == 0 || e.N < l.bounds.BeforeEntry {
		l.entries.add(e)
	}
}
