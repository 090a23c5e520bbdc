package rig

import (
	"strings"
	"time"
)

// Select moves the inbox's selection to an agent, from the top.
func (term *Terminal) Select(name string) {
	term.rig.T.Helper()
	term.rig.Until(name+" to be selected in the inbox", func() (string, bool) {
		at, selected := -1, -1
		for y, row := range term.Rows() {
			if words := strings.Fields(row); len(words) > 1 && words[1] == name && at < 0 {
				at = y
			}
			if strings.HasPrefix(row, "▸") {
				selected = y
			}
		}
		if at >= 0 && selected >= 0 && at != selected {
			term.Type(strings.Repeat("k", len(term.Rows())) + strings.Repeat("j", at-1))
		}
		return term.Text(), at >= 0 && at == selected
	})
}

// LandingStory lands the work of three agents by keys alone. All have finished. The first passes, the second will conflict with it in
// cart.txt, and the third fails its check with "bad line", for its lines "bad one" and "bad two". Each puts that right when it is told.
func (r *Rig) LandingStory(cols, rows int, first, second, third string) *Terminal {
	r.T.Helper()
	r.Must("new", "bystander", "--", "cat") // a finished agent that the console opened on would count as seen, and leave the inbox
	term := r.Console(cols, rows, "attach", "bystander")
	land := func(name string) {
		term.Type("L")
		term.Expect("Land "+name+"?", "main moves only if")
		term.Type("y")
		term.Expect("landed " + name + " on main")
	}
	ready := func(name string) {
		r.Until(name+" to be ready to land", func() (string, bool) {
			a := r.Agent(name)
			return a.Review.Summary() + "\n" + term.Text(), a.State == "done" && a.Review.Summary() == "passes, merges cleanly"
		})
		term.Select(name)
		term.Expect("L land")
	}
	term.Type(Prefix + "i")
	term.Expect("INBOX", "check fails")
	ready(first)
	land(first)

	term.Expect("conflicts with main in cart.txt")
	term.Select(second)
	term.Expect("H hand back")
	time.Sleep(500 * time.Millisecond) // the pause is the input: the inbox takes no such key for an item that has not been read
	term.Type("H")
	term.Expect("handed back → " + second)
	ready(second)
	land(second)

	term.Select(third)
	term.Type("O")
	term.Expect("failed with status 1", "bad line")
	term.Type("q" + "g")
	term.Expect("REVIEW", "bad one")
	term.Type("/bad one\r" + "cMake this one good.\r" + "/bad two\r" + "cAnd this one.\r")
	term.Expect("[not sent] notes.txt:1", "[not sent] notes.txt:3")
	term.Type("S")
	term.Expect("[delivered] notes.txt:1", "[delivered] notes.txt:3", "it has worked since")
	r.Wait(third, "--for", "done")
	term.Expect("passes, merges cleanly")
	term.Type("\t")
	term.Expect("against what you last read", "- bad one", "+ good one")
	land(third)
	term.Expect("Nobody needs you")
	return term
}

// The story's check, what each agent does first, and what the second and the third do when they are told.
const (
	StoryCheck   = "if grep -qs bad notes.txt; then echo bad line; exit 1; fi"
	StoryFirst   = "echo first >cart.txt"
	StorySecond  = "echo second >cart.txt"
	StoryThird   = `printf 'bad one\nfine\nbad two\n' >notes.txt`
	StoryResolve = "git commit -qam second; git merge -q main; echo both >cart.txt; git commit -qam merge"
	StoryFix     = `printf 'good one\nfine\ngood two\n' >notes.txt`
)
