package follow

import (
	"path/filepath"
	"slices"
	"time"

	"tiller/session/conversation"
	"tiller/session/internal/store"
	"tiller/session/kind"
)

const (
	// How long after it was entered a prompt may be recorded, by an agent that is still
	// loading. One on the command line may wait for the user to trust the folder.
	matchSpan, launchSpan = 30 * time.Second, 10 * time.Minute
	// matchDelay lets every agent that got a prompt at the same moment record it, so that the first is not taken for the only one.
	matchDelay = 600 * time.Millisecond
)

// clue is a prompt that a pane's agent was given, and that its known conversation lacks.
type clue struct {
	store.Line
	span  time.Duration
	store kind.Store
	dir   string
}

func (c clue) fits(prompt conversation.Event) bool {
	inTime := !prompt.At.Before(c.At.Add(-clockSlack)) && prompt.At.Before(c.At.Add(c.span))
	return inTime && slices.Contains(c.Sums, sumOf(prompt.Text))
}

// standing returns the conversation that a live agent has, and the clue that it may have another.
func (k *Known) standing() (id string, c clue, hasClue bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	p := k.pairing
	if !k.agent.live {
		return "", c, false
	}
	c = clue{span: matchSpan, store: p.Store, dir: k.agent.dir}
	c.Line, hasClue = missingOf(k.pairing.Lines)
	if !hasClue && p.Tie == "" {
		c.Line, c.span, hasClue = k.agent.launch, launchSpan, len(k.agent.launch.Sums) > 0
	}
	return p.ID, c, hasClue && p.Tie != store.ByProcess
}

// match is for an agent that does not say which conversation it has. It accepts one
// that alone fits the pane's last prompt, if no other pane's prompt fits that one too.
func (f *Follower) match(next choice) choice {
	current, own, hasClue := f.Known.standing()
	changed := next.ID != "" && next.ID != current // that one has yet to be read
	if !hasClue || changed || time.Since(own.At) < matchDelay {
		return next
	}
	var found []kind.Transcript
	contested := false
	if time.Since(own.At) < own.span+lag {
		found, contested = f.candidates(own)
	}
	return f.Known.choose(next, found, contested)
}

// choose decides between the conversation that a pane has and those that fit its last prompt.
func (k *Known) choose(next choice, found []kind.Transcript, contested bool) choice {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case len(found) == 1 && found[0].ID == next.ID:
	case len(found) == 1 && !contested:
		k.problem = ""
		return choice{found[0], store.ByPrompt}
	case len(found) > 0 && next.ID == "":
		k.problem = "the same prompt went to several agents in its directory at once, so its conversation is not known until it gets one of its own"
	case len(found) > 0 && k.overdue():
		return choice{Tie: store.Left}
	}
	return next
}

// candidates returns the conversations that fit a clue and are no other pane's, and whether another pane's clue fits one.
func (f *Follower) candidates(own clue) (found []kind.Transcript, contested bool) {
	var taken []string
	var rivals []clue
	for _, other := range f.ws.all() {
		if other == f {
			continue
		}
		id, c, hasClue := other.Known.standing()
		taken = append(taken, id)
		if hasClue && c.store == own.store && c.dir == own.dir {
			rivals = append(rivals, c)
		}
	}
	here := func(dir string) bool {
		resolved, _ := filepath.EvalSymlinks(dir)
		return resolved != "" && resolved == own.dir
	}
	for _, e := range own.store.List(f.ctx, own.At.Add(-time.Second), here) {
		if slices.Contains(taken, e.ID) {
			continue
		}
		fits := false
		err := own.store.OpenRecent(e.Transcript).Read(f.ctx, func(event conversation.Event) {
			if event.Kind == conversation.Prompted && event.Subagent == "" && own.fits(event) {
				fits = true
				contested = contested || slices.ContainsFunc(rivals, func(c clue) bool { return c.fits(event) })
			}
		})
		contested = contested || err != nil // it might have fitted
		if fits {
			found = append(found, e.Transcript)
		}
	}
	return found, contested
}
