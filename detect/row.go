package detect

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"tiller/detect/internal/history"
	"tiller/detect/internal/line"
	"tiller/detect/internal/recent"
)

const (
	// maxRows is the rows whose analysis is kept: a tall screen, and the frames of its spinner.
	maxRows = 256
	// troubleReach is how many rows after a failure are taken as its details.
	troubleReach = 12
	// maxAlikeDetails is how many of those may differ only in their ids.
	maxAlikeDetails = 4
	// roundReach is how many rows a round may print after its failure.
	roundReach = 40
)

// row is everything known about one text on the screen. Rules run on it at
// most once, and only when asked.
type row struct {
	line.Line
	shape   uint64 // the same for each frame of a spinner or timer
	profile *profile
	answers []answer
	entry   *history.Entry
	title   *row
	// keyInTrouble is the entry's key with its ids masked, if that differs.
	keyInTrouble uint64
	// roundKey is its key without the number of a round, if it has one.
	roundKey uint64
}

type answer struct {
	kind ruleKind
	yes  bool
}

// is reports whether a rule of this kind matches the row.
func (r *row) is(kind ruleKind) bool {
	for _, a := range r.answers {
		if a.kind == kind {
			return a.yes
		}
	}
	var yes bool
	switch {
	case kind == ruleComposer:
		yes = r.profile.matches(kind, r.Raw)
	case r.Text == "":
	case kind == ruleOpening:
		yes = r.profile.matches(kind, r.Text) || r.profile.matches(kind, r.Raw)
	default:
		yes = r.profile.matches(kind, r.Text)
	}
	r.answers = append(r.answers, answer{kind, yes})
	return yes
}

// titleRow returns the words in a rule as a row of their own.
func (r *row) titleRow() *row {
	if r.title == nil {
		r.title = &row{Line: line.Parse(r.Title()), profile: r.profile}
	}
	return r.title
}

// rowCache makes rows from text.
type rowCache struct {
	profile *profile
	rows    *recent.Map[string, *row]
	miner   *line.Miner
}

// use forgets what other rules made of the rows.
func (c *rowCache) use(p *profile) { c.profile, c.rows = p, recent.New[string, *row](maxRows) }

func (c *rowCache) get(text string) *row {
	r, ok := c.rows.Get(text)
	if !ok {
		r = &row{Line: line.Parse(text), profile: c.profile}
		r.shape = line.Hash(line.Template(r.Body))
		c.rows.Put(text, r)
	}
	return r
}

// entry returns the row as a line of the content. Its Key is 0 if it says nothing.
func (c *rowCache) entry(r *row) history.Entry {
	if r.entry != nil {
		return *r.entry
	}
	r.entry = &history.Entry{}
	template := line.Template(r.Body)
	if template == "" || r.is(ruleIgnore) {
		return *r.entry
	}
	p := c.profile
	e := history.Entry{Text: r.Text, Boxed: r.Depth > 0, Speaks: r.is(ruleProse), Ends: r.Sentence()}
	body := r.Body
	if r.Lead == '$' {
		body = r.Text
	}
	switch {
	case p.matches(ruleEdit, body):
		e.Kind = history.Edit
	case p.matches(ruleSummary, body):
		e.Kind = history.Summary
	case isDiff(r.Text):
		e.Kind = history.Diff
	default:
		if read := p.capture(ruleRead, body); read != "" {
			e.Kind, e.Subject = history.Read, read
		} else if call := p.capture(ruleAction, body); call != "" {
			e.Kind, e.Subject, e.Shell = history.Action, call, strings.HasPrefix(body, "$ ")
		}
	}
	switch {
	case e.Subject != "":
		// The verb changes as the call goes on, and the model rewords its description.
		_, rest, _ := strings.Cut(body, e.Subject)
		template = line.WithIDs(e.Subject)
		if strings.Contains(rest, "exit") {
			template += rest
		}
	case e.Kind == history.Diff:
		template = r.Text // an edit may change nothing but a sign or a timeout
	default:
		// In work that goes well, an id or a number that differs is the next item.
		troubled := sync.OnceValue(func() bool { return p.failed(r.Text) || containsAny(strings.ToLower(r.Text), "attempt", "retry") })
		if withIDs := line.WithIDs(r.Body); withIDs != template && !troubled() {
			r.keyInTrouble, template = line.Hash(template), withIDs
		}
		if round := p.capture(ruleRound, r.Body); round != "" {
			r.roundKey = line.Hash(line.WithIDs(strings.Replace(r.Body, round, "round", 1)))
		}
		template = c.miner.Learn(template, troubled)
	}
	e.Key, e.Shape = line.Hash(template), r.shape+uint64(e.Kind)
	*r.entry = e
	return e
}

// isDiff accepts a numbered line of a diff, such as "14 +  return 0".
func isDiff(text string) bool {
	rest := strings.TrimLeft(text, "0123456789")
	sign := strings.TrimLeft(rest, " ")
	return rest != text && sign != rest && strings.IndexAny(sign, "+-") == 0
}

// paragraphs turns rows into entries, and marks where each paragraph starts.
type paragraphs struct {
	cache   *rowCache
	agent   bool // unmarked sentences are a model's, not a tool's
	entries []history.Entry
	rows    []*row // of the entries
	last    *row   // the row before, if it was text
}

func (p *paragraphs) add(r *row, red bool) {
	e := p.cache.entry(r)
	if e.Key == 0 {
		p.last = nil
		return
	}
	e.Marked = red
	if r.keyInTrouble != 0 && p.detailsFailure(r) {
		e.Key = r.keyInTrouble
	}
	if r.roundKey != 0 && p.lastRoundFailed(r) {
		e.Key = r.roundKey
	}
	e.Starts = p.starts(r, e)
	if first, _ := utf8.DecodeRuneInString(r.Text); p.agent && r.Depth == 0 && unicode.IsUpper(first) {
		e.Speaks = true
	}
	p.entries, p.rows, p.last = append(p.entries, e), append(p.rows, r), r
}

// starts reports whether a row begins a paragraph.
func (p *paragraphs) starts(r *row, e history.Entry) bool {
	if p.last == nil || r.Lead != 0 || r.Depth != p.last.Depth {
		return true
	}
	callAfterSentence := p.last.Sentence() && e.Kind != history.Output
	afterOutput := p.last.Lead == 0 && !p.entries[len(p.entries)-1].Speaks
	return callAfterSentence || e.Speaks && (r.Indent != p.last.BodyCol || afterOutput)
}

// detailsFailure reports whether a row belongs to a failure above it. Many rows alike are not details, but work that went on after it.
func (p *paragraphs) detailsFailure(detail *row) bool {
	alike := 0
	for _, r := range slices.Backward(p.rows[max(0, len(p.rows)-troubleReach):]) {
		if r.is(ruleFailure) {
			return alike < maxAlikeDetails
		}
		if r.keyInTrouble == detail.keyInTrouble {
			alike++
		}
	}
	return false
}

// lastRoundFailed reports whether a failure lies between a round's heading and the one before.
// Counting rounds is progress only while they go well.
func (p *paragraphs) lastRoundFailed(heading *row) bool {
	for _, r := range slices.Backward(p.rows[max(0, len(p.rows)-roundReach):]) {
		if failed := r.is(ruleFailure); failed || r.roundKey == heading.roundKey {
			return failed
		}
	}
	return false
}
