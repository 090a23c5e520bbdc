// Package text turns untrusted text and screen rows into strings that are
// safe to draw and exactly as wide as they claim.
package text

import (
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/config/plain"
)

// Clean makes text inert: one line, with no control or direction characters.
func Clean(s string) string {
	if printable(s) == len(s) {
		return s
	}
	return plain.Line(s)
}

// printable returns how many bytes at the start of s are printable ASCII.
func printable(s string) (n int) {
	for n < len(s) && s[n] >= ' ' && s[n] <= '~' {
		n++
	}
	return n
}

// Label is Clean text that has the same width on every terminal.
func Label(s string) string { return Even(Clean(s)) }

func isPlain(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// Even replaces each cluster on whose width terminals disagree, such as a
// joined emoji, with its first character, padded to the cluster's width.
func Even(s string) string {
	if isPlain(s) {
		return s
	}
	var b strings.Builder
	for s != "" {
		cluster, width := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
		s = s[len(cluster):]
		b.WriteString(even(cluster, width))
	}
	return b.String()
}

func even(cluster string, width int) string {
	if cluster[0] < utf8.RuneSelf && len(cluster) == 1 || ansi.StringWidthWc(cluster) == width {
		return cluster
	}
	_, size := utf8.DecodeRuneInString(cluster)
	base := cluster[:size]
	baseWidth := ansi.StringWidth(base)
	if baseWidth > width || baseWidth != ansi.StringWidthWc(base) {
		return strings.Repeat("?", width)
	}
	return base + Spaces(width-baseWidth)
}

// Spaces returns n blanks, or none if n is negative.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// Width returns the columns that styled text takes.
func Width(s string) int { return ansi.StringWidth(s) }

// Cut shortens styled text to at most width columns, marking the cut.
func Cut(s string, width int) string {
	if width <= 0 {
		return ""
	}
	return ansi.Truncate(s, width, "…")
}

// Fit cuts or pads styled text to exactly width columns.
func Fit(s string, width int) string {
	s = Cut(s, width)
	return s + Spaces(width-Width(s))
}

// FitAll makes each row exactly width columns, in place.
func FitAll(rows []string, width int) []string {
	for i, row := range rows {
		rows[i] = Fit(row, width)
	}
	return rows
}

// Splice draws top over base, starting at column x.
func Splice(base, top string, x, width int) string {
	const closeAll = ansi.ResetStyle + "\x1b]8;;\a"
	end := x + Width(top)
	left := ansi.Truncate(base, x, "")
	right := ansi.TruncateLeft(base, end, "")
	if Width(right) > width-end { // the edge falls inside a wide character
		right = " " + ansi.TruncateLeft(base, end+1, "")
	}
	return left + closeAll + Spaces(x-Width(left)) + top + right
}

// Age writes a duration in its one largest unit.
func Age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return strconv.Itoa(int(max(d, 0)/time.Second)) + "s"
	case d < time.Hour:
		return strconv.Itoa(int(d/time.Minute)) + "m"
	case d < 2*day:
		return strconv.Itoa(int(d/time.Hour)) + "h"
	}
	return strconv.Itoa(int(d/day)) + "d"
}

// Place is Path for an agent's directory. Of a worktree's long path, only the end tells it from the others.
func Place(dir string) string {
	if rest, ok := strings.CutPrefix(dir, config.WorktreesDir()+"/"); ok {
		if _, tree, ok := strings.Cut(rest, "/"); ok {
			return "…/" + tree
		}
	}
	return Path(dir)
}

// Path writes a path with ~ for the home directory.
func Path(path string) string {
	if home, err := os.UserHomeDir(); err == nil && home != "/" {
		if rest, ok := strings.CutPrefix(path, home); ok && (rest == "" || rest[0] == '/') {
			return "~" + rest
		}
	}
	return path
}
