package cli

import (
	"cmp"
	"context"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
)

type commentFlags struct {
	on           string
	edit, remove int
	send         bool
}

func (a *app) commentVerb() *cobra.Command {
	var flags commentFlags
	cmd := &cobra.Command{
		Use:   "comment NAME [TEXT | -]",
		Short: "Add, list or send comments on an agent's work",
		Long: `Keep a comment on an agent's work, or with no text list them. Nothing reaches the
agent until --send, which queues all drafts as one prompt.`,
		Example:           "  tiller comment api --on cart.py:10-12 'Round here, not later.'\n  tiller comment api --send",
		Args:              takes(1, 2),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			hasText := len(args) == 2
			if !hasText && (flags.on != "" || flags.edit != 0) {
				return usagef("the comment's text is missing")
			}
			if flags.remove != 0 && hasText || flags.edit != 0 && flags.on != "" {
				return usagef("--rm takes no text, and --edit changes only the text")
			}
			return a.withAgent(cmd.Context(), args[0], func(f *fleet.Fleet, agent wire.Target) error {
				if err := flags.change(cmd.Context(), f, agent, args[1:]); err != nil {
					return err
				}
				if !flags.send {
					return a.listComments(cmd.Context(), f, agent)
				}
				receipt, err := fleet.Do(cmd.Context(), f, wire.ReqSendComments, wire.SendComments{Target: agent})
				if err != nil {
					return err
				}
				return a.showReceipts([]wire.Prompt{receipt}, nil)
			})
		},
	}
	cmd.Flags().StringVar(&flags.on, "on", "", "what it is about, as `PATH[:LINE[-LINE]]`")
	cmd.Flags().IntVar(&flags.edit, "edit", 0, "give the comment with this `ID` the text")
	cmd.Flags().IntVar(&flags.remove, "rm", 0, "delete the comment with this `ID`")
	cmd.Flags().BoolVar(&flags.send, "send", false, "queue every draft as one prompt")
	return cmd
}

func (c commentFlags) change(ctx context.Context, f *fleet.Fleet, agent wire.Target, words []string) error {
	if c.remove != 0 {
		_, err := fleet.Do(ctx, f, wire.ReqEditComment, wire.EditComment{Target: agent, Comment: c.remove, Delete: true})
		return err
	}
	if len(words) == 0 {
		return nil
	}
	text, err := promptText(words)
	switch {
	case err != nil:
	case c.edit != 0:
		_, err = fleet.Do(ctx, f, wire.ReqEditComment, wire.EditComment{Target: agent, Comment: c.edit, Text: text})
	default:
		_, err = fleet.Do(ctx, f, wire.ReqAddComment, wire.AddComment{Target: agent, Anchor: parseAnchor(c.on), Text: text})
	}
	return err
}

func parseAnchor(place string) wire.Anchor {
	parts := regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`).FindStringSubmatch(place)
	if parts == nil {
		return wire.Anchor{Path: place}
	}
	line, _ := strconv.Atoi(parts[2])
	end, _ := strconv.Atoi(parts[3]) // none is 0
	return wire.Anchor{Path: parts[1], Line: line, EndLine: end}
}

func (a *app) listComments(ctx context.Context, f *fleet.Fleet, agent wire.Target) error {
	list, err := fleet.Do(ctx, f, wire.ReqComments, agent)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, c := range list.Comments {
		status := cmp.Or(string(c.Status), "draft")
		if c.Reason != "" {
			status += " (" + c.Reason + ")"
		}
		rows = append(rows, cleanLines([]string{strconv.Itoa(c.ID), c.Place(), c.Text, status}))
	}
	return show(a, list.Comments, columns(rows)...)
}
