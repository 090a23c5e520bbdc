package follow

import (
	"testing"

	"tiller/session/conversation"
	"tiller/session/wire"
)

func TestADialogIsAboutTheOneOpenCallThatAgreesWithIt(t *testing.T) {
	step := func(class conversation.Class, subject string) conversation.Step {
		return conversation.Step{Call: conversation.Call{Class: class, Subject: subject}}
	}
	build, clean := step(conversation.Command, "make build"), step(conversation.Command, "make  clean all")
	plan, helper := step(conversation.Plan, "plan"), step(conversation.Delegate, "count")
	for _, c := range []struct {
		open         []conversation.Step
		shown, found string
	}{
		{[]conversation.Step{build, clean}, "make clean…", clean.Subject},
		{[]conversation.Step{build, clean}, "make", ""},
		{[]conversation.Step{build, clean}, "", ""},
		{[]conversation.Step{build}, "rm -rf /", ""},
		{[]conversation.Step{helper, build}, "", build.Subject},
		{[]conversation.Step{plan}, "38. Test", plan.Subject},
	} {
		if got, _ := awaited(c.open, &wire.Dialog{Subject: wire.OrNil(c.shown)}); got.Subject != c.found {
			t.Errorf("%q among %+v gives %q", c.shown, c.open, got.Subject)
		}
	}
}
