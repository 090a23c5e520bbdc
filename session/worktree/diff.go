package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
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
	Contested []string // the files that the base has since changed too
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

// Diff compares the checkout, and leaves its index alone. The files in except count only if git tracks them.
func (c Checkout) Diff(ctx context.Context, detail Detail, except ...string) (Diff, error) {
	return c.diffIn(ctx, detail, "", except)
}

// diffIn is Diff for a checkout that may be a submodule, in a folder of the one that the patch is for.
func (c Checkout) diffIn(ctx context.Context, detail Detail, folder string, except []string) (Diff, error) {
	g, remove, err := c.scratch(ctx, true)
	if err != nil {
		return Diff{}, err
	}
	defer remove()
	if len(except) > 0 {
		tracked, err := g.raw(slices.Concat([]string{"--literal-pathspecs", "ls-files", "-z", "--"}, except)...)
		if err != nil {
			return Diff{}, err
		}
		except = slices.DeleteFunc(slices.Clone(except), func(name string) bool { return slices.Contains(splitNUL(tracked), name) })
	}
	if err := g.addNewFiles(); err != nil && detail == Whole {
		return Diff{}, err
	}
	base, t := "HEAD", c.Tree()
	if t != nil {
		base, except = cmp.Or(t.Base, t.BaseCommit), slices.AppendSeq(slices.Clip(except), maps.Keys(t.Copied))
	}
	paths := []string{"--", "."}
	for _, name := range except {
		paths = append(paths, ":(exclude,literal)"+name)
	}
	from, tip, err := g.start(t)
	if err != nil {
		return Diff{Base: base}, err
	}
	var options []string
	if folder != "" { // the lines that tell of a rename take no prefix
		options = []string{"--no-renames", "--src-prefix=a/" + folder + "/", "--dst-prefix=b/" + folder + "/"}
	}
	d, err := g.diff(detail, []string{"diff-index"}, slices.Concat(options, []string{from}, paths))
	d.Base = base
	if err == nil {
		err = c.addSubmodules(ctx, &d, detail, folder)
	}
	if errors.Is(err, errTooLong) {
		return Diff{}, wire.Errorf(wire.CodeTooLarge,
			"the patch is over the limit of %d MiB; run `git add -N . && git diff --binary %.12s` in %s", maxOutput>>20, from, c.Root)
	}
	if err == nil && tip != from {
		d.Contested, err = g.contested(d.Files, from, tip)
	}
	return d, err
}

// diff runs one of git's plumbing commands. Those pay no heed to the settings that shape a diff for people, but for one.
func (g git) diff(detail Detail, command, operands []string) (d Diff, err error) {
	run := func(threshold string, options ...string) (string, error) {
		settings := []string{"-c", "diff.suppressBlankEmpty=false", "-c", "core.bigFileThreshold=" + threshold}
		return g.raw(slices.Concat(settings, command, options, operands)...)
	}
	counts, err := run("4m", "--numstat", "--ignore-submodules=untracked", "-z")
	if err != nil {
		return d, err
	}
	d.Files = parseCounts(counts)
	switch detail {
	case Readable:
		g.limit = maxReadable
		d.Patch, err = run("4m", "--patch", "--find-renames", "--ignore-submodules=untracked")
		if errors.Is(err, errTooLong) {
			d.Patch = d.Patch[:strings.LastIndexByte(d.Patch[:maxReadable], '\n')+1]
			d.Truncated, err = true, nil
		}
	case Whole:
		d.Patch, err = run("64m", "--patch", "--binary", "--find-renames", "--ignore-submodules=dirty")
	}
	return d, err
}

// contested returns those of the files that the base has changed too, and in another way.
func (g git) contested(files []File, from, tip string) ([]string, error) {
	var own []string
	for _, f := range files {
		own = append(own, f.Path)
	}
	theirs, err := g.raw("diff-tree", "-r", "--name-only", "-z", from, tip, "--")
	both := shared(own, splitNUL(theirs))
	if err != nil || len(both) == 0 {
		return nil, err
	}
	apart, err := g.diff(Counts, []string{"diff-index"}, []string{tip, "--"})
	var differing []string
	for _, f := range apart.Files {
		differing = append(differing, f.Path)
	}
	return shared(both, differing), err
}

// shared returns the names of one list that another has too.
func shared(names, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return !found
	})
}

// addNewFiles makes a scratch index know the untracked files, and which others have only been touched.
func (g git) addNewFiles() error {
	_, addErr := g.raw("add", "--intent-to-add", "--ignore-errors", "--", ".")
	_, _ = g.raw("update-index", "-q", "--unmerged", "--refresh") // without it, a touched file is listed with no lines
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

// start returns what a checkout is compared with, and where its base is now. The tree is nil unless it is tiller's.
func (g git) start(t *Tree) (from, tip string, err error) {
	if t == nil {
		if from = g.commit("HEAD"); from == "" {
			from, err = g.line("hash-object", "-t", "tree", os.DevNull)
		}
		return from, from, err
	}
	tips, err := t.baseTips(g)
	if err != nil {
		return "", "", err
	}
	from, _ = g.line("merge-base", "HEAD", tips[0]) // an orphan branch shares none
	return cmp.Or(from, t.BaseCommit), tips[0], nil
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
