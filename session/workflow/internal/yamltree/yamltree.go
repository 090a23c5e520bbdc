// Package yamltree reads YAML into a plain tree that keeps line numbers. Every
// scalar stays the text that was written, so `version: 1.0` and `name: no`
// mean what they seem to.
package yamltree

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const (
	// maxWeight bounds a document with its aliases written out: a byte of text weighs 1.
	maxWeight  = 8 << 20
	nodeWeight = 64

	// The parser's time grows with the square of both depth and length.
	maxDepth  = 32
	maxColumn = 8 * maxDepth
	maxTokens = 40_000
)

// Kind says which fields of a Node are in use.
type Kind int

// The kinds of node.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// Node is a value. An alias shares the node of its anchor.
type Node struct {
	Kind   Kind
	Line   int
	Text   string
	Items  []*Node
	Fields []Field
	weight int
}

// Field is an entry of a map.
type Field struct {
	Key   string
	Line  int
	Value *Node
}

// Error is what keeps a text from being read.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return e.Message }

func errorAt(t *token.Token, format string, args ...any) *Error {
	return &Error{Line: t.Position.Line, Message: fmt.Sprintf(format, args...)}
}

// Parse reads a text of one document, whose lines end in LF. A key may occur twice.
func Parse(text string) (*Node, *Error) {
	tokens := lexer.Tokenize(text)
	if err := checkSize(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, errorAt(syntax.GetToken(), "not valid YAML: %s%s", syntax.GetMessage(), advice(text, syntax.GetToken().Position.Line))
	} else if err != nil {
		return nil, &Error{Line: 1, Message: "not valid YAML: " + err.Error()}
	}
	docs := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	switch len(docs) {
	case 0:
		return &Node{Line: 1}, nil
	case 1:
		return anchors{}.convert(docs[0].Body)
	}
	return nil, errorAt(docs[1].Body.GetToken(), "a second YAML document starts here; put it in a file of its own")
}

func advice(text string, line int) string {
	lines := strings.Split(text, "\n")
	switch source := lines[max(0, min(line, len(lines))-1)]; {
	case strings.HasPrefix(strings.TrimLeft(source, " "), "\t"):
		return "; indent with spaces, not tabs"
	case strings.ContainsRune(source, '\u00a0'):
		return "; replace the line's no-break space with a plain one"
	case strings.HasPrefix(source, "```"):
		return "; remove the lines of Markdown around it"
	case strings.Contains(source, "{{") || strings.Count(source, ": ") > 1:
		return `; put a value in quotes if it starts with {{ or holds ": "`
	}
	return "; check the indentation and the quotes"
}

func checkSize(tokens token.Tokens) *Error {
	if len(tokens) > maxTokens {
		return errorAt(tokens[maxTokens], "the file is over the limit of %d keys, values and marks; split it", maxTokens)
	}
	depth := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth = max(0, depth-1)
		}
		nests := t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType || t.Type == token.MappingValueType
		if depth > maxDepth || depth == 0 && nests && t.Position.Column > maxColumn {
			return errorAt(t, "values are nested over the limit of %d deep; is it the right file?", maxDepth)
		}
	}
	return nil
}

// anchors holds only finished nodes, so no alias can lead to itself.
type anchors map[string]*Node

func (as anchors) convert(from ast.Node) (n *Node, err *Error) {
	n = &Node{Line: from.GetToken().Position.Line, weight: nodeWeight}
	switch v := from.(type) {
	case *ast.NullNode:
	case *ast.TagNode:
		return as.convert(v.Value)
	case *ast.MappingKeyNode:
		return as.convert(v.Value)
	case *ast.AnchorNode:
		n, err = as.convert(v.Value)
		as[v.Name.GetToken().Value] = n
	case *ast.AliasNode:
		if n = as[v.Value.GetToken().Value]; n == nil {
			return nil, errorAt(v.Start, "the alias *%.80s has no anchor above it; quote the value if it is text", v.Value.GetToken().Value)
		}
	case *ast.SequenceNode:
		err = as.list(n, v.Values)
	case *ast.MappingNode:
		err = as.mapping(n, v.Values)
	case *ast.MappingValueNode:
		err = as.mapping(n, []*ast.MappingValueNode{v})
	case *ast.LiteralNode:
		n.Kind, n.Text = Scalar, v.Value.Value
	case *ast.StringNode:
		n.Kind, n.Text = Scalar, v.Value
	default:
		n.Kind, n.Text = Scalar, from.GetToken().Value
	}
	if err == nil && n.size() > maxWeight {
		return nil, errorAt(from.GetToken(), "with its aliases written out, this is over the limit of %d MiB; repeat less", maxWeight>>20)
	}
	return n, err
}

func (n *Node) size() int { return n.weight + len(n.Text) }

func (as anchors) list(n *Node, values []ast.Node) *Error {
	n.Kind = List
	for _, value := range values {
		item, err := as.convert(value)
		if err != nil {
			return err
		}
		n.Items, n.weight = append(n.Items, item), n.weight+item.size()
	}
	return nil
}

func (as anchors) mapping(n *Node, entries []*ast.MappingValueNode) *Error {
	n.Kind = Map
	var merged []*Node
	for _, entry := range entries {
		key, err := as.convert(entry.Key)
		if err != nil {
			return err
		}
		value, err := as.convert(entry.Value)
		if err != nil {
			return err
		}
		switch n.weight += key.size() + value.size(); {
		case !entry.Key.IsMergeKey():
			n.Fields = append(n.Fields, Field{key.Text, key.Line, value})
		case value.Kind == List:
			merged = append(merged, value.Items...)
		default:
			merged = append(merged, value)
		}
	}
	if n.weight > maxWeight {
		return nil // convert refuses it, and merging would be slow
	}
	has := map[string]bool{}
	for _, f := range n.Fields {
		has[f.Key] = true
	}
	for _, other := range merged {
		if other.Kind != Map {
			return &Error{Line: n.Line, Message: "<< takes the alias of a map, as in <<: *defaults"}
		}
		for _, f := range other.Fields {
			if !has[f.Key] {
				n.Fields, has[f.Key] = append(n.Fields, f), true
			}
		}
	}
	return nil
}
