package hooks

import (
	"bytes"
	_ "embed"
	"errors"
)

//go:embed opencode.js
var pluginSource []byte

// plugin is the format of a file that is wholly tiller's. Its first line says so.
type plugin struct{}

func isPlugin(text []byte) bool {
	firstLine, _, _ := bytes.Cut(pluginSource, []byte("\n"))
	return bytes.HasPrefix(bytes.TrimPrefix(text, []byte(bom)), firstLine)
}

func (plugin) with(text []byte) ([]byte, error) {
	if len(text) > 0 && !isPlugin(text) {
		return nil, errors.New("not a file that tiller wrote")
	}
	return pluginSource, nil
}

func (plugin) without(text []byte) ([]byte, error) {
	if isPlugin(text) {
		return nil, nil
	}
	return text, nil
}
