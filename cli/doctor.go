package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"tiller/cli/internal/doctor"
	"tiller/config"
	"tiller/config/plain"
)

// area is a heading of the report, with its checks.
type area struct {
	Name   string         `json:"name"`
	Checks []doctor.Check `json:"checks"`
}

func (a *app) doctorVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the terminal, folders, settings, server and agents",
		Long: `Check the terminal, tiller's folders, the settings, the server, git, and the agents
with their hooks, and say how to fix what is wrong. It tries each of [[hosts]].
On this machine it starts no server and changes nothing. It exits with 1 only if something cannot work.`,
		Example: "  tiller doctor\n  tiller doctor --json > report.json",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			areas, err := a.examine(cmd.Context())
			if err != nil {
				return err
			}
			return a.showFindings(areas)
		},
	}
}

func (a *app) examine(ctx context.Context) ([]area, error) {
	settings, settingsChecks := doctor.Settings()
	// Bad settings are a finding, so the rest goes on with the id that is not from them.
	w, err := config.SelectWorkspace(a.workspaceID)
	if err != nil && settingsChecks[0].Status == doctor.Failure {
		w, err = config.SelectWorkspace(cmp.Or(a.workspaceID, os.Getenv(config.EnvWorkspace), os.Getenv(config.EnvRelayWorkspace), config.DefaultWorkspace))
	}
	if err != nil {
		return nil, asUsage(err)
	}
	servers := append([]doctor.Check{doctor.Server(ctx, w, version)}, doctor.Hosts(ctx, w, settings.Hosts, version)...)
	return []area{
		{"terminal", doctor.Terminal(ctx)},
		{"paths", doctor.Paths(w, settings.Recording)},
		{"settings", settingsChecks},
		{"programs", doctor.Programs(ctx)},
		{"servers", servers},
	}, nil
}

func (a *app) showFindings(areas []area) error {
	var lines []string
	counts := map[doctor.Status]int{}
	for _, area := range areas {
		lines = append(lines, lipgloss.NewStyle().Bold(true).Render(area.Name))
		for _, check := range area.Checks {
			counts[check.Status]++
			lines = append(lines, findingLines(check)...)
		}
	}
	failures := counts[doctor.Failure]
	summary := count(failures, "failure") + ", " + count(counts[doctor.Warning], "warning")
	err := showStyled(a, struct {
		OK      bool   `json:"ok"`
		Version string `json:"version"`
		Areas   []area `json:"areas"`
	}{failures == 0, version, areas}, append(lines, "", "tiller "+version+": "+summary))
	if err == nil && failures > 0 {
		return errReported
	}
	return err
}

// statusColors are readable on light and dark terminals alike.
var statusColors = map[doctor.Status]string{doctor.OK: "35", doctor.Note: "244", doctor.Warning: "166", doctor.Failure: "197"}

func findingLines(check doctor.Check) (lines []string) {
	const minWrap = 30 // columns; narrower text reads better left to the terminal
	status := lipgloss.NewStyle().Foreground(lipgloss.Color(statusColors[check.Status])).Render(fmt.Sprintf("%-4s", check.Status))
	lead := fmt.Sprintf("  %s  %-10s  ", status, plain.Line(check.Name))
	indent, text := lipgloss.Width(lead), check.Detail
	if check.Fix != nil {
		text += "\nfix: " + *check.Fix
	}
	text = strings.Join(cleanLines(strings.Split(text, "\n")), "\n")
	if cols, _, err := term.GetSize(os.Stdout.Fd()); err == nil && cols-indent >= minWrap {
		text = wrapWords(text, cols-indent)
	}
	for line := range strings.SplitSeq(text, "\n") {
		lines, lead = append(lines, lead+line), strings.Repeat(" ", indent)
	}
	return lines
}

// wrapWords breaks only at spaces, so that a path can be copied whole.
func wrapWords(text string, width int) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		for i, word := range strings.Split(line, " ") {
			if last := len(lines) - 1; i > 0 && lipgloss.Width(lines[last]+" "+word) <= width {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
	}
	return strings.Join(lines, "\n")
}
