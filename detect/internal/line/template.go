package line

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// mask stands for a word that varies without meaning.
	mask = "*"
	// minContext is the fewest other words that let an id be masked. In
	// "Deleted 3fa9c1d2" the id is the news.
	minContext = 3
	// minBar is the fewest dots or blocks that show progress; three are an ellipsis.
	minBar = 4
	// unixSeconds is the digits of a Unix time.
	unixSeconds = 10
	// usualWords is how many words of a row are handled without allocating.
	usualWords = 32
)

// Template returns the words of text, with clocks, durations, addresses, ids
// and attempt numbers masked. Paths and counts stay, because they show progress.
// It runs for every new row, so it uses no regular expressions.
func Template(text string) string { return template(text, true) }

// WithIDs is Template for where an id may say what is being worked on: a tool
// call, or "Processed order 3fa9c1d2". Addresses and the ids of requests are still masked.
func WithIDs(text string) string { return template(text, false) }

func template(text string, maskIDs bool) string {
	var wordRoom, outRoom [usualWords]string
	words, out := split(wordRoom[:0], text), outRoom[:0]
	for i := 0; i < len(words); i++ {
		word, before, after := words[i], "", ""
		if strings.ContainsFunc(word, func(r rune) bool { return r >= '0' && r <= '9' }) {
			if i > 0 {
				before = strings.ToLower(words[i-1])
			}
			named := before == "id"
			if named && i > 1 {
				before = strings.ToLower(words[i-2])
			}
			if i+1 < len(words) {
				after = strings.ToLower(words[i+1])
			}
			switch {
			case isNumber(word) && slices.Contains(timeUnits, after):
				word = mask
				i++
			case named && maskIDs && len(words) > minContext:
				word = mask
			default:
				word = maskWord(word, before, after, maskIDs && len(words) > minContext || isAddress(word) || slices.Contains(idLabels, before))
			}
		}
		// "59s" and "1m 0s" must agree.
		if word != mask || len(out) == 0 || out[len(out)-1] != mask {
			out = append(out, word)
		}
	}
	if n := barLength(text); n >= minBar {
		out = append(out, "#"+strconv.Itoa(n))
	}
	return strings.Join(out, " ")
}

const digits = "0123456789"

var (
	timeUnits = strings.Fields("ns us µs ms s m h sec secs second seconds min mins minute minutes hour hours")
	// A number after one of labels, or before one of counted, says nothing of progress.
	labels    = strings.Fields("attempt attempts retry retries retrying try tries reconnecting pid tid port seed goroutine thread elapsed ts time timestamp duration request_id trace_id")
	idLabels  = strings.Fields("req request trace span session correlation")
	counted   = strings.Fields("attempt attempts retry retries try tries tokens segmentation aborted")
	tempRoots = strings.Fields("/tmp/ /var/folders/ /private/var/folders/")
)

func isTrimmed(r rune) bool { return r == '.' || r == ':' || r == '-' }

// split appends the words of text.
func split(words []string, text string) []string {
	for f := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isWord(r) && !isTrimmed(r) && r != '_' && r != '/' }) {
		if label, value, ok := strings.Cut(f, ":"); ok && slices.Contains(labels, label) {
			words, f = append(words, label), value
		}
		f = strings.TrimFunc(f, isTrimmed)
		if HasWords(f) {
			words = append(words, f)
		}
	}
	return words
}

func maskWord(word, before, after string, maskIDs bool) string {
	switch {
	case slices.Contains(labels, before), slices.Contains(counted, after), isClock(word), isDuration(word):
		return mask
	case slices.ContainsFunc(tempRoots, func(root string) bool { return strings.HasPrefix(word, root) }):
		return maskTemporary(word, maskIDs)
	case maskIDs && isNamedByTime(word):
		return withoutDigits(word)
	case maskIDs && isID(word):
		return mask
	}
	// The local port of a connection is chosen at random.
	if host, port, ok := strings.Cut(word, ":"); ok && strings.Count(host, ".") == 3 && isNumber(host) && isNumber(port) {
		return host
	}
	return word
}

