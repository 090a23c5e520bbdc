package follow

import (
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"tiller/session/conversation"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/kind"
)

const (
	// maxLines is how many entered lines are remembered.
	maxLines = 8
	// mergeSpan is how long after an Enter that began no work the next may be for the same prompt.
	mergeSpan = 10 * time.Second
	// clockSlack allows for an agent's rounding of the time.
	clockSlack = 20 * time.Millisecond
)

// sumOf leaves out white space, which agents trim and composers wrap.
func sumOf(text string) uint32 {
	return crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(text), "")))
}

func launchLine(argv []string, started time.Time) store.Line {
	line := store.Line{At: started}
	for _, arg := range argv[1:] {
		if strings.HasPrefix(arg, "-") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		if arg != "" {
			line.Sums = append(line.Sums, sumOf(arg))
		}
	}
	return line
}

// Entered takes a line that has been entered in the pane. It may be called under the terminal's lock.
func (k *Known) Entered(entered term.Line) {
	line := store.Line{At: time.Now().Round(0), Prompt: entered.Prompt}
	k.mu.Lock()
	defer k.mu.Unlock()
	p := &k.pairing
	for _, text := range entered.Texts {
		line.Sums = append(line.Sums, sumOf(text))
		line.Command = line.Command || kind.IsCommand(text)
		if p.Valid() && p.Leaves(text) {
			k.told.leftAt = line.At
			k.spare.reset()
		}
	}
	if !entered.ToAgent {
		k.otherLineAt = line.At
	}
	if !k.agent.live && !entered.ToAgent && entered.Prompt == 0 {
		line.Sums = nil // it may be a password, and is of no use
	}
	if !k.agent.live || !merge(p.Lines, line, k.state) {
		p.Lines = append(slices.Clone(p.Lines[max(0, len(p.Lines)+1-maxLines):]), line)
	}
	if entered.Prompt != 0 && entered.ToAgent && !line.Command {
		k.spare.prompt(line.At, entered.Texts[0])
	}
	if p.Valid() {
		k.saveSoon()
	}
	k.alarm.stir()
}

// merge adds to the last line, if that was entered by hand a moment ago and began no work.
// Its Enter may only have added a row, or this one may be a second on a draft that is still on show.
func merge(lines []store.Line, line store.Line, state paneState) (merged bool) {
	if len(lines) == 0 {
		return false
	}
	last := &lines[len(lines)-1]
	byHand := func(l store.Line) bool { return l.Prompt == 0 && !l.Command && len(l.Sums) > 0 }
	fruitless := last.Turn == 0 && !state.workedSince(last.At) && line.At.Sub(last.At) < mergeSpan
	if !byHand(line) || !byHand(*last) || !fruitless {
		return false
	}
	// The first are of the whole draft, and the latest of what the composer shows of it.
	last.Sums = slices.Concat(last.Sums[:min(len(last.Sums), maxLines)], line.Sums)
	return true
}

// account finds the turn that each line began.
func account(lines []store.Line, turns []conversation.Turn, knownTurns int) {
	for i, line := range lines {
		if line.Turn != 0 {
			continue
		}
		at := slices.IndexFunc(turns, func(t conversation.Turn) bool {
			// A transcript's clock may be another machine's, so its newest turn is also known by its text.
			newest := t.N > knownTurns && t.N == turns[len(turns)-1].N
			return !t.StartedAt.Before(line.At.Add(-clockSlack)) || newest && slices.Contains(line.Sums, sumOf(t.Prompt))
		})
		if at < 0 {
			continue
		}
		lines[i].Turn = turns[at].N
		if line.Command && i+1 < len(lines) && !turns[at].StartedAt.Before(lines[i+1].At.Add(-clockSlack)) {
			lines[i].Turn = -1 // it began none
		}
	}
}

// missing returns the last prompt, if the transcript does not have it.
func missingOf(lines []store.Line) (store.Line, bool) {
	for _, line := range slices.Backward(lines) {
		if !line.Command {
			return line, line.Turn == 0
		}
	}
	return store.Line{}, false
}

// overdue reports whether the screen has shown a whole turn of which the transcript has nothing. It needs k.mu.
func (k *Known) overdue() bool {
	line, missing := missingOf(k.pairing.Lines)
	return missing && !k.state.busy() && k.state.workedSince(line.At) && time.Since(k.state.busyUntil) >= lag
}
