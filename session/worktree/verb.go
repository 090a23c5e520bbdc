package worktree

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"tiller/config"
)

// Verb makes tiller run [Main], so that a worktree can be made in a pane.
const Verb = "__worktree"

// Main makes the tree whose request is on standard input, and prints its directory.
func Main([]string) error {
	var req Request
	if err := json.NewDecoder(os.Stdin).Decode(&req); err != nil {
		return fmt.Errorf("this verb is only for tiller's own use: %w", err)
	}
	settings, err := config.Load()
	if err != nil {
		return err
	}
	req.Complete(settings.Worktree)
	req.Environ, req.Output = os.Environ(), os.Stderr
	dir, err := Make(context.Background(), req)
	if err == nil {
		_, err = fmt.Print(dir)
	}
	return err
}
