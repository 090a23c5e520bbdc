package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/term"

	"tiller/cli/internal/jsonline"
	"tiller/config/plain"
)

func printJSON[T any](value T) error { return jsonline.Write(os.Stdout, value) }

// show prints a result as JSON if that was asked for, and otherwise the given lines.
func show[T any](a *app, value T, lines ...string) error {
	if a.json {
		return printJSON(value)
	}
	return printLines(lines)
}

func printLines(lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	_, err := fmt.Println(strings.Join(lines, "\n"))
	return err
}

// columns lines up cells, which may be styled or hold wide characters.
func columns(rows [][]string) (lines []string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], lipgloss.Width(cell))
		}
	}
	for _, row := range rows {
		var b strings.Builder
		for i, cell := range row {
			b.WriteString(cell + strings.Repeat(" ", widths[i]-lipgloss.Width(cell)+2))
		}
		lines = append(lines, strings.TrimRight(b.String(), " "))
	}
	return lines
}

// showStyled is show for lines with colours, which it drops if they go to a pipe or NO_COLOR is set.
func showStyled[T any](a *app, value T, lines []string) error {
	if a.json || len(lines) == 0 {
		return show(a, value)
	}
	_, err := lipgloss.Println(strings.Join(lines, "\n"))
	return err
}

// printText gives a pipe the exact bytes, and a terminal no control characters.
func printText(text string) error {
	if text != "" && term.IsTerminal(os.Stdout.Fd()) {
		return printLines(cleanLines(strings.Split(strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\t", "    "), "\n")))
	}
	_, err := os.Stdout.WriteString(text)
	return err
}

func cleanLines(lines []string) []string {
	for i, line := range lines {
		lines[i] = plain.Line(line)
	}
	return lines
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// partly returns the error of a verb that has printed its results, which in JSON tell of the failures too.
func (a *app) partly(printErr, failures error) error {
	if a.json && failures != nil {
		return errors.Join(errReported, failures)
	}
	return errors.Join(printErr, failures)
}
