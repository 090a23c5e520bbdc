package detect

import (
	"slices"
	"strings"
)

// Role says what the foreground program does with a line of text.
type Role string

// The roles.
const (
	RoleAgent   Role = "agent"   // it takes prose
	RoleShell   Role = "shell"   // it runs lines: a shell or an interpreter, however it was reached
	RoleProgram Role = "program" // anything else
)

// What a rule of the kind "program" can say of a program's name, beside the roles agent and shell.
const (
	meansFilter = "filter" // it reads lines, and asks nothing
	meansRelay  = "relay"  // it passes keys on to a terminal that cannot be seen from here
)

// meansPager marks a prompt that only offers more to read.
const meansPager = "pager"

var programMeanings = []string{string(RoleAgent), string(RoleShell), meansFilter, meansRelay}

// reader is what has been learnt of whoever reads the terminal. It survives a trip through JSON.
type reader struct {
	Prompt   string `json:"prompt,omitempty"`   // a shell's, as last seen before an empty line
	Touched  bool   `json:"touched,omitempty"`  // there have been keys since the last Enter
	Scrolled int    `json:"scrolled,omitempty"` // rows that have left the screen
	Output   int    `json:"output,omitempty"`   // the row under that Enter's, counted from the first ever

	// Of the foreground program.
	Entered  bool `json:"entered,omitempty"`  // it has been given a line
	Filters  bool `json:"filters,omitempty"`  // it read before it printed, so what it prints are answers
	Composes bool `json:"composes,omitempty"` // it has shown an agent's composer

	named    string // what the rules say of its name
	role     Role
	line     Line
	question *sighting
	askedRow int
}

func (r *reader) see(f Frame) {
	r.Scrolled += f.Lines
	if f.Cleared || r.Scrolled+f.Cursor.Y < r.Output-1 {
		r.Output = r.Scrolled
	}
}

func (r *reader) typed(in Input, p *page) {
	if r.line == LineEmpty && r.role == RoleProgram {
		r.Filters = r.Filters || !r.printed(p)
	}
	r.Touched = !in.Fresh
	if in.Fresh {
		r.Entered, r.Output, r.question = true, r.Scrolled+p.Cursor.Y+1, nil
	}
}

// printed reports whether anything stands on the screen that came after the last Enter.
func (r *reader) printed(p *page) bool { return len(r.outputOf(p)) > 0 }

func (r *reader) outputOf(p *page) []*row {
	from := max(0, r.Output-r.Scrolled)
	return p.rows[min(from, p.end):p.end]
}

// nameOf says what a command's name tells. An interpreter with a script to run is only a program.
func (d *Detector) nameOf(f Foreground) string {
	if f.Child != "" && d.profile.means(ruleProgram, f.Child) == meansFilter {
		return meansFilter
	}
	named := d.profile.means(ruleProgram, d.rules.commands.Find(f.Argv).File)
	if named == string(RoleShell) && slices.ContainsFunc(f.Argv, func(arg string) bool { return arg == "-c" || arg == "-e" || arg == "--eval" }) {
		return ""
	}
	return named
}

// updateReader decides the role, the state of the line, and whether a plain program is asking.
func (d *Detector) updateReader() {
	r, s := &d.reader, &d.screen
	if s.dialog != nil && s.dialog.plain {
		s.dialog = nil
	}
	text := s.page.cursorText()
	r.Composes = r.Composes || s.agentComposer()
	inComposer := s.input.kind == composerBox && r.Composes && d.profile.name != shellProfile
	atPrompt := !inComposer && s.dialog == nil && d.atOwnPrompt(text)
	if atPrompt {
		r.Composes = false
	}
	drafting := r.Prompt != "" && strings.HasPrefix(text, r.Prompt+" ")
	r.role = d.roleOf(atPrompt || drafting && d.readsLines() || r.role == RoleShell && d.continues(text))

	if s.dialog != nil {
		r.question = nil
	}
	r.line = d.lineOf(text, atPrompt, drafting)
	if r.line == LineEmpty && atPrompt {
		r.Prompt = text
	}
	if s.dialog == nil && d.asks(text) {
		s.dialog, r.line = r.question, LineUnseen
	}
}

func (d *Detector) roleOf(promptsLikeShell bool) Role {
	switch r := &d.reader; {
	case d.profile.name == shellProfile: // whatever is pinned: the agent has quit, or is yet to be started
		return RoleShell
	case d.pinnedRole != "":
		return d.pinnedRole
	case d.profile.agent(), r.named == string(RoleAgent), r.Composes:
		return RoleAgent
	case r.named == string(RoleShell), promptsLikeShell:
		return RoleShell
	}
	return RoleProgram
}

// agentComposer tells an agent's input area from a shell's prompt under a rule or above a status bar.
func (s *screenReader) agentComposer() bool {
	p, in := &s.page, s.input
	if in.kind != composerBox {
		return false
	}
	enclosed := p.isRule(in.top) && p.isRule(in.bottom) || p.rows[in.top].Depth > 0
	return enclosed || s.showsWork || slices.ContainsFunc(p.rows[in.top:max(in.top, p.end)], func(r *row) bool {
		return r.is(ruleComposer) || r.is(ruleIgnore) || r.is(ruleInterrupt)
	})
}
