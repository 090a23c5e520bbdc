package screen

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"tiller/config/plain"
)

// Limits in bytes. A longer title is cut; a longer link shows as plain text.
const (
	maxTitle = 1024
	maxLink  = 2083 // the limit of VTE and iTerm2
)

const (
	oscForeground = 10
	oscBackground = 11
	oscStatus     = 7501
)

// osc runs an operating system command. A reply ends as the query did.
func (s *Screen) osc(body, terminator string) {
	number, data, _ := strings.Cut(body, ";")
	code, err := strconv.Atoi(number)
	if err != nil {
		return
	}
	switch code {
	case 0, 2:
		s.notify(Event{Kind: Title, Data: printable(data[:min(len(data), maxTitle)])})
	case 8:
		_, target, _ := strings.Cut(data, ";")
		s.cur.pen.Link = linkTarget(target)
	case oscForeground, oscBackground:
		s.reportColors(code, data, terminator)
	case 52:
		s.copyText(data)
	case 7, 9, 99, 133, 777, oscStatus, 7577:
		if code == oscStatus && data == "?" {
			s.reply("\x1b]7501;?\x1b\\")
			return
		}
		s.notify(Event{Kind: Command, Code: code, Data: printable(data)})
	}
}

// printable drops control characters and broken UTF-8.
func printable(text string) string { return strings.ReplaceAll(plain.Line(text), "\ufffd", "") }

// linkTarget percent-encodes what OSC 8 does not allow in a URI.
func linkTarget(target string) string {
	var b strings.Builder
	for _, c := range []byte(target) {
		if c > ' ' && c < del {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	if b.Len() > maxLink {
		return ""
	}
	return b.String()
}

// reportColors answers OSC 10 and 11. Each further "?" asks for the next code.
func (s *Screen) reportColors(code int, data, terminator string) {
	for arg := range strings.SplitSeq(data, ";") {
		if code > oscBackground {
			return
		}
		rgb := s.colors.Foreground
		if code == oscBackground {
			rgb = s.colors.Background
		}
		if arg == "?" {
			const widen = 0x101 // 8 bits to 16
			s.reply(fmt.Sprintf("\x1b]%d;rgb:%04x/%04x/%04x%s",
				code, rgb>>16*widen, rgb>>8&0xff*widen, rgb&0xff*widen, terminator))
		}
		code++
	}
}

// copyText passes on a clipboard write. A read ("?") is not base64, so it is
// never answered: the operator's clipboard may hold secrets.
func (s *Screen) copyText(data string) {
	_, payload, _ := strings.Cut(data, ";")
	text, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(payload, "="))
	if err == nil && len(text) > 0 {
		s.notify(Event{Kind: Clipboard, Data: string(text)})
	}
}
