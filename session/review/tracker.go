package review

import (
	"cmp"
	"context"
	"time"

	"tiller/session"
	"tiller/session/internal/wake"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	// After output from an agent at rest, its files are looked at within paintPause, or later
	// where git would take more than a tenth of the time.
	paintPause = time.Second
	gitShare   = 10
	// watchPause is how often a review is brought up to date for a console.
	watchPause = 5 * time.Second
)

// tracker follows one agent's work.
type tracker struct {
	service *Service
	agent   *session.Agent
	dir     string // in which the agent works
	at      worktree.Checkout
	ctx     context.Context // ends when the agent has gone
	stop    context.CancelFunc
	poked   chan struct{} // holds at most one
	job     chan struct{} // holds a token while a job has the agent's files

	record *record
	turns  turns
	view   view
	checks checks
	pull   pullWatch
}

func newTracker(s *Service, a *session.Agent, info *wire.Agent, at worktree.Checkout) *tracker {
	t := &tracker{service: s, agent: a, dir: info.Dir(), at: at, poked: make(chan struct{}, 1), job: make(chan struct{}, 1)}
	t.ctx, t.stop = context.WithCancel(s.ctx)
	t.job <- struct{}{} // until follow has cleared up after the last server
	var err error
	if t.record, err = openRecord(s.opt.Paths.Reviews(), a.ID(), at.Common); err != nil {
		s.ws.Events.Warn(a.ID(), t.name()+": "+err.Error())
	}
	t.record.moveTo(info.Worktree)
	return t
}

func (t *tracker) name() string { return t.agent.Info().Name }

// command is the agent's check. It never comes from a file of the checkout, which the agent could write.
func (t *tracker) command() string { return cmp.Or(t.agent.Spec().Check, t.service.settings().Check) }

func (t *tracker) scope() worktree.Scope {
	return worktree.Scope{Limit: int64(t.service.settings().SnapshotSize), Except: wire.Convert[string](t.record.get().Outputs)}
}

func isAgent(info *wire.Agent) bool { return info.Role != nil && *info.Role == wire.RoleAgent }

func busy(info *wire.Agent) bool { return info.State == wire.Working || info.State == wire.Waiting }

// followed leaves out a mere shell or program in somebody's own checkout.
func (t *tracker) followed() bool {
	return isAgent(t.agent.Info()) || t.agent.Spec().Check != "" || t.record.get().LastSeq > 0 || t.at.Tree() != nil
}

// take begins a job.
func (t *tracker) take(ctx context.Context) (done func(), err error) {
	select {
	case t.job <- struct{}{}:
		return func() { <-t.job }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// poke asks for a look.
func (t *tracker) poke() { wake.One(t.poked) }

// mayBeStale holds if there is a review that a look would be quick to bring up to date.
func (t *tracker) mayBeStale() bool {
	info, last := t.agent.Info(), t.view.get()
	if last.landing != "" || info.Review == nil && (busy(info) || t.at.Tree() == nil) {
		return false
	}
	if info.Review == nil { // there is no verdict that could mislead, so a script that polls need not keep git busy
		return time.Since(last.at) > gitShare*last.took
	}
	return time.Since(last.at) > last.took
}

// follow runs git only after the agent has shown something, when asked, or for a console.
func (t *tracker) follow(saved stored) {
	stirred, painted := make(chan struct{}, 1), make(chan struct{}, 1)
	defer t.agent.Status.Follow(stirred)()
	defer t.agent.Follow(painted)()
	t.resume(saved)
	<-t.job
	t.poke()
	var due, watch <-chan time.Time
	paints := painted
	for {
		wanted := false
		select {
		case <-t.ctx.Done():
			return
		case <-stirred:
		case <-paints: // the others wait for this one's look
			paints, due = nil, time.After(max(paintPause, gitShare*t.view.get().took))
		case <-due:
			paints, wanted = painted, !busy(t.agent.Info())
		case <-watch:
			watch, wanted = nil, t.service.opt.Watched()
		case <-t.poked:
			wanted = true
		}
		if changed := t.followState(); changed || wanted {
			t.lookInTurn()
		}
		if watch == nil && t.agent.Info().Review != nil {
			watch = time.After(max(watchPause, gitShare*t.view.get().took))
		}
	}
}

// resume takes up what the last server left.
func (t *tracker) resume(saved stored) {
	if saved.Errand {
		t.endErrands(0)
	}
	t.followComments(saved.Comments)
	if saved.PullRequest != nil && saved.PullRequest.State == pullOpen {
		t.watchPull(t.runner(nil))
	}
}

func (t *tracker) lookInTurn() {
	if !t.followed() {
		return
	}
	done, err := t.take(t.ctx)
	if err != nil {
		return
	}
	defer done()
	select {
	case t.service.looks <- struct{}{}:
		t.look()
		<-t.service.looks
	case <-t.ctx.Done():
	}
}

// lookNow makes do with the last look during a land, which has the files for long.
func (t *tracker) lookNow(ctx context.Context) {
	if t.view.get().landing != "" {
		return
	}
	if done, err := t.take(ctx); err == nil {
		defer done()
		t.look()
	}
}
