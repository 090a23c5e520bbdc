package cli

import (
	"errors"
	"slices"

	"tiller/cli/internal/demo"
	"tiller/config"
	"tiller/ptyio/keeper"
	"tiller/session/server"
	"tiller/session/workflow/job"
	"tiller/session/worktree"
)

var errInternal = errors.New("this verb is only for tiller's own use; see `tiller --help`")

// internalVerb finds the verbs by which tiller runs itself. They are not part of its interface.
func internalVerb(args []string) (verb func(args []string) error, ok bool) {
	if len(args) == 0 {
		return nil, false
	}
	switch args[0] {
	case keeper.Verb:
		return keeper.Run, true
	case server.Verb:
		return runServer, true
	case job.Verb:
		return job.Main, true
	case worktree.Verb:
		return worktree.Main, true
	case demo.Verb:
		return demo.Run, true
	}
	return nil, false
}

func runServer(args []string) error {
	if len(args) < 2 {
		return errInternal
	}
	w, err := config.SelectWorkspace(args[1])
	if err != nil {
		return err
	}
	if slices.Contains(args[2:], server.Detaching) {
		return server.Detach(w, server.Mode(args[0]))
	}
	return server.Run(w, server.Mode(args[0]), version, slices.Contains(args[2:], keeper.Revived))
}
