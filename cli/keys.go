package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) keysVerb() *cobra.Command {
	var literal string
	cmd := &cobra.Command{
		Use:   "keys NAMES {KEY... | -l TEXT}",
		Short: "Type keys at agents, whatever they are showing",
		Long: `Type keys at agents, whatever they are showing. A key is a character or one of
tmux's names (Enter, Escape, Tab, BTab, BSpace, Space, Up, PageDown, F1, ...),
after any of C-, M- and S-. With both, the text goes first.`,
		Example:           "  tiller keys api C-c\n  tiller keys shell -l 'make test' Enter",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			if literal == "--" && len(args) > 1 { // "-l -- TEXT", a habit from tmux
				literal, args = strings.Join(args[1:], " "), args[:1]
			}
			if len(args) == 1 && !cmd.Flags().Changed("literal") {
				return usagef("no keys were given; name some, as in `tiller keys %s Enter`, or give text with -l", args[0])
			}
			input := wire.SendInput{Data: wire.Bytes(literal)}
			for _, name := range args[1:] {
				k, err := config.ParseKey(name)
				if err != nil {
					return usagef("%v (text goes after -l)", err)
				}
				mods := wire.Mods{Shift: k.Shift, Alt: k.Alt, Ctrl: k.Ctrl, Super: k.Super}
				input.Input = append(input.Input, wire.Input{Key: &wire.Key{Name: k.Name, Mods: mods}})
			}
			return a.forEach(cmd.Context(), args[:1], "", func(ctx context.Context, c *fleet.Fleet, agent wire.Agent) (wire.Agent, error) {
				input := input
				input.ID = agent.ID
				return agent, c.SendInput(ctx, input)
			})
		},
	}
	cmd.Flags().StringVarP(&literal, "literal", "l", "", "type `TEXT` as it is")
	return cmd
}
