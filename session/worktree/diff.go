package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tiller/session/wire"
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

// Detail is how much of a diff is wanted.
type Detail uint8

// The details.
const (
	Counts   Detail = iota // the files, and no patch
	Readable               // a patch for people, which only names binary files and may be cut
	Whole                  // a patch for git apply, or else an error
)

// maxReadable is where a patch for people is cut.
const maxReadable = 8 << 20

// Diff compares the checkout, and leaves its index alone.
func (c Checkout) Diff(ctx context.Context, detail Detail) (Diff, error) {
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
	if err := g.addNewFiles(); err != nil && detail == Whole {
		return Diff{}, err
	}

	d, paths := Diff{Base: "HEAD"}, []string{"--", "."}
	t := c.Tree()
	if t != nil {
		d.Base = cmp.Or(t.Base, t.BaseCommit)
		for name := range t.Copied {
			paths = append(paths, ":(exclude,literal)"+name)
		}
	}
	from, err := g.start(t)
	if err != nil {
		return d, err
	}
	// diff-index, unlike diff, pays no heed to the settings that shape a diff for people, but for this one.
	diff := func(threshold string, options ...string) (string, error) {
		command := []string{"-c", "diff.suppressBlankEmpty=false", "-c", "core.bigFileThreshold=" + threshold, "diff-index"}
		return g.raw(slices.Concat(command, options, []string{from}, paths)...)
	}
	counts, err := diff("4m", "--numstat", "--ignore-submodules=untracked", "-z")
	if err != nil {
		return d, err
	}
	d.Files = parseCounts(counts)
	switch detail {
	case Readable:
		g.limit = maxReadable
		d.Patch, err = diff("4m", "--patch", "--find-renames", "--ignore-submodules=untracked")
		if errors.Is(err, errTooLong) {
			d.Patch = d.Patch[:strings.LastIndexByte(d.Patch[:maxReadable], '\n')+1]
			d.Truncated, err = true, nil
		}
	case Whole:
		d.Patch, err = diff("64m", "--patch", "--binary", "--find-renames", "--ignore-submodules=dirty")
		if errors.Is(err, errTooLong) {
			return Diff{}, wire.Errorf(wire.CodeTooLarge,
				"the patch is over the limit of %d MiB; run `git add -N . && git diff --binary %.12s` in %s", maxOutput>>20, from, c.Root)
		}
	}
	return d, err
}

// addNewFiles makes a scratch index know the untracked files, and which others have only been touched.
func (g git) addNewFiles() error {
	_, addErr := g.raw("-c", "core.splitIndex=false", "add", "--intent-to-add", "--ignore-errors", "--", ".")
	_, _ = g.raw("-c", "core.splitIndex=false", "update-index", "-q", "--unmerged", "--refresh") // without it, a touched file is listed with no lines
	if addErr == nil {
		return nil
	}
	left, err := g.raw("ls-files", "-z", "--others", "--exclude-standard")
	isFile := func(name string) bool { return !strings.HasSuffix(name, "/") } // a nested repository has no place in a patch
	if err != nil || slices.ContainsFunc(splitNUL(left), isFile) {
		return fmt.Errorf("the patch would lack new files: %w", addErr)
	}
	return nil
}

// start returns what a checkout is compared with. The tree is nil unless it is tiller's.
func (g git) start(t *Tree) (string, error) {
	if t == nil {
		if head := g.commit("HEAD"); head != "" {
			return head, nil
		}
		return g.line("hash-object", "-t", "tree", os.DevNull)
	}
	tips, err := t.baseTips(g)
	if err != nil {
		return "", err
	}
	shared, _ := g.line("merge-base", "HEAD", tips[0]) // an orphan branch shares none
	return cmp.Or(shared, t.BaseCommit), nil
}

func parseCounts(numstat string) (files []File) {
	for _, entry := range splitNUL(numstat) {
		if fields := strings.SplitN(entry, "\t", 3); len(fields) == 3 {
			added, _ := strconv.Atoi(fields[0])
			removed, _ := strconv.Atoi(fields[1])
			files = append(files, File{fields[2], added, removed})
		}
	}
	return files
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
