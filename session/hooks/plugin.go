package hooks

import (
	"errors"
	"strings"

	"tiller/config/plain"
)

// Plugin is the source of a file that is wholly tiller's. Its first line says so.
type Plugin string

func (p Plugin) wrote(text []byte) bool {
	firstLine, _, _ := strings.Cut(string(p), "\n")
	return strings.HasPrefix(plain.TrimBOM(string(text)), firstLine)
}

// With implements Format.
func (p Plugin) With(text []byte) ([]byte, error) {
	if len(text) > 0 && !p.wrote(text) {
		return nil, errors.New("not a file that tiller wrote")
	}
	return []byte(p), nil
}

// Without implements Format.
func (p Plugin) Without(text []byte) ([]byte, error) {
	if p.wrote(text) {
		return nil, nil
	}
	return text, nil
}
