package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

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

// Each entry holds its table's path, so these keep the cost of a file in step with its size.
const (
	maxKeyParts = 16
	maxKeyBytes = 1 << 10
)

// entries flattens a TOML document. The library's decoder would stop at the first
// wrong value, has no line for a key in a map, and compares each key with all before it.
func entries(file string, data []byte) ([]entry, error) {
	content, err := DecodeText(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	f := flattener{data: []byte(content), line: 1}
	root := table{definition: &definition{}}
	current := root
	for f.parser.Reset(f.data); f.parser.NextExpression(); {
		if n := f.parser.Expression(); n.Kind == unstable.KeyValue {
			err = f.addValue(current, n)
		} else {
			current, err = f.addHeader(root, n)
		}
		if err != nil {
			return nil, syntaxError(file, content, f.line, err)
		}
	}
	if err := f.parser.Error(); err != nil {
		f.moveTo(f.offsetOf(err))
		return nil, syntaxError(file, content, f.line, err)
	}
	return f.list, nil
}

// flattener reads a document once, from start to end.
type flattener struct {
	parser       unstable.Parser
	data         []byte
	offset, line int // how far it has come
	list         []entry
}

type table struct {
	*definition
	path []string
}

func (f *flattener) moveTo(offset int) {
	if offset > f.offset {
		f.line += bytes.Count(f.data[f.offset:offset], []byte("\n"))
		f.offset = offset
	}
}

// offsetOf finds an error's place. The end of the file stands for one that has none.
func (f *flattener) offsetOf(err error) int {
	end := max(0, len(f.data)-1)
	if syntax, ok := errors.AsType[*unstable.ParserError](err); ok && len(syntax.Highlight) > 0 {
		return min(end, cap(f.data)-cap(syntax.Highlight)) // it is a slice of the data
	}
	return end
}

// define notes a node's key within a table, and returns what that key names.
func (f *flattener) define(in table, n *unstable.Node) (table, error) {
	path := slices.Clone(in.path)
	for keys := n.Key(); keys.Next(); {
		path = append(path, string(keys.Node().Data))
		f.moveTo(int(keys.Node().Raw.Offset))
	}
	if len(path) > maxKeyParts || len(strings.Join(path, ".")) > maxKeyBytes {
		return table{}, errLongKey
	}
	defined, err := in.define(path[len(in.path):], n.Kind)
	return table{defined, path}, err
}

var errLongKey = fmt.Errorf("a key with its table is over the limit of %d parts or %d bytes", maxKeyParts, maxKeyBytes)

func (f *flattener) addHeader(root table, n *unstable.Node) (table, error) {
	opened, err := f.define(root, n)
	f.list = append(f.list, entry{opened.path, f.line, value{kind: n.Kind}})
	return opened, err
}

func (f *flattener) addValue(in table, n *unstable.Node) error {
	key, err := f.define(in, n)
	if err != nil {
		return err
	}
	if n.Value().Kind != unstable.InlineTable {
		f.list = append(f.list, entry{key.path, f.line, valueOf(n.Value())})
		return nil
	}
	for children := n.Value().Children(); children.Next(); {
		if err := f.addValue(key, children.Node()); err != nil {
			return err
		}
	}
	return nil
}

func valueOf(n *unstable.Node) value {
	v := value{kind: n.Kind, text: string(n.Data)}
	for items := n.Children(); n.Kind == unstable.Array && items.Next(); {
		v.items = append(v.items, value{kind: items.Node().Kind, text: string(items.Node().Data)})
	}
	return v
}

func syntaxError(file, content string, line int, err error) error {
	if errors.Is(err, errLongKey) {
		return fmt.Errorf("%s:%d: %w", file, line, err)
	}
	written := strings.Split(content, "\n")[line-1]
	source := strings.TrimSpace(written)
	advice := ""
	switch _, val, _ := strings.Cut(source, "="); {
	case strings.HasPrefix(source, "```"):
		advice = "; remove the lines of Markdown around it"
	case strings.ContainsRune(written, '\u00a0'):
		advice = "; replace the line's no-break space with a plain one"
	case val != "" && !strings.Contains(val, `"`) && !errors.Is(err, errDefined):
		advice = `; text needs straight quotes, as in name = "text"`
	}
	return fmt.Errorf("%s:%d: not valid TOML (%w) in %.80q%s", file, line, err, source, advice)
}
