package hooks

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const settingsFlag = "--settings"

var (
	// launchers run the program that their first plain argument names.
	launchers = strings.Fields("env npx bunx pnpx node nice")
	claudes   = regexp.MustCompile(`(^|/)claude(\.exe)?$|@anthropic-ai/claude-code($|[@/])|/claude/versions/[^/]+$`)
	// claudeVerbs start no conversation, and some must be the first argument.
	claudeVerbs = strings.Fields(`accept-program agents attach auth auto-mode config doctor gateway import install kill logs mcp
		plugin plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade`)
	// anchored finds rules whose paths may count from the settings file's own
	// folder. In a copy elsewhere they would guard other files.
	anchored = regexp.MustCompile(`"(Read|\w*Edit|Write|Glob|Grep)\(/[^/]|"(allow|deny)(Read|Write)"`)
)

// Launch returns the arguments with which a command that starts in dir reports
// to tiller. Settings that must stay off the command line go to a file in
// private. What it cannot make sense of it leaves for the agent to complain of.
func Launch(argv []string, dir, private string) []string {
	at := programIndex(argv)
	if at < 0 || !claudes.MatchString(argv[at]) || at+1 < len(argv) && slices.Contains(claudeVerbs, argv[at+1]) {
		return argv
	}
	argv, given := slices.Clone(argv), false
	for i := at + 1; i < len(argv) && argv[i] != "--"; i++ {
		if value, ok := strings.CutPrefix(argv[i], settingsFlag+"="); ok {
			given, argv[i] = true, settingsFlag+"="+mergedSettings(value, dir, private)
		} else if argv[i] == settingsFlag {
			if given, i = true, i+1; i < len(argv) {
				argv[i] = mergedSettings(argv[i], dir, private)
			}
		}
	}
	if given {
		return argv
	}
	return slices.Insert(argv, at+1, settingsFlag, mergedSettings("{}", dir, private))
}

func programIndex(argv []string) int {
	return slices.IndexFunc(argv, func(arg string) bool {
		return !slices.Contains(launchers, filepath.Base(arg)) && !strings.HasPrefix(arg, "-") && (filepath.IsAbs(arg) || !strings.Contains(arg, "="))
	})
}

// mergedSettings adds the hooks to a value of --settings, which is JSON or a file's name.
func mergedSettings(value, dir, private string) string {
	if strings.HasPrefix(strings.TrimSpace(value), "{") {
		if merged, ok := withHooks([]byte(value)); ok {
			return string(merged)
		}
		return value
	}
	path := value
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	text, err := readRegular(path)
	merged, ok := withHooks(bytes.TrimPrefix(text, []byte(bom)))
	if err != nil || !ok || anchored.Match(text) {
		return value
	}
	// Named by its contents, so that a thousand launches leave one file.
	path = filepath.Join(private, fmt.Sprintf("claude-%.8x.json", sha256.Sum256(merged)))
	if replace(path, merged) != nil {
		return value
	}
	return path
}

func withHooks(settings []byte) ([]byte, bool) {
	var compact bytes.Buffer
	merged, err := claudeEvents.with(settings)
	ok := json.Valid(settings) && err == nil && json.Compact(&compact, merged) == nil
	return compact.Bytes(), ok
}
