package e2e

import (
	"context"
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/ptyio/screen"
)

const paneCols, paneRows = 90, 25

// tmux is a private tmux server with one window of a fixed size.
type tmux struct {
	*rig.Rig
	socket     string
	cols, rows int
}

func startTmux(r *rig.Rig, name string, cols, rows int, argv ...string) *tmux {
	m := &tmux{r, r.Path(name), cols, rows}
	r.Write("tmux.conf", "set -g status off\nset -g default-terminal xterm-256color\nset -g escape-time 0\n")
	m.run(append([]string{"-f", "tmux.conf", "new-session", "-d", "-x", fmt.Sprint(cols), "-y", fmt.Sprint(rows), "--"}, argv...)...)
	r.T.Cleanup(func() { m.run("kill-server") })
	return m
}

func (m *tmux) run(args ...string) string {
	out, err := m.Command(context.Background(), "tmux", append([]string{"-u", "-S", m.socket}, args...)...).CombinedOutput()
	if err != nil {
		m.T.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

type cell struct {
	Char  rune
	Style screen.Style
}

// look returns the pane-sized area at an offset: its text, its styled
// characters, and the cursor. tmux reports no styles for trailing blanks, so
// blanks are compared as text only.
func (m *tmux) look(offset int) (text string, cells []cell) {
	s := screen.New(screen.Options{Cols: m.cols, Rows: m.rows + 1})
	_ = s.Write([]byte(strings.ReplaceAll(m.run("capture-pane", "-p", "-e"), "\n", "\r\n"))) // a failure shows as a difference
	for _, line := range s.View().Lines[offset : offset+paneRows] {
		text += strings.TrimRight(strings.ReplaceAll(line.Text, "┃", ""), " ") + "\n"
		for span, style := range line.Spans() {
			for _, r := range span {
				if r != ' ' && r != '┃' {
					cells = append(cells, cell{r, style})
				}
			}
		}
	}
	cursor := fmt.Sprintf("#{?cursor_flag,#{e|-:#{cursor_x},%d} #{e|-:#{cursor_y},%[1]d},hidden}", offset)
	return text + m.run("display", "-p", cursor), cells
}

func TestFullScreenProgramsLookTheSameAsInBareTmux(t *testing.T) {
	type step struct{ keys, shows string }
	for program, c := range map[string]struct {
		args  string
		steps []step
	}{
		"vim": {"-u vimrc -i NONE -n sample.go", []step{
			{"", "package"}, {"C-f C-d", "line 040"}, {": v s Enter 5 j d d O é 日 Escape", "é日"}, {"/ 0 9 Enter C-e C-e v e", "VISUAL"},
		}},
		"less": {"-R sample.go", []step{{"", "package"}, {"Space Down", "line 040"}, {"/ 0 7 Enter", "line 080"}, {"b Up", "line 050"}}},
		"htop": {"-p 1", []step{{"", "PID"}, {"F2", "Display options"}, {"Down Down", "Available meters"}}},
	} {
		t.Run(program, func(t *testing.T) {
			for _, needed := range []string{"tmux", program} {
				if _, err := exec.LookPath(needed); err != nil {
					t.Skipf("needs %s", needed)
				}
			}
			r := start(t)
			r.Configure("sidebar = false")
			r.Write("sample.go", "package sample\n\n"+strings.ReplaceAll(numberedLines(120, "\t:= \"日本語 é\" // a comment"), "\r", ""))
			r.Write("vimrc", "set nocompatible number hlsearch ruler laststatus=2 background=dark encoding=utf-8 noesckeys\nsyntax on\n")
			// Only what does not change from one moment to the next.
			r.Write(".config/htop/htoprc", "fields=0 48 1\nheader_layout=two_50_50\ncolumn_meters_0=Hostname\ncolumn_meter_modes_0=2\n"+
				"column_meters_1=Blank\ncolumn_meter_modes_1=2\nhide_userland_threads=1\nsort_key=0\n")
			argv := append([]string{program}, strings.Fields(c.args)...)
			bare := startTmux(r, "bare", paneCols, paneRows, argv...)
			r.Must(append([]string{"new", "--size", fmt.Sprintf("%dx%d", paneCols, paneRows), "--"}, argv...)...)
			hosted := startTmux(r, "hosted", paneCols+2, paneRows+3, rig.Binary, "attach")

			for _, s := range c.steps {
				if s.keys != "" {
					bare.run(append([]string{"send-keys"}, strings.Fields(s.keys)...)...)
					hosted.run(append([]string{"send-keys"}, strings.Fields(s.keys)...)...)
				}
				r.Until(fmt.Sprintf("the same screen after %q", s.keys), func() (string, bool) {
					want, wantCells := bare.look(0)
					got, gotCells := hosted.look(1)
					return want + "--- hosted:\n" + got, strings.Contains(want, s.shows) && got == want && reflect.DeepEqual(gotCells, wantCells)
				})
			}
		})
	}
}
