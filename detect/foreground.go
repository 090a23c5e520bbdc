package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// launchers run the program that their first plain argument names.
var launchers = strings.Fields("node nodejs bun bunx deno npx pnpx python python3 uv uvx env exec run nice nohup time sudo")

// choose returns the pinned profile, or else that of the program that argv runs.
func (r *Rules) choose(pinned string, argv []string) *profile {
	generic := r.profiles[genericProfile]
	if pinned != "" {
		return cmp.Or(r.profiles[strings.ToLower(pinned)], generic)
	}
	for len(argv) > 0 {
		// A process that renames itself may put its whole command line in one word.
		first := argv[0]
		if len(argv) == 1 && !strings.HasPrefix(first, "/") {
			first, _, _ = strings.Cut(first, " ")
		}
		p, rest := r.byCommand(first), skipOptions(argv[1:])
		switch {
		case p != nil && (p.name != shellProfile || len(rest) == 0):
			return p
		case p != nil:
			// A shell with a script or with -c is not at a prompt.
			if slices.ContainsFunc(argv[1:len(argv)-len(rest)], func(o string) bool { return strings.HasSuffix(o, "c") }) {
				if strings.ContainsAny(rest[0], ";&|\n") {
					return generic
				}
				rest = strings.Fields(rest[0])
			}
		case !slices.Contains(launchers, path.Base(first)):
			return generic
		}
		argv = rest
	}
	return generic
}

// skipOptions drops leading options and assignments, and the values of those shell options that take one.
func skipOptions(args []string) []string {
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.Contains(args[0], "=") && !strings.Contains(args[0], " ")) {
		if len(args) > 1 && slices.Contains([]string{"--rcfile", "--init-file", "-o", "-O"}, args[0]) {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

// byCommand matches a command by its file name, or by a part of its path if the profile gives one with a slash.
func (r *Rules) byCommand(command string) *profile {
	base := strings.TrimPrefix(path.Base(command), "-")
	if ext := path.Ext(base); slices.Contains([]string{".js", ".mjs", ".cjs", ".exe"}, ext) {
		base = strings.TrimSuffix(base, ext)
	}
	for _, name := range r.Profiles() {
		for _, c := range r.profiles[name].commands {
			if c == base || strings.Contains(c, "/") && strings.Contains(command, c) {
				return r.profiles[name]
			}
		}
	}
	return nil
}
