package tui

import (
	"time"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/diff"
	"tiller/tui/internal/runs"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// This file words diffs and runs for the command line as the console does.

var autoTheme = theme.New(config.ThemeAuto)

// Patch returns the styled lines of a diff.
func Patch(d wire.Diff) (lines []string) {
	for _, l := range diff.Lines(d.Patch) {
		lines = append(lines, l.Render(autoTheme))
	}
	return lines
}

// DiffWarnings words what should be known before reading a diff.
func DiffWarnings(d wire.Diff) []string { return diff.Warnings(d) }

// RunHeading returns a styled line that sums up a run.
func RunHeading(r wire.Run, now time.Time) string { return runs.Heading(r, autoTheme, now) }

// StepLine returns a styled line about a step of a run.
func StepLine(r wire.Run, s wire.Step, now time.Time) string {
	line := "  " + runs.Row(r, s, autoTheme, now)
	if detail := runs.Detail(s); detail != "" {
		line += "  " + detail
	}
	return line
}

// RunLines returns the heading and the steps, at most room of them around those under way.
func RunLines(r wire.Run, room int, now time.Time) []string {
	lines := []string{RunHeading(r, now)}
	if r.Detail != nil && r.Count(wire.ProgressFailed) == 0 {
		lines = append(lines, "  "+text.Clean(*r.Detail))
	}
	for _, s := range runs.Window(r.Steps, room) {
		lines = append(lines, StepLine(r, s, now))
	}
	return lines
}

// ShortPath writes the home directory as ~.
func ShortPath(path string) string { return text.Clean(text.Path(path)) }
