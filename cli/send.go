package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) sendVerb() *cobra.Command {
	var (
		prompt  wire.SendPrompt
		until   string
		timeout duration
	)
	cmd := &cobra.Command{
		Use:   "send NAMES {TEXT | -}",
		Short: "Queue a prompt, to be typed when it is safe",
		Long: `Queue a prompt, and print its receipt. It is typed once the agent is idle, and
never into a dialog, a half-typed draft or the shell that an agent has left.
With - the text is read from standard input. A selector reaches only agents.

Without --wait, send returns once the prompt is delivered or something holds it
up. The exit status is 5 if it failed, if its delivery is uncertain, or if the
turn that --wait=done waits for ends in a dialog or gets stuck.`,
		Example: "  tiller send api 'now add tests'\n  tiller send api --wait=done --timeout 10m - < task.md && tiller read api --last\n" +
			"  tiller send stuck:any --interrupt 'stop, and say what you have tried'",
		Args:              takes(2, -1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if prompt.Text, err = promptText(args[1:]); err != nil {
				return err
			}
			prompt.Until = wire.Until(strings.ToLower(until))
			return a.withAgentsInTime(cmd.Context(), args[0], timeout, func(c *fleet.Fleet, agents []wire.Agent, left duration) error {
				prompt.TimeoutMS = left.milliseconds()
				agents = slices.DeleteFunc(agents, func(agent wire.Agent) bool {
					return !a.named(args[0], agent) && !agent.TakesProse()
				})
				if len(agents) == 0 {
					return wire.Errorf(wire.CodeNotFound, "%q matches no running agent; a shell or another program must be named", args[0])
				}
				receipts, err := inParallel(cmd.Context(), agents, func(ctx context.Context, agent wire.Agent) (wire.Prompt, error) {
					prompt := prompt
					prompt.ID, prompt.NoShell = agent.ID, !a.named(args[0], agent)
					prompt.AgentOnly = prompt.NoShell
					return c.Prompt(ctx, prompt)
				})
				return a.showReceipts(receipts, err)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&until, "wait", "", "block until it is `delivered`, or with =done, until its turn has ended")
	flags.Lookup("wait").NoOptDefVal = string(wire.UntilDelivered)
	flags.BoolVar(&prompt.Interrupt, "interrupt", false, "stop the agent's turn first, and go ahead of its queue")
	flags.Var(&timeout, "timeout", "cancel it if it has not been typed after this long, and stop waiting")
	return cmd
}

func promptText(args []string) (string, error) {
	if len(args) > 1 {
		return "", usagef("the text is %d arguments; put it in quotes (and write --wait=done with its =)", len(args))
	}
	if args[0] != "-" {
		return args[0], nil
	}
	text, err := io.ReadAll(io.LimitReader(os.Stdin, wire.MaxPrompt+1))
	return string(text), err
}

func (a *app) showReceipts(receipts []wire.Prompt, err error) error {
	var lines []string
	for _, r := range receipts {
		line, code := tui.Receipt(r), wire.Code("")
		switch turn := deref(r.Turn); {
		case r.Status == wire.Expired, turn == "timeout":
			code = wire.CodeTimeout
		case turn == string(wire.Exited):
			code = wire.CodeExited
		case turn != "" && turn != string(wire.Done), r.Status == wire.Failed, r.Status == wire.Uncertain, r.Status == wire.Cancelled:
			code = wire.CodeRefused
		}
		if code == "" {
			lines = append(lines, line)
		} else {
			err = errors.Join(err, wire.Errorf(code, "%s", line))
		}
	}
	if !a.json || len(receipts) == 0 {
		return errors.Join(printLines(lines), err)
	}
	// The receipts say more than an error could.
	if printErr := printJSON(receipts); err == nil {
		return printErr
	}
	return errors.Join(errReported, err)
}

func deref(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}
