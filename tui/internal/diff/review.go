package diff

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/host"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
)

const (
	sideStep  = 8
	wheelStep = 3
)

// Server is the requests that a review makes.
type Server struct {
	Diff      func(context.Context, wire.ReadDiff) (wire.Diff, error)
	Snapshots func(context.Context, wire.Target) (wire.Snapshots, error)
	MarkSeen  func(context.Context, wire.MarkSeen) (*wire.None, error)
	Comments  func(context.Context, wire.Target) (wire.Comments, error)
	Add       func(context.Context, wire.AddComment) (wire.Comment, error)
	Edit      func(context.Context, wire.EditComment) (wire.Comments, error)
}

// Model is the review of one agent. It styles only the rows in sight.
type Model struct {
	svc    *service.Services
	server Server
	act    func(landing.Verb, landing.Work)
	agent  *roster.Entry

	scope    wire.ReadDiff
	base     string
	tree     string // of the files as they are on show; empty for a turn, which may be long past
	whole    bool   // nothing is cut off
	outdated bool   // the agent has worked since
	turns    []int
	asked    int // counts the requests for comments, so that a late answer undoes no newer one

	sheet
	left    int
	query   dialog.Query
	pattern *regexp.Regexp
}

// Open fetches an agent's whole diff and shows it. Current returns the roster, which may change meanwhile.
func Open(svc *service.Services, server Server, e *roster.Entry, current func() *roster.Roster, act func(landing.Verb, landing.Work)) {
	m := &Model{svc: svc, server: server, act: act, agent: e}
	m.load(wire.ReadDiff{}, func() {
		if len(m.files) == 0 && len(m.comments) == 0 && len(m.turns) == 0 {
			svc.NothingToOpen(e.Name + " has changed nothing against " + m.base)
		} else if !m.Update(current()) {
			svc.Overlays.Open(m)
		}
	})
}

func (m *Model) target() wire.Target { return wire.Target{ID: m.agent.ID} }

// loaded is all that a review is made of.
type loaded struct {
	diff     wire.Diff
	files    []*file
	comments []wire.Comment
	turns    []int
}

// fetch runs off the main loop. A host with an older server has only the diff to give.
func (s Server) fetch(ctx context.Context, scope wire.ReadDiff) (l loaded, err error) {
	if l.diff, err = s.Diff(ctx, scope); err != nil {
		return l, err
	}
	l.files = parse(l.diff.Patch)
	comments, _ := s.Comments(ctx, scope.Target)
	l.comments = comments.Comments
	shots, _ := s.Snapshots(ctx, scope.Target)
	for _, shot := range shots.Snapshots {
		l.turns = append(l.turns, shot.Turn)
	}
	return l, nil
}

func (m *Model) load(scope wire.ReadDiff, then func()) {
	scope.Target = m.target()
	service.Await(m.svc, m.server.fetch, scope, m.svc.Notices.Complain, func(l loaded) {
		m.scope, m.base, m.tree, m.whole, m.turns, m.outdated = scope, l.diff.Base, l.diff.Tree, !l.diff.Truncated, l.turns, false
		if scope.Turn > 0 {
			m.tree = ""
		}
		m.sheet = sheet{files: l.files, warnings: Warnings(l.diff), comments: l.comments, width: cmp.Or(m.width, maxLine), listed: m.listed, height: m.height}
		if m.agent.Review != nil {
			m.warnings = slices.Concat(m.agent.Review.Flags, m.warnings)
		}
		m.lay()
		then()
	})
}

// show switches to another part of the work, and stays with the file if that has it too.
func (m *Model) show(scope wire.ReadDiff) {
	was := m.here()
	m.load(scope, func() {
		if was.kind == lineRow {
			m.seek(1, func(r row) bool { return r.kind == fileRow && r.file.path == was.file.path })
		}
	})
}

func (m *Model) nextScope() {
	switch {
	case m.scope.Turn == 0 && !m.scope.Unseen:
		m.show(wire.ReadDiff{Unseen: true})
	case m.scope.Unseen && len(m.turns) > 0:
		m.show(wire.ReadDiff{Turn: m.turns[len(m.turns)-1]})
	default:
		m.show(wire.ReadDiff{})
	}
}

func (m *Model) stepTurn(by int) {
	if len(m.turns) == 0 {
		m.svc.Notices.Inform(m.agent.Name + " has no snapshot of a turn")
		return
	}
	at := len(m.turns) - 1
	if now := slices.Index(m.turns, m.scope.Turn); now >= 0 {
		at = max(0, min(now+by, at))
	}
	m.show(wire.ReadDiff{Turn: m.turns[at]})
}

