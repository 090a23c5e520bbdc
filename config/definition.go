package config

import (
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
)

var errDefined = errors.New("is already defined")

// origin is how a key of a TOML document came to be.
type origin uint8

const (
	implied     origin = iota // as the a of [a.b]; it may still get a header of its own
	header                    // [a]
	arrayHeader               // [[a]]
	dotted                    // as the a of a.b = 1
	assigned                  // a = 1
)

// definition is a key and those under it. It upholds TOML's rule that nothing is defined twice.
type definition struct {
	origin   origin
	children map[string]*definition
}

// define adds the key of a header or an assignment.
func (d *definition) define(key []string, kind unstable.Kind) (*definition, error) {
	onTheWay, last := implied, header
	switch kind {
	case unstable.KeyValue:
		onTheWay, last = dotted, assigned
	case unstable.ArrayTable:
		last = arrayHeader
	default:
	}
	for i, name := range key {
		as := onTheWay
		if i == len(key)-1 {
			as = last
		}
		child := d.children[name]
		if child != nil && !child.origin.allows(as) {
			return nil, fmt.Errorf("key %.80s %w", name, errDefined)
		}
		switch {
		case child == nil, as == arrayHeader: // each table of an array starts empty
			if d.children == nil {
				d.children = map[string]*definition{}
			}
			child = &definition{origin: as}
			d.children[name] = child
		case as == header:
			child.origin = header
		}
		d = child
	}
	return d, nil
}

// allows reports whether a key may be named again in some way.
func (o origin) allows(again origin) bool {
	switch again {
	case implied:
		return o != assigned
	case header:
		return o == implied
	case assigned:
		return false
	default:
		return o == again
	}
}
