package conversation

import (
	"cmp"
	"slices"
)

// What these methods return is the caller's own, and does not change with the Log.

// Facts returns the latest of each.
func (l *Log) Facts() Facts { return l.facts }

// Context returns how many tokens the agent's last reply read, or 0 if that is not known.
func (l *Log) Context() int64 { return l.context }

// Last returns the latest turn. Its N is 0 if there is none.
func (l *Log) Last() Turn {
	if l.last == nil {
		return Turn{}
	}
	return l.last.clone()
}

func (t *Turn) clone() Turn {
	c := *t
	c.Files, c.Spent = slices.Clone(t.Files), slices.Clone(t.Spent)
	return c
}

// Turns returns those that are kept, oldest first.
func (l *Log) Turns() []Turn {
	turns := make([]Turn, 0, len(l.turns.items))
	for _, t := range l.turns.items {
		turns = append(turns, t.clone())
	}
	return turns
}

// Count returns how many entries there have been.
func (l *Log) Count() int { return l.counted }

// Entries returns those that are kept, oldest first.
func (l *Log) Entries() []Entry {
	entries := slices.Clone(l.entries.items)
	for i, e := range entries {
		if e.Step != nil {
			entries[i].Step = new(*e.Step)
		}
	}
	return entries
}

// Open returns the calls that have no result yet, oldest first, with those of subagents.
func (l *Log) Open() (steps []Step) {
	for _, s := range l.open {
		if l.last == nil || s.Subagent != "" || !s.StartedAt.Before(l.last.StartedAt) {
			steps = append(steps, *s)
		}
	}
	return steps
}

// Doing returns a line that has the running call, or else the start of the answer.
func (l *Log) Doing() string {
	if open := l.Open(); len(open) > 0 {
		return open[len(open)-1].Title()
	}
	if l.last == nil {
		return ""
	}
	return Headline(l.last.Answer)
}

// Title names a call in one line.
func (c Call) Title() string {
	if c.Class == Command {
		return Headline(cmp.Or(c.Subject, c.Tool))
	}
	return Headline(c.Tool + " " + c.Subject)
}
