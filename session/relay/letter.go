package relay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tiller/config"
)

// The kinds of letter.
const (
	kindMessage = "message"
	kindSpawn   = "spawn"
	kindRelease = "release"
)

// letter is a file in an outbox.
type letter struct {
	Kind   string `json:"kind"`
	To     string `json:"to"`
	Thread string `json:"thread"`
	Name   string `json:"name"`
	CLI    string `json:"cli"`
	Cwd    string `json:"cwd"`
	Body   string `json:"body"`
	Task   string `json:"task"` // another name for Body
}

func (l *letter) field(key string) *string {
	switch strings.ToLower(strings.TrimSpace(key)) {
	case "kind":
		return &l.Kind
	case "to":
		return &l.To
	case "thread":
		return &l.Thread
	case "name":
		return &l.Name
	case "cli":
		return &l.CLI
	case "cwd", "dir":
		return &l.Cwd
	}
	return nil
}

func parseLetter(data []byte) (l letter, err error) {
	text, err := config.DecodeText(data)
	if err != nil {
		return l, err
	}
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "{") {
		if json.Unmarshal([]byte(text), &l) != nil {
			if err := json.Unmarshal(unmangle(text), &l); err != nil {
				return l, fmt.Errorf("it is not valid JSON: %w", err)
			}
		}
	} else {
		l.readHeaders(text)
	}
	for _, field := range []*string{&l.Kind, &l.To, &l.Thread, &l.Name, &l.CLI, &l.Cwd} {
		*field = strings.TrimSpace(*field)
	}
	l.Kind, l.Body = strings.ToLower(l.Kind), strings.TrimSpace(cmp.Or(l.Body, l.Task))
	return l, l.check()
}

// readHeaders takes the body from after the first blank line. Where that line
// was forgotten, the body begins after the last header that is known.
func (l *letter) readHeaders(text string) {
	lines := strings.Split(text, "\n")
	body := 0
	for i, line := range lines {
		if strings.TrimSpace(line) == "" {
			body = i
			break
		}
		key, value, isHeader := strings.Cut(line, ":")
		if field := l.field(key); isHeader && field != nil {
			*field, body = value, i+1
		} else if !isHeader || len(strings.Fields(key)) != 1 {
			break
		}
	}
	l.Body = strings.Join(lines[body:], "\n")
}

// unmangle mends JSON that went through a shell: escapes such as \! and real line ends in strings.
func unmangle(text string) (out []byte) {
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && strings.IndexByte(`"\/bfnrtu`, text[i+1]) >= 0:
			out, i = append(out, c, text[i+1]), i+1
		case c == '\\' && i+1 < len(text) && strings.IndexByte("!$`'[]", text[i+1]) >= 0:
		case c == '\\':
			out = append(out, c, c)
		case inString && c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out, inString = append(out, c), inString != (c == '"')
		}
	}
	return out
}

func (l *letter) check() error {
	if l.Kind == "continuity" {
		return errors.New("KIND: continuity is not supported; `tiller resume` goes on with an agent's own conversation")
	}
	if !slices.Contains([]string{kindSpawn, kindRelease}, l.Kind) {
		l.Kind = kindMessage
	}
	switch {
	case l.Kind == kindMessage && l.To == "":
		return errors.New("it names no recipient: begin with a line such as `TO: reviewer`, then a blank line, then the text")
	case l.Kind == kindMessage && l.Body == "":
		return errors.New("it has no text: put that after a blank line")
	case l.Kind != kindMessage && l.Name == "":
		return fmt.Errorf("KIND: %s needs a line such as `NAME: helper`", l.Kind)
	case l.Kind == kindSpawn && l.CLI == "":
		return errors.New("KIND: spawn needs a line such as `CLI: claude`")
	}
	return nil
}
