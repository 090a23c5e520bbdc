package command

import (
	"slices"
	"strings"
)

// wrapper is a program that runs the command which follows its own arguments. Lists are parted by spaces.
type wrapper struct {
	names    string
	verb     string // the words that must come first
	valued   string // options whose value is the next word
	chdir    string // the same, where the value is the command's directory
	noRun    string // options with which no word is a command
	operands int    // plain words before the command, such as timeout's duration

	assigns           bool // NAME=value may come before the command
	needsDashes       bool // the command follows "--"
	takesLaterOptions bool // it takes the command's options for its own, unless "--" comes first
	changesUser       bool
}

const (
	npmOptions = "-p --package --registry --cache --prefix"
	uvOptions  = "--from --with -w --python -p --project --index --extra --env-file"
)

var shell = wrapper{valued: "--rcfile --init-file -o -O"}

var wrappers = []wrapper{
	{names: "env", valued: "-u --unset -a --argv0 -P", chdir: "-C --chdir", assigns: true},
	{names: "sudo doas", valued: "-u --user -g --group -p --prompt", chdir: "-D --chdir", noRun: "-e --edit -l --list", assigns: true, changesUser: true},
	{names: "nohup setsid unbuffer"},
	{names: "exec command", valued: "-a", noRun: "-v -V"},
	{names: "nice ionice", valued: "-n --adjustment -c --class --classdata"},
	{names: "chrt taskset", operands: 1},
	{names: "time", valued: "-f --format -o --output"},
	{names: "timeout gtimeout", valued: "-s --signal -k --kill-after", operands: 1},
	{names: "stdbuf gstdbuf", valued: "-i --input -o --output -e --error"},
	{names: "caffeinate", valued: "-t -w"},

	{names: "node nodejs", valued: "-r --require --import --loader --env-file -C --conditions", noRun: "-e --eval -p --print -c --check --run --test"},
	{names: "npx pnpx pnx bunx", valued: npmOptions, noRun: "-c --call"},
	{names: "npm", verb: "exec", valued: npmOptions, noRun: "-c --call", takesLaterOptions: true},
	{names: "npm", verb: "x", valued: npmOptions, noRun: "-c --call", takesLaterOptions: true},
	{names: "pnpm yarn", verb: "dlx", valued: npmOptions},
	{names: "pnpm yarn asdf nodenv pyenv", verb: "exec"},
	{names: "bun", verb: "x", valued: npmOptions},
	{names: "bun deno poetry", verb: "run", chdir: "--cwd"},
	{names: "bun deno", chdir: "--cwd", noRun: "-e --eval -p --print"},
	{names: "python", valued: "-W -X", noRun: "-c"},
	{names: "uvx", valued: uvOptions, chdir: "--directory"},
	{names: "uv", verb: "run", valued: uvOptions, chdir: "--directory"},
	{names: "uv", verb: "tool run", valued: uvOptions, chdir: "--directory"},
	{names: "pipx", verb: "run", valued: "--spec --python"},

	{names: "mise aws-vault", verb: "exec", chdir: "-C --cd", needsDashes: true},
	{names: "mise", verb: "x", chdir: "-C --cd", needsDashes: true},
	{names: "op doppler", verb: "run", needsDashes: true},
	{names: "volta", verb: "run", valued: "--node --npm --pnpm --yarn --env"},
	{names: "fnm", verb: "exec", valued: "--using"},
	{names: "direnv", verb: "exec", operands: 1},
}

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

func wrapperOf(file string, args []string) (wrapper, bool) {
	name := strings.TrimRight(file, "0123456789.") // python3.13
	for _, w := range wrappers {
		verb := strings.Fields(w.verb)
		if listed(w.names, name) && slices.Equal(verb, args[:min(len(verb), len(args))]) {
			return w, true
		}
	}
	return wrapper{}, false
}

// ownArgs counts the arguments before the command. They are all of them if there is no command.
func (w wrapper) ownArgs(args []string) int {
	operands := w.operands
	for i := len(strings.Fields(w.verb)); i < len(args); i++ {
		switch arg := args[i]; {
		case w.needsDashes:
			if arg == "--" {
				return i + 1
			}
		case listed(w.noRun, arg):
			return len(args)
		case listed(w.valued, arg), listed(w.chdir, arg):
			i++
		case strings.HasPrefix(arg, "-"), w.assigns && strings.Contains(arg, "="):
		case operands > 0:
			operands--
		default:
			return i
		}
	}
	return len(args)
}

func (w wrapper) changesDir(own []string) bool {
	return slices.ContainsFunc(own, func(arg string) bool {
		option, _, _ := strings.Cut(arg, "=")
		return listed(w.chdir, option)
	})
}
