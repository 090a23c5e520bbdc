package kind

import (
	"slices"
	"strings"
	"unicode"
)

// Agents take a prompt that begins with one of these for a command, also after blank space.
const (
	shellEscape  = '!'
	commandSigns = "/&?:"
)

// exitWords end an agent, or leave it for a shell, when they are the whole prompt.
var exitWords = []string{"exit", "quit", "$"}

// Prose returns a prompt in a form that no agent runs. With own, it is the operator's, and may be a command such as /clear.
func Prose(text string, own bool) string {
	trimmed := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	switch {
	case trimmed == "":
	case trimmed[0] == shellEscape, !own && strings.IndexByte(commandSigns, trimmed[0]) >= 0:
		return `\` + trimmed // Markdown's escape, which a model reads past
	case !own && slices.Contains(exitWords, strings.ToLower(strings.TrimSpace(trimmed))):
		return strings.TrimSpace(trimmed) + "."
	}
	return text
}

// IsCommand reports whether a line is for the agent's program, as a slash command or a shell escape is. Such a one may start no turn.
func IsCommand(line string) bool { return strings.IndexAny(line, "/!") == 0 }

// Finished returns a prompt at whose end Enter submits it. At the end of a word such
// as @file or $skill, Enter picks a completion, and after a backslash it makes a new line.
func Finished(text string) string {
	word := text[strings.LastIndexAny(text, " \t\n")+1:]
	bareCommand := word == text && strings.HasPrefix(word, "/")
	completes := strings.Contains(word, "@") || strings.IndexAny(word, "$#/:") == 0
	if completes && !bareCommand || strings.HasSuffix(word, `\`) {
		return text + " "
	}
	return text
}
