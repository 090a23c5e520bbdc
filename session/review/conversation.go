package review

import (
	"context"
	"time"

	"tiller/session/wire"
)

// toldTurns returns the turns since a time, oldest first, if the agent's transcript or hooks have told of them.
func (t *tracker) toldTurns(ctx context.Context, since time.Time) (turns []wire.Turn, known bool) {
	for before := 0; ; before = turns[0].N {
		page, err := t.agent.Follower.Turns(ctx, before)
		if err != nil || page.Source != wire.SourceTranscript && page.Source != wire.SourceHooks {
			return turns, len(turns) > 0
		}
		turns = append(page.Turns, turns...)
		if !page.More || turns[0].StartedAt.Before(since) {
			return turns, len(turns) > 0
		}
	}
}

// failedTests reports the last run of tests in the last turn, if that failed.
func (t *tracker) failedTests(ctx context.Context) []wire.Finding {
	page, _ := t.agent.Follower.Conversation(ctx, wire.ReadConversation{}) // only an earlier page can fail
	return lastTestRun(page.Entries, t.command())
}
