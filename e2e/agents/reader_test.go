package agents

import (
	"testing"
	"time"
)

func TestALongPlanIsReadWholeAndApprovedInTheReader(t *testing.T) {
	for _, k := range []*kind{claude, codex, gemini} {
		t.Run(k.name, func(t *testing.T) {
			a := configure(start(t), k)
			a.launch(a.asking...)
			a.proposePlan(40)
			a.await("waiting")
			term := a.Console(80, 24)
			term.Expect("reads the whole of it")
			term.Type("\x11o")
			term.Expect("READER", "# Plan", "1. Do the next thing", "2. Do the next thing")
			for _, next := range []string{"25. Do the next thing", "40. Do the next thing"} {
				term.Type(" ")
				term.Expect(next)
			}
			term.Type("  ")
			term.Expect("1  Yes")
			time.Sleep(400 * time.Millisecond) // the pause is the input: an operator reading
			term.Type("1")
			term.Expect(a.pane + ": answered")
			a.await("idle")
		})
	}
}
