package detect

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"tiller/detect/internal/line"
	"tiller/detect/internal/outcome"
	"tiller/detect/internal/progress"
)

const (
	// maxWorkers bounds the ledgers of one turn. The one that has been quiet longest is dropped.
	maxWorkers = 32
	// minRound is the least time in which a model reads a result and asks for another call.
	minRound = time.Second
	// statusLines is the most lines of an output that only says how things stand.
	statusLines = 10
)

// callTracker keeps the tool calls of this turn, in a ledger for each worker and source.
type callTracker struct {
	workers map[workerID]*worker
	screen  screenCalls
	running string        // the tool that has started and not ended
	toldAt  time.Duration // a call last ended, by some other source than the screen
	// transcribedAt is the same by a transcript.
	transcribedAt time.Duration
	found         loop // by the steps since it was last taken
}

// workerID keeps subagents apart, since five that each do the same are not looping.
// It keeps sources apart too, or a call that two of them tell of would count twice.
type workerID struct {
	source Source
	agent  string
}

// worker is the agent or one of its subagents, as one source tells of it.
type worker struct {
	ledger progress.Ledger
	id     workerID
	told   bool // its steps are not read off the screen

	open    int  // calls that have begun and not ended
	asked   bool // one has begun since the last ended
	batch   int
	batchAt time.Duration
	last    Step
}

func (t *callTracker) startTurn() { t.workers, t.screen, t.found = nil, screenCalls{}, loop{} }

func (t *callTracker) worker(s Step) *worker {
	id := workerID{s.Source, s.Agent}
	if w := t.workers[id]; w != nil {
		return w
	}
	if t.workers == nil {
		t.workers = map[workerID]*worker{}
	}
	if len(t.workers) == maxWorkers {
		quietest := slices.MinFunc(slices.Collect(maps.Values(t.workers)), func(a, b *worker) int { return cmp.Compare(a.batchAt, b.batchAt) })
		delete(t.workers, quietest.id)
	}
	t.workers[id] = &worker{id: id, told: true}
	return t.workers[id]
}

func (t *callTracker) take() loop {
	found := t.found
	t.found = loop{}
	return found
}

// cut starts the counts of a worker again, in every source that tells of it.
func (t *callTracker) cut(of *worker) {
	t.screen.ledger.Cut()
	for id, w := range t.workers {
		if of == nil || id.agent == of.id.agent {
			w.ledger.Cut()
		}
	}
}

func (w *worker) begin() { w.open, w.asked = w.open+1, true }

// end returns the batch of a call that has ended.
func (w *worker) end(now time.Duration, s Step) int {
	together := w.open > 0 && !w.asked
	if s.Reply != "" {
		together = together || s.Reply == w.last.Reply
	} else if w.batch > 0 && now-w.batchAt < minRound {
		// Some agents run a batch one call after another. No batch asks again for what has failed, or edits between its checks.
		retried, edited := s.Failed && s.Call == w.last.Call, s.Edit != w.last.Edit
		together = together || !retried && !edited
	}
	if !together {
		w.batch, w.batchAt = w.batch+1, now
	}
	w.open, w.asked, w.last = max(0, w.open-1), false, s
	return w.batch
}

// addStep enters a call that has ended.
func (d *Detector) addStep(s Step) {
	t := &d.calls
	w := t.worker(s)
	entry := d.profile.entryOf(s)
	entry.At, entry.Batch = d.now, w.end(d.now, s)
	t.toldAt = d.now
	if s.Source == FromTranscript && s.Subject != "" { // without its words, a hook makes better evidence
		t.transcribedAt = d.now
	}
	// A transcript has the calls that hooks have, those that they leave out, and the true batches.
	outrankedAt := never
	if s.Source == FromHook && t.transcribedAt > 0 {
		outrankedAt = t.transcribedAt
	}
	d.enter(w, entry, outrankedAt)
}

// enter adds a step to a ledger. A loop there counts if it began after a better source last spoke.
func (d *Detector) enter(w *worker, entry progress.Step, outrankedAt time.Duration) {
	w.ledger.Add(entry)
	found := w.ledger.Find(progress.Limits{Tries: d.limits.LoopRepeats, Wait: d.limits.ToolStalled})
	switch old := d.calls.found; {
	case found != nil && found.Tries[0].At > outrankedAt:
		d.calls.found = loop{worker: w, steps: found, stuck: d.explainSteps(found, w.id.agent != "")}
	case old.worker == w && w.ledger.Over(old.steps):
		d.calls.found = loop{} // steps may come in a clump, with the way out among them
	}
}

// addReported counts an error that a script has reported as a failed call.
func (d *Detector) addReported(class Class, message string) {
	subject := cmp.Or(message, string(class))
	call := line.Template(subject)
	d.addStep(Step{Source: FromReport, Subject: subject, Call: call, Digest: call, Shell: true, Failed: true, Message: reportedPrefix + string(class)})
}

func (p *profile) entryOf(s Step) progress.Step {
	e := progress.Step{
		Call: line.Hash(cmp.Or(s.Call, s.Digest)), Result: line.Hash(s.Digest), Failure: s.Failure,
		Title: s.title(), Text: s.Message, Shell: s.Shell, Edit: s.Edit,
	}
	if s.Failed && s.Failure.Same == 0 {
		e.Failure = outcome.Failure{Same: e.Result, Mute: true}
	}
	if !s.Shell && s.Subject != "" {
		e.Title = line.Clean(s.Tool+" "+s.Subject, maxQuote)
	}
	if s.Edit && !strings.ContainsAny(s.Subject, " \n") && s.Subject != "" {
		e.File = line.Clean(path.Base(s.Subject), maxQuote)
	}
	e.Writes = s.Writes || s.Shell && p.matches(ruleWrite, s.Subject)
	// A file or a listing may speak of errors or of waiting, so only a command's brief answer is taken at its word.
	status := ""
	if s.Shell && strings.Count(s.Message, "\n") < statusLines {
		status = s.Message
	}
	// Some agents' hooks leave out the exit status.
	e.Errs = e.Failure.Same != 0 || s.Source == FromHook && p.failed(status)
	e.Waits = s.Waits || !s.Edit && (p.matches(rulePoll, e.Title) || p.matches(rulePoll, status))
	return e
}
