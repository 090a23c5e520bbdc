package detect

import (
	"fmt"
	"slices"
	"strings"

	"tiller/config/plain"

	"github.com/pelletier/go-toml/v2/unstable"
)

// checkKeys finds the first key of a rule file that is unknown or set twice. The
// decoder compares each key with all before it, so it must meet only the few that are right.
// Mistakes of syntax and type are left to it.
func checkKeys(data []byte) (line int, err error) {
	var p unstable.Parser
	top := newKeySet(fileKeys)
	current := top
	for p.Reset(data); p.NextExpression(); {
		n := p.Expression()
		switch {
		case n.Kind == unstable.KeyValue:
			n, err = current.addValue(n)
		case strings.EqualFold(keyOf(n), "rule"):
			current = newKeySet(ruleKeys)
		default:
			err = top.add(keyOf(n))
			current = newKeySet(ruleKeys)
		}
		if err != nil {
			keys := n.Key()
			keys.Next()
			return p.Shape(keys.Node().Raw).Start.Line, err
		}
	}
	return 0, nil
}

func keyOf(n *unstable.Node) string {
	var parts []string
	for keys := n.Key(); keys.Next(); {
		parts = append(parts, string(keys.Node().Data))
	}
	return strings.Join(parts, ".")
}

// keySet is the keys that one table may have, and those that it has.
type keySet struct {
	valid []string
	seen  map[string]bool
}

func newKeySet(valid []string) keySet { return keySet{valid, map[string]bool{}} }

func (s keySet) add(written string) error {
	key := strings.ToLower(written)
	switch {
	case s.seen[key]:
		return fmt.Errorf("key %s is already defined", key)
	case slices.Contains(s.valid, key):
		s.seen[key] = true
		return nil
	case slices.Contains(fileKeys, key):
		return fmt.Errorf("%q must come before the first [[rule]]", key)
	}
	return fmt.Errorf("unknown key %q%s", written, plain.Suggest(key, s.valid, "use one of "+strings.Join(s.valid, ", ")))
}

// addValue returns the assignment that is at fault, which may be one within n.
func (s keySet) addValue(n *unstable.Node) (*unstable.Node, error) {
	if err := s.add(keyOf(n)); err != nil {
		return n, err
	}
	return checkInline(n.Value())
}

// checkInline takes each inline table for a rule, as nothing else can be one.
func checkInline(value *unstable.Node) (*unstable.Node, error) {
	check := checkInline
	if value.Kind == unstable.InlineTable {
		check = newKeySet(ruleKeys).addValue
	}
	for children := value.Children(); children.Next(); {
		if at, err := check(children.Node()); err != nil {
			return at, err
		}
	}
	return nil, nil
}
