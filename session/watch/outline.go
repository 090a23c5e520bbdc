package watch

import (
	"encoding/json"

	"tiller/detect"
)

// WithoutArguments returns a Note that is judged the same, less the arguments of any command line.
func WithoutArguments(note []byte, rules *detect.Rules) []byte {
	var n struct {
		Foreground *detect.Foreground `json:"foreground"`
	}
	if json.Unmarshal(note, &n) != nil {
		return nil
	}
	if n.Foreground == nil {
		return note
	}
	n.Foreground.Argv = rules.Outline(n.Foreground.Argv)
	return Note(*n.Foreground)
}
