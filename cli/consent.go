package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"tiller/config/plain"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
)

func addYesFlag(cmd *cobra.Command, yes *bool) {
	cmd.Flags().BoolVarP(yes, "yes", "y", false, "do not ask")
}

// confirm asks on the terminal. With none, or no answer, it is a no.
func (a *app) confirm(question string) bool {
	if a.json || !term.IsTerminal(os.Stdin.Fd()) {
		return false
	}
	fmt.Fprint(os.Stderr, plain.Line(question), " [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// withConsent is withAgent for a step that the operator must agree to. What has a %s for the agent's name.
func (a *app) withConsent(ctx context.Context, name string, yes bool, what string, use func(*fleet.Fleet, wire.Target) error) error {
	return a.withAgent(ctx, name, func(f *fleet.Fleet, agent wire.Target) error {
		what = fmt.Sprintf(what, name)
		if !yes && !a.confirm("Really "+what+"?") {
			return wire.Errorf(wire.CodeRefused, "nothing was done; add --yes to %s", what)
		}
		err := use(f, agent)
		if errors.Is(err, client.ErrInterrupted) {
			return errors.New("the server was cut off, so this is either done or not, and never half; `tiller undo --list` has it if it is done")
		}
		return err
	})
}
