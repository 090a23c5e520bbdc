package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// table gathers the figures of a run.
type table struct {
	muxes   []mux
	repeats int
	samples map[cell][]float64
}

type cell struct {
	row row
	mux string
}

func (t *table) add(s scenario, m mux, figures []float64) {
	for i, r := range s.rows {
		c := cell{r, m.String()}
		t.samples[c] = append(t.samples[c], figures[i])
	}
}

func (t *table) median(r row, mux string) float64 { return quantile(t.samples[cell{r, mux}], 0.5) }

// quantile interpolates between the nearest samples. It is NaN if there are none.
func quantile(samples []float64, q float64) float64 {
	if len(samples) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(samples))
	at := q * float64(len(sorted)-1)
	low, high := sorted[int(at)], sorted[int(math.Ceil(at))]
	return low + (high-low)*(at-math.Floor(at))
}

func (t *table) print(w io.Writer, scenarios []scenario) {
	line := func(cells ...string) { _, _ = fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }
	head := []string{"Load", "Unit"}
	for _, m := range t.muxes {
		head = append(head, m.title())
	}
	head = append(head, "tiller / tmux")
	_, _ = fmt.Fprintf(w, "Medians of %d, on %d cores of %s, with %s.\n\n", t.repeats, runtime.NumCPU(), processor(), runtime.Version())
	line(head...)
	line(slices.Repeat([]string{"---"}, len(head))...)
	for _, s := range scenarios {
		for _, r := range s.rows {
			cells := []string{r.label, r.unit}
			for _, m := range t.muxes {
				cells = append(cells, figure(t.median(r, m.String())))
			}
			line(append(cells, figure(t.median(r, "tiller")/t.median(r, "tmux")))...)
		}
	}
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // the name is only for the caption
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		return string(m[1])
	}
	return runtime.GOARCH
}

func figure(v float64) string {
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return ""
	case v >= 20:
		return fmt.Sprintf("%.0f", v)
	case v >= 2:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.2f", v)
}
