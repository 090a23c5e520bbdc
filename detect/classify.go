package detect

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// reportedPrefix marks a text as the name of a class, given by the program itself.
const reportedPrefix = "\x00class="

// stopsAgent reports whether errors of this class come from a model's API, where no change of plan helps.
func (c Class) stopsAgent() bool {
	return slices.Contains([]Class{ClassRateLimit, ClassAuth, ClassOverload, ClassServer, ClassContextFull}, c)
}

func (c Class) reason() Reason {
	switch c {
	case ClassRateLimit:
		return RateLimit
	case ClassAuth:
		return Auth
	default:
		return APIRetry
	}
}

// classify names the error in text, or returns "". Words only ever name a
// problem that was found by other means.
func (p *profile) classify(text string) Class {
	if class, ok := strings.CutPrefix(text, reportedPrefix); ok {
		return Class(class)
	}
	if log, ok := parseLog(text); ok {
		text = log.text()
	}
	return Class(p.means(ruleClass, text))
}

// failed reports whether text tells of a failure.
func (p *profile) failed(text string) bool {
	if log, ok := parseLog(text); ok {
		return log.failed()
	}
	for part := range strings.Lines(text) {
		if p.matches(ruleFailure, strings.TrimSpace(part)) {
			return true
		}
	}
	return false
}

// logLine is a line of a JSON log. Its fields say what words elsewhere in it could only suggest.
type logLine struct {
	Level, Severity, Code, Status, Msg, Message, Error, Err json.RawMessage
}

func parseLog(text string) (l logLine, ok bool) {
	ok = strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &l) == nil
	graded := l.Level != nil || l.Severity != nil || l.Code != nil || l.Status != nil
	return l, ok && graded
}

func (l logLine) failed() bool {
	if level := strings.ToLower(string(l.Level) + string(l.Severity)); level != "" {
		// pino and bunyan number their levels.
		return containsAny(level, "err", "fatal", "crit", "panic", "alert", "emerg") || level == "50" || level == "60"
	}
	code := strings.Trim(string(l.Code)+string(l.Status), `"`)
	httpError := len(code) == len("500") && (code[0] == '4' || code[0] == '5')
	return len(Texts(l.Error)) > 0 || httpError || containsAny(strings.ToLower(code), "err", "fail")
}

func (l logLine) text() string {
	parts := slices.Concat(Texts(l.Msg), Texts(l.Message), Texts(l.Error), Texts(l.Err))
	for _, code := range []json.RawMessage{l.Code, l.Status} {
		if code != nil {
			parts = append(parts, "status "+strings.ReplaceAll(strings.Trim(string(code), `"`), "_", " "))
		}
	}
	return strings.Join(parts, " ")
}

// Texts returns the lines of all strings in a JSON value. Its numbers are mostly timings, and are left out.
func Texts(value json.RawMessage) []string {
	var lines []string
	var walk func(v any)
	walk = func(v any) {
		switch v := v.(type) {
		case string:
			if v != "" {
				lines = append(lines, strings.Split(strings.TrimRight(v, "\n"), "\n")...)
			}
		case []any:
			for _, item := range v {
				walk(item)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				walk(v[key])
			}
		}
	}
	var v any
	if json.Unmarshal(value, &v) == nil {
		walk(v)
	}
	return lines
}

func containsAny(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(s, w) })
}
