package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// entry is one "key = value" of a TOML file, or a table's header.
type entry struct {
	path []string
	line int
	value
}

// value is a scalar as text, or an array of them.
type value struct {
	kind  unstable.Kind
	text  string
	items []value
}

// entries flattens a TOML document. The decoder would stop at the first wrong
// value and has no line for a key in a map.
func entries(file string, data []byte) ([]entry, error) {
	content, err := DecodeText(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	data = []byte(content)
	if err := toml.Unmarshal(data, &struct{}{}); err != nil {
		return nil, syntaxError(file, data, err)
	}

	var (
		p     unstable.Parser
		list  []entry
		table []string
		add   func(parent []string, n *unstable.Node)
	)
	locate := func(parent []string, n *unstable.Node) entry {
		e := entry{path: slices.Clone(parent)}
		for keys := n.Key(); keys.Next(); {
			e.path = append(e.path, string(keys.Node().Data))
			e.line = p.Shape(keys.Node().Raw).Start.Line
		}
		return e
	}
	add = func(parent []string, n *unstable.Node) {
		e := locate(parent, n)
		if n.Value().Kind != unstable.InlineTable {
			e.value = valueOf(n.Value())
			list = append(list, e)
			return
		}
		for children := n.Value().Children(); children.Next(); {
			add(e.path, children.Node())
		}
	}
	for p.Reset(data); p.NextExpression(); {
		if n := p.Expression(); n.Kind == unstable.KeyValue {
			add(table, n)
		} else {
			header := locate(nil, n)
			header.kind, table = n.Kind, header.path
			list = append(list, header)
		}
	}
	return list, p.Error()
}

func valueOf(n *unstable.Node) value {
	v := value{kind: n.Kind, text: string(n.Data)}
	for items := n.Children(); n.Kind == unstable.Array && items.Next(); {
		v.items = append(v.items, value{kind: items.Node().Kind, text: string(items.Node().Data)})
	}
	return v
}

func syntaxError(file string, data []byte, err error) error {
	var decode *toml.DecodeError
	if !errors.As(err, &decode) {
		return fmt.Errorf("%s: %w", file, err)
	}
	line, _ := decode.Position()
	lines := bytes.Split(data, []byte("\n"))
	source := string(bytes.TrimSpace(lines[min(line, len(lines))-1]))
	advice := ""
	switch _, val, _ := strings.Cut(source, "="); {
	case strings.HasPrefix(source, "```"):
		advice = "; remove the lines of Markdown around it"
	case bytes.ContainsRune(lines[min(line, len(lines))-1], '\u00a0'):
		advice = "; replace the line's no-break space with a plain one"
	case val != "" && !strings.Contains(val, `"`) && !strings.Contains(err.Error(), "already"):
		advice = `; text needs straight quotes, as in name = "text"`
	}
	return fmt.Errorf("%s:%d: not valid TOML (%s) in %.80q%s", file, line, strings.TrimPrefix(err.Error(), "toml: "), source, advice)
}
