package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"tiller/session/internal/repo"
)

// Prospect is what a new tree would meet in a repository.
type Prospect struct {
	Base  string   // that it would start from
	Taken []string // the branches under BranchPrefix, without it
}

// Foresee makes nothing. Its error says in a few words why a directory can have no tree from a base, which may be empty.
func Foresee(ctx context.Context, dir, base string) (Prospect, error) {
	from, err := locateOrigin(ctx, dir)
	if errors.Is(err, ErrNoRepository) {
		return Prospect{}, errors.New("this is not a git repository")
	} else if err != nil {
		return Prospect{}, err
	}
	if t := from.Tree(); t != nil {
		base = cmp.Or(base, t.Base)
	}
	g := git{ctx: ctx, dir: from.Root}
	switch commit := g.commit(cmp.Or(base, "HEAD")); {
	case commit == "" && base == "":
		return Prospect{}, errors.New("the repository has no commit yet")
	case commit == "":
		return Prospect{}, fmt.Errorf("the repository lacks the base %.80q", base)
	case base == "":
		base, _ = repo.Branch(from.Root)
	}
	names, err := g.line("for-each-ref", "--format=%(refname:lstrip=3)", "refs/heads/"+BranchPrefix)
	return Prospect{base, strings.Fields(names)}, err
}

// Home returns the folder of its repository for a directory in a linked worktree, and any other as it is.
func Home(dir string) string {
	if c := repo.Locate(dir); c.Linked {
		return repositoryFolder(c.Common)
	}
	return dir
}
