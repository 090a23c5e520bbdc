package mcp

import (
	"cmp"
	"context"
	"time"

	"tiller/session/client"
	"tiller/session/wire"
)

// defaultTurns keeps a long conversation from filling the caller's own context.
const defaultTurns = 10

func (s *service) addConversationTools() {
	add(s, "list_turns", "List the latest turns of an agent's conversation: each prompt, its whole answer, the files changed and the tokens spent.", true, listTurns)
	add(s, "list_conversations", "List the earlier conversations that any agent has stored of this repository, the latest first.", true, listEarlier)
	add(s, "read_usage", "Give the tokens and money that agents have spent, and the providers' limits where known.", true, readUsage)
}

type turnsArgs struct {
	named
	Count  int `json:"count,omitempty" jsonschema:"at most so many, from the end; 10 if left out"`
	Before int `json:"before,omitempty" jsonschema:"only turns with a lower number"`
}

func listTurns(ctx context.Context, c *client.Client, in turnsArgs) (wire.Turns, error) {
	page, err := client.Do(ctx, c, wire.ReqTurns, wire.ReadTurns{Target: wire.Target{Name: in.Name}, Before: in.Before})
	if over := len(page.Turns) - cmp.Or(max(0, in.Count), defaultTurns); over > 0 {
		page.Turns, page.More = page.Turns[over:], true
	}
	return page, err
}

type earlierArgs struct {
	Count int `json:"count,omitempty" jsonschema:"at most so many; 20 if left out"`
}

func listEarlier(ctx context.Context, c *client.Client, in earlierArgs) (wire.EarlierList, error) {
	const usual = 20
	return c.Earlier(ctx, wire.ListEarlier{Limit: cmp.Or(max(0, in.Count), usual)})
}

type usageArgs struct {
	listArgs
	Hours float64 `json:"hours,omitempty" jsonschema:"only the last so many; all time if left out"`
}

func readUsage(ctx context.Context, c *client.Client, in usageArgs) (wire.Spending, error) {
	const century = 100 * 365 * 24
	read := wire.ReadUsage{List: wire.List{Select: in.Select, Strict: true}}
	if in.Hours > 0 {
		read.Since = time.Now().Add(-time.Duration(min(in.Hours, century) * float64(time.Hour)))
	}
	return c.Usage(ctx, read)
}
