package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// includeFile names, in the syntax of .gitignore, the ignored files that a new tree gets. Claude Code reads it too.
const includeFile = ".worktreeinclude"

// included returns the files of a checkout that its includeFile matches, and that git ignores.
// The file may have been written for another tool, so a problem with it is only a warning.
func included(ctx context.Context, origin string, warn func(string)) []string {
	if info, err := os.Stat(filepath.Join(origin, includeFile)); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	files, err := matchIncluded(git{ctx: ctx, dir: origin})
	if err != nil {
		warn(fmt.Sprintf("nothing that %s names is copied: %q", includeFile, err.Error()))
	}
	return files
}

func matchIncluded(g git) (files []string, err error) {
	matches, err := g.raw("ls-files", "-z", "--others", "--ignored", "--exclude-from="+includeFile)
	if err != nil || matches == "" {
		return nil, err
	}
	g.input = "./" + strings.Join(splitNUL(matches), "\x00./") + "\x00" // or a colon would begin a pathspec's magic
	ignored, err := g.raw("check-ignore", "-z", "--stdin")
	if err != nil && !errors.Is(err, errSaidNo) {
		return nil, err
	}
	var size int64
	for _, name := range splitNUL(ignored) {
		if info, err := os.Stat(filepath.Join(g.dir, name)); err == nil && info.Mode().IsRegular() {
			files, size = append(files, strings.TrimPrefix(name, "./")), size+info.Size()
		}
	}
	if len(files) > maxCopiedFiles || size > maxCopiedBytes {
		return nil, errTooMuch
	}
	return files, nil
}
