package watch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tiller/detect"
	"tiller/ptyio/screen"
	"tiller/session/kind"
	"tiller/session/watch"
)

// pane is an agent on a fake clock. It calls Advance only when Due asks, as the server does.
type pane struct {
	testing.TB
	watch   *watch.Watch
	now     time.Duration
	verdict detect.Verdict
	states  []detect.State
	alerts  []detect.Stuck // one per episode
	wakes   int
}

func newPane(t testing.TB, argv ...string) *pane {
	return newPaneWith(t, 80, detect.Options{}, argv...)
}

func newPaneWith(t testing.TB, cols int, o detect.Options, argv ...string) *pane {
	p := &pane{TB: t, watch: watch.New(watch.Options{Screen: screen.Options{Cols: cols, Rows: 24}, Detect: o})}
	return p.observe(detect.Foreground{Argv: argv})
}

func (p *pane) print(format string, args ...any) *pane {
	p.Helper()
	if err := p.watch.Output(p.now, []byte(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\r\n"))); err != nil {
		p.Fatal(err)
	}
	return p
}

// draw paints a full-screen program: the end of a transcript, and live rows at the bottom.
func (p *pane) draw(transcript []string, live ...string) *pane {
	rows := make([]string, 24-len(live))
	copy(rows, transcript[max(0, len(transcript)-len(rows)):])
	return p.print("\x1b[?1049h\x1b[?25l\x1b[H%s\x1b[K", strings.Join(append(rows, live...), "\x1b[K\n"))
}

func (p *pane) observe(o detect.Observation) *pane {
	p.watch.Observe(p.now, o)
	return p.wait(0)
}

func (p *pane) wait(d time.Duration) *pane {
	p.Helper()
	end := p.now + d
	for at, ok := p.watch.Due(); ok && at <= end; at, ok = p.watch.Due() {
		p.now = max(p.now, at)
		v := p.watch.Advance(p.now)
		if next, ok := p.watch.Due(); ok && next <= p.now {
			p.Fatalf("still due at %v after Advance(%v)", next, p.now)
		}
		if v.State != p.verdict.State {
			p.states = append(p.states, v.State)
		}
		if v.Stuck != nil && (p.verdict.Stuck == nil || v.Stuck.DetectedAt != p.verdict.Stuck.DetectedAt) {
			p.alerts = append(p.alerts, *v.Stuck)
		}
		p.verdict = v
		p.wakes++
	}
	p.now = end
	return p
}

// every calls step at intervals for a total time.
func (p *pane) every(interval, total time.Duration, step func(i int)) *pane {
	p.Helper()
	for i := range int(total / interval) {
		step(i)
		p.wait(interval)
	}
	return p
}

func (p *pane) hook(payload string, args ...any) *pane {
	p.Helper()
	h, err := kind.ParseHook(fmt.Appendf(nil, payload, args...))
	if err != nil {
		p.Fatal(err)
	}
	return p.observe(h.Step)
}

func (p *pane) clock() string { return time.Unix(0, 0).UTC().Add(p.now).Format("15:04:05.000") }

func (p *pane) wantState(want ...detect.State) *pane {
	p.Helper()
	if !slices.Contains(want, p.verdict.State) || p.verdict.Why == "" {
		p.Fatalf("at %v the state is %s (%s), want %v", p.now, p.verdict.State, p.verdict.Why, want)
	}
	return p
}

func (p *pane) wantIdle() *pane {
	p.Helper()
	return p.wantState(detect.Idle, detect.Done)
}

func (p *pane) wantNever(state detect.State) *pane {
	p.Helper()
	if slices.Contains(p.states, state) {
		p.Fatalf("the states were %v, want no %s", p.states, state)
	}
	return p
}

func (p *pane) wantNoAlerts() *pane {
	p.Helper()
	if len(p.alerts) > 0 {
		p.Fatalf("false alarm: %+v", p.alerts[0])
	}
	return p
}

// wantAlert checks that there has been one episode, and that it is still on.
func (p *pane) wantAlert(reason detect.Reason, evidence string) {
	p.Helper()
	if s := p.verdict.Stuck; len(p.alerts) != 1 || s == nil || s.Reason != reason || !strings.Contains(s.Evidence, evidence) {
		p.Fatalf("at %v stuck is %+v (%s, %s) after the alerts %+v; want one %s saying %q", p.now, s, p.verdict.State, p.verdict.Why, p.alerts, reason, evidence)
	}
}

func (p *pane) wantCleared() *pane {
	p.Helper()
	if p.verdict.Stuck != nil {
		p.Fatalf("at %v still stuck: %+v", p.now, p.verdict.Stuck)
	}
	return p
}

const (
	second = time.Second
	minute = time.Minute
	tick   = 200 * time.Millisecond
)

var rule = strings.Repeat("─", 40)

// ready and busy are the live areas of an agent that has no profile.
func ready(above ...string) []string {
	return append(above, rule, "> ", rule, "  model-x · ~/shop")
}

func busy(p *pane) []string {
	return ready(fmt.Sprintf("%c Pondering… (%ds · esc to interrupt)", spinner(int(p.now/tick)), p.now/second))
}

func spinner(i int) rune { return []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")[i%10] }

// work adds rows to the transcript, and keeps the status line going for a while.
func (p *pane) work(transcript *[]string, d time.Duration, rows ...string) *pane {
	p.Helper()
	*transcript = append(*transcript, rows...)
	return p.every(min(d, second), d, func(int) { p.draw(*transcript, busy(p)...) })
}

// name returns a different word for each i, with no digits in it.
func name(i int) string {
	return string([]byte{'a' + byte(i/676%26), 'a' + byte(i/26%26), 'a' + byte(i%26)})
}
