package inbox

import (
	"tiller/tui/internal/landing"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/theme"
)

// flagRows is how many things to look at an item has room for.
const flagRows = 3

// isWorkKey reports whether a key only opens something about an agent's work, and so need not wait to be read.
func isWorkKey(key string) bool {
	_, isVerb := landing.VerbOf(key)
	return isVerb && !sendsWork(key) || key == "g" || key == "C"
}

// sendsWork reports whether a key prompts the agent with no further question.
func sendsWork(key string) bool {
	verb, isVerb := landing.VerbOf(key)
	return isVerb && (verb == landing.HandBack || verb == landing.SendComments)
}

// reviewRows leaves the room to a dialog, which must be read whole.
func reviewRows(e *roster.Entry, t *theme.Theme, width int) []string {
	if e.Dialog != nil {
		return nil
	}
	return landing.Rows(e.Review, t, width, flagRows)
}

func (m *Model) workHints(e *roster.Entry) []string {
	switch {
	case e.Dialog != nil || e.Review == nil:
		return nil
	case len(m.roster.Siblings(e)) > 1:
		return append([]string{"C compare", "g review"}, landing.Hints(e)...)
	}
	return append([]string{"g review"}, landing.Hints(e)...)
}
