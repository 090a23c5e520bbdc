// Package outcome reduces a call's output to digests, so that two results can be
// compared without keeping either. It knows how compilers, test runners and
// shells word a failure, and nothing of any agent.
package outcome

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"tiller/detect/internal/line"
)

const (
	// endLines is how many lines at each end of an output are looked into, so that a long one is quick to read.
	endLines = 500
	// maxLine is the same for the bytes of one line.
	maxLine = 400
	// minReport is the fewest lines that make a failure's report stand for the whole
	// output. After a bare "FAILED", what matters may be anywhere above.
	minReport = 4
	// minWords is the fewest words that tell one failure from another. "Exit code 1" does not.
	minWords = 4
	// lastWords is how near the end an error's message must be for the program to have ended on it.
	lastWords = 2
	// maxHeadline is in runes.
	maxHeadline = 120
)

// Failure describes a result that is one. It is zero for any other.
type Failure struct {
	// Same is equal for the same failure, though lines have moved or prints were added above it.
	Same uint64 `json:"same,string"`
	// Like is also equal for one refusal that quotes different calls. It is 0 if too little was said.
	Like     uint64 `json:"like,string,omitempty"`
	Headline string `json:"headline,omitempty"` // its most telling line
	Mute     bool   `json:"mute,omitempty"`     // it said nothing
	Syntax   bool   `json:"syntax,omitempty"`   // some file does not parse
}

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// verdict is a line by which a test runner or a compiler says that it has failed.
	verdict = lazy(`^(?:(?:--- )?FAIL(?:ED|URE)?\b|E {3}\w|not ok\b|[✗✘✕✖] |error\[\w+\]: |panic: |npm (?:ERR!|error)|make(?:\[\d+\])?: \*\*\*|BUILD FAIL` +
		`|\S+(?::\d+|\(\d+,\d+\))(?::| -) (?:fatal |syntax )?error\b|\S+\.go:\d+:\d+: |HTTP/[\d.]+ [45]\d\d` +
		`|(?:Tests?:?|test result:|=+|[#ℹ])? *(?:FAILED\b|fail [1-9]|(?:\d+ \w+[,;] )*[1-9]\d* (?:failed|failing)\b))`)
	// complaint is an error's message. A program that goes on after it may only have logged it.
	complaint = lazy(`^(?:Traceback \(most|(?:[\w.]+\.)?\w*(?:Error|Exception)(?: \[\w+\])?(?::|$)|(?i:error|fatal): |curl: \(\d+\)|\{ ?"error" ?: ?["{]` +
		`|[\w./-]+: .*(?:not found|[Pp]ermission denied|No such file or directory|Connection refused)$)`)
	// afterword is what a runtime prints between an error's message and its exit.
	afterword = lazy(`^(?:at |from \S+:\d|Node\.js v|[{}]$|\w+: .*,$)`)
	// finding is a line of a compiler or a linter.
	finding = lazy(`^\S+\.\w+:\d+:\d+: `)
	// detail is a line that may say what went wrong.
	detail = lazy(`(?i)error|fail|expect|assert|\b(?:got|want|actual|received|pass\w*|problems?|issues?|left|remain\w*)\b|^\S+:\d+:`)
	// position is a place in a file, which moves with every edit above it.
	position = lazy(`(\.\w+[:(]|\b[Ll]ine )\d+(?:[:,]\d+)?|^\d+ +\|`)
	argument = lazy(`'[^' ]+'|"[^" ]+"|[\w.~-]*[/.]\w[\w./-]*|: [\w-]+: `)
	syntax   = lazy(`(?i)syntax ?error|IndentationError|TabError|parse error|unexpected (?:token|EOF)`)
	// cause is a line that names what went wrong, and not only that something did.
	cause = lazy(`(?i)\w(?:Error|Exception)\b.*: |\b(?:error|fatal|panic)\S*:? +\S+ \S|^\S+\.\w+:\d+:.* \S+ \S|denied|refused|not found|no such`)
	// tag is markup around a whole message.
	tag = lazy(`^<\w+>|</\w+>$`)
	// status is a line that only gives a command's exit status.
	status = lazy(`(?i)^(?:error: )?(?:exit|process exited|command exited)\b\D*\d+$|^output:(?: \(empty\))?$`)
)

