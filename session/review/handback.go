package review

import (
	"context"
	"fmt"
	"strings"

	"tiller/config/plain"
	"tiller/session"
	"tiller/session/audit"
	"tiller/session/wire"
)

// Of a failed check's output, an agent gets so much. It can run the check itself for more.
const handedLines, handedBytes = 60, 6 << 10

// HandBack prompts an agent with what keeps its work from landing.
func (s *Service) HandBack(ctx context.Context, a *session.Agent, by audit.Actor, until wire.Until) (wire.Prompt, error) {
	t, err := s.trackerOf(a)
	if err != nil {
		return wire.Prompt{}, err
	}
	t.lookNow(ctx)
	text := wordProblems(t.report(), t.record.get().refusedAt(t.view.get()))
	if text == "" {
		return wire.Prompt{}, wire.Errorf(wire.CodeRefused, "%s has no conflict and no failed check to hand back", t.name())
	}
	ticket, err := t.prompt(text, by, "", until)
	if err != nil {
		return wire.Prompt{}, err
	}
	return ticket.Await(ctx, until), nil
}

// wordProblems returns "" if there are none. Merged says that the result is that of a refused land.
func wordProblems(r wire.ReviewReport, merged bool) string {
	var parts []string
	merge := fmt.Sprintf("Commit your work, merge %s into your branch", r.Base)
	if len(r.Conflicts) > 0 {
		parts = append(parts, fmt.Sprintf("Your branch conflicts with %s in %s. %s, resolve the conflicts so that both changes still work, and commit the merge.",
			r.Base, plain.Line(strings.Join(r.Conflicts, ", ")), merge))
	}
	if result := r.Result; result != nil && !result.Stale && result.State == wire.CheckFailed {
		task := fmt.Sprintf("The check `%s` fails on your work. Fix the cause", result.Command)
		if merged {
			task = fmt.Sprintf("The check `%s` fails once your work is merged with %s. %s, and fix the cause", result.Command, r.Base, merge)
		}
		parts = append(parts, task+", without weakening the check or its tests. "+wordOutput(result.Output, handedLines, handedBytes))
	}
	if pr := r.PullRequest; pr != nil && pr.State == pullOpen && len(pr.Failing) > 0 {
		parts = append(parts, fmt.Sprintf("These checks fail on your pull request %s: %s. Find out why, and fix the cause.", pr.URL, strings.Join(pr.Failing, ", ")))
	}
	return strings.Join(parts, "\n\n")
}

func wordOutput(output string, lines, bytes int) string {
	if strings.TrimSpace(output) == "" {
		return "It printed nothing."
	}
	return "Its output ends:\n" + lastLines(output, lines, bytes)
}
