package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// Players begin this far into their recordings, where the agents are at work,
	// and each a little further than the last, so that they do not write in step.
	replayFrom    = 20 * time.Second
	replayStagger = 377 * time.Millisecond
	// maxWindow is what the shortest recording has left by then.
	maxWindow = time.Minute
)

var errNoRecordings = errors.New("it needs recordings of agents; see -recordings")

// players returns n panes in which this program, by some path, plays the named recordings in turn.
func (b *bench) players(self string, n int, names ...string) ([]pane, error) {
	panes := make([]pane, n)
	for i := range panes {
		name := names[i%len(names)]
		path, err := filepath.Abs(filepath.Join(b.recordings, name+".cast.gz"))
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errNoRecordings, err)
		}
		panes[i].profile, _, _ = strings.Cut(name, "-")
		panes[i].script = fmt.Sprintf("%s exec %q %s %q %v %s.playing",
			awaitGo, self, playVerb, path, replayFrom+time.Duration(i)*replayStagger, paneName(i))
	}
	return panes, nil
}

func replay(ctx context.Context, b *bench, m mux) ([]float64, error) {
	codex, err := b.passingFor("codex")
	if err != nil {
		return nil, err
	}
	panes, err := b.players(codex, 30, "codex-long-tool")
	if err != nil {
		return nil, err
	}
	return b.watchPlayers(ctx, m, layout{panes: panes, transcripts: true})
}

func grid(ctx context.Context, b *bench, m mux) ([]float64, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	panes, err := b.players(self, 9, "claude-long-tool", "codex-long-tool", "gemini-long-tool", "opencode-long-tool")
	if err != nil {
		return nil, err
	}
	return b.watchPlayers(ctx, m, layout{panes: panes, tiled: true})
}

// watchPlayers measures CPU, and the kilobytes a second sent to the terminal.
func (b *bench) watchPlayers(ctx context.Context, m mux, l layout) ([]float64, error) {
	return b.with(ctx, m, l, func(h *home) ([]float64, error) {
		h.settle()
		if err := errors.Join(h.release(), h.awaitFiles("*.playing", len(l.panes))); err != nil {
			return nil, err
		}
		if err := checkFollowed(h, l); err != nil {
			return nil, err
		}
		pause(ctx, 2*warmUp)
		before := h.term.bytesReceived()
		used, err := h.cpu(b.window)
		sent := h.term.bytesReceived() - before
		if playing, _ := filepath.Glob(h.path("*.playing")); len(playing) < len(l.panes) || sent == 0 {
			err = errors.Join(err, fmt.Errorf("%d of %d panes played to the end, and %d bytes were painted", len(playing), len(l.panes), sent))
		}
		return []float64{used, float64(sent) / 1e3 / b.window.Seconds()}, err
	})
}
