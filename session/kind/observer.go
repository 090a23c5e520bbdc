package kind

import (
	"slices"
	"strings"

	"tiller/detect"
	"tiller/session/conversation"
)

// maxReplies is how many replies an Observer remembers: any of them may be told again.
const maxReplies = 64

// Observer turns a transcript's events into what the detector is to know, for a
// live agent and for `tiller explain` alike. Its zero value is ready to use.
type Observer struct {
	replies []conversation.Reply
}

// Observe takes each event, with the step that conversation.Log.Add returned for it.
// It returns nil for an event that says nothing to the detector.
func (o *Observer) Observe(e conversation.Event, step *conversation.Step) detect.Observation {
	switch {
	case e.Kind == conversation.Replied:
		return o.spend(e.Reply)
	case step != nil && e.Kind == conversation.Called:
		return stepBegun(step)
	case step != nil:
		return stepEnded(step)
	case e.Subagent != "":
		return nil
	case e.Kind == conversation.Prompted:
		return detect.NewStep(detect.FromTranscript, detect.StepPrompt, "", "", "")
	case e.Kind == conversation.Ended && e.Outcome == conversation.Failed:
		return detect.NewStep(detect.FromTranscript, detect.StepFailure, "", "", e.Text)
	case e.Kind == conversation.Ended:
		return detect.NewStep(detect.FromTranscript, detect.StepStop, "", "", "")
	}
	return nil
}

// spend returns what a reply has used since it was last told.
func (o *Observer) spend(r conversation.Reply) detect.Spend {
	i := slices.IndexFunc(o.replies, func(old conversation.Reply) bool { return old.ID == r.ID })
	if i < 0 {
		o.replies = append(o.replies[max(0, len(o.replies)-maxReplies):], conversation.Reply{})
		i = len(o.replies) - 1
	}
	before := o.replies[i]
	o.replies[i] = r
	return detect.Spend{Tokens: r.Tokens.Total() - before.Tokens.Total(), Cost: r.Cost - before.Cost}
}

func stepBegun(s *conversation.Step) detect.Step {
	event := detect.StepToolStart
	if s.Class == conversation.Question {
		event = detect.StepQuestion
	}
	step := detect.NewStep(detect.FromTranscript, event, s.Tool, s.Subject, "")
	step.Agent = s.Subagent
	return step
}

func stepEnded(s *conversation.Step) detect.Step {
	step := detect.NewStep(detect.FromTranscript, detect.StepToolEnd, s.Tool, s.Subject, "")
	step.Agent, step.Reply = s.Subagent, s.Reply
	step.Failed, step.Shell = s.Outcome == conversation.Failed, s.Class == conversation.Command
	step.Edit = s.Class == conversation.Edit && s.Outcome != conversation.Interrupted
	step.SetResult(s.Tool+"\n"+s.Key, slices.DeleteFunc(strings.Split(s.Output, "\n"), isNoise))
	return step
}
