package client

import (
	"context"
	"errors"
	"time"

	"tiller/session/wire"
)

// lateReply is how long after a timeout the server's own word on it, which says more, may take.
const lateReply = 2 * time.Second

// Within holds requests to a timeout even if the server is suspended or out of
// reach. Shortly after the limit it ends do's context, and reports
// [wire.CodeTimeout]. A limit of zero is none.
func Within(ctx context.Context, limit time.Duration, do func(context.Context) error) error {
	if limit <= 0 {
		return do(ctx)
	}
	limited, cancel := context.WithDeadline(ctx, time.Now().Add(limit).Add(lateReply))
	defer cancel()
	err := do(limited)
	_, answered := errors.AsType[*wire.Error](err)
	ranOut := limited.Err() != nil && ctx.Err() == nil
	if err == nil || answered || !ranOut {
		return err
	}
	return wire.Errorf(wire.CodeTimeout, "timed out after %v; the server has not answered, and may be suspended or out of reach", limit)
}

// budget is a request's timeout, which runs on while the request is repeated.
type budget struct {
	start time.Time
	limit time.Duration // zero is none
}

func budgetOf(timeoutMS int64) budget {
	return budget{start: time.Now(), limit: time.Duration(max(0, timeoutMS)) * time.Millisecond}
}

// leftMS is zero only if there is no limit.
func (b budget) leftMS() int64 {
	if b.limit == 0 {
		return 0
	}
	return max(1, b.limit.Milliseconds()-time.Since(b.start).Milliseconds())
}

// deadline returns when a budget ends by the server's clock, which may differ from ours.
// It comes out early by the time that the answer took, and never late.
func (c *Client) deadline(ctx context.Context, b budget) (time.Time, error) {
	theirs, err := c.Ping(ctx)
	return theirs.Add(b.limit - time.Since(b.start)), err
}
