package paint

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"tiller/tui/internal/text"
)

// pen is how a cell is drawn, as the sequences that say so.
type pen struct {
	style string // every SGR since the last that began afresh
	link  string // the OSC 8 that is open
}

// cell is one column. The second of a wide character has no text.
type cell struct {
	text string
	pen
}

var blank = cell{text: " "}

// split fills cells with a row, cut or padded to fit. Of escape sequences
// and control characters it keeps only styles and links.
func split(cells []cell, row string, method ansi.Method) {
	var p pen
	x := 0
	for row != "" && x < len(cells) {
		if n, size := text.Simple(row, len(cells)-x); n > 0 {
			for at, r := range row[:size] {
				cells[x] = cell{row[at : at+utf8.RuneLen(r)], p}
				x++
			}
			row = row[size:]
			continue
		}
		if row[0] == ansi.ESC {
			sequence, _, size, _ := ansi.DecodeSequence(row, ansi.NormalState, nil)
			p, row = p.after(sequence), row[max(size, 1):]
			continue
		}
		cluster, width := ansi.FirstGraphemeCluster(row, method)
		row = row[len(cluster):]
		if x+width > len(cells) {
			break
		}
		if width == 0 || !utf8.ValidString(cluster) {
			continue
		}
		cells[x] = cell{cluster, p}
		for i := 1; i < width; i++ {
			cells[x+i] = cell{pen: p}
		}
		x += width
	}
	for ; x < len(cells); x++ {
		cells[x] = blank
	}
}

func (p pen) after(sequence string) pen {
	if target, isLink := strings.CutPrefix(sequence, "\x1b]8;"); isLink {
		p.link = ""
		if opensLink(target) {
			p.link = sequence
		}
		return p
	}
	params, isStyle := styleParams(sequence)
	switch {
	case !isStyle:
	case params == "" || params == "0":
		p.style = ""
	case beginsAfresh(sequence):
		p.style = sequence
	default:
		p.style += sequence
	}
	return p
}

// opensLink takes what follows "ESC ] 8 ;": parameters, the address and the end of the sequence.
func opensLink(rest string) bool {
	_, rest, _ = strings.Cut(rest, ";")
	address, ended := strings.CutSuffix(rest, "\x1b\\")
	if !ended {
		address, ended = strings.CutSuffix(rest, "\a")
	}
	return ended && address != ""
}

func styleParams(sequence string) (params string, isStyle bool) {
	params, begins := strings.CutPrefix(sequence, "\x1b[")
	params, ends := strings.CutSuffix(params, "m")
	return params, begins && ends && !strings.ContainsFunc(params, func(r rune) bool { return r < '0' || r > ';' })
}

func beginsAfresh(style string) bool { return strings.HasPrefix(style, "\x1b[0;") }
