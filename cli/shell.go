package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tiller/session/fleet"
	"tiller/session/wire"
)

// newBeside is `new --beside`.
func (a *app) newBeside(cmd *cobra.Command, name string) error {
	return a.withAgent(cmd.Context(), name, func(f *fleet.Fleet, agent wire.Target) error {
		shell, err := f.OpenShell(cmd.Context(), wire.OpenShell{Target: agent, Beside: true})
		if err != nil {
			return err
		}
		return show(a, shell, shell.Name)
	})
}

func checkBesideArgs(cmd *cobra.Command, args []string) error {
	others := len(args) > 0
	cmd.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) { others = others || f.Changed && f.Name != "beside" })
	if others {
		return errors.New("--beside opens your shell where that agent works; give it no name, command or other option")
	}
	return nil
}

// shellConsent decides whether what runs in the shell beside an agent may end with that agent.
type shellConsent struct {
	given    bool
	worktree bool       // it goes too, with every shell in it
	asking   sync.Mutex // agents are removed in parallel
}

func (s *shellConsent) addFlag(cmd *cobra.Command) {
	where := "the shell beside it"
	if s.worktree {
		where = "your shells in its worktree"
	}
	cmd.Flags().BoolVar(&s.given, "end-shell", false, "also end what runs in "+where)
}

// ask reports false unless the operator has agreed. The server then spares a shell that is busy.
func (s *shellConsent) ask(ctx context.Context, a *app, f *fleet.Fleet, agent wire.Target) bool {
	if s.given {
		return true
	}
	s.asking.Lock()
	defer s.asking.Unlock()
	busy, err := fleet.Do(ctx, f, wire.ReqShellJobs, wire.ListShellJobs{Target: agent, Worktree: s.worktree})
	return err == nil && len(busy.Jobs) > 0 && a.confirm(fmt.Sprintf("%s. End that too?", busy))
}

// remove closes the selected agents, and with each the shell beside it.
func (a *app) remove(ctx context.Context, selectors []string, shells *shellConsent) error {
	selector := strings.Join(selectors, ",")
	return a.withAgents(ctx, selector, func(f *fleet.Fleet, selected []wire.Agent) error {
		// A shell goes with its agent. Only its name agrees to end what runs in it, and no selector does.
		named := map[string]bool{}
		agents := slices.DeleteFunc(slices.Clone(selected), func(shell wire.Agent) bool {
			named[shell.Beside] = a.named(selector, shell)
			return slices.ContainsFunc(selected, func(owner wire.Agent) bool { return owner.ID == shell.Beside })
		})
		return a.actOn(ctx, f, selector, agents, "removed", func(ctx context.Context, f *fleet.Fleet, agent wire.Agent) (wire.Agent, error) {
			target := wire.Target{ID: agent.ID}
			return fleet.Do(ctx, f, wire.ReqClose, wire.Close{Target: target, EndShell: named[agent.ID] || shells.ask(ctx, a, f, target)})
		})
	})
}
