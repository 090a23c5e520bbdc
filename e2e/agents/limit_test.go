package agents

import (
	"testing"

	"tiller/e2e/internal/mockmodel"
)

func TestARateLimitIsAnAlertUntilATurnGoesWell(t *testing.T) {
	forEachOf(t, []*kind{pi, qwen, copilot}, func(_ *testing.T, a *agent) {
		a.launch(a.asking...)
		a.model.Script(mockmodel.Step{Limited: true})
		a.send("Go on")
		a.Must("wait", a.pane, "--for", "stuck", "--timeout", "85s") // Copilot CLI tries again for a minute, and says nothing
		a.until("a rate limit", func() bool { s := a.Agent(a.pane).Stuck; return s != nil && s.Class != nil && *s.Class == "rate_limit" })
		a.Must("interrupt", a.pane)
		a.model.Script()
		a.send("Try again")
		a.expectSubmitted("Try again")
		a.until("the alert to end", func() bool { return a.Agent(a.pane).Stuck == nil })
	})
}
