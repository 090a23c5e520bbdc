package steer

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"tiller/session/wire"
)

// colourCodes are in a tool's output that is sent as a prompt. Without their ESC they would be litter.
var colourCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;:]*[mK]`) })

// Clean leaves nothing in a text that could act as a key.
func Clean(text string) (string, error) {
	if len(text) > wire.MaxPrompt {
		return "", wire.Errorf(wire.CodeRefused, "the prompt is over the limit of %d MiB; put it in a file, and send its path", wire.MaxPrompt>>20)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	text = colourCodes().ReplaceAllString(text, "")
	text = strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text), "\n")
	if strings.TrimSpace(text) == "" {
		return "", wire.Errorf(wire.CodeBadRequest, "the prompt is empty; to press Enter alone, use `tiller keys`")
	}
	return text, nil
}