// Digest is equal for two outputs that differ only in times and ids.
func Digest(output []string) uint64 {
	var masked strings.Builder
	for i, text := range output {
		if min(i, len(output)-i) < endLines {
			text = line.Template(text)
		}
		masked.WriteString("\n" + text)
	}
	return line.Hash(masked.String())
}

// Declares reports whether a command's output says that it failed, whatever its exit status was.
func Declares(output []string) bool {
	lines := slices.DeleteFunc(ends(output), afterword().MatchString)
	last := lines[max(0, len(lines)-lastWords):]
	return slices.ContainsFunc(last, complaint().MatchString) || slices.ContainsFunc(lines, verdict().MatchString)
}

func alarming(text string) bool { return verdict().MatchString(text) || complaint().MatchString(text) }

// Describe reads the output of a call that has failed.
func Describe(call string, output []string) Failure {
	lines := slices.DeleteFunc(ends(output), status().MatchString)
	report := reportIn(lines)
	var same, like []string
	for _, text := range report {
		text = position().ReplaceAllString(text, "$1")
		same, like = append(same, line.Template(text)), append(like, gist(text, call)...)
	}
	f := Failure{Same: line.Hash(strings.Join(same, "\n")), Headline: headline(report), Mute: len(report) == 0, Syntax: slices.ContainsFunc(report, tellsOfSyntax)}
	if len(words(strings.Join(same, " "))) < minWords {
		f.Same = line.Hash(call + "\n" + strings.Join(same, "\n"))
	}
	if len(like) >= minWords || len(like) > 0 && cause().MatchString(f.Headline) {
		f.Like = line.Hash(strings.Join(like, " "))
	}
	return f
}

// gist returns the words of a line, less the arguments that it quotes from the call.
// Its numbers stay only if it tells of the failure, since there they are how that changes.
func gist(text, call string) []string {
	counts := detail().MatchString(text)
	text = argument().ReplaceAllStringFunc(text, func(arg string) string {
		if strings.Contains(call, strings.Trim(arg, "'\"`:. ")) {
			return " "
		}
		return arg
	})
	return slices.DeleteFunc(words(line.Template(text)), func(word string) bool { return !counts && unicode.IsDigit(rune(word[0])) })
}

func tellsOfSyntax(text string) bool {
	return syntax().MatchString(text) && alarming(text)
}

// ends returns the lines that are looked into, less the empty ones.
func ends(output []string) []string {
	if len(output) > 2*endLines {
		output = slices.Concat(output[:endLines], output[len(output)-endLines:])
	}
	var lines []string
	for _, text := range output {
		text = strings.TrimSpace(text)
		if text != "" {
			lines = append(lines, text[:min(len(text), maxLine)])
		}
	}
	return lines
}

// reportIn leaves out what a program printed before it began to fail.
func reportIn(lines []string) []string {
	if crash := crashIn(lines); crash != nil {
		return crash
	}
	start := slices.IndexFunc(lines, func(text string) bool { return alarming(text) || finding().MatchString(text) })
	if start < 0 || len(lines)-start < minReport {
		return lines
	}
	before := slices.DeleteFunc(slices.Clone(lines[:start]), func(text string) bool { return !detail().MatchString(text) })
	return append(before, lines[start:]...)
}

// crashIn returns the innermost frame and the message of a traceback that ends the output.
// They say what went wrong and where, however the program got there.
func crashIn(lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	message := lines[len(lines)-1]
	if !alarming(message) || !cause().MatchString(message) || len(words(message)) < minWords {
		return nil
	}
	for i := len(lines) - 2; i >= max(0, len(lines)-1-minReport); i-- {
		if strings.HasPrefix(lines[i], `File "`) {
			return lines[i:]
		}
	}
	return nil
}

func headline(report []string) string {
	if len(report) == 0 {
		return ""
	}
	best := 0
	for _, telling := range []func(string) bool{
		func(text string) bool { return cause().MatchString(text) && alarming(text) },
		cause().MatchString, alarming,
	} {
		if i := slices.IndexFunc(report, telling); i >= 0 {
			best = i
			break
		}
	}
	if strings.HasSuffix(report[best], ":") && best+1 < len(report) {
		best++ // it only announces the message
	}
	return line.Clean(strings.ToValidUTF8(tag().ReplaceAllString(report[best], ""), ""), maxHeadline)
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
