package review

import (
	"context"
	"slices"
	"sync"
	"time"

	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	// maxConflicts and maxFlags bound what is sent with every change to the agent.
	maxConflicts = 100
	maxFlags     = 20
)

// assessment is what a look found. Its lists are never modified.
type assessment struct {
	at   time.Time
	took time.Duration

	files     worktree.Files // zero if they could not be captured
	base      string         // its name
	baseTip   string
	from      string // the tree that the work is compared with
	hasWork   bool
	conflicts []string
	findings  []wire.Finding // in the files
	lastTests []wire.Finding // in the conversation
	notes     []string

	landing string
}

// view owns the latest assessment.
type view struct {
	mu     sync.Mutex
	now    assessment
	looked chan struct{} // closed after the next look; nil if nobody waits

	publishing sync.Mutex // so that an older review cannot overtake a newer
}

func (v *view) get() assessment {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.now
}

func (v *view) set(a assessment) {
	v.mu.Lock()
	defer v.mu.Unlock()
	a.landing = v.now.landing
	v.now = a
}

func (v *view) setLanding(step string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.now.landing = step
}

func (v *view) next() <-chan struct{} {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.looked == nil {
		v.looked = make(chan struct{})
	}
	return v.looked
}

// beginLook returns the function that tells those who wait by now. A later one may know of a later change.
func (v *view) beginLook() (end func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	looked := v.looked
	v.looked = nil
	return func() {
		if looked != nil {
			close(looked)
		}
	}
}

// look brings the review up to date, and starts the check if that is due. It is a job.
func (t *tracker) look() {
	defer t.view.beginLook()()
	ctx, cancel := context.WithTimeout(t.ctx, gitTimeout)
	defer cancel()
	begun, atRest := time.Now(), !busy(t.agent.Info())
	files, err := t.at.Capture(ctx, t.scope())
	now := assessment{}
	if err != nil {
		now.notes = []string{"its files cannot be looked at: " + err.Error()}
	} else {
		t.noteStart(ctx, files)
		t.sawFiles(ctx, files, atRest && !busy(t.agent.Info()))
		now = t.assess(ctx, files)
	}
	now.at, now.took = time.Now(), time.Since(begun)
	t.view.set(now)
	if t.checkIsDue(now) {
		t.startCheck(files.Tree)
	}
	t.publish()
}

// noteStart goes by the commit, since a quick agent may have made its first edit by now.
func (t *tracker) noteStart(ctx context.Context, files worktree.Files) {
	if t.record.get().Start == "" && t.at.Tree() != nil {
		start := t.at.TreeOf(ctx, files.Head)
		t.record.note(func(s *stored) { s.Start = start })
	}
}

// assess does again only what a change to the files or the base calls for.
func (t *tracker) assess(ctx context.Context, files worktree.Files) assessment {
	last, tree := t.view.get(), t.at.Tree()
	now := assessment{files: files}
	var err error
	if tree != nil {
		now.base = tree.BaseName()
		now.baseTip, err = tree.BaseTip(ctx)
	}
	sameFiles := files.Tree == last.files.Tree && files.Head == last.files.Head && slices.Equal(files.Unmerged, last.files.Unmerged)
	switch {
	case err != nil:
	case tree == nil:
		now.from = t.beforeLastChange(files.Tree)
	case sameFiles && files.Merging == last.files.Merging && now.baseTip == last.baseTip && len(last.notes) == 0:
		now.from, now.conflicts = last.from, last.conflicts
	default:
		var trial worktree.Trial
		trial, err = tree.Try(ctx, files, now.baseTip)
		now.from, now.conflicts = trial.From, trial.Conflicts
		if err == nil && len(trial.Conflicts) == 0 && trial.Merged == t.at.TreeOf(ctx, now.baseTip) { // it was squashed or picked
			now.from = files.Tree
		}
	}
	if err != nil {
		now.notes = append(now.notes, "there is no trial merge: "+err.Error())
	}
	now.hasWork = now.from != "" && now.from != files.Tree
	if !now.hasWork {
		return now
	}
	now.lastTests, now.findings = t.failedTests(ctx), last.findings
	if !sameFiles || now.from != last.from || len(last.notes) > 0 {
		if now.findings, err = t.inspect(ctx, now.from, files.Tree); err != nil {
			now.notes = append(now.notes, "its changes were not all searched: "+err.Error())
		}
	}
	return now
}

