package worktree

// This file is about the repositories inside a checkout, whose files are in none of its trees or commits.

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"tiller/session/wire"
)

// inner is what a checkout has that `git add` would leave out, though it is not ignored.
type inner struct {
	submodules   []string // with uncommitted changes, unless their own setting says to ignore those
	repositories []string // that git does not track
}

func (c Checkout) inner(ctx context.Context) (in inner, err error) {
	g := git{ctx: ctx, dir: c.Root, settings: []string{"diff.ignoreSubmodules=none", "diff.orderFile=" + os.DevNull}}
	status, err := g.raw("status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all")
	for _, entry := range splitNUL(status) {
		// A changed entry has nine fields. The third is S for a submodule, then a letter or a dot for its commit, its edits and its new files.
		fields := strings.SplitN(entry, " ", 9)
		switch {
		case fields[0] == "?" && strings.HasSuffix(entry, "/"):
			in.repositories = append(in.repositories, entry[len("? "):])
		case fields[0] == "1" && fields[2][0] == 'S' && fields[2][2:] != "..":
			in.submodules = append(in.submodules, fields[8])
		}
	}
	return in, err
}

// checkNothingInside refuses a land that would take only a part of the work, after a check that saw all of it.
func (c Checkout) checkNothingInside(ctx context.Context) error {
	in, err := c.inner(ctx)
	switch {
	case err != nil:
		return err
	case len(in.submodules) > 0:
		return wire.Errorf(wire.CodeRefused, "the changes inside the submodule %.300s would be left out; commit and push them there, or take them back", strings.Join(in.submodules, ", "))
	case len(in.repositories) > 0:
		return wire.Errorf(wire.CodeRefused, "%.300s is a repository of its own, and would be left out; delete its .git, or have git ignore it", strings.Join(in.repositories, ", "))
	}
	return nil
}

// addSubmodules appends the uncommitted changes inside submodules to a diff.
func (c Checkout) addSubmodules(ctx context.Context, d *Diff, detail Detail, folder string) error {
	if !present(filepath.Join(c.Root, ".gitmodules")) {
		return nil
	}
	in, err := c.inner(ctx)
	if err != nil {
		return err
	}
	for _, name := range in.submodules {
		submodule, err := Locate(ctx, filepath.Join(c.Root, name))
		if err != nil {
			return err
		}
		part, err := submodule.diffIn(ctx, detail, path.Join(folder, name), nil)
		if err != nil {
			return err
		}
		for _, f := range part.Files {
			f.Path = path.Join(name, f.Path)
			d.Files = append(d.Files, f)
		}
		switch size := len(d.Patch) + len(part.Patch); {
		case detail == Whole && size > maxOutput:
			return errTooLong
		case detail == Readable && (d.Truncated || size > maxReadable):
			d.Truncated = true
		default:
			d.Patch, d.Truncated = d.Patch+part.Patch, part.Truncated
		}
	}
	return nil
}
