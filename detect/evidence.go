package detect

import (
	"cmp"
	"fmt"
	"slices"

	"tiller/detect/internal/progress"
)

// explainSteps puts a loop of steps into words. What can be acted on comes first, since a status bar cuts the rest.
func (d *Detector) explainSteps(o *progress.Loop, subagent bool) Stuck {
	last := o.Last()
	s := Stuck{Reason: ErrorLoop, Since: o.Tries[0].At}
	tries, took, call := len(o.Tries), brief(o.Took()), quote(last.Title)
	switch {
	case o.Pattern == progress.BadEdits:
		s.Evidence = fmt.Sprintf("%d edits%s failed in %s", tries, toFiles(o.Files), took)
	case o.Pattern == progress.Repeat && !last.Errs:
		s.Reason, s.Evidence = ToolLoop, fmt.Sprintf("%s ran %d times in %s with nothing new", call, tries, took)
	case o.Pattern == progress.Repeat && last.Edit:
		s.Evidence = fmt.Sprintf("%s failed %d times in %s", call, tries, took)
	case o.Edits == 0 && isOneCall(o):
		s.Evidence = fmt.Sprintf("%s failed %d times in %s, no edits between", call, tries, took)
	case o.Edits == 0, o.Pattern == progress.Reworded:
		s.Evidence = fmt.Sprintf("%d calls failed the same way in %s, the last %s", tries, took, call)
	case o.Undone, o.Pattern == progress.Repeat:
		s.Evidence = fmt.Sprintf("%s failed %d times in %s, with the same edits%s made again", call, tries, took, toFiles(o.Files))
	case o.Edits == 1:
		s.Evidence = fmt.Sprintf("%s failed %d times in %s, before and after an edit%s", call, tries, took, toFiles(o.Files))
	case o.Pattern == progress.Relapse:
		s.Evidence = fmt.Sprintf("only earlier failures after %d edits%s in %s: %s", o.Edits, toFiles(o.Files), took, call)
	default:
		s.Evidence = fmt.Sprintf("the same failure after %d different edits%s in %s: %s", o.Edits, toFiles(o.Files), took, call)
	}
	if o.Other != "" {
		s.Evidence += ", in turn with " + quote(o.Other)
	}
	if last.Failure.Headline != "" {
		s.Evidence += ": " + quote(last.Failure.Headline)
	}
	if subagent {
		s.Evidence = "in a subagent, " + s.Evidence
	}
	if s.Reason == ErrorLoop {
		s.Class = cmp.Or(d.profile.classify(last.Text), d.profile.classify(last.Failure.Headline), d.profile.classify(last.Title+" failed"), ClassOther)
	}
	return s
}

func isOneCall(o *progress.Loop) bool {
	return !slices.ContainsFunc(o.Tries, func(s progress.Step) bool { return s.Call != o.Last().Call })
}

// toFiles names the files that were edited, if all are known.
func toFiles(files []string) string {
	switch {
	case len(files) == 0 || slices.Contains(files, ""):
		return ""
	case len(files) == 1:
		return " to " + files[0]
	case len(files) == 2:
		return " to " + files[0] + " and " + files[1]
	}
	return fmt.Sprintf(" to %d files", len(files))
}
