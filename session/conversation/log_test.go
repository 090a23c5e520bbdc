package conversation

import (
	"strings"
	"testing"
	"time"
)

func talk(l *Log, turns int, answer string) {
	for range turns {
		l.Add(Event{Kind: Prompted, Text: "go"})
		l.Add(Event{Kind: Called, Call: Call{ID: "c", Tool: "Bash"}})
		l.Add(Event{Kind: Returned, Result: Result{CallID: "c", Outcome: Done, Output: answer}})
		l.Add(Event{Kind: Said, Text: answer})
		l.Add(Event{Kind: Ended, Outcome: Done})
	}
}

func TestALogKeepsTheLatestWithinItsBounds(t *testing.T) {
	const limit = 256 << 10
	l := NewLog(Bounds{Bytes: limit})
	talk(l, 1000, strings.Repeat("x", 20<<10))
	kept := 0
	for _, e := range l.Entries() {
		kept += weighEntry(e)
	}
	turns := l.Turns()
	if kept > 2*limit || len(turns) > 20 || turns[len(turns)-1].N != 1000 || l.Count() != 3000 {
		t.Errorf("%d bytes of %d entries, and %d turns", kept, l.Count(), len(turns))
	}
	l = NewLog(Bounds{Bytes: limit, BeforeTurn: 7, BeforeEntry: 5})
	talk(l, 100, "ok")
	if turns, entries := l.Turns(), l.Entries(); len(turns) != 6 || len(entries) != 4 || entries[3].Turn != 2 {
		t.Errorf("got %d turns and %+v", len(turns), entries)
	}
}

func TestASubagentsWorkCountsInTheTurnOfItsTime(t *testing.T) {
	l, start := NewLog(Bounds{Bytes: 1 << 20}), time.Unix(1000, 0)
	l.Add(Event{Kind: Prompted, At: start})
	l.Add(Event{Kind: Prompted, At: start.Add(time.Minute)})
	sub := Event{Subagent: "s", At: start.Add(time.Second), Text: "not the answer", Call: Call{ID: "c", Files: []string{"/a"}}}
	sub.Result, sub.Reply = Result{CallID: "c", Outcome: Done}, Reply{ID: "r", Tokens: Tokens{Input: 5}}
	for _, sub.Kind = range []Kind{Prompted, Called, Returned, Replied, Replied, Said} {
		l.Add(sub)
	}
	first, second := l.Turns()[0], l.Last()
	if first.Calls != 1 || len(first.Files) != 1 || first.Spent[0].Tokens.Input != 5 {
		t.Errorf("the first turn is %+v", first)
	}
	if second.N != 2 || second.Calls != 0 || second.Answer != "" || l.Context() != 0 {
		t.Errorf("the second turn is %+v, with a context of %d", second, l.Context())
	}
}

func TestAnAnswerAsksIfItEndsInAQuestion(t *testing.T) {
	for answer, want := range map[string]bool{
		"Shall I go on?": true, "Done.\n\n**Merge it?** 🙂\n": true, "续行吗？": true, "(Or would you rather not?)": true,
		"Which one?\n\n1. Postgres\n2. SQLite": true, "Which?\n- a\n- b": true,
		"Why did it fail? A typo.": false, "Why?\n\nA typo.\n- fixed": false, "```\nls a?\n```": false, "It matches `a?`": false, "": false,
	} {
		if got := (Turn{Outcome: Done, Answer: answer}).Asks(); got != want {
			t.Errorf("%q: got %v", answer, got)
		}
	}
}

func TestAQuestionIsTheLastSentenceThatAsks(t *testing.T) {
	for answer, want := range map[string]string{
		"Done.\n\nTwo are stale. Drop them?":   "Drop them?",
		"Which, e.g. the first?\n- one\n- two": "Which, e.g. the first?",
		"Why? It was stale.":                   "",
	} {
		if got := (Turn{Outcome: Done, Answer: answer}).Question(); got != want {
			t.Errorf("%q asks %q, want %q", answer, got, want)
		}
	}
}
