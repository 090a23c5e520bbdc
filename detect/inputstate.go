package detect

import (
	"slices"
	"time"
	"unicode"

	"tiller/detect/internal/line"
)

// freshTime is how long after its first composer an agent may still be setting itself up.
const freshTime = 10 * time.Second

// InputState is what someone about to type needs to know, beyond the Verdict.
type InputState struct {
	// Dialog says that one may be on the screen, even if it is too new to be in the Verdict.
	Dialog bool
	// DialogAt is when the last dialog was first drawn.
	DialogAt time.Duration
	// Composer says that an agent's input area is on the frame's rows Top to Bottom.
	Composer    bool
	Top, Bottom int
	// Mode names what a known agent shows in place of its conversation's own composer in its
	// normal mode, such as "shell mode". While it is not empty, text and Enter would not be a prompt.
	Mode string
	Vim  Vim
	// Behind says that its turn is over, and that it counts as working only for a command that it left running.
	Behind bool
	// Fresh says that a known agent has only just drawn its composer; Bare, that nothing stands above that.
	Fresh, Bare bool
	// Unannounced says that it is Fresh, and of a kind that reports when it is ready, and has not.
	Unannounced bool
	// Untried says that it has not finished a turn yet.
	Untried bool
	// Prompt says that the cursor rests at a line prompt instead.
	Prompt bool
	// Line is for a program that has no composer. Touched says that keys have come since the last Enter.
	Line    Line
	Touched bool
	// Agent says that the profile describes one particular agent; Shell, that it is an interactive shell.
	Agent, Shell bool
	Keys         Keys
	// Asked is the subject of the permission that a hook last asked for, while it stands.
	Asked string
	// ProgressAt is when the content last said something new.
	ProgressAt time.Duration
}

// Keys are an agent's own, by tmux's names.
type Keys struct {
	Interrupt []string // stop the turn
	Deny      []string // refuse any dialog
	Clear     []string // empty the composer, if pressed often enough
	Text      []string // open the field of a dialog's option for words, once it is selected
}

// awaitsReport holds while a banner shows whose agent has not reported a state of its own.
func (d *Detector) awaitsReport() bool {
	_, reported := d.signals.records[""]
	return !reported && slices.ContainsFunc(d.screen.page.rows, func(r *row) bool { return r.is(ruleBanner) })
}

// InputState describes the last frame.
func (d *Detector) InputState() InputState {
	s := &d.screen
	in := InputState{
		Dialog: s.dialog != nil || d.dialogs.shown != nil || d.dialogs.pending(), DialogAt: d.dialogs.since,
		Composer: s.input.kind == composerBox && s.held == nil, Top: s.input.top, Bottom: s.input.bottom,
		Prompt: s.input.kind == linePrompt || s.input.kind == openLine,
		Agent:  d.profile.agent(), Shell: d.profile.name == shellProfile,
		Line: d.reader.line, Touched: d.reader.Touched, Keys: d.profile.keys, ProgressAt: max(s.novelAt, 0), Untried: !d.turn.finished,
	}
	in.Mode, in.Vim = s.mode, s.vim
	in.Behind = d.state == Working && (d.why == whyRunsBehind || d.why == whyComputesBehind)
	in.Fresh, in.Bare = in.Agent && in.Untried && d.now-d.since < freshTime, s.bareComposer()
	in.Unannounced = in.Fresh && d.awaitsReport()
	if in.Keys.Interrupt == nil {
		in.Keys.Interrupt = []string{"C-c"}
		if slices.ContainsFunc(s.page.rows[min(s.status.at, len(s.page.rows)):], func(r *row) bool {
			return r.is(ruleInterrupt) && namesEscape().MatchString(r.Text)
		}) {
			in.Keys.Interrupt = []string{"Escape"}
		}
	}
	if in.Keys.Clear == nil {
		in.Keys.Clear = []string{"C-u", "BSpace"}
	}
	if c := d.signals.claims[FromHook]; c.State == Waiting {
		in.Asked = c.Subject
	}
	return in
}

var namesEscape = lazyRegexp(`(?i)\besc(ape)?\b`)

// Words is a row of the screen without its borders.
type Words struct {
	Text   string
	Body   string // Text without its bullet or prompt glyph
	Indent int    // the column of Text
	Prompt bool   // it starts with a prompt glyph
	Bullet bool   // it starts with the mark of a model's own words
	Boxed  bool   // it has a border to its left
	Call   bool   // it is a tool's call, after a glyph that prose does not use
	// Furniture is a rule, a hint or a status line: nothing that was said.
	Furniture   bool
	Placeholder bool // of an empty composer
}

// Words reads one row by the rules in force.
func (d *Detector) Words(raw string) Words {
	r := &row{Line: line.Parse(raw), profile: d.profile}
	return Words{
		Text: r.Text, Body: r.Body, Indent: r.Indent, Prompt: r.Prompts(), Bullet: slices.Contains([]rune("●•✦⏺"), r.Lead),
		Furniture: r.Rule != 0 || r.is(ruleIgnore) || r.is(ruleWorking), Placeholder: r.is(rulePlaceholder), Boxed: r.Depth > 0,
		Call: r.Lead > unicode.MaxASCII && d.isCall(r),
	}
}

func (d *Detector) isCall(r *row) bool {
	return slices.ContainsFunc([]ruleKind{ruleAction, ruleRead, ruleEdit}, func(kind ruleKind) bool { return d.profile.matches(kind, r.Body) })
}
