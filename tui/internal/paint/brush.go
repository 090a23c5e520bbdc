package paint

import (
	"strconv"
	"unicode/utf8"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// In columns. Below these, the cells themselves are shorter than the sequence that would spare them.
const (
	worthSkipping = 6
	worthErasing  = 12
)

// maxStyles bounds the styles whose reduced form is remembered.
const maxStyles = 4096

// unknown is a column that only an absolute move gets away from.
const unknown = -1

// brush writes the sequences that draw cells, and knows where they leave the terminal.
type brush struct {
	out     []byte
	x, y    int
	pen     pen
	profile colorprofile.Profile
	reduced map[string]string // styles, in the colours that the terminal has
}

func (b *brush) write(s string) { b.out = append(b.out, s...) }

func (b *brush) moveTo(x, y int) {
	if x == b.x && y == b.y {
		return
	}
	b.x, b.y = x, y
	b.write("\x1b[")
	b.out = strconv.AppendInt(b.out, int64(y+1), 10)
	b.write(";")
	b.out = strconv.AppendInt(b.out, int64(x+1), 10)
	b.write("H")
}

// row turns row y from old into cells.
func (b *brush) row(y int, old, cells []cell) {
	for x := 0; x < len(cells); {
		if cells[x] == old[x] {
			x++
			continue
		}
		end := x + 1
		for i := end; i < len(cells) && i-end < worthSkipping; i++ {
			if cells[i] != old[i] {
				end = i + 1
			}
		}
		b.run(x, y, cells[x:end])
		x = end
	}
}

func (b *brush) run(left, y int, cells []cell) {
	for i := 0; i < len(cells); i++ {
		c := cells[i]
		if c.text == "" {
			continue
		}
		b.moveTo(left+i, y)
		b.take(c.pen)
		if n := leadingBlanks(cells[i:]); n >= worthErasing {
			b.write(ansi.EraseCharacter(n))
			i += n - 1
			continue
		}
		b.write(c.text)
		b.x++
		// Terminals disagree on the width of some clusters, which must not shift the rest of the row.
		if _, size := utf8.DecodeRuneInString(c.text); size < len(c.text) {
			b.x = unknown
		}
	}
}

func leadingBlanks(cells []cell) (n int) {
	for n < len(cells) && cells[n] == blank {
		n++
	}
	return n
}

func (b *brush) take(p pen) {
	if b.profile <= colorprofile.NoTTY {
		return
	}
	if p.link != b.pen.link {
		if p.link == "" {
			b.write(ansi.ResetHyperlink())
		}
		b.write(p.link)
	}
	if p.style != b.pen.style {
		style := b.reduce(p.style)
		if b.pen.style != "" && !beginsAfresh(style) {
			b.write(ansi.ResetStyle)
		}
		b.write(style)
	}
	b.pen = p
}

// reduce returns a style in the colours that the terminal has.
func (b *brush) reduce(style string) string {
	if b.profile == colorprofile.TrueColor || style == "" {
		return style
	}
	if known, ok := b.reduced[style]; ok {
		return known
	}
	var parsed uv.Style
	parser := ansi.GetParser()
	defer ansi.PutParser(parser)
	for rest := style; rest != ""; {
		_, _, size, _ := ansi.DecodeSequence(rest, ansi.NormalState, parser)
		uv.ReadStyle(parser.Params(), &parsed)
		rest = rest[size:]
	}
	parsed = uv.ConvertStyle(parsed, b.profile)
	if b.reduced == nil || len(b.reduced) >= maxStyles {
		b.reduced = map[string]string{}
	}
	b.reduced[style] = parsed.String()
	return b.reduced[style]
}
