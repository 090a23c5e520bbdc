package detect

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tiller/config/plain"
	"tiller/detect/internal/line"
	"tiller/detect/internal/menu"
)

const (
	// maxQuestion and maxLabel are in runes. A subject is never shortened.
	maxQuestion = 300
	maxLabel    = 200
	// questionReach is how many rows of text may part a question from its choices when no border says where a dialog starts.
	questionReach = 12
)

// describe reads the question, subject and options of a menu.
func (p *page) describe(m *menu.Menu) *sighting {
	s := &sighting{}
	s.Layout = [...]Layout{menu.Numbered: LayoutNumbered, menu.List: LayoutList, menu.Buttons: LayoutButtons, menu.Keys: LayoutKeys}[m.Shape]
	for _, c := range m.Choices {
		s.Options = append(s.Options, p.optionOf(m, c))
	}
	s.MoreOptions = m.Scrolls || len(m.Choices) == 1 || p.says(ruleMore, m.Last+1, p.end)
	p.readBlock(s, m.First)
	// Every permission can be refused, so a pane that shows no way is too short for it.
	s.MoreOptions = s.MoreOptions || s.Kind == KindPermission && !s.offers(MeaningNo)
	return s
}

func (p *page) optionOf(m *menu.Menu, c menu.Choice) Option {
	o := Option{
		N: c.N, Label: line.Clean(c.Label, maxLabel), Description: line.Clean(c.Description, maxQuestion),
		Selected: c.Pointed, Tickable: c.Box != menu.NoBox, Ticked: c.Box == menu.Ticked,
	}
	if highlight := p.Rows[c.Row].Highlight; !m.Pointed() && highlight != "" {
		// Of a label that wraps, only the start is on this row.
		wrapped := !strings.Contains(p.rows[c.Row].Text, c.Label)
		o.Selected = o.Selected || strings.Contains(highlight, c.Label) || wrapped && strings.Contains(highlight, p.rows[c.Row].Body)
	}
	switch key := shortcut().FindStringSubmatch(o.Label); {
	case m.Shape == menu.Keys:
		o.Key, o.Selected = c.Key, false
	case key != nil:
		o.Key = key[1]
	case m.Shape == menu.Numbered && o.Tickable == m.Checklist():
		o.Key = strconv.Itoa(c.N)
	}
	return o
}

// readBlock reads what a dialog says above its options, which start on row first.
func (p *page) readBlock(s *sighting, first int) {
	var framed bool
	s.top, framed = p.dialogTop(first)
	block := p.rows[s.top:first]
	depth := p.rows[min(first, len(p.rows)-1)].Depth
	quoted, closed := quotedRows(block, depth)
	lines := p.unwrap(unquoted(block, quoted))
	for i, r := range lines {
		if r.Text == "" {
			continue
		}
		if line.ThroughQuestion(r.Body) == "" {
			s.heading += r.Body + " "
		} else if s.Question == "" || (framed || opensWithCall(block)) && line.Asks(r.Body) {
			s.Question = questionAt(lines, i)
		}
	}
	said := textsOf(lines)
	if s.Question == "" && len(said) > 0 {
		s.Question = strings.TrimRight(line.Parse(said[0]).Body, " ╱─━═")
	}
	s.Question = line.Clean(s.Question, maxQuestion)
	s.classify(p.profile, strings.Join(said, "\n"))
	if s.Kind == KindQuestion && s.isForm(p.profile, lines) {
		p.readFormPage(s, block)
		return
	}
	s.readSubject(p.profile, quoted, strings.Join(said, "\n"))
	if s.Kind == KindPermission && s.Subject == "" && quoted == nil {
		s.readSubject(p.profile, indentedRows(block), "")
	}
	if s.File {
		s.Excerpt = p.changeShown(s.top, block, quoted)
	} else if s.Kind == KindPlan || s.Subject == "" && (framed || s.Kind == KindTrust) {
		s.Excerpt = p.restShown(s, lines)
	}
	s.Truncated = s.Truncated || !closed || p.hidesPart(s, first)
	if s.Question == "" && s.MoreOptions {
		s.Question, s.Truncated = hiddenQuestion, true
	}
}

