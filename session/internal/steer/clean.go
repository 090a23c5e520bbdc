package steer

import (
	"regexp"
	"strings"
	"sync"

	"tiller/config/plain"
	"tiller/session/wire"
)

// colourCodes are in a tool's output that is sent as a prompt. Without their ESC they would be litter.
var colourCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;:]*[mK]`) })

// Clean leaves nothing in a text that could act as a key.
func Clean(text string) (string, error) {
	if len(text) > wire.MaxPrompt {
		return "", wire.Errorf(wire.CodeRefused, "the prompt is over the limit of %d MiB; put it in a file, and send its path", wire.MaxPrompt>>20)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(plain.TrimBOM(text))
	text = colourCodes().ReplaceAllString(text, "")
	text = strings.TrimRight(plain.Text(text), "\n")
	if strings.TrimSpace(text) == "" {
		return "", wire.Errorf(wire.CodeBadRequest, "the prompt is empty; to press Enter alone, use `tiller keys`")
	}
	return text, nil
}
