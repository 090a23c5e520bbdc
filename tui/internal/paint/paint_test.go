package paint

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"tiller/ptyio/screen"
)

// terminal is an emulated one, which also keeps what it was sent.
type terminal struct {
	*os.File
	screen *screen.Screen
	sent   strings.Builder
}

func (t *terminal) Write(p []byte) (int, error) {
	t.sent.Write(p)
	return len(p), t.screen.Write(p)
}

const width, height = 40, 6

func newTerminal() *terminal {
	return &terminal{screen: screen.New(screen.Options{Cols: width, Rows: height})}
}

// erase is what Bubble Tea writes after each change of size.
const erase = ansi.CursorHomePosition + ansi.EraseEntireScreen

func open(profile colorprofile.Profile) (*Screen, *terminal) {
	t := newTerminal()
	s := New(t)
	s.update(tea.ColorProfileMsg{Profile: profile})
	s.update(tea.ModeReportMsg{Mode: ansi.ModeUnicodeCore, Value: ansi.ModeReset})
	s.update(tea.WindowSizeMsg{Width: width, Height: height})
	_, _ = s.Write([]byte(ansi.HideCursor + erase))
	t.sent.Reset()
	return s, t
}

var (
	words  = []string{"a", "bc", " ", strings.Repeat(" ", 14), "日本", "語", "e\u0301", "─│", "✳", "👨‍👩‍👧", "word"}
	styles = []string{"", "", "\x1b[m", "\x1b[0m", "\x1b[1m", "\x1b[7m", "\x1b[22m", "\x1b[0;4:3;31m", "\x1b[44m", "\x1b[0;38;2;1;2;3m", "\x1b]8;;http://a/\x1b\\", "\x1b]8;;\a"}
)

func randomPiece(r *rand.Rand) string {
	return styles[r.IntN(len(styles))] + words[r.IntN(len(words))]
}

// shownAfresh draws rows in the plainest way, each on an empty line.
func shownAfresh(rows []string) *terminal {
	t := newTerminal()
	for y, row := range rows {
		_, _ = fmt.Fprintf(t, "\x1b[%dH%s\x1b[m\x1b]8;;\a", y+1, ansi.Truncate(row, width, ""))
	}
	return t
}

// looks gives each row's characters with their styles, less the plain blanks at its end.
func looks(t *terminal) (rows [][]string) {
	plainBlank := fmt.Sprint(" ", screen.Style{})
	for _, line := range t.screen.View().Lines {
		var row []string
		for text, style := range line.Spans() {
			for _, r := range text {
				row = append(row, fmt.Sprint(string(r), style))
			}
		}
		rows = append(rows, row)
		for n := len(row); n > 0 && row[n-1] == plainBlank; n-- {
			rows[len(rows)-1] = append([]string(nil), row[:n-1]...)
		}
	}
	return rows
}

func TestAnySeriesOfViewsLeavesTheLastOnTheTerminal(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		s, terminal := open(colorprofile.TrueColor)
		pieces := make([][]string, height)
		for step := range 100 {
			for range 1 + r.IntN(3) {
				row := &pieces[r.IntN(height)]
				switch at := r.IntN(len(*row) + 1); {
				case at == len(*row):
					*row = append(*row, randomPiece(r), randomPiece(r), randomPiece(r))
				case r.IntN(8) == 0:
					*row = (*row)[:at]
				default:
					(*row)[at] = randomPiece(r)
				}
			}
			rows := make([]string, height-r.IntN(2))
			for y := range rows {
				rows[y] = strings.Join(pieces[y], "")
			}
			c := cursor{x: r.IntN(width), y: r.IntN(height), visible: r.IntN(2) == 0}
			s.paint(rows, c)
			if r.IntN(20) == 0 {
				_, _ = s.Write([]byte(erase))
			}
			if got, want := looks(terminal), looks(shownAfresh(rows)); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, step %d, rows %q:\n got %q\nwant %q", seed, step, rows, got, want)
			}
			if got := terminal.screen.View().Cursor; got.Visible != c.visible || c.visible && (got.X != c.x || got.Y != c.y) {
				t.Fatalf("seed %d, step %d: the cursor is %+v, want %+v", seed, step, got, c)
			}
		}
	}
}

func TestOnlyWhatChangedIsSent(t *testing.T) {
	s, terminal := open(colorprofile.TrueColor)
	s.paint([]string{"first row", "│ second row         │"}, cursor{})
	terminal.sent.Reset()
	s.paint([]string{"first row", "│ second row         │"}, cursor{})
	if got := terminal.sent.String(); got != "" {
		t.Errorf("the same view sent %q", got)
	}
	s.paint([]string{"first row", "│ second rowX        │"}, cursor{})
	if got := ansi.Strip(terminal.sent.String()); got != "X" {
		t.Errorf("one more letter sent %q", got)
	}
}

func TestOnlyStylesAndLinksGetThrough(t *testing.T) {
	for _, hostile := range []string{"\x1b]52;c;eA==\a", "\x1b[2J", "\x1b[>4;2m", "\x1bP+q\x1b\\", "\r", "\a", "\u009b", "\x9b", "\x7f", "\x1bc"} {
		s, terminal := open(colorprofile.TrueColor)
		s.paint([]string{"a" + hostile + "b"}, cursor{})
		plain, control := open(colorprofile.TrueColor)
		plain.paint([]string{"ab"}, cursor{})
		if got, want := terminal.sent.String(), control.sent.String(); got != want {
			t.Errorf("with %q: sent %q, want %q", hostile, got, want)
		}
	}
}

func TestColoursAreReducedToThoseOfTheTerminal(t *testing.T) {
	for profile, want := range map[colorprofile.Profile]string{
		colorprofile.TrueColor: "\x1b[0;4:3;38;2;255;0;0mx",
		colorprofile.ANSI256:   "\x1b[4:3;38;5;196mx",
		colorprofile.ANSI:      "\x1b[4:3;91mx",
		colorprofile.ASCII:     "\x1b[4:3mx",
	} {
		s, terminal := open(profile)
		s.paint([]string{"\x1b[0;4:3;38;2;255;0;0mx"}, cursor{})
		if got := terminal.sent.String(); !strings.Contains(got, want) {
			t.Errorf("%v: sent %q, want %q in it", profile, got, want)
		}
	}
}

func TestNothingIsPaintedBeforeBubbleTeaHasClearedTheScreen(t *testing.T) {
	terminal := newTerminal()
	s := New(terminal)
	s.update(tea.WindowSizeMsg{Width: width, Height: height})
	s.paint([]string{"hello"}, cursor{visible: true})
	if got := terminal.sent.String(); got != "" {
		t.Fatalf("sent %q over the operator's shell", got)
	}
	_, _ = s.Write([]byte(ansi.SetModeAltScreenSaveCursor + erase))
	if got := terminal.screen.View().Lines[0].Text; got != "hello" {
		t.Errorf("the first row is %q", got)
	}
}
