package main

import "context"

// scenario is one set-up, which gives a figure for each of its rows.
type scenario struct {
	name    string
	run     func(context.Context, *bench, mux) ([]float64, error) // NaN where a row does not apply
	without []string                                              // multiplexers that it makes no sense for
	rows    []row
}

func (s scenario) String() string { return s.name }

type row struct {
	label, unit string
	floor       floor
}

// floor is what tiller must reach. The zero value asks for nothing.
type floor struct {
	limit   float64
	atLeast bool // otherwise at most
	ofTmux  bool // the limit is a multiple of tmux's figure
}

func timesTmuxOrMore(n float64) floor { return floor{limit: n, atLeast: true, ofTmux: true} }
func timesTmuxOrLess(n float64) floor { return floor{limit: n, ofTmux: true} }
func atMost(n float64) floor          { return floor{limit: n} }

var needsPanes = []string{"bare"}

var scenarios = []scenario{
	{"plain", throughput(plainLine), nil, []row{{"16 MB of plain lines, until the last is painted", "MB/s", timesTmuxOrMore(1.5)}}},
	{"colour", throughput(colourLine), nil, []row{{"the same with a true colour per word", "MB/s", timesTmuxOrMore(3)}}},
	{"repaint", throughput(repaintedLine), nil, []row{{"the same as cursor-addressed repaints", "MB/s", timesTmuxOrMore(0.4)}}},
	{"key", keyAlone, nil, []row{{"key to paint in `cat`, median", "ms", timesTmuxOrLess(4)}}},
	{"key-hidden", keyWithHidden, needsPanes, []row{{"the same while a hidden pane runs `yes`", "ms", timesTmuxOrLess(3)}}},
	{"key-beside", keyBeside, needsPanes, []row{{"the same beside a visible pane that floods, p95", "ms", atMost(12)}}},
	{"replay", replay, needsPanes, []row{{"CPU, 30 panes replaying Codex", "% of a core", timesTmuxOrLess(0.5)}}},
	{"grid", grid, needsPanes, []row{
		{"CPU, a 3x3 grid of recordings", "% of a core", floor{}},
		{"sent to the terminal by that grid", "KB/s", floor{}},
	}},
	{"fifty", fifty, needsPanes, []row{
		{"memory (PSS), 50 panes of 10,000 lines, just filled", "MB", timesTmuxOrLess(0.5)},
		{"the same once idle", "MB", timesTmuxOrLess(0.5)},
		{"CPU, those 50 panes idle", "% of a core", atMost(0.3)},
		{"attach to first paint with those", "ms", atMost(100)},
		{"listing them (`tiller ls`)", "ms", atMost(20)},
		{"`tiller hook`", "ms", atMost(20)},
	}},
	// zellij would need some ten gigabytes.
	{"scale", scale, []string{"bare", "zellij"}, []row{
		{"500 panes against 50: time to start them", "times", atMost(10)},
		{"500 against 50: memory", "times", atMost(10)},
		{"500 against 50: attach", "times", atMost(10)},
		{"500 against 50: listing", "times", atMost(10)},
	}},
}
