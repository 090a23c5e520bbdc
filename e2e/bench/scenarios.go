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

type row struct{ label, unit string }

var needsPanes = []string{"bare"}

var scenarios = []scenario{
	{"plain", throughput(plainLine), nil, []row{{"16 MB of plain lines, until the last is painted", "MB/s"}}},
	{"colour", throughput(colourLine), nil, []row{{"the same with a true colour per word", "MB/s"}}},
	{"repaint", throughput(repaintedLine), nil, []row{{"the same as cursor-addressed repaints", "MB/s"}}},
	{"key", keyAlone, nil, []row{{"key to paint in `cat`, median", "ms"}}},
	{"key-hidden", keyWithHidden, needsPanes, []row{{"the same while a hidden pane runs `yes`", "ms"}}},
	{"key-beside", keyBeside, needsPanes, []row{{"the same beside a visible pane that floods, p95", "ms"}}},
	{"replay", replay, needsPanes, []row{{"CPU, 30 panes replaying Codex, with transcripts", "% of a core"}}},
	{"grid", grid, needsPanes, []row{
		{"CPU, a 3x3 grid of recordings", "% of a core"},
		{"sent to the terminal by that grid", "KB/s"},
	}},
	{"fifty", fifty, needsPanes, []row{
		{"memory (PSS), 50 panes of 10,000 lines and a transcript, just filled", "MB"},
		{"the same once idle", "MB"},
		{"CPU, those 50 panes idle", "% of a core"},
		{"attach to first paint with those", "ms"},
		{"listing them (`tiller ls`)", "ms"},
		{"`tiller hook`", "ms"},
	}},
	// zellij would need some ten gigabytes.
	{"scale", scale, []string{"bare", "zellij"}, []row{
		{"500 panes against 50: time to start them", "times"},
		{"500 against 50: memory", "times"},
		{"500 against 50: attach", "times"},
		{"500 against 50: listing", "times"},
	}},
}
