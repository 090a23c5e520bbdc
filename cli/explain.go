package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/config/plain"
	"tiller/detect"
	"tiller/ptyio/cast"
	"tiller/session/fleet"
	"tiller/session/tuning"
	"tiller/session/watch"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) explainVerb() *cobra.Command {
	var file, profile string
	cmd := &cobra.Command{
		Use:   "explain {NAME | --cast FILE}",
		Short: "Say why an agent is in its state, or judge a recording",
		Long: `Say why an agent is in its state. With --cast, run the same detector over an
asciicast v2 recording at full speed, and print a line for each change.`,
		Example:           "  tiller explain tests\n  tiller explain --cast session.cast --profile claude --json",
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case (file == "") == (len(args) == 0):
				return usagef("give either an agent's name or --cast FILE")
			case file != "":
				return a.explainCast(file, strings.ToLower(profile))
			case profile != "":
				return usagef("--profile goes with --cast; a live agent's is pinned by `tiller new --profile`")
			}
			return a.withAgent(cmd.Context(), args[0], func(c *fleet.Fleet, agent wire.Target) error {
				e, err := fleet.Do(cmd.Context(), c, wire.ReqExplain, agent)
				if err != nil {
					return err
				}
				var rows [][]string
				for _, fact := range tui.Facts(e, time.Now()) {
					rows = append(rows, []string{fact.Label, fact.Text})
				}
				return show(a, e, columns(rows)...)
			})
		},
	}
	cmd.Flags().StringVar(&file, "cast", "", "a recording's `FILE`, plain or gzipped")
	cmd.Flags().StringVar(&profile, "profile", "", "judge the recording by this `PROFILE`; an unknown one means generic")
	return cmd
}

// change is a verdict on a recording, whose times are seconds from its start.
type change struct {
	T      float64      `json:"t"`
	State  detect.State `json:"state"`
	Stuck  *castStuck   `json:"stuck"`
	Dialog *wire.Dialog `json:"dialog"`
	Why    string       `json:"why"`
}

type castStuck struct {
	Reason     detect.Reason `json:"reason"`
	Class      *detect.Class `json:"class"`
	Since      float64       `json:"since"`
	DetectedAt float64       `json:"detected_at"`
	Evidence   string        `json:"evidence"`
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func (a *app) explainCast(path, profile string) error {
	settings, settingsErr := config.Load()
	rules, rulesErr := tuning.LoadRules()
	if err := errors.Join(settingsErr, rulesErr); err != nil {
		return asUsage(err)
	}
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%w; give the path of an asciicast v2 file", err)
	}
	defer f.Close()

	var printErr error
	recording, err := cast.NewReader(f)
	if err == nil {
		options := detect.Options{Rules: rules, Profile: profile, Thresholds: tuning.Thresholds(settings)}
		err = watch.Replay(recording, options, func(t time.Duration, v detect.Verdict) {
			printErr = cmp.Or(printErr, a.showChange(t, v))
		})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return printErr
}

func (a *app) showChange(t time.Duration, v detect.Verdict) error {
	c := change{T: seconds(t), State: v.State, Dialog: watch.DialogOf(v.Dialog), Why: v.Why}
	text := v.Why
	if s := v.Stuck; s != nil {
		c.Stuck = &castStuck{Reason: s.Reason, Since: seconds(s.Since), DetectedAt: seconds(s.DetectedAt), Evidence: s.Evidence}
		text = fmt.Sprintf("stuck, %s: %s", s.Reason, s.Evidence)
		if s.Class != "" {
			c.Stuck.Class = &s.Class
		}
	}
	return show(a, c, fmt.Sprintf("%7.1fs  %-8s  %s", c.T, v.State, plain.Line(text)))
}