// changeShown returns the lines of a file's change that a dialog shows, or else those just above it.
func (p *page) changeShown(top int, block, quoted []*row) string {
	// maxAbove is how many rows of text may part such lines from the dialog.
	const maxAbove = 2
	notDiff := func(r *row) bool { return !isDiff(r.Text) }
	rows := quoted
	if rows == nil {
		rows = slices.DeleteFunc(slices.Clone(block), notDiff)
	}
	if len(rows) == 0 {
		end := top
		for end > 0 && p.text(end, top) < maxAbove && notDiff(p.rows[end-1]) {
			end--
		}
		start := end
		for start > 0 && !notDiff(p.rows[start-1]) {
			start--
		}
		rows = p.rows[start:end]
	}
	return plain.Spaced(strings.Join(textsOf(rows), "\n"))
}

// restShown returns what a dialog says besides its question or, if nothing, the plan that is fenced in above it.
func (p *page) restShown(s *sighting, lines []*row) string {
	texts := slices.DeleteFunc(textsOf(lines), func(text string) bool { return text == s.Question })
	if len(texts) == 0 && s.Kind == KindPlan && p.isRule(s.top) {
		start := s.top
		for start > 0 && (p.rows[start-1].Rule != '╌' || p.text(start, s.top) == 0) {
			start--
		}
		if start > 0 {
			texts = textsOf(p.rows[start:s.top])
		}
	}
	return plain.Spaced(strings.Join(texts, "\n"))
}

func textsOf(rows []*row) (texts []string) {
	for _, r := range rows {
		if r.Text != "" {
			texts = append(texts, r.Text)
		}
	}
	return texts
}

// quotedRows returns the rows that are set apart as a command or a diff: in an
// inner box, between dashed rules, or from a "$" on. closed is false if their start is off the screen.
func quotedRows(block []*row, depth int) (quoted []*row, closed bool) {
	var fences []int
	for i, r := range block {
		if r.Rule == '╌' {
			fences = append(fences, i)
		} else if r.Depth > depth && depth > 0 {
			quoted = append(quoted, r)
		}
	}
	switch {
	case len(fences) == 1:
		return block[:fences[0]], false
	case len(fences) > 1:
		return block[fences[0]+1 : fences[len(fences)-1]], true
	case quoted != nil:
		return quoted, quoted[0] != block[0]
	}
	start := slices.IndexFunc(block, func(r *row) bool { return r.Lead == '$' })
	if start < 0 {
		return nil, true
	}
	end := len(block)
	for end > start+1 && block[end-1].Text == "" {
		end--
	}
	// A last row that ends in ? is the dialog's question, unless one came before the command: then it is a part of the command.
	if end > start+1 && strings.HasSuffix(block[end-1].Text, "?") && !slices.ContainsFunc(block[:start], func(r *row) bool { return strings.HasSuffix(r.Text, "?") }) {
		end--
	}
	return block[start:end], true
}

// unquoted returns the other rows of a block. Rows with the same text are one value, so each quoted row takes only one away.
func unquoted(block, quoted []*row) (rest []*row) {
	for _, r := range slices.Backward(block) {
		if last := len(quoted) - 1; last >= 0 && quoted[last] == r {
			quoted = quoted[:last]
		} else {
			rest = append(rest, r)
		}
	}
	slices.Reverse(rest)
	return rest
}

// opensWithCall reports whether a dialog's first row is the call that it asks about, and so its question comes last.
func opensWithCall(block []*row) bool {
	return len(block) > 0 && block[0].Lead == '?' && block[0].is(ruleOpening)
}

// indentedRows returns the rows that stand further in than the question, which is the plainest way to quote.
func indentedRows(block []*row) []*row {
	// The call has the command too, in a paragraph of its own.
	if gap := slices.IndexFunc(block, func(r *row) bool { return r.Blank() }); gap > 0 && opensWithCall(block) {
		block = block[gap:]
	}
	questions := slices.DeleteFunc(slices.Clone(block), func(r *row) bool { return !strings.HasSuffix(r.Body, "?") })
	if len(questions) == 0 {
		return nil
	}
	outermost := slices.MinFunc(questions, func(a, b *row) int { return a.Indent - b.Indent }) // a line of a command may end in ? too
	return slices.DeleteFunc(slices.Clone(block), func(r *row) bool { return r.Text == "" || r.Indent <= outermost.Indent })
}