// checkIsDue holds once the agent is at rest with files that it has changed, and that no check has seen.
func (t *tracker) checkIsDue(now assessment) bool {
	saved, command := t.record.get(), t.command()
	if command == "" || !now.hasWork || busy(t.agent.Info()) {
		return false
	}
	if saved.Result != nil && saved.Result.Command == command && saved.Tried == now.files.Tree {
		return false
	}
	if now.base == "" { // the checkout may be the operator's too, whose edits start nothing
		return t.turns.recent() && len(saved.Snapshots) > 0 && now.files.Tree != saved.Snapshots[len(saved.Snapshots)-1].Tree
	}
	// The check of the settings does not run a stranger's branch just because it was opened.
	return now.files.Tree != saved.Start || t.agent.Spec().Check != ""
}

func (t *tracker) report() wire.ReviewReport {
	now, saved := t.view.get(), t.record.get()
	r := wire.ReviewReport{
		Name: t.name(), Command: t.command(), Findings: append(append([]wire.Finding{}, now.lastTests...), now.findings...), Notes: append([]string{}, now.notes...),
		Review: wire.Review{
			Conflicts: now.conflicts[:min(len(now.conflicts), maxConflicts)], Flags: []string{},
			Base: now.base, Comments: unsent(saved.Comments), Landing: now.landing, PullRequest: saved.PullRequest,
			Unlanded: now.hasWork && now.base != "" && saved.PullRequest == nil,
		},
	}
	for _, f := range r.Findings[:min(len(r.Findings), maxFlags)] {
		r.Flags = append(r.Flags, f.Text)
	}
	if result := currentResult(saved, now); result != nil {
		r.Result = new(*result)
		r.Result.Stale = result.Stale || result.Command != r.Command
	}
	switch {
	case t.checks.running() != nil:
		r.Check = new(wire.CheckRunning)
	case r.Result != nil && !r.Result.Stale && !working(t.agent):
		r.Check = &r.Result.State
	}
	if saved.refusedAt(now) {
		r.Notes = append(r.Notes, "the check failed on the result of merging it with "+now.base)
	}
	for _, name := range saved.Outputs {
		r.Notes = append(r.Notes, "its check writes "+string(name)+", which is left out of its work; have git ignore it")
	}
	if problem := t.pull.problem(); problem != "" {
		r.Notes = append(r.Notes, problem)
	}
	return r
}

// refusedAt reports whether a land of these very files on this very base was refused.
func (s stored) refusedAt(now assessment) bool {
	return s.Refused != nil && s.Refused.Tree == now.files.Tree && s.Refused.Base == now.baseTip
}

// currentResult prefers that of a refused land, since passing alone is then of no use.
func currentResult(saved stored, now assessment) *wire.CheckResult {
	if saved.refusedAt(now) {
		return &saved.Refused.Result
	}
	if saved.Result == nil {
		return nil
	}
	result := *saved.Result
	result.Stale = result.Stale || result.Tree != now.files.Tree
	return &result
}

// publish gives the agent its review, or none while there is nothing to review.
func (t *tracker) publish() {
	t.view.publishing.Lock()
	defer t.view.publishing.Unlock()
	r := t.report().Review
	pending := r.Check != nil || r.Comments > 0 || r.Landing != "" || r.PullRequest != nil
	if !pending && !t.view.get().hasWork {
		t.agent.Status.SetReview(nil)
		return
	}
	t.agent.Status.SetReview(&r)
}
