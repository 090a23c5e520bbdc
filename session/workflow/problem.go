package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxProblems is more than anyone reads; a file with more is probably not a workflow.
const maxProblems = 200

// Severity says what a problem means for a run.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // the workflow is not run
	Warning Severity = "warning" // it may not do what its author meant
	Note    Severity = "note"
)

// Problem is something to say about a line of a file.
type Problem struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

func (p Problem) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", p.File, p.Line, p.Severity, p.Message)
}

// Problems are in the order of their lines.
type Problems []Problem

// Count returns how many have a severity.
func (ps Problems) Count(severity Severity) (n int) {
	for _, p := range ps {
		if p.Severity == severity {
			n++
		}
	}
	return n
}

// Join returns both lists as one.
func (ps Problems) Join(others Problems) Problems {
	all := append(append(Problems{}, ps...), others...)
	slices.SortStableFunc(all, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return all
}

func (ps Problems) err() error {
	var errs []error
	for _, p := range ps {
		if p.Severity == Error {
			errs = append(errs, errors.New(p.String()))
		}
	}
	return errors.Join(errs...)
}

// source is a file, and the problems found in it so far.
type source struct {
	file     string
	lines    []string
	problems Problems
	counts   map[Severity]int
}

func (src *source) report(severity Severity, line int, format string, args ...any) {
	if src.counts == nil {
		src.counts = map[Severity]int{}
	}
	p := Problem{src.file, line, severity, fmt.Sprintf(format, args...)}
	if src.counts[severity] > maxProblems || slices.Contains(src.problems, p) { // aliases repeat a line
		return
	}
	if src.counts[severity]++; src.counts[severity] > maxProblems {
		p.Message = fmt.Sprintf("only the first %d of this severity are shown", maxProblems)
	}
	src.problems = append(src.problems, p)
}

func (src *source) errorf(line int, format string, args ...any) {
	src.report(Error, line, format, args...)
}

func (src *source) take() Problems {
	problems := src.problems.Join(nil)
	src.problems, src.counts = nil, nil
	return problems
}

// lineOf finds a part of a value that may span many lines. YAML folds and
// unescapes, so an offset in the value says little about the file.
func (src *source) lineOf(t text, part string) int {
	from := min(max(t.line-1, 0), len(src.lines))
	span := src.lines[from:min(len(src.lines), from+len(t.value)+1)]
	return t.line + max(0, slices.IndexFunc(span, func(line string) bool { return strings.Contains(line, part) }))
}
