package text

import (
	"strconv"
	"strings"
	"unicode"

	"tiller/session/wire"
)

const (
	// midBrightness parts dark colours from light ones, of 255.
	midBrightness = 128
	// minContrast is the least difference in brightness at which text is left as it is.
	minContrast = 48

	lightInk, darkInk wire.Color = "#e4e4e4", "#1c1c1c"
)

// brightness is unknown for the default colour and those of the palette.
func brightness(c wire.Color) (level int, known bool) {
	if c == "" || c[0] != '#' {
		return 0, false
	}
	rgb, err := strconv.ParseUint(string(c[1:]), 16, 24)
	return int(299*(rgb>>16)+587*(rgb>>8&0xff)+114*(rgb&0xff)) / 1000, err == nil
}

// legible recolours text that would vanish. An agent picks its colours once,
// often before any console has said whether it is light or dark.
func (p Painter) legible(span wire.Span) wire.Style {
	s := span.Style
	switch {
	case s.FG == "" && s.BG != "":
		if paper, known := brightness(s.BG); known && !contrasts(p.Foreground, paper) {
			if s.FG = darkInk; paper < midBrightness {
				s.FG = lightInk
			}
		}
	case s.FG != "" && s.BG == "" && p.Background != "":
		// Agents assume a dark terminal, so there faint text is meant. So is a faint line or block anywhere.
		paper, _ := brightness(p.Background)
		if _, known := brightness(s.FG); known && paper >= midBrightness && !contrasts(s.FG, paper) && strings.ContainsFunc(span.Text, isWord) {
			s.FG = ""
		}
	}
	return s
}

// contrasts reports whether a colour is known to stand out from a brightness.
func contrasts(c wire.Color, paper int) bool {
	ink, known := brightness(c)
	return known && max(ink-paper, paper-ink) >= minContrast
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
