package follow

import (
	"context"
	"os"
	"slices"
	"time"

	"tiller/session/conversation"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

// answerPoll is how often a transcript is read while a caller waits for it to catch up with the screen.
const answerPoll = 50 * time.Millisecond

// verdict says whether a transcript has an answer.
type verdict uint8

const (
	has verdict = iota
	lacks
	lags
)

// LastAnswer returns what the agent said in its last finished turn: the model's whole text, or else what the screen has of it.
func (f *Follower) LastAnswer(ctx context.Context) wire.LastAnswer {
	if text, found := f.await(ctx, f.Known.lastAnswer); found {
		return wire.LastAnswer{Text: text, Source: wire.SourceTranscript}
	}
	return f.pane.ScreenAnswer()
}

// CompleteAnswer puts the model's whole text in the receipt of a turn that is done.
func (f *Follower) CompleteAnswer(ctx context.Context, receipt *wire.Prompt) {
	shown := f.pane.ScreenAnswer()
	receipt.Partial = shown.Partial && shown.Text == *receipt.Answer
	if text, found := f.await(ctx, func() (string, verdict) { return f.Known.answerTo(receipt.ID) }); found {
		receipt.Answer, receipt.Partial = &text, false
	}
}

// lastAnswer returns the model's text of the last finished turn. It needs k.mu.
func (k *Known) lastAnswer() (string, verdict) {
	line, missing := missingOf(k.pairing.Lines)
	if !k.state.busy() && missing && (line.Prompt != 0 || k.state.workedSince(line.At)) {
		return "", lags
	}
	turns := k.turns()
	if k.state.busy() {
		turns = slices.DeleteFunc(turns, func(t conversation.Turn) bool { return t.Outcome == conversation.Running })
	}
	if len(turns) == 0 {
		return "", lagsIf(k.pairing.Tie == "" && !k.state.busy())
	}
	return judge(turns[len(turns)-1])
}

// answerTo is lastAnswer for the turn of a prompt from the queue, which the screen has shown to be done.
func (k *Known) answerTo(prompt int) (string, verdict) {
	i := slices.IndexFunc(k.pairing.Lines, func(l store.Line) bool { return l.Prompt == prompt })
	if i < 0 {
		return "", lacks
	}
	line := k.pairing.Lines[i]
	if line.Turn <= 0 {
		return "", lagsIf(line.Turn == 0 && !line.Command)
	}
	turns := k.turns()
	if len(turns) == 0 || turns[0].N > line.Turn {
		return "", lacks
	}
	at := min(line.Turn-turns[0].N, len(turns)-1)
	return judge(turns[at])
}

// turns needs k.mu.
func (k *Known) turns() []conversation.Turn {
	if k.log == nil {
		return nil
	}
	return k.log.Turns()
}

func lagsIf(lagging bool) verdict {
	if lagging {
		return lags
	}
	return lacks
}

// judge leaves a turn that failed or was interrupted to the screen, which says why.
func judge(t conversation.Turn) (string, verdict) {
	if t.Outcome == conversation.Done && t.Answer != "" {
		return t.Answer, has
	}
	return "", lagsIf(t.Outcome == conversation.Running)
}

// await asks until the transcript has had time to catch up with the screen.
func (f *Follower) await(ctx context.Context, ask func() (string, verdict)) (answer string, found bool) {
	for {
		late := time.Since(f.Known.lastEvent()) > lag
		f.Refresh()
		answer, v := f.Known.answer(ask)
		if v != lags || late || !f.hasStore() {
			return answer, v == has
		}
		select {
		case <-time.After(answerPoll):
		case <-ctx.Done():
			return "", false
		}
	}
}

// answer asks under the lock. What a one-shot run prints is its answer, in the form that was asked for.
func (k *Known) answer(ask func() (string, verdict)) (string, verdict) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.onShow() || k.pairing.OneShot {
		return "", lacks
	}
	return ask()
}

// hasStore is false for a program that only has an agent's name, and for which no wait would help.
func (f *Follower) hasStore() bool {
	_, err := os.Stat(f.Known.Saved().Home)
	return err == nil
}

// lastEvent returns when the pane's last turn ended, or a line was entered, if that was later.
func (k *Known) lastEvent() time.Time {
	k.mu.Lock()
	defer k.mu.Unlock()
	at := k.state.busyUntil
	if lines := k.pairing.Lines; len(lines) > 0 && lines[len(lines)-1].At.After(at) {
		at = lines[len(lines)-1].At
	}
	return at
}
