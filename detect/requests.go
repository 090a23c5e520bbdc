package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxRequests is more permissions than an agent and its subagents wait for at once.
const maxRequests = 32

// requests are the permissions that steps have asked for, and that may still be
// open. They make whole a dialog that is larger than its pane.
//
// An agent may ask for several and show one, so a request is believed only if
// it is the only one that fits what the screen shows.
type requests struct {
	open  []Step
	shown string // the subject of the one that the dialog on the screen was found to be
}

func (r *requests) follow(s Step) {
	switch {
	case s.Event == StepPermission && (s.Subject != "" || s.Tool != ""):
		same := func(old Step) bool { return old.Subject == s.Subject && old.Tool == s.Tool && old.Excerpt == s.Excerpt }
		r.open = append(slices.DeleteFunc(r.open, same), s)
		r.open = r.open[max(0, len(r.open)-maxRequests):]
	case s.Event == StepToolEnd:
		r.end(s.Subject)
	case s.Event == StepPrompt, s.Event == StepSession:
		*r = requests{}
	}
}

func (r *requests) end(subject string) {
	r.open = slices.DeleteFunc(r.open, func(s Step) bool { return s.Subject == subject })
}

// followDialog brings the dialog up to date with the screen.
func (d *Detector) followDialog() {
	closed := d.dialogs.update(&d.clock, &d.screen, d.wholeDialog(), d.inputAt, d.vouched())
	if !closed {
		return
	}
	d.signals.dropWaiting()
	if !d.screen.page.Resized {
		d.requests.end(d.requests.shown)
		d.requests.shown = ""
	}
}

// wholeDialog returns the screen's dialog, with what its request adds to it.
func (d *Detector) wholeDialog() *sighting {
	s := d.screen.dialog
	if s == nil || !s.asksLeave() {
		return s
	}
	request, found := d.requestOf(s)
	if !found {
		return s
	}
	d.requests.shown = request.Subject
	whole := *s
	whole.Excerpt = cmp.Or(request.Excerpt, s.Excerpt)
	if s.Truncated && request.Subject != "" || s.Subject == "" && request.Shell {
		whole.Kind, whole.Subject, whole.File = KindPermission, request.Subject, !request.Shell
		whole.FromHook = true
		// Another tool's subject is only one of its arguments.
		whole.Truncated = !request.Shell && !request.Edit || utf8.RuneCountInString(request.Subject) > maxSubject
	}
	return &whole
}

func (d *Detector) requestOf(s *sighting) (request Step, found bool) {
	parts := d.shownParts(s)
	fitting := slices.DeleteFunc(slices.Clone(d.requests.open), func(r Step) bool { return !r.fits(s, parts) })
	if len(fitting) != 1 {
		return Step{}, false
	}
	// With nothing to compare, an old request must not speak for a dialog that had no hook.
	claim := d.signals.claims[fitting[0].Source]
	current := claim.State == Waiting && claim.Subject == fitting[0].Subject || d.requests.shown == fitting[0].Subject
	return fitting[0], len(parts) > 0 || current
}

// shownParts returns the pieces of a dialog's subject that are on the screen, without white space.
func (d *Detector) shownParts(s *sighting) []string {
	var b strings.Builder
	for text := range strings.SplitSeq(s.Subject, "\n") {
		if d.profile.matches(ruleFold, text) || d.profile.matches(ruleGap, text) {
			text = "…"
		}
		b.WriteString(squeeze(text))
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return r == '…' })
}

// fits reports whether a request could be the one that a dialog is about.
func (s Step) fits(dialog *sighting, parts []string) bool {
	if dialog.File && s.Shell {
		return false
	}
	if dialog.File && !strings.Contains(dialog.Subject, "…") {
		// One path may be relative and the other not.
		return slices.ContainsFunc(strings.Split(s.Subject, "\n"), func(file string) bool { return path.Base(file) == path.Base(dialog.Subject) })
	}
	whole := squeeze(s.Subject)
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(whole, part) })
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }
