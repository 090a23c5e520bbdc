package cli

import "github.com/spf13/cobra"

// Commands returns the tree of verbs, from which the man page and the
// completions of a release are made.
func Commands() *cobra.Command { return new(app).root() }
