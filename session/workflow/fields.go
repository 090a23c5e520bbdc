package workflow

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"tiller/config/plain"
	"tiller/session/workflow/internal/yamltree"
)

// maxMilliseconds is a year.
const maxMilliseconds = 365 * 24 * 3600 * 1000

// fields reads one map of the file. A wrong value is reported and read as
// absent, so that one pass finds every problem.
type fields struct {
	src   *source
	what  string // the map's name in messages
	line  int
	list  []yamltree.Field
	known []string // the keys that have been asked for
	wrong bool     // it is no map, which has been reported
}

// fold makes depends_on and DependsOn the key that they are meant to be.
var fold = strings.NewReplacer("_", "", "-", "", " ", "")

func sameKey(a, b string) bool { return strings.EqualFold(fold.Replace(a), fold.Replace(b)) }

// fieldsOf takes a nil node for an empty map.
func (src *source) fieldsOf(n *yamltree.Node, what string) *fields {
	f := &fields{src: src, what: what, wrong: n == nil}
	if n == nil {
		return f
	}
	if f.line, f.list, f.wrong = n.Line, n.Fields, n.Kind != yamltree.Map; f.wrong {
		src.errorf(n.Line, "%s must be a map of `key: value` lines", what)
	}
	return f
}

// get returns nil for a key that is absent or has no value.
func (f *fields) get(key string) (found *yamltree.Field) {
	f.known = append(f.known, key)
	for i, field := range f.list {
		if !sameKey(field.Key, key) {
			continue
		}
		if found != nil {
			f.src.errorf(field.Line, "%s is already set on line %d; remove one", key, found.Line)
		} else {
			found = &f.list[i]
		}
	}
	if found != nil && found.Value.Kind == yamltree.Null {
		return nil
	}
	return found
}

func (f *fields) require(keys ...string) {
	for _, key := range keys {
		field := f.get(key)
		if !f.wrong && (field == nil || field.Value.Kind == yamltree.Scalar && strings.TrimSpace(field.Value.Text) == "") {
			f.src.errorf(f.line, "%s has no %s; add `%[2]s:`", f.what, key)
		}
	}
}

func (f *fields) scalar(key string, n *yamltree.Node, line int) text {
	if n.Kind != yamltree.Scalar {
		f.src.errorf(line, `%s must be text; put it in quotes if it starts with { or [, or holds ": "`, key)
		return text{}
	}
	if strings.ContainsRune(n.Text, 0) {
		f.src.errorf(line, "%s holds a NUL character; remove it", key)
	}
	return text{n.Text, n.Line}
}

func (f *fields) text(key string) text {
	if field := f.get(key); field != nil {
		return f.scalar(key, field.Value, field.Line)
	}
	return text{}
}

// word is text in which spaces at the ends mean nothing.
func (f *fields) word(key string) text {
	t := f.text(key)
	if t.value = strings.TrimSpace(t.value); t.value == "" {
		return text{}
	}
	return t
}

// choice returns "" for a key that is absent or wrong.
func (f *fields) choice(key string, choices ...string) string {
	t := f.word(key)
	if at := slices.IndexFunc(choices, func(c string) bool { return sameKey(c, t.value) }); at >= 0 {
		return choices[at]
	}
	if t.line != 0 {
		f.src.errorf(t.line, "%s cannot be %.80q%s", key, t.value, plain.Suggest(t.value, choices, "use one of "+strings.Join(choices, ", ")))
	}
	return ""
}

func (f *fields) boolean(key string, otherwise bool) bool {
	switch t := f.word(key); strings.ToLower(t.value) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	case "":
	default:
		f.src.errorf(t.line, "%s must be true or false, not %.80q", key, t.value)
	}
	return otherwise
}

// number returns nil for a key that is absent or wrong.
func (f *fields) number(key string, low, high int) *int {
	t := f.word(key)
	if t.line == 0 {
		return nil
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(t.value, "_", ""), 64)
	// 60.000 is sixty to some and sixty thousand to others.
	if err != nil || n != math.Trunc(n) || n < float64(low) || n > float64(high) || strings.HasSuffix(t.value, ".000") {
		f.src.errorf(t.line, "%s must be a whole number from %d to %d, in digits alone, not %.80q", key, low, high, t.value)
		return nil
	}
	return new(int(n))
}

func (f *fields) milliseconds(key string, otherwise time.Duration) time.Duration {
	if n := f.number(key, 0, maxMilliseconds); n != nil {
		return time.Duration(*n) * time.Millisecond
	}
	return otherwise
}

// items takes one value for a list of one.
func (f *fields) items(key string) []*yamltree.Node {
	switch field := f.get(key); {
	case field == nil:
		return nil
	case field.Value.Kind == yamltree.List:
		return field.Value.Items
	default:
		return []*yamltree.Node{field.Value}
	}
}

func (f *fields) child(key string) *fields {
	if field := f.get(key); field != nil {
		child := f.src.fieldsOf(field.Value, key)
		child.line = field.Line
		return child
	}
	return f.src.fieldsOf(nil, key)
}

// notRun names a feature of the format that has no effect here.
func (f *fields) notRun(severity Severity, key, why string) {
	if field := f.get(key); field != nil && field.Value.Text != "false" {
		f.src.report(severity, field.Line, "%s is not supported: %s", key, why)
	}
}

// finish reports the keys that nobody asked for. The format lets them pass, but most are slips.
func (f *fields) finish() {
	for _, field := range f.list {
		if !strings.HasPrefix(field.Key, "x-") && !slices.ContainsFunc(f.known, func(key string) bool { return sameKey(key, field.Key) }) {
			f.src.report(Warning, field.Line, "%.80q has no effect in %s%s", field.Key, f.what, plain.Suggest(field.Key, f.known, "remove it, or start its name with x-"))
		}
	}
}
