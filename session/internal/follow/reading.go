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

// reading is how far a transcript has been read.
type reading struct {
	reader   kind.Reader       // nil until it is opened, and once it has to be opened again
	log      *conversation.Log // what the reader has told, even if it then failed
	loaded   bool              // the reader has been to the end once
	observer kind.Observer
}

// read takes in what has been added to the transcript.
func (f *Follower) read() {
	p, r := f.Known.Saved(), &f.reading
	if p.Path == "" {
		return
	}
	if r.reader == nil {
		r.reader, r.loaded, r.log = p.Open(p.Transcript), false, conversation.NewLog(conversation.Bounds{Bytes: keptBytes})
	}
	knownTurns, started := f.Known.beginReading(r.log)
	newsFrom := slices.MaxFunc([]time.Time{f.created, started}, time.Time.Compare)

	var steps []detect.Observation
	payer, pacer := payerOf(f.pane.Info(), p.Kind), newPacer()
	err := r.reader.Read(f.ctx, func(e conversation.Event) {
		pacer.step()
		f.spent.book(payer, p.ID, e, f.created)
		step := f.stepOf(e, f.Known.add(r.log, e))
		if step != nil && (r.loaded || e.At.After(newsFrom)) {
			steps = append(steps[max(0, len(steps)+1-maxBurst):], step)
		}
	})
	pacer.done()
	f.Known.finishReading(r.log, knownTurns, err)
	r.loaded = r.loaded || err == nil
	if errors.Is(err, kind.ErrRewritten) {
		r.reader = nil
		f.Wake()
	}
	for _, step := range steps {
		f.pane.Observe(step)
	}
}

// beginReading returns how many turns a Log has had, and when the agent started.
func (k *Known) beginReading(log *conversation.Log) (turns int, started time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return log.Last().N, k.agent.started
}

// add changes a Log that may be on show, and returns a copy of the step that the event has changed, if any.
func (k *Known) add(log *conversation.Log, e conversation.Event) *conversation.Step {
	k.mu.Lock()
	defer k.mu.Unlock()
	if changed := log.Add(e); changed != nil {
		return new(*changed)
	}
	return nil
}

// finishReading puts a Log on show only once it is whole.
func (k *Known) finishReading(log *conversation.Log, knownTurns int, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err != nil {
		k.log, k.problem = nil, conversation.Headline(err.Error())
		return
	}
	k.log, k.problem = log, ""
	if slices.ContainsFunc(k.pairing.Lines, func(l store.Line) bool { return l.Turn == 0 }) {
		account(k.pairing.Lines, log.Turns(), knownTurns)
	}
	if _, missing := missingOf(k.pairing.Lines); !missing && log.Count() > 0 {
		k.spare.reset()
	}
}

// stepOf returns what the detector is to hear of an event, or nil.
func (f *Follower) stepOf(e conversation.Event, changed *conversation.Step) detect.Observation {
	switch o := f.reading.observer.Observe(e, changed).(type) {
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

// shown returns the Log that speaks for the pane, and its source. It needs k.mu.
func (k *Known) shown() (*conversation.Log, string) {
	if k.log != nil && (!k.overdue() || k.spare.log.Count() == 0) {
		return k.log, wire.SourceTranscript
	}
	return k.spare.log, k.spare.source
}

func (f *Follower) publish() {
	models := f.ws.Settings().Models
	if f.spent.stale && f.Known.Saved().Valid() {
		if rise := f.spent.settle(f.pane.Info().ID, models); rise > 0 {
			f.pane.Observe(detect.Spend{Cost: rise})
		}
	}
	s := f.Known.summary(f.spent.usage, int64(models.Named(f.spent.model).ContextWindow))
	if !reflect.DeepEqual(s, f.summary) {
		f.summary = s
		f.pane.Publish(s)
	}
}

// summary takes what the agent has spent, and its model's context window if the settings give one.
func (k *Known) summary(usage wire.Usage, window int64) Summary {
	k.mu.Lock()
	defer k.mu.Unlock()
	var s Summary
	log, source := k.shown()
	if last := log.Last(); last.N > 0 && (k.onShow() || !k.pairing.Valid()) {
		s.Task, s.Doing, s.Asks = wire.OrNil(conversation.Headline(last.Prompt)), wire.OrNil(log.Doing()), new(last.Asks())
		s.Question = last.Question()
	}
	s.Transcript = source == wire.SourceTranscript && k.onShow()
	if s.Transcript {
		usage.ContextTokens = orNil(log.Context())
		usage.ContextWindow = orNil(cmp.Or(window, k.pairing.Window, log.Facts().Window))
	}
	if s.Transcript || usage != (wire.Usage{}) {
		s.Usage = &usage
	}
	return s
}

func orNil(n int64) *int64 {
	if n <= 0 {
		return nil
	}
	return &n
}

// Limits returns the provider's limits as the agent of that name last told them, leaving out those that have since been reset.
func (k *Known) Limits(name string) (limits []wire.Limit) {
	k.mu.Lock()
	defer k.mu.Unlock()
	known := k.told.limits
	if len(known) == 0 && k.log != nil {
		known = k.log.Facts().Limits
	}
	for _, l := range known {
		limit := wire.Limit{Agent: name, Profile: k.pairing.Kind, WindowMinutes: int(l.Period.Minutes()), UsedPercent: l.UsedPercent}
		if !l.ResetsAt.IsZero() {
			limit.ResetsAt = &l.ResetsAt
		}
		if l.ResetsAt.IsZero() || l.ResetsAt.After(time.Now()) {
			limits = append(limits, limit)
		}
	}
	return limits
}