// maskTemporary masks what names one run in a path under a temporary folder: a
// random name, and with maskIDs the numbers that a test runner or a clock gave it.
func maskTemporary(path string, maskIDs bool) string {
	parts := strings.Split(path, "/")
	numbered := isNamedByTime(path)
	for i := 2; i < len(parts); i++ { // after "/tmp" itself
		starts := func(prefix string) bool { return strings.HasPrefix(parts[i], prefix) }
		if starts("tmp") || starts("go-build") {
			parts[i] = mask
		}
		numbered = numbered || starts("pytest-") || starts("Test") || parts[i] == "folders"
	}
	if maskIDs && numbered {
		return withoutDigits(strings.Join(parts, "/"))
	}
	return strings.Join(parts, "/")
}

func withoutDigits(word string) string {
	return strings.Join(strings.FieldsFunc(word, unicode.IsDigit), "")
}

// isNamedByTime accepts the path of a file such as a log, whose name starts with a date and hour.
func isNamedByTime(word string) bool {
	const stamp = len("2006-01-02T15")
	name := word[strings.LastIndexByte(word, '/')+1:]
	return name != word && len(name) > stamp && name[stamp-3] == 'T' && isClock(name[:stamp])
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, digits+".") == "" }

// isAddress accepts a 64-bit pointer, but not the short offsets by which a flash tool shows progress.
func isAddress(word string) bool {
	return strings.HasPrefix(word, "0x") && len(word) > len("0x00000000")
}

// isClock accepts 9:41, 09:41:07.123, 2026-12-25, 2026/12/25, RFC 3339 and Unix times.
func isClock(word string) bool {
	if whole, _, _ := strings.Cut(word, "."); isNumber(word) && (len(whole) == unixSeconds || len(whole) == unixSeconds+3) {
		return whole >= "17" && whole < "22" // 2023 to 2039
	}
	word = strings.TrimRight(word, "AaPpMm")
	if strings.Trim(word, digits+":./-TZ_") != "" {
		return false
	}
	if len(word) >= len("2006-01-02") && word[4] == word[7] && (word[4] == '-' || word[4] == '/') {
		return true
	}
	hours, rest, _ := strings.Cut(word, ":")
	minutes := len(rest) - len(strings.TrimLeft(rest, digits))
	return len(hours) <= 2 && minutes == 2
}

// isDuration accepts 630ms, 1.2s and 1m30s.
func isDuration(word string) bool {
	for word != "" {
		rest := strings.TrimLeft(word, digits+".")
		next := strings.TrimLeftFunc(rest, unicode.IsLetter)
		if rest == word || !slices.Contains(timeUnits, rest[:len(rest)-len(next)]) {
			return false
		}
		word = next
	}
	return true
}

// isID accepts addresses, hashes, UUIDs, long numbers and random tokens, but no file name.
func isID(word string) bool {
	const shortHash, randomChanges = 7, 5
	if isNumber(word) {
		whole, _, _ := strings.Cut(word, ".")
		return len(whole) >= unixSeconds
	}
	if strings.ContainsAny(word, "./") {
		return false
	}
	tail := word[strings.LastIndexAny(word, "_-:")+1:]
	if strings.HasPrefix(word, "0x") || len(tail) >= shortHash && strings.Trim(tail, digits+"abcdefABCDEF") == "" {
		return true
	}
	changes := 0
	for i := 1; i < len(tail); i++ {
		if (tail[i] <= '9') != (tail[i-1] <= '9') {
			changes++
		}
	}
	return changes >= randomChanges
}

// barLength measures the longest row of test dots or bar blocks.
func barLength(text string) int {
	longest, run := 0, 0
	for _, r := range text {
		if r == '.' || r == '#' || r == '=' || r == '█' {
			run++
			longest = max(longest, run)
		} else {
			run = 0
		}
	}
	return longest
}

// Hash is 64-bit FNV-1a, which is the same in every process.
func Hash(s string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 1099511628211
	}
	return h
}
