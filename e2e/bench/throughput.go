package main

import (
	"context"
	"fmt"
)

const (
	floodSize = 16e6 // bytes
	endSign   = '◊'
)

// throughput times a pane from the key that starts a flood to the paint of its end.
func throughput(dress lineMaker) func(context.Context, *bench, mux) ([]float64, error) {
	return func(ctx context.Context, b *bench, m mux) ([]float64, error) {
		flood, err := b.writeLoad(dress, 0, floodSize)
		if err != nil {
			return nil, err
		}
		script := fmt.Sprintf("read key; cat %s; echo %c; exec cat", flood.path, endSign)
		return b.with(ctx, m, layout{panes: []pane{{script: script}}}, func(h *home) ([]float64, error) {
			h.term.reserve(2 * flood.size)
			h.settle()
			took, err := h.term.time("\r", endSign)
			if err != nil {
				return nil, err
			}
			return []float64{float64(flood.size) / 1e6 / took.Seconds()}, h.term.expect(flood.lastLine(), string(endSign))
		})
	}
}
