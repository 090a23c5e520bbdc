package client

import (
	"context"
	"errors"
	"slices"
	"time"

	"tiller/session/wire"
)

// inputPatience is how late keys may still be typed. After longer, the screen may show something else.
const inputPatience = time.Second

var errLate = &wire.Error{Code: wire.CodeRefused, Retryable: true, Message: "the server cannot be reached just now, so nothing was typed"}

// Do makes any request that wire declares. Most have a method of [Client] too.
func Do[Payload, Result any](ctx context.Context, c *Client, request wire.Request[Payload, Result], payload Payload) (Result, error) {
	same := func() Payload { return payload }
	if !slices.Contains(standing, request.Type) {
		return send(ctx, c, request, same)
	}
	old := c.tell(request.Type, encode(payload))
	result, err := send(ctx, c, request, same)
	if errors.Is(err, errLate) {
		return result, nil // the next server is told
	}
	if _, refused := errors.AsType[*wire.Error](err); refused {
		c.tell(request.Type, old)
	}
	return result, err
}

// send outlasts the loss of a server. It asks for the payload anew at each try.
func send[Payload, Result any](ctx context.Context, c *Client, request wire.Request[Payload, Result], payload func() Payload) (Result, error) {
	for {
		c.mu.Lock()
		l, relink := c.link, c.relink
		c.mu.Unlock()
		result, err := ask(ctx, l, request, payload())
		if !errors.Is(err, ErrClosed) || ctx.Err() != nil {
			return result, err
		}
		var late <-chan time.Time
		if request.Type == wire.TypeInput || request.Type == wire.TypeShowView { // keys wait behind a view
			late = time.After(time.Until(l.drain(inputPatience).Add(inputPatience)))
		}
		select {
		case <-relink:
			if request.Repeat == wire.Once && !errors.Is(err, errNotSent) {
				return result, ErrInterrupted
			}
		case <-late:
			return result, errLate
		case <-c.closed:
			return result, ErrClosed
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
}
