package steer

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tiller/detect"
	"tiller/ptyio/keeper"
	"tiller/ptyio/screen"
	"tiller/session/audit"
	"tiller/session/internal/hub"
	"tiller/session/internal/status"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

// fake is a terminal whose program is a function. Time is that of the test's bubble.
type fake struct {
	mu    sync.Mutex
	began time.Time
	s     term.Snapshot
	typed []string
	// react changes the snapshot for one key: a key's name, or the text.
	react      func(s *term.Snapshot, key string)
	beforeLook func(s *term.Snapshot) // may be nil
	full       bool
	held       bool
	unheld     []string // keys that were typed while the operator's were not held
	submitted  []bool
	lostKeys   error
}

func (f *fake) Do(decide func(term.Snapshot) term.Keys) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.s.Now = time.Since(f.began)
	if f.beforeLook != nil {
		f.beforeLook(&f.s)
	}
	keys := decide(f.s)
	names := slices.DeleteFunc([]string{keys.Text, keys.Paste}, func(text string) bool { return text == "" })
	for _, k := range keys.Press {
		names = append(names, k.Name)
	}
	if f.full && len(names) > 0 {
		return false
	}
	for _, name := range names {
		f.typed = append(f.typed, name)
		if !f.held && !keys.AsOperator {
			f.unheld = append(f.unheld, name)
		}
		f.react(&f.s, name)
	}
	return true
}

func (f *fake) change(do func(s *term.Snapshot)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.s.Now = time.Since(f.began)
	do(&f.s)
}

func (f *fake) Glance() (input detect.InputState, last string) {
	f.change(func(s *term.Snapshot) { input, last = s.Input, s.LastProgram })
	return input, last
}

func (f *fake) HoldKeys() func() error {
	f.change(func(*term.Snapshot) { f.held = true })
	return func() error {
		f.change(func(*term.Snapshot) { f.held = false })
		return f.lostKeys
	}
}

func (f *fake) Submitted(taken bool) {
	f.change(func(*term.Snapshot) { f.submitted = append(f.submitted, taken) })
}

func blank() screen.View { return screen.View{Lines: []*screen.Line{{}}} }

// idleAgent is a known agent at its empty composer.
func idleAgent() term.Snapshot {
	return term.Snapshot{
		Verdict: detect.Verdict{State: detect.Idle, Role: detect.RoleAgent}, Now: time.Minute, Screen: blank(), Pastes: true,
		Input: detect.InputState{Agent: true, Composer: true, Keys: detect.Keys{Interrupt: []string{"Escape"}, Clear: []string{"C-u"}}},
	}
}

// lineReader is a plain program that reads whole lines.
func lineReader() term.Snapshot {
	return term.Snapshot{
		Verdict: detect.Verdict{State: detect.Idle, Role: detect.RoleProgram}, Input: detect.InputState{Line: detect.LineEmpty},
		Now: time.Minute, Screen: blank(), LineLimit: 40, Reading: true,
	}
}

func shell() term.Snapshot {
	s := lineReader()
	s.Role, s.Input.Shell = detect.RoleShell, true
	return s
}

// compose is a composer that shows what is typed, and works on it after Enter.
func compose(s *term.Snapshot, key string) {
	s.OutputAt = s.Now + 1
	switch key {
	case "enter":
		s.Draft, s.State = "", detect.Working
	case "esc":
		s.State, s.Since = detect.Idle, s.Now
	case "u":
		s.Draft = ""
	default:
		s.Draft += key
	}
}

func ignore(*term.Snapshot, string) {}

func openDialog(s *term.Snapshot, d detect.Dialog) {
	s.State, s.Asking, s.Dialog, s.Shown = detect.Waiting, true, &d, &wire.Dialog{ID: d.ID, Kind: d.Kind, Question: d.Question, Truncated: d.Truncated}
	for _, o := range d.Options {
		s.Shown.Options = append(s.Shown.Options, wire.Option{N: o.N, Label: o.Label})
	}
}

func closeDialog(s *term.Snapshot) {
	s.State, s.Asking, s.Dialog, s.Shown = detect.Idle, false, nil, nil
}

// file keeps the last save that worked.
type file struct {
	queue *Queue

	mu     sync.Mutex
	last   store.Agent
	err    error
	onSave func(store.Agent) // may be nil
}

