package worktree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// File is a changed file. A binary one has no lines.
type File struct {
	Path           string
	Added, Removed int
}

// Diff is how a checkout differs from where its work began: in tiller's trees,
// the commit that it shares with its base, and elsewhere HEAD. Files that are
// not yet added count, but not those that tiller copied.
type Diff struct {
	Base      string
	Files     []File
	Patch     string
	Truncated bool
}

// Diff compares the checkout, and leaves its index alone.
func (c Checkout) Diff(ctx context.Context, withPatch bool) (Diff, error) {
	scratch, err := os.MkdirTemp("", "tiller-diff")
	if err != nil {
		return Diff{}, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // only a temporary folder
	index := filepath.Join(scratch, "index")
	if err := copyIndex(filepath.Join(c.own, "index"), index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Diff{}, err
	}
	g := git{ctx: ctx, dir: c.Root, env: []string{"GIT_INDEX_FILE=" + index}}
	_, _ = g.raw("-c", "core.splitIndex=false", "add", "--intent-to-add", "--ignore-errors", "--", ".") // it adds what it can

	d, from, paths := Diff{Base: "HEAD"}, "", []string{"--", "."}
	if t := c.Tree(); t != nil {
		d.Base = cmp.Or(t.Base, t.BaseCommit)
		shared, _ := g.line("merge-base", "HEAD", cmp.Or(g.commit(d.Base), t.BaseCommit))
		from = cmp.Or(shared, t.BaseCommit)
		for name := range t.Copied {
			paths = append(paths, ":(exclude,literal)"+name)
		}
	} else if from = g.commit("HEAD"); from == "" {
		if from, err = g.line("hash-object", "-t", "tree", os.DevNull); err != nil {
			return d, err
		}
	}
	diff := func(options ...string) (string, error) {
		args := append([]string{"-c", "core.bigFileThreshold=4m", "diff", "--no-color", "--no-ext-diff", "--no-textconv"}, options...)
		return g.raw(append(append(args, from), paths...)...)
	}
	counts, err := diff("--numstat", "--no-renames", "-z")
	if err != nil {
		return d, err
	}
	for _, entry := range splitNUL(counts) {
		if fields := strings.SplitN(entry, "\t", 3); len(fields) == 3 {
			added, _ := strconv.Atoi(fields[0])
			removed, _ := strconv.Atoi(fields[1])
			d.Files = append(d.Files, File{fields[2], added, removed})
		}
	}
	if withPatch {
		if d.Patch, err = diff("--src-prefix=a/", "--dst-prefix=b/"); len(d.Patch) > maxOutput {
			d.Patch, d.Truncated, err = d.Patch[:strings.LastIndexByte(d.Patch[:maxOutput], '\n')+1], true, nil
		}
	}
	return d, err
}

// copyIndex keeps the file's time, by which git tells the entries that it cannot trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
