package screen

import (
	"hash/maphash"
	"maps"
	"unicode/utf8"
)

// A glyph is a character, a stand-in for a longer cluster, or the spacer.
const (
	spacerGlyph rune = 0xffff // the right half of a wide character

	// Stand-ins come from planes 4 to 13, which Unicode leaves unassigned.
	firstStandIn rune = 0x40000
	lastStandIn  rune = 0xdffff
)

const (
	// sweepSlack is the least number of dead entries that a pool may gather,
	// beyond its live ones, before the grids are scanned.
	sweepSlack = 1024

	// maxLinkBytes bounds the link targets on a screen; further links show as text.
	maxLinkBytes = 2 << 20

	// recentBits sizes the cache of styles to hold a syntax theme many times over.
	recentBits = 10
)

type styleID uint32 // 0 is the plain style

// pool numbers values. Index 0 is the zero value, for good, and so is a free one.
type pool[V comparable] struct {
	values []V
	free   []uint32
	room   int // how many may be added before a sweep is due
}

func newPool[V comparable]() pool[V] { return pool[V]{values: make([]V, 1), room: sweepSlack} }

func (p *pool[V]) add(v V) (id uint32) {
	p.room--
	if n := len(p.free); n > 0 {
		id, p.free = p.free[n-1], p.free[:n-1]
		p.values[id] = v
		return id
	}
	p.values = append(p.values, v)
	return uint32(len(p.values) - 1)
}

func (p *pool[V]) sweep(live []bool, slack int) {
	var zero V
	p.free = p.free[:0]
	for id := len(p.values) - 1; id > 0; id-- {
		if !live[id] {
			p.values[id], p.free = zero, append(p.free, uint32(id))
		}
	}
	p.room = len(p.values) - len(p.free) + slack
}

// table gives meaning to the glyphs and style ids in the grids. History holds
// values, not ids, so the table is bounded by the size of the screen.
type table struct {
	// A style may have several ids: one that has dropped out of recent just
	// gets another, which is far cheaper than a map when every word has its own.
	styles    pool[Style]
	recent    [1 << recentBits]styleID
	linkBytes int
	linkSweep int // sweep when linkBytes reaches this

	clusters pool[string]
	standIns map[string]rune
}

func newTable() *table {
	return &table{styles: newPool[Style](), clusters: newPool[string](), standIns: map[string]rune{}, linkSweep: maxLinkBytes}
}

func (t *table) appendText(dst []byte, glyph rune) []byte {
	if isStandIn(glyph) {
		return append(dst, t.clusters.values[glyph-firstStandIn]...)
	}
	return utf8.AppendRune(dst, glyph)
}

func isStandIn(r rune) bool { return r >= firstStandIn && r <= lastStandIn }

func reserved(r rune) bool { return r == spacerGlyph || isStandIn(r) }

var linkSeed = maphash.MakeSeed()

// styleID numbers a style. It never sweeps, so ids in hand stay good.
func (t *table) styleID(style *Style) styleID {
	key := uint64(style.FG) ^ uint64(style.BG)<<26 ^ uint64(style.Attrs)<<52 ^ uint64(style.Underline)<<60 ^ uint64(style.UnderlineColor)<<13
	if style.Link != "" {
		key ^= maphash.String(linkSeed, style.Link)
	} else if key == 0 && style.UnderlineColor == 0 {
		return 0
	}
	const golden = 0x9e3779b97f4a7c15
	id := &t.recent[key*golden>>(64-recentBits)]
	switch {
	case t.styles.values[*id] == *style:
	case style.Link != "" && t.linkBytes >= maxLinkBytes:
		bare := *style
		bare.Link = ""
		return t.styleID(&bare)
	default:
		t.linkBytes += len(style.Link)
		*id = styleID(t.styles.add(*style))
	}
	return *id
}

// glyph interns a cluster.
func (t *table) glyph(cluster string) rune {
	if r, n := utf8.DecodeRuneInString(cluster); n == len(cluster) {
		return r
	}
	glyph, ok := t.standIns[cluster]
	if !ok {
		if len(t.standIns) >= int(lastStandIn-firstStandIn) {
			return utf8.RuneError
		}
		glyph = firstStandIn + rune(t.clusters.add(cluster))
		t.standIns[cluster] = glyph
	}
	return glyph
}

// tidy frees the entries that no cell uses, once enough may have gathered. It
// runs only between operations, when every id is in a grid or in s.
func (s *Screen) tidy() {
	if t := s.table; t.styles.room|t.clusters.room < 0 || t.linkBytes >= t.linkSweep {
		s.sweep()
	}
}

func (s *Screen) sweep() {
	t, scanned := s.table, 0
	styles, clusters := make([]bool, len(t.styles.values)), make([]bool, len(t.clusters.values))
	mark := func(tiles ...tile) {
		scanned += len(tiles)
		for _, c := range tiles {
			if styles[c.style()] = true; isStandIn(c.glyph()) {
				clusters[c.glyph()-firstStandIn] = true
			}
		}
	}
	mark(tileOf(s.last, s.penID))
	for _, g := range []*grid{s.main.grid, s.alt.grid} {
		for y := 0; g != nil && y < g.rows; y++ {
			mark(g.tiles(y, g.meta[y].used, &s.tiles)...)
		}
	}
	// The larger the screen, the more new entries must share the cost of a scan.
	slack := max(sweepSlack, scanned/8)
	t.styles.sweep(styles, slack)
	t.clusters.sweep(clusters, slack)
	maps.DeleteFunc(t.standIns, func(_ string, glyph rune) bool { return !clusters[glyph-firstStandIn] })
	t.linkBytes = 0
	for i := range t.styles.values {
		t.linkBytes += len(t.styles.values[i].Link)
	}
	// A screen that is truly full of links must not be swept for each new one.
	t.linkSweep = max(maxLinkBytes, 2*t.linkBytes)
}

// pen returns the id of the current style.
func (s *Screen) pen() styleID {
	if s.cur.pen != s.penFor {
		s.penID, s.penFor = s.table.styleID(&s.cur.pen), s.cur.pen
	}
	return s.penID
}

// eraser returns the style of erased cells, which keep the background colour.
func (s *Screen) eraser() styleID {
	if s.cur.pen.BG == 0 {
		return 0
	}
	return s.table.styleID(&Style{BG: s.cur.pen.BG})
}
