package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tiller/config/plain"

	"github.com/tailscale/hujson"
)

const (
	spaces = " \t\r\n"
)

// document is a JSON object that keeps its comments and layout through edits.
// Removing what was added gives back the same bytes.
type document struct {
	root            hujson.Value
	bom             string
	newline, indent string
}

func parseDocument(text []byte) (*document, error) {
	d := &document{newline: "\n", indent: "  "}
	text, marked := bytes.CutPrefix(text, []byte(plain.BOM))
	if marked {
		d.bom = plain.BOM
	}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}" + d.newline)
	}
	var err error
	if d.root, err = hujson.Parse(text); err != nil {
		return nil, fmt.Errorf("not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if d.root.Value.Kind() != '{' {
		return nil, errors.New("not a JSON object")
	}
	if items, _ := itemsOf(&d.root); len(items) > 0 {
		if i := bytes.LastIndexByte(*items[0].before, '\n'); i >= 0 {
			line := string((*items[0].before)[i+1:])
			d.indent = cmp.Or(strings.TrimSuffix(line, strings.TrimLeft(line, spaces)), d.indent)
		}
	}
	return d, nil
}

func (d *document) text() []byte { return append([]byte(d.bom), d.root.Pack()...) }

// item is a member of an object or an element of an array.
type item struct {
	before *hujson.Extra // the space and comments before it
	name   string
	value  *hujson.Value
}

// itemsOf also returns what stands before the closing bracket, or nil for a scalar.
func itemsOf(v *hujson.Value) (items []item, end *hujson.Extra) {
	switch c := v.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			m := &c.Members[i]
			items = append(items, item{&m.Name.BeforeExtra, stringOf(&m.Name), &m.Value})
		}
		return items, &c.AfterExtra
	case *hujson.Array:
		for i := range c.Elements {
			items = append(items, item{before: &c.Elements[i].BeforeExtra, value: &c.Elements[i]})
		}
		return items, &c.AfterExtra
	}
	return nil, nil
}

// member returns the last of that name, as the agents' parsers do, or nil.
func member(object *hujson.Value, name string) *hujson.Value {
	items, _ := itemsOf(object)
	for _, it := range slices.Backward(items) {
		if it.name == name {
			return it.value
		}
	}
	return nil
}

func stringOf(v *hujson.Value) string {
	if v != nil {
		if literal, ok := v.Value.(hujson.Literal); ok {
			return literal.String()
		}
	}
	return ""
}

// isEmpty does not hold for a container with a comment in it.
func isEmpty(container *hujson.Value) bool {
	items, end := itemsOf(container)
	return len(items) == 0 && end != nil && end.IsStandard()
}

// add appends a value of ours to a container at some depth, in its layout. An array ignores the name.
func (d *document) add(container *hujson.Value, depth int, name, value string) {
	items, end := itemsOf(container)
	if len(items) == 0 && !bytes.Contains(*end, []byte("\n")) {
		*end = slices.Concat(*end, []byte(d.newline+strings.Repeat(d.indent, depth)))
	}
	// A comment after the last item stays on that item's line.
	before := hujson.Extra(bytes.TrimRight(*end, spaces))
	*end = (*end)[len(before):]
	if bytes.Contains(*end, []byte("\n")) {
		margin := strings.Repeat(d.indent, depth+1)
		var indented bytes.Buffer
		_ = json.Indent(&indented, []byte(value), margin, d.indent) // the value is ours, and valid
		value = " " + strings.ReplaceAll(indented.String(), "\n", d.newline)
		before = slices.Concat(before, []byte(d.newline+margin))
	}
	v, _ := hujson.Parse([]byte(value))
	if len(items) > 0 && items[len(items)-1].value.AfterExtra != nil {
		v.AfterExtra = hujson.Extra{} // which stands for a trailing comma
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		c.Members = append(c.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: before, Value: hujson.String(name)}, Value: v})
	case *hujson.Array:
		v.BeforeExtra = before
		c.Elements = append(c.Elements, v)
	}
}

// remove takes out the items that match, keeps the comments before them, and reports whether any did.
func remove(container *hujson.Value, match func(*hujson.Value) bool) (found bool) {
	items, end := itemsOf(container)
	for i := len(items) - 1; i >= 0; i-- {
		if !match(items[i].value) {
			continue
		}
		next := end
		found = true
		if i+1 < len(items) {
			next = items[i+1].before
		} else if i > 0 {
			// The new last item has a trailing comma only if the old one had.
			last := items[i-1].value
			*end, last.AfterExtra = slices.Concat(last.AfterExtra, *end), items[i].value.AfterExtra
		}
		if comments := bytes.TrimRight(*items[i].before, spaces); len(comments) > 0 {
			if !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) && bytes.Contains(*items[i].before, []byte("\n")) {
				comments = *items[i].before // a line comment needs its line's end
			}
			*next = slices.Concat(comments, *next)
		}
		switch c := container.Value.(type) {
		case *hujson.Object:
			c.Members = slices.Delete(c.Members, i, i+1)
		case *hujson.Array:
			c.Elements = slices.Delete(c.Elements, i, i+1)
		}
		items, end = itemsOf(container)
	}
	return found
}
