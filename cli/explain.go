package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/config/plain"
	"tiller/detect"
	"tiller/ptyio/cast"
	"tiller/session/conversation"
	"tiller/session/fleet"
	"tiller/session/kind"
	"tiller/session/tuning"
	"tiller/session/watch"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) explainVerb() *cobra.Command {
	var file, transcript, id, profile string
	cmd := &cobra.Command{
		Use:   "explain {NAME | --cast FILE | --transcript FILE --profile PROFILE}",
		Short: "Say why an agent is in its state, or judge a recording or a transcript",
		Long: `Say why an agent is in its state. With --cast, run the same detector over an
asciicast v2 recording at full speed, and print a line for each change. With
--transcript, do the same for an agent's own file of a conversation, and its subagents'.`,
		Example:           "  tiller explain tests\n  tiller explain --cast session.cast --profile claude --json\n  tiller explain --transcript ~/.claude/projects/shop/ID.jsonl --profile claude",
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case id != "" && transcript == "":
				return usagef("--conversation goes with --transcript")
			case transcript != "" && file == "" && len(args) == 0:
				return a.explainTranscript(cmd.Context(), transcript, id, strings.ToLower(profile))
			case transcript != "", (file == "") == (len(args) == 0):
				return usagef("give either an agent's name or --cast FILE or --transcript FILE")
			case file != "":
				return a.explainCast(file, strings.ToLower(profile))
			case profile != "":
				return usagef("--profile goes with --cast or --transcript; a live agent's is pinned by `tiller new --profile`")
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
	cmd.Flags().StringVar(&transcript, "transcript", "", "an agent's transcript `FILE`, or OpenCode's database")
	cmd.Flags().StringVar(&id, "conversation", "", "the `ID` of a conversation in a database (default: the latest)")
	cmd.Flags().StringVar(&profile, "profile", "", "judge by this `PROFILE`; for a recording, an unknown one means generic")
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
	Wasted     *wire.Wasted  `json:"wasted"`
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

// detectOptions returns what a live agent with this profile would be judged by.
func detectOptions(profile string) (detect.Options, error) {
	settings, settingsErr := config.Load()
	rules, rulesErr := tuning.LoadRules()
	if err := errors.Join(settingsErr, rulesErr); err != nil {
		return detect.Options{}, asUsage(err)
	}
	return detect.Options{Rules: rules, Profile: profile, Thresholds: tuning.Thresholds(settings)}, nil
}

func (a *app) explainTranscript(ctx context.Context, path, id, profile string) error {
	kinds := strings.Join(kind.Transcribed(), ", ")
	if profile == "" {
		return usagef("say whose transcript it is with --profile: %s", kinds)
	}
	options, err := detectOptions(profile)
	if err != nil {
		return err
	}
	reader, err := kind.OpenFile(profile, path, id)
	if err != nil {
		return asUsage(err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("%w; give the path of a transcript", err)
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file; give the path of a transcript", path)
	}
	all, err := readObservations(ctx, reader)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(all) == 0 {
		return fmt.Errorf("%s holds no conversation of %s; --profile says whose it is: %s", path, profile, kinds)
	}
	watch.ReplayObservations(all, options, func(t time.Duration, v detect.Verdict) {
		err = cmp.Or(err, a.showChange(t, v))
	})
	return err
}

// readObservations returns all that a transcript tells the detector, timed from its start.
func readObservations(ctx context.Context, reader kind.Reader) (all []watch.Timed, err error) {
	var start time.Time
	var observer kind.Observer
	log := conversation.NewLog(conversation.Bounds{})
	err = reader.Read(ctx, func(e conversation.Event) {
		if start.IsZero() {
			start = e.At
		}
		if o := observer.Observe(e, log.Add(e)); o != nil {
			all = append(all, watch.Timed{At: max(0, e.At.Sub(start)), Observation: o})
		}
	})
	// A subagent's file is read after its parent's.
	slices.SortStableFunc(all, func(a, b watch.Timed) int { return cmp.Compare(a.At, b.At) })
	return all, err
}

func (a *app) explainCast(path, profile string) error {
	options, err := detectOptions(profile)
	if err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%w; give the path of an asciicast v2 file", err)
	}
	defer f.Close()

	var printErr error
	recording, err := cast.NewReader(f)
	if err == nil {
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
		c.Stuck.Wasted = watch.WastedOf(s.Wasted)
		text = fmt.Sprintf("stuck, %s: %s (wasted %s)", s.Reason, s.Evidence, c.Stuck.Wasted)
		if s.Class != "" {
			c.Stuck.Class = &s.Class
		}
	}
	return show(a, c, fmt.Sprintf("%7.1fs  %-8s  %s", c.T, v.State, plain.Line(text)))
}
