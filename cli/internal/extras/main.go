// Extras writes the man page and the shell completions that a release ships.
// It is a program of its own so that tiller carries none of it.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tiller/cli"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: go run ./cli/internal/extras FOLDER VERSION")
		os.Exit(2)
	}
	if err := write(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "extras:", err)
		os.Exit(1)
	}
}

func write(dir, version string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.Commands()
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, err := zip.Write(manPage(root, version))
	return errors.Join(
		err, zip.Close(), os.WriteFile(filepath.Join(man, "tiller.1.gz"), packed.Bytes(), 0o644),
		root.GenBashCompletionFileV2(filepath.Join(completions, "tiller.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_tiller")),
		root.GenFishCompletionFile(filepath.Join(completions, "tiller.fish"), true),
	)
}
