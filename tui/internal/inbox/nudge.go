package inbox

import (
	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
)

const nudgeKey = "u"

const changeCourse = "Stop, say what these tries have ruled out, and take another approach. If you are blocked, tell me what you need."

// advice has the reasons that an agent can do something about.
var advice = map[string]string{
	"error_loop": changeCourse, "tool_loop": changeCourse, "output_loop": changeCourse,
	"stalled": "Say where you have got to, and go on in smaller steps.",
}

// NudgeFor returns a prompt that tells a stuck agent of the evidence, or "" if words would not help.
// At a dialog they could be taken for its answer.
func NudgeFor(e *roster.Entry) string {
	takesProse := e.Role != nil && *e.Role == wire.RoleAgent && e.Dialog == nil
	if !takesProse || e.Stuck == nil || advice[e.Stuck.Reason] == "" {
		return ""
	}
	return "You seem to be stuck: " + text.Label(e.Stuck.Evidence) + ". " + advice[e.Stuck.Reason]
}
