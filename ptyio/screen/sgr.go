package screen

const (
	singleUnderline = 1
	doubleUnderline = 2
	dashedUnderline = 5
)

var (
	attrsOn  = [...]Attrs{1: Bold, 2: Dim, 3: Italic, 5: Blink, 6: Blink, 7: Reverse, 8: Hidden, 9: Strike}
	attrsOff = [...]Attrs{2: Bold | Dim, 3: Italic, 5: Blink, 7: Reverse, 8: Hidden, 9: Strike} // from 20
)

// selectGraphics runs SGR.
func (s *Screen) selectGraphics() {
	p, pen := &s.parser, &s.cur.pen
	if p.count == 0 {
		pen.apply(0)
	}
	for i := 0; i < p.count; {
		code, end := p.params[i], i+1
		for end < p.count && p.isSub[end] {
			end++
		}
		subs := p.params[i+1 : end]
		switch target := pen.colorFor(code); {
		case target != nil && len(subs) > 0:
			if len(subs) > 4 && subs[0] == 2 { // 2:space:r:g:b
				subs = []int{2, subs[2], subs[3], subs[4]}
			}
			parseColor(subs, target)
		case target != nil:
			end += parseColor(p.params[end:p.count], target)
		case code == 4 && len(subs) > 0:
			if subs[0] <= dashedUnderline {
				pen.Underline = uint8(subs[0])
			}
		default:
			pen.apply(code)
		}
		i = end
	}
}

func (st *Style) colorFor(code int) *Color {
	switch code {
	case 38:
		return &st.FG
	case 48:
		return &st.BG
	case 58:
		return &st.UnderlineColor
	}
	return nil
}

// parseColor reads "5;n" or "2;r;g;b" and returns how many parameters it took.
func parseColor(args []int, c *Color) int {
	switch {
	case len(args) >= 2 && args[0] == 5:
		if args[1] < 256 {
			*c = paletteColor | Color(args[1])
		}
		return 2
	case len(args) >= 4 && args[0] == 2:
		if args[1]|args[2]|args[3] < 256 {
			*c = rgbColor | Color(args[1]<<16|args[2]<<8|args[3])
		}
		return 4
	}
	return len(args)
}

func (st *Style) apply(code int) {
	switch {
	case code == 0:
		*st = Style{Link: st.Link, Attrs: st.Attrs & protected}
	case code == 4:
		st.Underline = singleUnderline
	case code == 21:
		st.Underline = doubleUnderline
	case code == 24:
		st.Underline = 0
	case code < 10:
		st.Attrs |= attrsOn[code]
	case code >= 20 && code < 30:
		st.Attrs &^= attrsOff[code-20]
	case code >= 30 && code <= 37:
		st.FG = paletteColor | Color(code-30)
	case code >= 40 && code <= 47:
		st.BG = paletteColor | Color(code-40)
	case code >= 90 && code <= 97:
		st.FG = paletteColor | Color(code-90+8)
	case code >= 100 && code <= 107:
		st.BG = paletteColor | Color(code-100+8)
	case code == 39, code == 49, code == 59:
		*st.colorFor(code - 1) = 0
	}
}
