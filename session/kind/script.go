package kind

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const shells words = "sh bash zsh dash ksh"

// InScript returns the commands of the script in a command line such as `sh -c SCRIPT`. Nothing in them is expanded.
func InScript(argv []string) (commands [][]string) {
	shell := slices.IndexFunc(argv, func(word string) bool { return shells.has(filepath.Base(word)) })
	option := slices.IndexFunc(argv[shell+1:], func(word string) bool {
		return isOption(word) && !strings.HasPrefix(word, "--") && strings.HasSuffix(word, "c")
	})
	at := shell + option + 2
	if shell < 0 || option < 0 || at >= len(argv) {
		return nil
	}
	script := argv[at]
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			return true
		}
		var command []string
		for _, word := range call.Args {
			switch text := strings.Trim(script[word.Pos().Offset():word.End().Offset()], `"'`); text {
			case "$@":
				command = append(command, argv[min(at+2, len(argv)):]...)
			case "exec":
			default:
				command = append(command, text)
			}
		}
		commands = append(commands, command)
		return true
	})
	return commands
}