func (f *file) SaveSoon() { go f.Save() } //nolint:errcheck // as the real one

func (f *file) Save() error {
	var now store.Agent
	f.queue.Save(&now)
	f.mu.Lock()
	err, onSave := f.err, f.onSave
	if err == nil {
		f.last = now
	}
	f.mu.Unlock()
	if onSave != nil {
		onSave(now)
	}
	return err
}

func (f *file) set(err error, onSave func(store.Agent)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err, f.onSave = err, onSave
}

func (f *file) saved() store.Agent {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.last
}

var (
	operator     = audit.Actor{By: "script"}
	anAgent      = audit.Actor{By: "agent b", Agent: "b"}
	errForbidden = errors.New("an agent may not")
	errDiskFull  = errors.New("the disk is full")
)

// pane is an agent with a fake terminal.
type pane struct {
	*fake
	t      *testing.T
	agent  Agent
	queue  *Queue
	driver *Driver
	file   *file
}

func newPane(t *testing.T, s term.Snapshot, react func(*term.Snapshot, string), saved store.Agent) *pane {
	onlyOperator := func(by audit.Actor) error {
		if by.Agent != "" {
			return errForbidden
		}
		return nil
	}
	ws := &Workspace{
		Events: hub.New(0, nil), QueueOf: func(string) *Queue { return nil },
		MayPromptShell: func(by audit.Actor, _ string) error { return onlyOperator(by) },
		MayEnd:         func(by audit.Actor, _ *wire.Agent) error { return onlyOperator(by) },
	}
	p := &pane{t: t, fake: &fake{began: time.Now().Add(-s.Now), s: s, react: react}, file: &file{}}
	saved.Name = "a"
	published := status.New(wire.Agent{ID: "a"}, saved, ws.Events, func() {})
	published.SetRun(term.Status{PID: 1, State: wire.Idle, Role: s.Role})
	p.agent = Agent{
		Workspace: ws, Status: published, File: p.file, Terminal: func() Terminal { return p.fake },
		Audit: audit.Trail{Log: audit.New(filepath.Join(t.TempDir(), "log")), Info: published.Info},
	}
	p.queue = NewQueue(p.agent, saved, saved.Behind)
	p.file.queue, p.driver = p.queue, NewDriver(p.queue)
	p.driver.Start(true)
	t.Cleanup(func() {
		published.SetEnding(store.Stop)
		pass(time.Minute)
		if len(p.unheld) > 0 {
			t.Errorf("%q went in while the operator's keys could too", p.unheld)
		}
	})
	return p
}

// try runs a test in a bubble, with one pane.
func try(t *testing.T, name string, s term.Snapshot, react func(*term.Snapshot, string), test func(p *pane)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { test(newPane(t, s, react, store.Agent{})) })
	})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (p *pane) exit() {
	p.change(func(s *term.Snapshot) { s.Exited, s.State = true, detect.Exited })
	p.agent.Status.SetRun(term.Status{PID: 1, State: wire.Exited, Since: time.Now(), Exit: &keeper.Exit{}})
}

func (p *pane) send(text string, terms Terms) Ticket {
	p.t.Helper()
	ticket, err := p.queue.Enqueue(text, terms)
	if err != nil {
		p.t.Fatal(err)
	}
	return ticket
}

// expect lets some seconds pass, and checks a receipt.
func (p *pane) expect(ticket Ticket, status wire.Delivery, reason string) {
	p.t.Helper()
	pass(12 * time.Second)
	r, got := ticket.Receipt(), ""
	if r.Reason != nil {
		got = *r.Reason
	}
	if r.Status != status || !strings.Contains(got, reason) {
		p.t.Errorf("%q is %s (%s), want %s (%s)", r.Text, r.Status, got, status, reason)
	}
}

func (p *pane) expectTyped(want ...string) {
	p.t.Helper()
	var got []string
	p.change(func(*term.Snapshot) { got = slices.Clone(p.typed) })
	if !slices.Equal(got, want) {
		p.t.Errorf("it typed %q, want %q", got, want)
	}
}

func (p *pane) expectError(err error, want string) {
	p.t.Helper()
	if want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
		p.t.Errorf("the error is %v, want %q", err, want)
	}
}
