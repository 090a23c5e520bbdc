package follow

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"time"

	"tiller/detect"
	"tiller/session/conversation"
	"tiller/session/internal/store"
	"tiller/session/kind"
	"tiller/session/wire"
)

// maxBurst is how many steps of one reading go to the detector, which looks no further back.
const maxBurst = 200

// spending is what the Follower remembers of the ledger.
type spending struct {
	stale bool // there may be something to save, or another sum
	usage wire.Usage
	model string // of the last reply
}

// read takes in what has been added to the transcript.
func (f *Follower) read() {
	p := f.Saved()
	if p.Path == "" {
		return
	}
	f.mu.Lock()
	log, newsFrom := f.log, slices.MaxFunc([]time.Time{f.created, f.agent.started}, time.Time.Compare)
	if f.reader == nil {
		f.reader, f.loaded, log = p.Open(p.Transcript), false, conversation.NewLog(conversation.Bounds{Bytes: keptBytes})
	} else if log == nil {
		log = f.unread
	}
	knownTurns := log.Last().N
	f.mu.Unlock()

	var steps []detect.Observation
	payer, pacer := f.payer(p.Kind), newPacer()
	err := f.reader.Read(f.ctx, func(e conversation.Event) {
		pacer.step()
		f.book(payer, p.ID, e)
		step := f.add(log, e)
		if step != nil && (f.loaded || e.At.After(newsFrom)) {
			steps = append(steps[max(0, len(steps)+1-maxBurst):], step)
		}
	})
	pacer.done()
	f.finishReading(log, knownTurns, err)
	for _, step := range steps {
		f.pane.Observe(step)
	}
}

// finishReading puts a Log on show only once it is whole.
func (f *Follower) finishReading(log *conversation.Log, knownTurns int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil {
		f.log, f.unread, f.problem = nil, log, conversation.Headline(err.Error())
		if errors.Is(err, kind.ErrRewritten) {
			f.reader = nil
			f.Wake()
		}
		return
	}
	f.log, f.unread, f.loaded, f.problem = log, nil, true, ""
	if slices.ContainsFunc(f.pairing.Lines, func(l store.Line) bool { return l.Turn == 0 }) {
		f.account(knownTurns)
	}
	if _, missing := f.missing(); !missing && log.Count() > 0 {
		f.spare.reset()
	}
}

// add returns what the detector is to hear of an event, or nil.
func (f *Follower) add(log *conversation.Log, e conversation.Event) detect.Observation {
	f.mu.Lock()
	changed := log.Add(e)
	if changed != nil {
		changed = new(*changed)
	}
	f.mu.Unlock()

	switch o := f.observer.Observe(e, changed).(type) {
	case detect.Spend:
		o.Cost = 0 // publish tells it, with the user's prices and the agent's own figures
		return o
	case detect.Step:
		o.Late = true
		if !f.ws.Settings().Recording.Enabled { // the detector's memory is on the disk, for recovery
			return o.WithoutWords()
		}
		return o
	}
	return nil
}

// tellCost passes on a rise in what the agent has cost.
func (f *Follower) tellCost(before, now *float64) {
	if before != nil && now != nil && *now > *before {
		f.pane.Observe(detect.Spend{Cost: *now - *before})
	}
}

func (f *Follower) payer(profile string) store.Payer {
	info := f.pane.Info()
	return store.Payer{Agent: info.ID, Name: info.Name, Project: *cmp.Or(info.Project, new("")), Profile: profile}
}

func (f *Follower) book(payer store.Payer, id string, e conversation.Event) {
	at := e.At
	if at.IsZero() {
		at = f.created
	}
	switch {
	case e.Kind == conversation.Replied && e.Reply.Tokens.Total() > 0:
		f.ws.Ledger.Reply(payer, id, at, e.Reply)
		f.spent.stale = true
		if e.Subagent == "" {
			f.spent.model = e.Reply.Model
		}
	case e.Facts.Cost > 0 && e.Subagent == "":
		f.ws.Ledger.Figure(payer, id, at, e.Facts.Cost, false)
		f.spent.stale = true
	}
}

// bookStatus books the costs that the agent's status line has given.
func (f *Follower) bookStatus() {
	f.mu.Lock()
	statuses, profile := f.told.statuses, f.pairing.Kind
	f.told.statuses = nil
	f.mu.Unlock()
	for _, s := range statuses {
		f.ws.Ledger.Figure(f.payer(profile), s.Session, s.at, s.Facts.Cost, true)
		f.spent.stale = true
	}
}

// shown returns the Log that speaks for the pane, and its source. It needs f.mu.
func (f *Follower) shown() (*conversation.Log, string) {
	if f.log != nil && (!f.overdue() || f.spare.log.Count() == 0) {
		return f.log, wire.SourceTranscript
	}
	return f.spare.log, f.spare.source
}

func (f *Follower) publish() {
	models := f.ws.Settings().Models
	if f.spent.stale && f.Saved().Valid() {
		f.ws.Ledger.Save()
		before := f.spent.usage
		f.spent.usage, f.spent.stale = f.ws.Ledger.Of(f.pane.Info().ID, models), false
		f.tellCost(before.CostUSD, f.spent.usage.CostUSD)
	}
	usage := f.spent.usage

	f.mu.Lock()
	var s Summary
	log, source := f.shown()
	if last := log.Last(); last.N > 0 && (f.onShow() || !f.pairing.Valid()) {
		s.Task, s.Doing, s.Asks = wire.OrNil(conversation.Headline(last.Prompt)), wire.OrNil(log.Doing()), new(last.Asks())
		s.Question = last.Question()
	}
	s.Transcript = source == wire.SourceTranscript && f.onShow()
	if s.Transcript {
		usage.ContextTokens = orNil(log.Context())
		usage.ContextWindow = orNil(cmp.Or(int64(models.Named(f.spent.model).ContextWindow), f.pairing.Window, log.Facts().Window))
	}
	f.mu.Unlock()

	if s.Transcript || usage != (wire.Usage{}) {
		s.Usage = &usage
	}
	if !reflect.DeepEqual(s, f.summary) {
		f.summary = s
		f.pane.Publish(s)
	}
}

func orNil(n int64) *int64 {
	if n <= 0 {
		return nil
	}
	return &n
}

// Limits returns the provider's limits as the agent last told them, leaving out those that have since been reset.
func (f *Follower) Limits() (limits []wire.Limit) {
	name := f.pane.Info().Name
	f.mu.Lock()
	defer f.mu.Unlock()
	known := f.told.limits
	if len(known) == 0 && f.log != nil {
		known = f.log.Facts().Limits
	}
	for _, l := range known {
		limit := wire.Limit{Agent: name, Profile: f.pairing.Kind, WindowMinutes: int(l.Period.Minutes()), UsedPercent: l.UsedPercent}
		if !l.ResetsAt.IsZero() {
			limit.ResetsAt = &l.ResetsAt
		}
		if l.ResetsAt.IsZero() || l.ResetsAt.After(time.Now()) {
			limits = append(limits, limit)
		}
	}
	return limits
}
