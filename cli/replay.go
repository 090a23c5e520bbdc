package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"tiller/cli/internal/export"
	"tiller/detect"
	"tiller/session/fleet"
	"tiller/session/tuning"
	"tiller/session/wire"
	"tiller/tui"
)

// withRecording is withAgent for an agent that may have been removed, of a workspace that may have stopped.
func (a *app) withRecording(ctx context.Context, name string, use func(*fleet.Fleet, wire.Timeline) error) error {
	return a.withFleet(starting, func(f *fleet.Fleet) error {
		timeline, err := fleet.Do(ctx, f, wire.ReqTimeline, wire.Target{Name: name})
		if err != nil {
			return err
		}
		return use(f, timeline)
	})
}

func (a *app) replayVerb() *cobra.Command {
	var at moment
	cmd := &cobra.Command{
		Use:   "replay NAME",
		Short: "Scrub through what an agent has shown",
		Long: `Scrub through an agent's recording, and jump between its changes of state and its
alerts. The agent may have been removed. Without a terminal, print the screen of
the moment that --at names.`,
		Example:           "  tiller replay api\n  tiller replay api --at 10m | less",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return a.withRecording(ctx, args[0], func(c *fleet.Fleet, timeline wire.Timeline) error {
				req := wire.Rewind{Target: wire.Target{ID: timeline.ID}, At: time.Time(at)}
				if req.At.IsZero() {
					req.At = timeline.End
				}
				if a.json || tui.CheckTerminal() != nil {
					then, err := fleet.Do(ctx, c, wire.ReqRewind, req)
					if err != nil {
						return err
					}
					return a.showScreen(then.Screen, false)
				}
				settings, err := consoleSettings()
				if err != nil {
					return err
				}
				one, err := c.Only(timeline.ID)
				if err != nil {
					return err
				}
				defer one.Close()
				_, err = tui.Run(ctx, one, tui.Options{Workspace: "replay", Settings: settings, ReadOnly: true, Replay: &req})
				return err
			})
		},
	}
	cmd.Flags().Var(&at, "at", "begin at this time, or this long ago (default: the end)")
	return cmd
}

func (a *app) exportVerb() *cobra.Command {
	var (
		path string
		bare bool
	)
	cmd := &cobra.Command{
		Use:   "export NAME [FILE]",
		Short: "Write an agent's recording as asciicast v2",
		Long: `Write an agent's recording as asciicast v2, to FILE or standard output. asciinema
plays it, and "tiller explain --cast" judges it again. It holds all that the agent
showed, and what its hooks said, so read it before you share it.`,
		Example:           "  tiller export api api.cast && asciinema play api.cast",
		Args:              takes(1, 2),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				path = args[1]
			}
			rules, err := tuning.LoadRules()
			if err != nil { // `tiller config` names the mistake
				rules, _ = detect.LoadRules()
			}
			return a.withRecording(cmd.Context(), args[0], func(c *fleet.Fleet, timeline wire.Timeline) error {
				write := func(w io.Writer) error {
					out := bufio.NewWriter(w)
					return errors.Join(export.Cast(cmd.Context(), out, fleet.Bind(c, wire.ReqPage), timeline, rules, !bare), out.Flush())
				}
				if path == "" || path == "-" {
					return write(os.Stdout)
				}
				f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
				if err != nil {
					return err
				}
				if err := errors.Join(write(f), f.Close()); err != nil {
					return err
				}
				return show(a, struct {
					File string `json:"file"`
				}{path})
			})
		},
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "the same as `FILE`")
	cmd.Flags().BoolVar(&bare, "plain", false, "leave out what the detector was told, such as hooks")
	return cmd
}
