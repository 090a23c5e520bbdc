package main

import (
	"context"
	"fmt"
	"time"
)

const (
	keyGap   = 30 * time.Millisecond
	keyCount = 120
	// Each key is another letter, from this one on, so that its paint is unmistakable.
	firstKey = 'Ā'
	// warmUp lets a load reach its pace.
	warmUp = time.Second
)

var typist = pane{script: "exec cat"}

func keyAlone(ctx context.Context, b *bench, m mux) ([]float64, error) {
	return b.with(ctx, m, layout{panes: []pane{typist}}, keyToPaint(0.5))
}

func keyWithHidden(ctx context.Context, b *bench, m mux) ([]float64, error) {
	return b.with(ctx, m, layout{panes: []pane{typist, {script: awaitGo + "exec yes"}}}, keyToPaint(0.5))
}

// keyBeside does not use `yes`, whose screen never changes and needs no painting.
func keyBeside(ctx context.Context, b *bench, m mux) ([]float64, error) {
	flood, err := b.writeLoad(plainLine, 0, floodSize)
	if err != nil {
		return nil, err
	}
	busy := pane{script: fmt.Sprintf("%s while cat %s; do :; done", awaitGo, flood.path)}
	return b.with(ctx, m, layout{panes: []pane{typist, busy}, tiled: true}, keyToPaint(0.95))
}

// keyToPaint measures a quantile of the time from a key to its echo.
func keyToPaint(q float64) func(*home) ([]float64, error) {
	return func(h *home) ([]float64, error) {
		h.settle()
		if err := h.release(); err != nil {
			return nil, err
		}
		pause(h.ctx, warmUp)
		var took []float64
		var typed []string
		for key := firstKey; key < firstKey+keyCount; key++ {
			d, err := h.term.time(string(key), key)
			if err != nil {
				return nil, err
			}
			took, typed = append(took, millis(d)), append(typed, string(key))
			pause(h.ctx, keyGap-d)
		}
		return []float64{quantile(took, q)}, h.term.expect(typed...)
	}
}
