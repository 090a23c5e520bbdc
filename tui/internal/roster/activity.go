package roster

import (
	"fmt"
	"strings"

	"tiller/session/wire"
)

// EndsInQuestion reports whether the agent has finished with a question, which nobody has looked at.
func (e *Entry) EndsInQuestion() bool { return e.State == wire.Done && e.Asks != nil && *e.Asks }

// Step returns what the agent is at: the subject of its dialog, its running call, or the question or the start of its answer.
func (e *Entry) Step() string {
	switch {
	case e.Dialog != nil && e.Dialog.Subject != nil:
		return *e.Dialog.Subject
	case e.Question != "":
		return e.Question
	}
	return e.Saying()
}

// Saying is Doing without the marks of a heading, with which an answer often begins.
func (e *Entry) Saying() string {
	if e.Doing == nil {
		return ""
	}
	if marks, rest, _ := strings.Cut(*e.Doing, " "); marks != "" && strings.Trim(marks, "#") == "" {
		return rest
	}
	return *e.Doing
}

// HasMoreToRead reports whether the conversation may hold more of what the agent asks than its dialog does.
func (e *Entry) HasMoreToRead() bool {
	return e.Task != nil && e.Dialog != nil && (e.Dialog.Truncated || e.Dialog.Kind == "plan")
}

// Cost words money, with a + if some tokens have no price. It is empty if none has.
func Cost(u *wire.Usage) string {
	if u == nil || u.CostUSD == nil {
		return ""
	}
	text := fmt.Sprintf("$%.2f", *u.CostUSD)
	if *u.CostUSD > 0 && *u.CostUSD < 0.01 {
		text = fmt.Sprintf("$%.4f", *u.CostUSD)
	}
	if u.UnpricedTokens > 0 {
		text += "+"
	}
	return text
}
