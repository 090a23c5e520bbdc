package agents

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/mockmodel"
	"tiller/session/wire"
)

// check fails once for each "bug" that is left in cart.txt, and takes a different time on each run.
const check = `#!/bin/sh
grep bug cart.txt | while read -r name _; do echo "--- FAIL: Test$name: the total is wrong"; done
if grep -q bug cart.txt; then echo "FAIL cart 0.$$s"; exit 1; fi
echo "ok cart 0.$$s"
`

var parts = strings.Fields("Tax Discount Shipping Rounding Coupon Refund Currency Deposit")

// reworded returns steps that make the calls in turn. As with a real model, no two say the same.
func reworded(calls ...func(why string) *mockmodel.Call) (steps []mockmodel.Step) {
	openings := []string{"Let me look", "I should go", "Next I will check", "Time to probe", "Worth digging", "We can peer", "Now to inquire"}
	endings := []string{"into the totals", "at this from another side", "a little deeper", "where the sums are made", "once more, with care"}
	for i, call := range calls {
		words := openings[i%len(openings)] + " " + endings[i%len(endings)]
		steps = append(steps, mockmodel.Step{Text: words + ".", Call: call(words), Delay: 500 * time.Millisecond})
	}
	return steps
}

// writeShop gives the project a failing test with a bug for each part.
func (a *agent) writeShop() {
	a.Write(project+"/check.sh", check)
	a.Write(project+"/cart.txt", strings.Join(parts, " bug\n")+" bug\n")
}

// expectLoop has the model go round some calls, and checks that tiller says so until the turn is stopped.
func (a *agent) expectLoop(reason, evidence string, round ...func(why string) *mockmodel.Call) {
	a.T.Helper()
	const rounds = 8
	a.model.Script(append(reworded(slices.Repeat(round, rounds)...), mockmodel.Step{Hang: true})...)
	a.send("Fix the cart")
	now := a.await("stuck")
	if now.State != wire.Working || now.Stuck.Reason != reason || !strings.Contains(now.Stuck.Evidence, evidence) || !slices.Contains(now.Signals, "hooks") {
		a.T.Fatalf("it is %s with the signals %q, and stuck as %+v", now.State, now.Signals, now.Stuck)
	}
	a.T.Logf("at request %d: %s", len(a.model.Requests()), now.Stuck.Evidence)
	a.Must("interrupt", a.pane)
	if now = a.await("idle"); now.Stuck != nil {
		a.T.Errorf("the alert outlived the turn: %+v", now.Stuck)
	}
}

func launchClaudeOnShop(t *testing.T) *agent {
	a := configure(start(t), claude)
	a.writeShop()
	a.launch(a.trusting...)
	return a
}

func TestClaudeCodesErrorLoopIsCaught(t *testing.T) {
	a := launchClaudeOnShop(t)
	a.expectLoop("error_loop", "./check.sh", a.running("./check.sh"))
}

// The screen folds reads and searches into a count, so only hooks can tell of this one.
func TestClaudeCodesLoopOfTwoCallsIsCaught(t *testing.T) {
	a := launchClaudeOnShop(t)
	read := func(string) *mockmodel.Call { return call("Read", `{"file_path":%s}`, a.Path(project+"/cart.txt")) }
	a.expectLoop("tool_loop", "grep -n Tax", read, a.running("grep -n Tax cart.txt"))
}

func TestClaudeCodesRunOfRealFixesRaisesNothing(t *testing.T) {
	a := launchClaudeOnShop(t)
	cart := a.Path(project + "/cart.txt")
	calls := []func(string) *mockmodel.Call{func(string) *mockmodel.Call { return call("Read", `{"file_path":%s}`, cart) }}
	for _, part := range parts {
		calls = append(calls, a.running("./check.sh"), func(string) *mockmodel.Call {
			return call("Edit", `{"file_path":%s,"old_string":%s,"new_string":%s}`, cart, part+" bug", part+" fine")
		})
	}
	a.model.Script(append(reworded(append(calls, a.running("./check.sh"))...), mockmodel.Step{Text: "All fixed."})...)
	a.send("Fix the cart", "--wait=done") // which fails on an alert
	if !a.toldOf("FAIL: TestDeposit") || !a.toldOf("ok cart") || !slices.Contains(a.Agent(a.pane).Signals, "hooks") {
		t.Error("the tests did not go from failing to passing under hooks")
	}
}
