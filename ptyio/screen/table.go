package screen

import "unicode/utf8"

// A vt10x cell is a rune and a colour. The rune is a glyph: a character, a
// stand-in for a longer cluster, or the marker below. The colour is a styleID.
const (
	spacerGlyph rune = 0xffff // the right half of a wide character

	// Stand-ins come from planes 4 to 13, which Unicode leaves unassigned.
	firstStandIn rune = 0x40000
	lastStandIn  rune = 0xdffff
)

const (
	// sweepSlack is how many dead entries a pool may gather, beyond its live
	// ones, before the grids are scanned.
	sweepSlack = 4096

	// maxLinkBytes bounds the link targets on a screen; further links show as text.
	maxLinkBytes = 2 << 20
)

type styleID uint32 // 0 is the plain style

// pool interns values. Index 0 is the zero value, for good.
type pool[V comparable] struct {
	values []V
	ids    map[V]uint32
	free   []uint32
	limit  int // sweep when this many are in use
}

func newPool[V comparable]() pool[V] {
	var zero V
	return pool[V]{values: []V{zero}, ids: map[V]uint32{zero: 0}, limit: sweepSlack}
}

func (p *pool[V]) add(v V) (id uint32) {
	if n := len(p.free); n > 0 {
		id, p.free = p.free[n-1], p.free[:n-1]
		p.values[id] = v
	} else {
		id = uint32(len(p.values))
		p.values = append(p.values, v)
	}
	p.ids[v] = id
	return id
}

func (p *pool[V]) sweep(live []bool) {
	var zero V
	for id := 1; id < len(p.values); id++ {
		if v := p.values[id]; v != zero && !live[id] {
			delete(p.ids, v)
			p.values[id] = zero
			p.free = append(p.free, uint32(id))
		}
	}
	p.limit = 2*len(p.ids) + sweepSlack
}

// table gives meaning to the glyphs and style ids in the grids. History holds
// values, not ids, so the table is bounded by the size of the screen.
type table struct {
	styles    pool[Style]
	clusters  pool[string]
	linkBytes int
	linkSweep int // sweep when linkBytes reaches this
}

func newTable() *table {
	return &table{styles: newPool[Style](), clusters: newPool[string](), linkSweep: maxLinkBytes}
}

func (t *table) appendText(dst []byte, glyph rune) []byte {
	switch {
	case glyph < utf8.RuneSelf:
		return append(dst, byte(glyph))
	case glyph >= firstStandIn && glyph <= lastStandIn:
		return append(dst, t.clusters.values[glyph-firstStandIn]...)
	}
	return utf8.AppendRune(dst, glyph)
}

func reserved(r rune) bool {
	return r == spacerGlyph || r >= firstStandIn && r <= lastStandIn
}

// styleID interns a style. It never sweeps, so ids in hand stay good.
func (t *table) styleID(style Style) styleID {
	if id, ok := t.styles.ids[style]; ok {
		return styleID(id)
	}
	if style.Link != "" && t.linkBytes >= maxLinkBytes {
		style.Link = ""
		return t.styleID(style)
	}
	t.linkBytes += len(style.Link)
	return styleID(t.styles.add(style))
}

// glyph interns a cluster.
func (t *table) glyph(cluster string) rune {
	if r, n := utf8.DecodeRuneInString(cluster); n == len(cluster) {
		return r
	}
	id, ok := t.clusters.ids[cluster]
	if !ok {
		if len(t.clusters.ids) > int(lastStandIn-firstStandIn) {
			return utf8.RuneError
		}
		id = t.clusters.add(cluster)
	}
	return firstStandIn + rune(id)
}

// tidy frees the entries that no cell uses, once enough may have gathered. It
// runs only between operations, when every id is in a grid or in s.
func (s *Screen) tidy() {
	t := s.table
	if len(t.styles.ids) < t.styles.limit && len(t.clusters.ids) < t.clusters.limit && t.linkBytes < t.linkSweep {
		return
	}
	styles, clusters := make([]bool, len(t.styles.values)), make([]bool, len(t.clusters.values))
	mark := func(glyph rune, id styleID) {
		styles[id] = true
		if glyph >= firstStandIn && glyph <= lastStandIn {
			clusters[glyph-firstStandIn] = true
		}
	}
	mark(s.last, s.penID)
	for _, g := range []*grid{s.main.grid, s.alt.grid} {
		for y := 0; g != nil && y < g.rows; y++ {
			for x := range g.meta[y].used {
				mark(g.at(x, y))
			}
		}
	}
	t.styles.sweep(styles)
	t.clusters.sweep(clusters)
	t.linkBytes = 0
	for style := range t.styles.ids {
		t.linkBytes += len(style.Link)
	}
	// A screen that is truly full of links must not be swept for each new one.
	t.linkSweep = max(maxLinkBytes, 2*t.linkBytes)
}

// pen returns the id of the current style.
func (s *Screen) pen() styleID {
	if s.cur.pen != s.penFor {
		s.penID, s.penFor = s.table.styleID(s.cur.pen), s.cur.pen
	}
	return s.penID
}

// eraser returns the style of erased cells, which keep the background colour.
func (s *Screen) eraser() styleID {
	if s.cur.pen.BG == 0 {
		return 0
	}
	return s.table.styleID(Style{BG: s.cur.pen.BG})
}