// markSeen is for when the operator has finished reading. Until then, "new" must not move under them.
func (m *Model) markSeen() {
	if m.tree != "" && m.whole && !m.svc.ReadOnly {
		service.Tell(m.svc, m.server.MarkSeen, wire.MarkSeen{Target: m.target(), Tree: m.tree})
	}
}

// Traits implements overlay.Overlay.
func (m *Model) Traits() overlay.Traits {
	return overlay.Traits{Shape: overlay.Page, Agent: m.agent.ID}
}

// Update implements overlay.Overlay.
func (m *Model) Update(msg tea.Msg) (done bool) {
	switch msg := msg.(type) {
	case *roster.Roster:
		e := msg.Get(m.agent.ID)
		if e == nil {
			return true
		}
		m.follow(e)
	case overlay.Tick:
		if slices.ContainsFunc(m.comments, onItsWay) {
			m.fetchComments()
		}
	case tea.MouseWheelMsg:
		m.scroll(map[tea.MouseButton]int{tea.MouseWheelUp: -wheelStep, tea.MouseWheelDown: wheelStep}[msg.Button])
	case tea.PasteMsg:
		if m.query.Open() {
			m.search(msg)
		}
	case tea.KeyPressMsg:
		if !m.query.Open() {
			return m.press(host.Latin(msg).String())
		}
		m.search(msg)
	}
	return false
}

// follow never reloads the diff: what lands must be what was read.
func (m *Model) follow(e *roster.Entry) {
	old := m.agent
	m.agent = e
	m.outdated = m.outdated || e.State == wire.Working
	if e.Unsent() != old.Unsent() || e.Queued != old.Queued {
		m.fetchComments()
	}
}

func (m *Model) press(key string) (done bool) {
	if verb, ok := landing.VerbOf(key); ok {
		if verb == landing.SendComments || verb == landing.HandBack {
			m.markSeen()
		}
		m.act(verb, landing.Work{Entry: m.agent, Tree: m.tree, Turn: m.scope.Turn, Changed: m.fetchComments})
		return false
	}
	switch key {
	case "esc", "q", "ctrl+c":
		if key == "esc" && (m.from >= 0 || m.pattern != nil) {
			m.from, m.pattern = -1, nil
			return false
		}
		m.markSeen()
		return true
	case "tab":
		m.nextScope()
	case "[":
		m.stepTurn(-1)
	case "]":
		m.stepTurn(1)
	case "r":
		m.show(m.scope)
	case "/":
		m.query.Ask("/")
	case "v":
		if m.from < 0 {
			m.from = m.cursor
		} else {
			m.from = -1
		}
	case "y":
		m.copy()
	case "c":
		m.comment()
	case "x":
		m.deleteComment()
	case "F":
		m.pickFile()
	case "?":
		m.svc.Overlays.Open(dialog.NewSheet("Keys of the review", helpRows))
	default:
		m.move(key)
	}
	return false
}

func (m *Model) move(key string) {
	isFile := func(r row) bool { return r.kind == fileRow }
	switch key {
	case "enter":
		if r := m.here(); r.kind == listRow {
			m.goToFile(r.file)
		} else {
			m.moveTo(m.cursor + 1)
		}
	case "down", "j":
		m.moveTo(m.cursor + 1)
	case "up", "k":
		m.moveTo(m.cursor - 1)
	case "pgdown", "space", "f":
		m.scroll(m.height)
	case "pgup", "b":
		m.scroll(-m.height)
	case "home", "g":
		m.moveTo(0)
	case "end", "G":
		m.moveTo(len(m.rows))
	case "right", "l":
		m.left = min(m.left+sideStep, maxLine)
	case "left", "h":
		m.left = max(m.left-sideStep, 0)
	case "n":
		if m.pattern == nil {
			m.seek(1, isFile)
		} else {
			m.find(1)
		}
	case "N":
		m.find(-1)
	case "p":
		m.seek(-1, isFile)
	}
}

func (m *Model) search(msg tea.Msg) {
	if query, entered := m.query.Update(msg); entered && query != "" {
		m.pattern = dialog.Pattern(query)
		m.find(1)
	}
}

func (m *Model) find(direction int) {
	if m.pattern != nil && !m.seek(direction, func(r row) bool { return m.pattern.MatchString(r.searched()) }) {
		m.pattern = nil
		m.svc.Notices.Inform("no match in this diff")
	}
}

func (m *Model) pickFile() {
	var choices []dialog.Choice
	for _, f := range m.files {
		choices = append(choices, dialog.Choice{Name: f.path, Search: f.path, Detail: f.counts(), Pick: func() { m.goToFile(f) }})
	}
	m.svc.Overlays.Open(dialog.NewPicker("Go to file", choices))
}
