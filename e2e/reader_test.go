package e2e

import (
	"strings"
	"testing"
)

func TestAPlanIsReadWholeApprovedAndReportedInTheConsole(t *testing.T) {
	r := withScribes(start(t))
	r.Configure("[models.'m-1.5']\ninput = 1000\noutput = 1000\ncontext_window = 1200")
	r.Shell("first", "cat") // it has the focus, so the other is not looked at
	r.Must("new", "api", "--", "claude")
	r.Must("send", "api", "plan the tax")
	r.Wait("api", "--for", "waiting")
	term := r.Console(100, 24)
	term.Expect("   plan the tax")

	term.Type(prefix + "i" + "o")
	awaitItem(term, "READER", " 1. Take step 1 with care", "more rows: Space")
	term.Type("1")
	term.Expect("Not all seen")
	term.Type("   ")
	awaitItem(term, "40. Take step 40 with care", "1  Yes, manually")
	term.Type("1")
	expectLog(r, "api", logged("prompt", "plan the tax"), logged("chose", "Yes, manually approve edits"))

	term.Expect("▸ ✓ Write", "Shall I ship (https://a.example) it?")
	term.Type("?rate =\r")
	term.Expect("+rate = 20", "as you wish")
	term.Type("q")
	term.Expect("◆ api asks", "› plan the tax", "$1.05", "edited 1 file: tax.toml", "The tax is in.")
	expectText(t, r.Must("inbox"), "api: done, and asks", "› plan the tax", "$1.05", "tax.toml", "The tax is in.")
	term.ExpectStatus("api: Shall I")

	term.Type(prefix + "z")
	term.Expect("! ctx 83%")
	term.ExpectStatus("$1.05 today")
	if strings.Contains(string(term.Output()), ";https://a.example") {
		t.Error("the agent's link reached the terminal as one")
	}

	term.Type(prefix + "1")
	term.Type("some words\r")
	r.Wait("first", "--match", "some words")
	term.Type(prefix + "o")
	term.Expect("No transcript", "some words")
}
