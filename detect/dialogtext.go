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
		highlight := p.Rows[c.Row].Highlight
		o := Option{N: c.N, Label: line.Clean(c.Label, maxLabel), Selected: c.Pointed || !m.Pointed() && strings.Contains(highlight, c.Label)}
		switch key := shortcut().FindStringSubmatch(o.Label); {
		case m.Shape == menu.Keys:
			o.Key, o.Selected = c.Key, false
		case key != nil:
			o.Key = key[1]
		case m.Shape == menu.Numbered:
			o.Key = strconv.Itoa(c.N)
		}
		s.Options = append(s.Options, o)
	}
	var framed bool
	s.top, framed = p.dialogTop(m.First)
	block := p.rows[s.top:m.First]
	quoted, closed := quotedRows(block, p.rows[m.First].Depth)
	var said []string
	for i, r := range block {
		if r.Text == "" || slices.Contains(quoted, r) {
			continue
		}
		said = append(said, r.Text)
		if !strings.Contains(r.Body, "?") {
			s.heading += r.Body + " "
		} else if s.Question == "" || framed && strings.HasSuffix(r.Body, "?") {
			s.Question = questionAt(block, i)
		}
	}
	if s.Question == "" && len(said) > 0 {
		s.Question = strings.TrimRight(line.Parse(said[0]).Body, " ╱─━═")
	}
	s.Question = line.Clean(s.Question, maxQuestion)
	s.readSubject(p.profile, quoted, strings.Join(said, "\n"))
	s.Truncated = s.Truncated || !closed
	s.classify(p.profile, strings.Join(said, "\n"))
	if s.Kind == KindPermission && s.Subject == "" && quoted == nil {
		s.readSubject(p.profile, indentedRows(block), "")
	}
	s.Truncated = s.Truncated || slices.ContainsFunc(said, func(text string) bool { return p.profile.matches(ruleFold, text) })
	return s
}

// dialogTop finds the first row of the dialog whose choices start at first, and whether a border marks it.
func (p *page) dialogTop(first int) (top int, framed bool) {
	if depth := p.rows[first].Depth; depth > 0 {
		for top = first; top > 0 && p.rows[top-1].Depth >= depth; {
			top--
		}
		// A bar may hang from the question itself.
		if top > 0 && top == first && p.rows[top-1].Text != "" {
			top--
		}
		return top, true
	}
	top, fenced, asked := -1, false, false
	for i, n := first-1, 0; i >= 0; i-- {
		switch r := p.rows[i]; {
		case r.Rule == '╌':
			fenced, n = !fenced, 0
		case fenced:
		case r.Rule != 0 && p.text(i, first) > 0:
			return i, true
		case r.Text == "":
		case r.Indent == 0 && r.Lead != 0 && !strings.ContainsRune("$?", r.Lead) && top >= 0, n > questionReach:
			return top, false // the content
		default:
			// Without a border the dialog starts at its question, or else at the paragraph above the choices.
			question := strings.Contains(r.Body, "?") && r.Lead != '$'
			n++
			opens := question && (!asked || p.profile.means(ruleDialog, r.Text) == KindPermission)
			if opens || !asked && (top < 0 || top == i+1) {
				top, asked = i, question
			}
		}
	}
	if fenced {
		return 0, true
	}
	return max(top, 0), false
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

// indentedRows returns the rows that stand further in than the question, which is the plainest way to quote.
func indentedRows(block []*row) []*row {
	at := slices.IndexFunc(block, func(r *row) bool { return strings.HasSuffix(r.Body, "?") })
	if at < 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(block), func(r *row) bool { return r.Text == "" || r.Indent <= block[at].Indent })
}

// questionAt returns the sentence that ends in the question mark on row i, with its start from the rows above.
func questionAt(block []*row, i int) string {
	text := block[i].Body[:strings.LastIndex(block[i].Body, "?")+1]
	for ; i > 0 && block[i-1].Text != "" && text[0] >= 'a' && text[0] <= 'z'; i-- {
		text = block[i-1].Body + " " + text
	}
	if stop := strings.LastIndex(text, ". "); stop >= 0 {
		text = text[stop+len(". "):]
	}
	return text
}

func (s *sighting) readSubject(p *profile, quoted []*row, said string) {
	s.Subject = p.capture(ruleSubject, said)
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
	for i := range s.Options {
		s.Options[i].Meaning = cmp.Or(Meaning(p.means(ruleOption, s.Options[i].Label)), MeaningOther)
	}
	yesOrNo := (s.offers(MeaningYes) || s.offers(MeaningAlways)) && s.offers(MeaningNo)
	for _, o := range s.Options {
		said += "\n" + o.Label
	}
	s.Kind = p.means(ruleDialog, said)
	switch {
	case s.Kind == KindPermission && s.offers(MeaningYes) && s.offers(MeaningAlways): // a short pane may hide its last option, the no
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
