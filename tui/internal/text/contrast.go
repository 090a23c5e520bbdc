package text

import (
	"strconv"

	"tiller/session/wire"
)

const (
	// midBrightness parts dark colours from light ones, of 255.
	midBrightness = 128
	// minContrast is the least difference in brightness at which text is left as it is.
	minContrast = 64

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

// legible colours plain text that might vanish on its background. An agent
// picks its backgrounds once, often before any console has said whether it is
// light or dark, and leaves the text's colour to the terminal.
func (p Painter) legible(s wire.Style) wire.Style {
	paper, known := brightness(s.BG)
	if !known || s.FG != "" {
		return s
	}
	if ink, known := brightness(p.Foreground); known && max(ink-paper, paper-ink) >= minContrast {
		return s
	}
	if s.FG = darkInk; paper < midBrightness {
		s.FG = lightInk
	}
	return s
}
