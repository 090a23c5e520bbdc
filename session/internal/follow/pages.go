package follow

import (
	"context"
	"slices"
	"strings"

	"tiller/session/conversation"
	"tiller/session/internal/ledger"
	"tiller/session/internal/stamp"
	"tiller/session/wire"
)

// pageBytes is about how much text one page has, if it has to be read again.
const pageBytes = 4 << 20

// rereading lets one page at a time be read again, which bounds the memory that clients can take.
var rereading = make(chan struct{}, 1)

// reread returns a Log of the part of the transcript that is no longer in memory.
func (f *Follower) reread(ctx context.Context, bounds conversation.Bounds) (*conversation.Log, error) {
	select {
	case rereading <- struct{}{}:
		defer func() { <-rereading }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p := f.Known.Saved()
	if p.Path == "" {
		return nil, wire.Errorf(wire.CodeRefused, "the agent has just left that conversation; ask again")
	}
	bounds.Bytes = pageBytes
	log, pacer := conversation.NewLog(bounds), newPacer()
	defer pacer.done()
	return log, p.Open(p.Transcript).Read(ctx, func(e conversation.Event) {
		pacer.step()
		log.Add(e)
	})
}

// Turns returns the latest that come before a number, or before none if it is 0.
func (f *Follower) Turns(ctx context.Context, before int) (wire.Turns, error) {
	f.await(ctx, f.Known.lastAnswer) // which waits for a transcript that lags
	turns, id, source := f.Known.shownTurns()
	whole := source == wire.SourceTranscript
	if whole && before > 1 && len(turns) > 0 && before <= turns[0].N {
		log, err := f.reread(ctx, conversation.Bounds{BeforeTurn: before + 1}) // the next says where the last one's costs end
		if err != nil {
			return wire.Turns{}, err
		}
		turns = log.Turns()
	}
	page := wire.Turns{Turns: []wire.Turn{}, Source: source}
	var rises []ledger.Rise
	if whole {
		rises = f.ws.Ledger.Rises(id)
	}
	for i, t := range turns {
		if before != 0 && t.N >= before {
			break
		}
		turn := turnOf(t)
		if whole {
			turn.Usage = f.usageOf(turns[i:], rises)
		}
		page.Turns = append(page.Turns, turn)
	}
	page.More = whole && len(page.Turns) > 0 && page.Turns[0].N > 1
	return page, nil
}

func (k *Known) shownTurns() (turns []conversation.Turn, id, source string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	log, source := k.shown()
	return log.Turns(), k.pairing.ID, source
}

func turnOf(t conversation.Turn) wire.Turn {
	turn := wire.Turn{
		N: t.N, Prompt: t.Prompt, Asks: t.Asks(), Outcome: string(t.Outcome), StartedAt: stamp.Of(t.StartedAt),
		Calls: t.Calls, FailedCalls: t.FailedCalls, Files: append([]string{}, t.Files...),
	}
	if t.Outcome != conversation.Running {
		turn.EndedAt = new(stamp.Of(t.EndedAt))
	}
	if t.Outcome == conversation.Done {
		turn.Answer = &t.Answer
	}
	return turn
}

// usageOf returns that of the first of some turns. Its cost is the rise in the agent's own figure until the next, if there was one.
func (f *Follower) usageOf(turns []conversation.Turn, rises []ledger.Rise) *wire.Usage {
	var sum ledger.Sum
	for _, reply := range turns[0].Spent {
		sum.Add(reply, f.ws.Settings().Models)
	}
	usage, dollars := sum.Usage(), 0.0
	for _, r := range rises {
		if !r.At.Before(turns[0].StartedAt) && (len(turns) == 1 || r.At.Before(turns[1].StartedAt)) {
			dollars += r.Dollars
		}
	}
	if dollars > 0 {
		usage.CostUSD, usage.UnpricedTokens = &dollars, 0
	}
	return &usage
}

// Conversation returns a page of entries.
func (f *Follower) Conversation(ctx context.Context, read wire.ReadConversation) (wire.Conversation, error) {
	f.Refresh()
	dialog := f.pane.Info().Dialog
	page, entries, open := f.Known.shownEntries()
	whole := page.Source == wire.SourceTranscript
	if whole && read.Before > read.After+1 && len(entries) > 0 && read.Before <= entries[0].N {
		log, err := f.reread(ctx, conversation.Bounds{BeforeEntry: read.Before})
		if err != nil {
			return page, err
		}
		entries = log.Entries()
	}
	for _, e := range entries {
		if e.N > read.After && (read.Before == 0 || e.N < read.Before) {
			page.Entries = append(page.Entries, partOf(e))
		}
	}
	page.More = whole && len(page.Entries) > 0 && page.Entries[0].N > read.After+1
	for _, step := range open {
		page.Open = append(page.Open, *callOf(step))
	}
	if step, found := awaited(open, dialog); found {
		page.Awaiting = callOf(step)
	}
	return page, nil
}

// shownEntries returns a page that has yet to be filled, the entries in memory, and the calls that are open.
func (k *Known) shownEntries() (wire.Conversation, []conversation.Entry, []conversation.Step) {
	k.mu.Lock()
	defer k.mu.Unlock()
	log, source := k.shown()
	page := wire.Conversation{ID: k.pairing.ID, Title: log.Facts().Title, Source: source, Count: log.Count(), Entries: []wire.Part{}, Open: []wire.Call{}}
	return page, log.Entries(), log.Open()
}

var partKinds = map[conversation.Kind]string{
	conversation.Prompted: wire.PartPrompt, conversation.Said: wire.PartText, conversation.Called: wire.PartCall, conversation.Noted: wire.PartNote,
}

func partOf(e conversation.Entry) wire.Part {
	part := wire.Part{N: e.N, Turn: e.Turn, Kind: partKinds[e.Kind], At: stamp.Of(e.At), Text: e.Text}
	if e.Step != nil {
		part.Call = callOf(*e.Step)
	}
	return part
}

func callOf(s conversation.Step) *wire.Call {
	return &wire.Call{
		Tool: s.Tool, Class: string(s.Class), Title: s.Title(), Input: s.Input,
		Outcome: string(s.Outcome), Output: s.Output, Files: s.Files, Subagent: s.Subagent,
	}
}

// awaited returns the call that a dialog is about: the only open one that agrees with what the dialog shows of it.
func awaited(open []conversation.Step, dialog *wire.Dialog) (step conversation.Step, found bool) {
	if dialog == nil {
		return step, false
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	open = slices.DeleteFunc(slices.Clone(open), func(s conversation.Step) bool {
		named := s.Class == conversation.Command || s.Class == conversation.Edit
		if !named || dialog.Subject == nil {
			return s.Class == conversation.Delegate && len(open) > 1 // it only waits for the subagent's own call
		}
		shown := strings.Trim(squeeze(*dialog.Subject), "….")
		return !strings.Contains(squeeze(s.Subject+s.Input), shown) && !strings.Contains(shown, squeeze(s.Subject))
	})
	if len(open) != 1 {
		return step, false
	}
	return open[0], true
}
