package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"

	"tiller/e2e/internal/actor"
)

// restVerb makes this program a pane's, which prints a file and then waits at an agent's input box.
const restVerb = "rest"

const (
	// earlierTurns is how many a pane's transcript has at its start.
	earlierTurns = 50
	// turnGap is the time between those that a playing pane adds.
	turnGap = 2 * time.Second
)

// passingFor returns the path by which this program passes for an agent, and keeps that one's transcript.
func (b *bench) passingFor(agent string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	link := filepath.Join(b.dir, agent)
	if err := os.Symlink(self, link); !errors.Is(err, os.ErrExist) {
		return link, err
	}
	return link, nil
}

// impersonate is the main of such a pane.
func impersonate(agent string, args []string) error {
	addTurn := actor.Ghostwrite(agent, earlierTurns)
	if len(args) > 0 && args[0] == playVerb {
		go func() {
			for range time.Tick(turnGap) {
				addTurn()
			}
		}()
		return play(args[1:])
	}
	if len(args) != 3 || args[0] != restVerb {
		return fmt.Errorf("want %s, or %s with a file to print and one to create", playVerb, restVerb)
	}
	text, err := os.Open(args[1])
	if err != nil {
		return err
	}
	if _, err := io.Copy(os.Stdout, text); err != nil {
		return err
	}
	if _, err := term.MakeRaw(os.Stdin.Fd()); err != nil {
		return err
	}
	rule := strings.Repeat("─", 80)
	fmt.Printf("\x1b[?2004h\r\n%s\r\n❯ \r\n%[1]s\r\n  ? for shortcuts", rule)
	if err := os.WriteFile(args[2], nil, 0o600); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// checkFollowed makes sure that tiller has read the transcript of each pane.
func checkFollowed(h *home, l layout) error {
	t, ok := h.mux.(tiller)
	if !ok || !l.transcripts {
		return nil
	}
	return until(h.ctx, func() error {
		agents, err := t.agents(h)
		for _, a := range agents {
			if a.Usage == nil || a.Usage.OutputTokens < earlierTurns*actor.ReplyOutput {
				return fmt.Errorf("the transcript of %s is not followed", a.Name)
			}
		}
		return err
	})
}
