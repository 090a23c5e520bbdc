package roster

import (
	"strings"

	"tiller/session/wire"
)

// Overlap words an overlap.
func Overlap(o wire.Overlap) string {
	return o.Name + " has also changed " + strings.Join(o.Files, ", ")
}

// Overlaps says which of the agent's files others have changed too, if any.
func (e *Entry) Overlaps() string {
	if e.Changes == nil {
		return ""
	}
	var all []string
	for _, o := range e.Changes.Overlaps {
		all = append(all, Overlap(o))
	}
	return strings.Join(all, "; ")
}
