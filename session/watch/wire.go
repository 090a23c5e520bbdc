package watch

import (
	"strconv"
	"time"

	"tiller/detect"
	"tiller/ptyio/screen"
	"tiller/session/wire"
)

// DialogOf converts a dialog for the wire.
func DialogOf(d *detect.Dialog) *wire.Dialog {
	if d == nil {
		return nil
	}
	out := &wire.Dialog{
		ID: d.ID, Kind: d.Kind, Question: d.Question, Subject: wire.OrNil(d.Subject),
		Truncated: d.Truncated, Options: []wire.Option{}, Excerpt: d.Excerpt, MoreOptions: d.MoreOptions,
	}
	for _, o := range d.Options {
		out.Options = append(out.Options, OptionOf(o))
	}
	return out
}

// OptionOf converts an option for the wire.
func OptionOf(o detect.Option) wire.Option {
	out := wire.Option{N: o.N, Label: o.Label, Meaning: string(o.Meaning), Description: o.Description}
	if o.Tickable {
		out.Ticked = &o.Ticked
	}
	return out
}

// WastedOf converts what a stuck agent has spent, for the wire.
func WastedOf(w detect.Wasted) *wire.Wasted {
	out := &wire.Wasted{Seconds: w.Time.Round(time.Second).Seconds()}
	if w.Counted {
		out.Tokens = &w.Tokens
	}
	if w.Priced {
		out.CostUSD = &w.Cost
	}
	return out
}

// TerminalOf converts all of a screen but its lines, which it returns for RowOf.
func TerminalOf(s *screen.Screen) (wire.Terminal, []*screen.Line) {
	v := s.View()
	t := wire.Terminal{Cols: v.Cols, Rows: len(v.Lines), Cursor: wire.Cursor(v.Cursor), Alt: v.Alt}
	t.Mouse, t.Hover = s.TracksMouse()
	return t, v.Lines
}

// RowOf converts a line for the wire.
func RowOf(l *screen.Line) wire.Row {
	row := wire.Row{Wrapped: l.Wrapped}
	if l.Text != "" {
		row.Spans = make([]wire.Span, 0, max(1, len(l.Runs)))
	}
	for text, s := range l.Spans() {
		has := func(attr screen.Attrs) bool { return s.Attrs&attr != 0 }
		row.Spans = append(row.Spans, wire.Span{Text: text, Style: wire.Style{
			FG: colorOf(s.FG), BG: colorOf(s.BG), UnderlineColor: colorOf(s.UnderlineColor),
			Bold: has(screen.Bold), Dim: has(screen.Dim), Italic: has(screen.Italic), Blink: has(screen.Blink),
			Reverse: has(screen.Reverse), Hidden: has(screen.Hidden), Strike: has(screen.Strike),
			Underline: s.Underline, Link: s.Link,
		}})
	}
	return row
}

func colorOf(c screen.Color) wire.Color {
	if index, ok := c.Palette(); ok {
		return wire.Color(strconv.Itoa(int(index)))
	}
	if rgb, ok := c.RGB(); ok {
		const digits = "0123456789abcdef"
		text := [7]byte{'#'}
		for i := 6; i > 0; i, rgb = i-1, rgb>>4 {
			text[i] = digits[rgb&15]
		}
		return wire.Color(text[:])
	}
	return ""
}
