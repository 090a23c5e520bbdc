package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) tailVerb() *cobra.Command {
	var (
		from int64
		raw  bool
	)
	cmd := &cobra.Command{
		Use:   "tail NAME",
		Short: "Follow an agent's raw output until it exits",
		Long: `Follow what an agent writes, from now until it exits. Of one that has exited, print
all that is recorded. A pipe or a file gets the exact bytes; a terminal gets only
their text. With --json, each chunk is a worker_stream event.`,
		Example:           "  tiller tail api\n  tiller tail api --from 0 > api.raw",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			out := io.Writer(os.Stdout)
			if !raw && term.IsTerminal(os.Stdout.Fd()) {
				out = newTextOnly(os.Stdout)
			}
			return a.withAgent(cmd.Context(), args[0], func(f *fleet.Fleet, agent wire.Target) error {
				req := wire.Subscribe{Filter: wire.Filter{Agents: []string{fleet.Bare(agent.ID)}, Kinds: []wire.Kind{wire.KindOutput, wire.KindExited, wire.KindReleased}}}
				if cmd.Flags().Changed("from") {
					req.Offsets = map[string]int64{req.Agents[0]: from}
				}
				return a.tail(cmd.Context(), f, agent.ID, req, out)
			})
		},
	}
	cmd.Flags().Int64Var(&from, "from", 0, "begin at this `OFFSET` in bytes; 0 is all that is recorded")
	cmd.Flags().BoolVar(&raw, "raw", false, "write escape sequences even to a terminal, which then obeys them")
	return cmd
}

func (a *app) tail(ctx context.Context, f *fleet.Fleet, agent string, req wire.Subscribe, out io.Writer) error {
	c, err := f.Client(ctx, agent)
	if err != nil {
		return err
	}
	id, end := req.Agents[0], int64(-1)
	sub, err := c.Subscribe(ctx, req)
	if err != nil {
		return err
	}
	defer sub.Close()
	// An exit before the subscription began will not be told of.
	if now, err := c.Explain(ctx, wire.Target{ID: id}); err != nil {
		return err
	} else if now.State == wire.Exited {
		if sub, end, err = subscribeToPast(ctx, c, req); err != nil {
			return err
		}
		defer sub.Close()
	}
	if sub.Offset(id) == end {
		return nil
	}
	for e, err := range sub.Events() {
		switch {
		case err != nil:
			return err
		case e.Kind == wire.KindExited || e.Kind == wire.KindReleased:
			return nil
		case e.Missed != nil && e.Missed.Of != wire.MissedOutput:
		case a.json:
			f.Qualify(agent, &e)
			err = printJSON(e)
		case e.Missed != nil:
			warn(fmt.Sprintf("missed bytes %d to %d: they came faster than they were read, or are not recorded", e.Missed.From, e.Missed.To))
		default:
			_, err = out.Write(e.Output())
		}
		if err != nil || sub.Offset(id) == end {
			return err
		}
	}
	return nil
}

// subscribeToPast also returns the offset at which an exited agent's output ends.
func subscribeToPast(ctx context.Context, c *client.Client, req wire.Subscribe) (*client.Subscription, int64, error) {
	id := req.Agents[0]
	probe, err := c.SubscribeWorkerOutput(ctx, id)
	if err != nil {
		return nil, 0, err
	}
	probe.Close()
	req.Offsets = map[string]int64{id: req.Offsets[id]}
	sub, err := c.Subscribe(ctx, req)
	return sub, probe.Offset(id), err
}

// textOnly drops escape sequences, however they are split between writes.
type textOnly struct {
	parser *ansi.Parser
	out    *bufio.Writer
}

func newTextOnly(w io.Writer) *textOnly {
	t := &textOnly{parser: ansi.NewParser(), out: bufio.NewWriter(w)}
	write := func(r rune) {
		if !unicode.IsControl(r) || r == '\n' || r == '\t' || r == '\r' {
			_, _ = t.out.WriteRune(r) // Flush reports it
		}
	}
	t.parser.SetHandler(ansi.Handler{Print: write, Execute: func(b byte) { write(rune(b)) }})
	return t
}

func (t *textOnly) Write(p []byte) (int, error) {
	for _, b := range p {
		// The parser would end a title at byte 0x9C, which is a part of Claude Code's ✳.
		if b < utf8.RuneSelf || t.parser.State() != parser.OscStringState {
			t.parser.Advance(b)
		}
	}
	return len(p), t.out.Flush()
}
