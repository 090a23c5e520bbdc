package text

import (
	"regexp"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Highlight marks a search's matches in styled text. The pattern may be nil.
func Highlight(row string, pattern *regexp.Regexp) string {
	if pattern == nil {
		return row
	}
	bare := ansi.Strip(row)
	var ranges []lipgloss.Range
	for _, match := range pattern.FindAllStringIndex(bare, -1) {
		ranges = append(ranges, lipgloss.NewRange(Width(bare[:match[0]]), Width(bare[:match[1]]), lipgloss.NewStyle().Reverse(true)))
	}
	return lipgloss.StyleRanges(row, ranges...)
}
