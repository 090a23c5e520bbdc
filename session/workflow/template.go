package workflow

import (
	"regexp"
	"strings"
	"sync"

	"tiller/session/workflow/internal/shell"
)

const filterFirstLine = "first-line"

// templatePattern leaves other languages' braces alone, such as docker's {{.Id}}.
var templatePattern = lazyPattern(`\{\{ *(steps\.[^{}|\n]*?|[\pL_][\pL\pN_.-]*) *(?:\| *([^{}\n]*?) *)?\}\}`)

// template is one {{...}} of a text.
type template struct {
	written, name, filter string
}

// step returns the name in {{steps.NAME.output}}.
func (t template) step() (name string, ok bool) {
	rest, ok := strings.CutPrefix(t.name, "steps.")
	return strings.TrimSuffix(rest, ".output"), ok
}

// apply drops the line ends that close a value, as the shell's $(...) does.
func (t template) apply(value string) string {
	if t.filter == filterFirstLine {
		value, _, _ = strings.Cut(strings.TrimSpace(value), "\n")
	}
	return strings.TrimRight(value, "\r\n")
}

// fill replaces each template of a text, in one pass: a value is never searched for more.
func fill(text string, value func(template) string) string {
	var b strings.Builder
	done := 0
	for _, at := range templatePattern().FindAllStringSubmatchIndex(text, -1) {
		if at[0] > 0 && strings.HasPrefix(text[at[0]-1:], "${{ ") { // an expression of GitHub Actions
			continue
		}
		t := template{written: text[at[0]:at[1]], name: text[at[2]:at[3]]}
		if at[4] >= 0 {
			t.filter = text[at[4]:at[5]]
		}
		b.WriteString(text[done:at[0]] + value(t))
		done = at[1]
	}
	return b.String() + text[done:]
}

// slotted returns a text with a shell slot for each of its templates.
func slotted(text string) (_ string, templates []template) {
	text = fill(text, func(t template) string {
		templates = append(templates, t)
		return shell.Slot(len(templates) - 1)
	})
	return text, templates
}

func templatesOf(t text) []template {
	_, templates := slotted(t.value)
	return templates
}

// lazyPattern compiles on first use, or every `tiller hook` would pay for it.
func lazyPattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
