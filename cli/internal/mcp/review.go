package mcp

import (
	"context"
	"strings"

	"tiller/session/client"
	"tiller/session/wire"
)

// maxPatch is as much of a patch as a model can use, in bytes.
const maxPatch = 100 << 10

func (s *service) addReviewTools() {
	add(s, "read_review", "Read whether an agent's work is ready to land: its last check with the output, conflicts, things to look at, comments and snapshots.", true, readReview)
	add(s, "read_diff", "Read what an agent has changed, on its whole branch or in one turn.", true, readDiff)
}

type review struct {
	Report    wire.ReviewReport `json:"report"`
	Comments  []wire.Comment    `json:"comments"`
	Snapshots []wire.Snapshot   `json:"snapshots"`
}

func readReview(ctx context.Context, c *client.Client, in named) (out review, err error) {
	agent := wire.Target{Name: in.Name}
	if out.Report, err = c.Review(ctx, agent); err != nil {
		return out, err
	}
	if out.Comments, err = c.Comments(ctx, agent); err != nil {
		return out, err
	}
	shots, err := c.Snapshots(ctx, agent)
	out.Snapshots = shots.Snapshots
	return out, err
}

type diffArgs struct {
	named
	Turn int `json:"turn,omitempty" jsonschema:"only what this turn changed"`
}

type patch struct {
	Base      string             `json:"base"`
	Files     []wire.ChangedFile `json:"files"`
	Patch     string             `json:"patch"`
	Truncated bool               `json:"truncated,omitempty"`
}

func readDiff(ctx context.Context, c *client.Client, in diffArgs) (patch, error) {
	d, err := c.ReadDiff(ctx, wire.ReadDiff{Target: wire.Target{Name: in.Name}, Turn: in.Turn})
	text := string(d.Patch[:min(len(d.Patch), maxPatch)])
	return patch{d.Base, d.Files, strings.ToValidUTF8(text, "\uFFFD"), d.Truncated || len(d.Patch) > maxPatch}, err
}
