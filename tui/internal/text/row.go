package text

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"tiller/session/wire"
)

// Cell is one grapheme cluster of a row.
type Cell struct {
	Text     string
	X, Width int
	Style    wire.Style
}

// Cells yields a row's clusters. Whatever has no width is left out, so a
// server cannot make the console draw a control character.
func Cells(row wire.Row) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		x := 0
		for _, span := range row.Spans {
			for s := Clean(span.Text); s != ""; {
				cluster, width := firstCluster(s)
				if s = s[len(cluster):]; width == 0 {
					continue
				}
				if !yield(Cell{cluster, x, width, span.Style}) {
					return
				}
				x += width
			}
		}
	}
}

func firstCluster(s string) (cluster string, width int) {
	if n, size := Simple(s, 1); n == 1 {
		return s[:size], 1
	}
	return ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
}

// isSimple is a shortcut for common characters that take one column and join
// nothing: ASCII, Latin and Cyrillic letters, lines and blocks.
func isSimple(r rune) bool {
	return r >= ' ' && r <= '~' || r >= 'À' && r <= 'ɏ' || r >= 'Ѐ' && r <= 'ҁ' || r >= '─' && r <= '▟'
}

// Simple counts the first characters of s, up to limit, that are a cell each, and their bytes.
func Simple(s string, limit int) (n, size int) {
	for last := 0; size < len(s); n++ {
		r, length := utf8.DecodeRuneInString(s[size:])
		if r < ' ' {
			break
		}
		if !isSimple(r) {
			return max(0, n-1), last // the one before may be the start of a cluster
		}
		if n == limit {
			break
		}
		last, size = size, size+length
	}
	return n, size
}

// Painter draws rows for one terminal.
type Painter struct {
	Graphemes bool // the terminal measures whole clusters (mode 2027)
	// Its default colours, if it has told them.
	Foreground, Background wire.Color
}

// Row draws a row in exactly width columns, with those from selStart up to
// selEnd inverted. It leaves no style or link open.
func (p Painter) Row(row wire.Row, width, selStart, selEnd int) string {
	var (
		b    strings.Builder
		pen  wire.Style
		x    int
		last = " "
	)
	b.Grow(max(0, width) + len(row.Spans)*len("\x1b[0;38;2;255;255;255m"))
spans:
	for _, span := range row.Spans {
		span.Style = p.legible(span)
		for s := Clean(span.Text); s != ""; {
			style, cells, size := span.Style, 0, 0
			if selStart >= selEnd {
				cells, size = Simple(s, width-x)
			}
			piece := s[:size]
			if cells == 0 {
				piece, cells = firstCluster(s)
			}
			if s = s[len(piece):]; cells == 0 {
				continue
			}
			if x+cells > width {
				break spans
			}
			if x+cells > selStart && x < selEnd {
				style.Reverse = !style.Reverse
			}
			switchStyle(&b, &pen, style)
			if size > 0 {
				last = " " // what would join these joins a space
			} else {
				piece = p.safe(last, piece, cells)
				last = piece
			}
			b.WriteString(piece)
			x += cells
		}
	}
	switchStyle(&b, &pen, wire.Style{})
	if x == 0 && selStart == 0 && selEnd > 0 && width > 0 { // a selected empty row
		return "\x1b[7m \x1b[m" + Spaces(width-1)
	}
	b.WriteString(Spaces(width - x))
	return b.String()
}

// safe returns a cluster as the host can be trusted to draw it.
func (p Painter) safe(before, cluster string, width int) string {
	if len(cluster) == 1 {
		return cluster
	}
	if !p.Graphemes {
		cluster = even(cluster, width)
	}
	// A cell must not fuse with its neighbour on the host, as half a flag would.
	if fuses(before, cluster) || fuses(cluster, " ") {
		return strings.Repeat("?", width)
	}
	return cluster
}

func fuses(before, after string) bool {
	for rest := before + after; ; {
		cluster, _ := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
		if rest = rest[len(cluster):]; len(rest) <= len(after) {
			return len(rest) < len(after)
		}
	}
}

// Styled returns a whole row with its styles as escape sequences.
func Styled(row wire.Row) string {
	var (
		b   strings.Builder
		pen wire.Style
	)
	for _, span := range row.Spans {
		switchStyle(&b, &pen, span.Style)
		b.WriteString(Clean(span.Text))
	}
	switchStyle(&b, &pen, wire.Style{})
	return b.String()
}

const dashedUnderline = 5

func switchStyle(b *strings.Builder, pen *wire.Style, to wire.Style) {
	if pen.Link != to.Link {
		b.WriteString("\x1b]8;;" + safeLink(to.Link) + "\x1b\\")
		pen.Link = to.Link
	}
	if *pen == to {
		return
	}
	*pen = to
	b.WriteString("\x1b[0")
	for _, attr := range [...]struct {
		on   bool
		code string
	}{
		{to.Bold, ";1"}, {to.Dim, ";2"}, {to.Italic, ";3"}, {to.Underline == 1, ";4"},
		{to.Blink, ";5"}, {to.Reverse, ";7"}, {to.Hidden, ";8"}, {to.Strike, ";9"},
	} {
		if attr.on {
			b.WriteString(attr.code)
		}
	}
	if to.Underline > 1 && to.Underline <= dashedUnderline {
		b.WriteString(";4:" + strconv.Itoa(int(to.Underline)))
	}
	writeColor(b, 30, to.FG)
	writeColor(b, 40, to.BG)
	writeColor(b, 50, to.UnderlineColor)
	b.WriteByte('m')
}

// writeColor uses the short codes for the first 16 colours, which a terminal
// of any colour depth takes from its own theme.
func writeColor(b *strings.Builder, base uint64, c wire.Color) {
	if c == "" {
		return
	}
	write := func(params ...uint64) {
		for _, p := range params {
			var room [4]byte
			b.Write(strconv.AppendUint(append(room[:0], ';'), p, 10))
		}
	}
	if c[0] == '#' {
		if rgb, err := strconv.ParseUint(string(c[1:]), 16, 24); err == nil {
			write(base+8, 2, rgb>>16, rgb>>8&0xff, rgb&0xff)
		}
		return
	}
	switch index, err := strconv.ParseUint(string(c), 10, 8); {
	case err != nil:
	case base == 50 || index >= 16:
		write(base+8, 5, index)
	case index >= 8:
		write(base + 60 + index - 8)
	default:
		write(base + index)
	}
}

// safeLink drops a target that could end its sequence early.
func safeLink(link string) string {
	if strings.ContainsFunc(link, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return ""
	}
	return link
}
