package agents

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/mockmodel"
	"tiller/session/wire"
)

type move = func(why string) *mockmodel.Call

// replacing returns the call by which the agent changes a line of cart.txt.
func (a *agent) replacing(old, with string) move {
	path := a.Path(project + "/cart.txt")
	return func(why string) *mockmodel.Call {
		switch a.kind {
		case claude:
			return call("Edit", `{"file_path":%s,"old_string":%s,"new_string":%s}`, path, old, with)
		case gemini:
			return call("replace", `{"file_path":%s,"old_string":%s,"new_string":%s,"instruction":%s}`, path, old, with, why)
		case pi:
			return call("edit", `{"path":%s,"edits":[{"oldText":%s,"newText":%s}]}`, path, old, with)
		case qwen:
			return call("edit", `{"file_path":%s,"old_string":%s,"new_string":%s}`, path, old, with)
		case copilot:
			return call("edit", `{"path":%s,"old_str":%s,"new_str":%s}`, path, old, with)
		case opencode:
			return call("edit", `{"filePath":%s,"oldString":%s,"newString":%s}`, path, old, with)
		}
		return call("exec", `text(await tools.apply_patch(%s))`, "*** Begin Patch\n*** Update File: cart.txt\n@@\n-"+old+"\n+"+with+"\n*** End Patch")
	}
}

// reading returns the call by which it reads cart.txt, as some must before they edit.
func (a *agent) reading() move {
	path := a.Path(project + "/cart.txt")
	switch a.kind {
	case claude:
		return func(string) *mockmodel.Call { return call("Read", `{"file_path":%s}`, path) }
	case pi:
		return func(string) *mockmodel.Call { return call("read", `{"path":%s}`, path) }
	case copilot:
		return func(string) *mockmodel.Call { return call("view", `{"path":%s}`, path) }
	case gemini, qwen:
		return func(string) *mockmodel.Call { return call("read_file", `{"file_path":%s}`, path) }
	case opencode:
		return func(string) *mockmodel.Call { return call("read", `{"filePath":%s}`, path) }
	}
	return a.running("cat cart.txt")
}

// goNowhere has the model make some calls, and checks that tiller says so from the transcript.
func (a *agent) goNowhere(reason, evidence string, calls []move) {
	a.T.Helper()
	a.model.Script(append(reworded(calls...), mockmodel.Step{Hang: true})...)
	a.send("Fix the cart")
	a.until("the script to end", a.model.Hanging)
	now := a.await("stuck")
	s := now.Stuck
	if s.Reason != reason || !strings.Contains(s.Evidence, evidence) || slices.Contains(now.Signals, "hooks") {
		a.T.Fatalf("it has the signals %q, and is stuck as %+v", now.Signals, s)
	}
	if s.Wasted.Tokens == nil || *s.Wasted.Tokens < 3*replyInput {
		a.T.Errorf("it has wasted %s", s.Wasted)
	}
	a.T.Logf("%s (%s)", s.Evidence, s.Wasted)
	a.Must("interrupt", a.pane)
	if now = a.await("idle"); now.Stuck != nil {
		a.T.Errorf("the alert outlived the turn: %+v", now.Stuck)
	}
}

func TestATranscriptShowsEachWayOfGoingNowhere(t *testing.T) {
	forEachKind(t, func(t *testing.T, a *agent) {
		a.writeShop()
		if a.kind == claude { // in a shell, it does not get the hooks of a launch
			a.spawn("sh")
			a.send(a.name + " " + strings.Join(a.trusting, " "))
			a.until("its profile", func() bool { return a.Agent(a.pane).Profile == a.name })
		} else {
			a.launch(a.trusting...)
		}

		thrash, line := []move{a.reading()}, "Tax bug"
		for try := range 6 {
			next := fmt.Sprintf("Tax bug of kind %c", 'a'+try)
			thrash, line = append(thrash, a.replacing(line, next), a.running("./check.sh | tail -20")), next
		}
		a.goNowhere("error_loop", "different edits to cart.txt", thrash)

		refused := []move{a.reading()}
		for _, part := range parts[:6] {
			refused = append(refused, a.replacing("nothing like "+part+" is there", "mended"))
		}
		a.goNowhere("error_loop", "edits to cart.txt failed", refused)

		a.goNowhere("tool_loop", "with nothing new", slices.Repeat([]move{a.reading(), a.running("grep -n Tax cart.txt")}, 7))

		fixes := []move{a.reading(), a.running("./check.sh"), a.replacing(line, "Tax fine")}
		for _, part := range parts[1:] {
			fixes = append(fixes, a.running("./check.sh"), a.replacing(part+" bug", part+" fine"))
		}
		a.model.Script(append(reworded(append(fixes, a.running("./check.sh"))...), mockmodel.Step{Text: "All fixed."})...)
		a.send("Now fix it properly", "--wait=done") // which fails on an alert
		if !a.toldOf("ok cart") || !slices.Contains(a.Agent(a.pane).Signals, wire.SignalTranscript) {
			t.Error("the tests did not come to pass with the transcript followed")
		}
	})
}
