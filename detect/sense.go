package detect

import (
	"cmp"
	"slices"
	"strings"

	"tiller/detect/internal/history"
	"tiller/detect/internal/line"
)

// maxSenses is how many repeated lines have their sense remembered: all of a long cycle.
const maxSenses = 512

// sense is what the words of a repeated line say. It names a loop and sets how
// much patience it gets; the loop itself is found without it.
type sense struct {
	failed bool
	polls  bool
	class  Class
}

func (d *Detector) sense(e history.Entry) sense {
	s, ok := d.senses.Get(e.Key)
	if !ok {
		// The subject is left out, since `grep error` has not failed.
		outcome := e.Text
		if e.Subject != "" {
			outcome = strings.Replace(outcome, e.Subject, "", 1)
		}
		s.failed = e.Failed || d.profile.failed(outcome)
		s.polls = d.profile.matches(rulePoll, cmp.Or(e.Subject, e.Text))
		s.class = d.profile.classify(outcome)
		if s.class == "" && e.Subject != "" {
			s.class = d.profile.classify(e.Subject + " failed")
		}
		d.senses.Put(e.Key, s)
	}
	return s
}

// toldByTool is false for a model's own words, which may speak of any error.
func (d *Detector) toldByTool(r history.Repeat) bool {
	return (r.Count > 1 || r.Kind == history.Summary) && (!r.Prose || !d.screen.showsWork)
}

// guessCalls stands in for rules, in an agent that draws its calls in a way that
// none knows. It returns the first repeated line that reads as a command, or else as a failure.
func (d *Detector) guessCalls(run history.Run) []history.Repeat {
	run.Repeats = slices.DeleteFunc(slices.Clone(run.Repeats), func(r history.Repeat) bool { return r.Kind != history.Output || !d.toldByTool(r) })
	if len(run.Repeats) == 0 {
		return nil
	}
	rounds := run.Typical().Moments
	i := slices.IndexFunc(run.Repeats, func(r history.Repeat) bool {
		return r.Moments <= rounds+1 && commandLike().MatchString(line.Parse(r.Text).Body)
	})
	if i < 0 {
		i = slices.IndexFunc(run.Repeats, func(r history.Repeat) bool { return r.Moments <= rounds+1 && d.sense(r.Entry).failed })
	}
	if i < 0 {
		return nil
	}
	call := run.Repeats[i]
	call.Subject = line.Parse(call.Text).Body
	return []history.Repeat{call}
}

// commandLike wants an option or a path, so that "searched 3 files" is not taken for one call.
var commandLike = lazyRegexp(`^[a-z./][\w./-]*:? (?:.* )?(?:--?[a-z]|\S*[\w.][./_]\w)`)

// failureIn returns the repeated line that best tells of a failure, or nil.
func (d *Detector) failureIn(run history.Run) *history.Repeat {
	var found *history.Repeat
	for i, r := range run.Repeats {
		better := found == nil || found.Subject == "" && (r.Subject != "" || len(r.Text) > len(found.Text))
		if better && d.toldByTool(r) && d.sense(r.Entry).failed {
			found = &run.Repeats[i]
		}
	}
	return found
}

// classOf returns the most telling class among the lines of a failing run.
func (d *Detector) classOf(run history.Run) Class {
	best := ClassOther
	for _, r := range run.Repeats {
		if class := d.sense(r.Entry).class; class != "" && d.toldByTool(r) && slices.Index(classes, class) < slices.Index(classes, best) {
			best = class
		}
	}
	return best
}

func (d *Detector) polls(repeats []history.Repeat) bool {
	return slices.ContainsFunc(repeats, func(r history.Repeat) bool { return r.Count > 1 && d.sense(r.Entry).polls })
}