// questionAt returns the sentence that ends in the question mark on row i, with its start from the rows above.
func questionAt(block []*row, i int) string {
	text := line.ThroughQuestion(block[i].Body)
	for ; i > 0 && block[i-1].Text != "" && text[0] >= 'a' && text[0] <= 'z'; i-- {
		text = block[i-1].Body + " " + text
	}
	if stop := strings.LastIndex(text, ". "); stop >= 0 {
		text = text[stop+len(". "):]
	}
	return text
}

func (s *sighting) readSubject(p *profile, quoted []*row, said string) {
	s.Subject = strings.Join(p.captureAll(ruleSubject, said), "\n")
	s.File = s.Subject != ""
	if !s.File && !slices.ContainsFunc(quoted, func(r *row) bool { return isDiff(r.Text) }) {
		var rows []string
		for _, r := range quoted {
			rows = append(rows, r.Text)
		}
		s.Subject = strings.TrimPrefix(strings.TrimSpace(strings.Join(rows, "\n")), "$ ")
	}
	s.Subject = plain.Spaced(s.Subject)
	s.Truncated = p.matches(ruleElision, s.Subject)
}

// classify gives the options their meanings and the dialog its kind.
func (s *sighting) classify(p *profile, said string) {
	checklist := slices.ContainsFunc(s.Options, func(o Option) bool { return o.Tickable })
	for i, o := range s.Options {
		meaning := cmp.Or(Meaning(p.means(ruleOption, o.Label)), MeaningOther)
		handsIn := checklist && !o.Tickable || p.matches(ruleReview, o.Label)
		if meaning == MeaningSubmit && !handsIn {
			meaning = MeaningOther // a model may call an option "Done"
		}
		if o.Tickable && meaning != MeaningText {
			meaning = MeaningOther // a tick decides nothing yet
		}
		s.Options[i].Meaning = meaning
	}
	yes := s.offers(MeaningYes) || s.offers(MeaningAlways)
	yesOrNo := yes && (s.offers(MeaningNo) || s.MoreOptions)
	for _, o := range s.Options {
		said += "\n" + o.Label
	}
	s.Kind = p.means(ruleDialog, said)
	switch {
	case s.Kind == KindPermission && s.offers(MeaningYes) && s.offers(MeaningAlways): // a short pane may hide its last option, the no
	case s.Kind == KindPermission && len(s.Options) == 0 && s.MoreOptions: // or all of them
	case s.Kind == KindPermission && !yesOrNo, s.Kind == "" && !yesOrNo:
		s.Kind = KindQuestion
	case s.Kind == "":
		s.Kind = KindConfirm
	}
}

// describeLine reads a question that is answered by typing after it.
func (p *page) describeLine(s *sighting, at int) {
	text := p.rows[at].Body
	s.Layout, s.Question = LayoutLine, line.Clean(text, maxQuestion)
	if at > 0 && p.rows[at-1].Lead == '$' && p.prompt != "$" {
		s.Subject, s.top = plain.Spaced(p.rows[at-1].Body), at-1
	}
	if found := answers().FindStringSubmatchIndex(text); found != nil {
		s.Question = cmp.Or(line.Clean(text[:found[0]], maxQuestion), s.Question)
		list := text[found[0]:found[1]]
		if found[2] >= 0 {
			list = text[found[2]:found[3]]
		}
		for word := range strings.SplitSeq(list, "/") {
			word = strings.TrimSpace(word)
			o := Option{N: len(s.Options) + 1, Label: strings.NewReplacer("(", "", ")", "", "[", "", "]", "").Replace(word)}
			o.Key = strings.ToLower(o.Label)
			if found[2] < 0 {
				o.Key, o.Selected = o.Key[:1], strings.Contains(text[found[1]:], "["+o.Label+"]")
			} else {
				o.Selected = o.Label != o.Key && list != strings.ToUpper(list)
			}
			s.Options = append(s.Options, o)
		}
	}
	s.classify(p.profile, text)
}

func lazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	shortcut = lazyRegexp(`\(([a-z]|esc)\)$`)
	// answers matches "[y/N]", "(yes/no/[fingerprint])" and "(Y)es/(N)o".
	answers = lazyRegexp(`(?:\(\w\)[\w' ]*/)+\(\w\)[\w' ]*|[\[(](\w+(?: ?/ ?\[?[\w?]+\]?)+?)[\])]`)
)
