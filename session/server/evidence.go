package server

import (
	"cmp"
	"slices"
	"time"

	"tiller/detect"
	"tiller/session"
	"tiller/session/kind"
	"tiller/session/tuning"
	"tiller/session/wire"
)

// acknowledge takes the agent out of the inbox until it needs something else, or for a time.
func acknowledge(a *session.Agent, span time.Duration) {
	a.Queue.EndExchange(0)
	// Neither fails but for an agent that has exited, which has no alert.
	_ = a.Term().Observe(detect.Ack{For: span})
	if a.Info().State == wire.Done && span == 0 {
		_ = a.Term().Observe(detect.Seen{})
	}
	a.Status.PutOff(span)
}

// takeReport takes the agent's own word on its status.
func takeReport(a *session.Agent, report wire.Report) error {
	if report.Hook != nil {
		return a.TakeHook(report.Hook)
	}
	if report.StatusLine != nil {
		return takeStatusLine(a, report.StatusLine)
	}
	var stateErr, classErr error
	o := detect.Report{Message: report.Message}
	if report.State != "" {
		o.State, stateErr = detect.ParseState(report.State)
	}
	if report.Class != "" {
		o.Class, classErr = detect.ParseClass(report.Class)
	}
	if err := cmp.Or(stateErr, classErr); err != nil {
		return wire.Errorf(wire.CodeBadRequest, "%v", err)
	}
	return a.Status.Named(a.Term().Observe(o))
}

func takeStatusLine(a *session.Agent, payload []byte) error {
	status, err := kind.ParseStatus(payload)
	if err != nil {
		return wire.Errorf(wire.CodeBadRequest, "%v", err)
	}
	a.Follower.Known.Status(status)
	return nil
}

// explain returns the evidence for the agent's state.
func explain(a *session.Agent, tuner *tuning.Tuner) wire.Explanation {
	e, wantsHooks := a.Term().Explain()
	paired, note := a.Follower.Explain()
	e.Agent, e.Conversation, e.Notes = *a.Info(), paired, []string{}
	if note != "" {
		e.Notes = append(e.Notes, note)
	}
	if wantsHooks && !slices.Contains(e.Signals, wire.SignalTranscript) {
		e.Notes = append(e.Notes, tuning.HooksHint(e.Profile))
	}
	if problem := tuner.Current().Problem; problem != "" {
		e.Notes = append(e.Notes, problem)
	}
	return e
}
