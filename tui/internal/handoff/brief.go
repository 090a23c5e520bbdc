package handoff

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tiller/config/plain"
	"tiller/session/wire"
)

const (
	// A longer patch crowds out the rest, and the other agent can read it for itself.
	maxPatchLines, maxPatchBytes = 150, 12 << 10
	maxFiles                     = 50
	maxOutputLines               = 20 // of a check that fails
	// maxQuoteLines is far more than any answer has, and within what the composer holds.
	maxQuoteLines = 4000
)

// work is what is known of an agent's. Any part but the agent may be empty.
type work struct {
	agent  wire.Agent
	turns  []wire.Turn
	answer wire.LastAnswer
	diff   wire.Diff
	review wire.ReviewReport
}

func (w work) author() string {
	if w.agent.Profile == "" || w.agent.Profile == "generic" {
		return w.agent.Name
	}
	return w.agent.Name + " (" + w.agent.Profile + ")"
}

func (w work) hasAnswer() bool { return strings.TrimSpace(w.answer.Text) != "" }

// quoted is the answer, after words of ours: whatever it begins with is then no command.
func (w work) quoted() string {
	return plain.Text("This is the last answer of another agent, " + w.author() + ":\n\n" + w.answerText())
}

func (w work) answerText() string {
	if w.answer.Partial {
		return "(Its start is missing.)\n" + bounded(w.answer.Text)
	}
	return bounded(w.answer.Text)
}

func bounded(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if over := len(lines) - maxQuoteLines; over > 0 {
		lines = append(lines[:maxQuoteLines], fmt.Sprintf("(%d more lines are left out.)", over))
	}
	return strings.Join(lines, "\n")
}

// summary tells all that a newcomer needs to review the work, or to go on with it.
func (w work) summary() string {
	parts := []string{"This is the work of another agent, " + w.author() + "."}
	add := func(heading, body string) {
		if body != "" {
			parts = append(parts, heading+"\n"+body)
		}
	}
	switch n := len(w.turns); {
	case n > 0:
		add("Its task:", bounded(w.turns[0].Prompt))
		if n > 1 {
			add("Its latest prompt:", bounded(w.turns[n-1].Prompt))
		}
	case w.agent.Task != nil:
		add("Its task:", *w.agent.Task)
	}
	parts = append(parts, w.place())
	add("Changed files:", w.files())
	add("Its check:", w.check())
	if w.hasAnswer() {
		add("Its last answer:", w.answerText())
	}
	if len(w.diff.Files) > 0 {
		parts = append(parts, w.patch())
	}
	return plain.Text(strings.Join(parts, "\n\n"))
}

func (w work) place() string {
	place := "Checkout: " + plain.Line(w.agent.Dir())
	if w.agent.Host != nil {
		place += " on the host " + *w.agent.Host
	}
	if w.agent.Branch != nil {
		place += "\nBranch: " + *w.agent.Branch
	}
	if w.diff.Base != "" && w.diff.Base != "HEAD" {
		place += "\nBase: " + w.diff.Base
	}
	return place
}

func (w work) files() string {
	if w.diff.Root != "" && len(w.diff.Files) == 0 {
		return "none"
	}
	var lines []string
	for _, f := range w.diff.Files[:min(len(w.diff.Files), maxFiles)] {
		lines = append(lines, fmt.Sprintf("- %s +%d -%d", plain.Line(f.Path), f.Added, f.Removed))
	}
	if over := len(w.diff.Files) - maxFiles; over > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", over))
	}
	return strings.Join(lines, "\n")
}

func (w work) check() string {
	command, result := "`"+w.review.Command+"`", w.review.Result
	switch {
	case w.review.Command == "":
		return ""
	case result == nil || result.Stale || result.State == wire.CheckRunning:
		return command + " has no result for these files yet."
	case result.State == wire.CheckPassed:
		return command + " passes."
	}
	lines := strings.Split(strings.TrimSpace(result.Output), "\n")
	return command + " fails. Its output ends:\n" + fenced("", strings.Join(lines[max(0, len(lines)-maxOutputLines):], "\n"))
}

func (w work) patch() string {
	patch := strings.TrimRight(string(w.diff.Patch), "\n")
	if !w.diff.Truncated && len(patch) <= maxPatchBytes && strings.Count(patch, "\n") < maxPatchLines {
		return "The patch:\n" + fenced("diff", patch)
	}
	git := "git -C " + word(w.diff.Root)
	return fmt.Sprintf("The patch is too long to quote. `%s diff --merge-base %s` shows it, and `%[1]s status` lists the files that are new.", git, word(w.diff.Base))
}

// word quotes text for a shell, if it needs that.
func word(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil { // it has a NUL, as no path or branch does
		return "."
	}
	return quoted
}

// fenced makes a block of code that nothing in it can end.
func fenced(language, body string) string {
	fence := "```"
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return fence + language + "\n" + body + "\n" + fence
}
