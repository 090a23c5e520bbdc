// Package shell reads the shell commands of a workflow: to put values into
// them as text, and to tell which programs and paths they use.
//
// A value is never written into a command. The command gets a reference to a
// shell variable, quoted to suit the place where it stands, and a shell does
// not parse what a variable expands to. That leaves the places where a shell
// or another interpreter evaluates the expansion, and those are refused.
package shell

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	slotPrefix = "TILLERSLOT"
	// maxNesting keeps the parser, which recurses, far from the end of its stack.
	maxNesting = 4096
)

var (
	slotPattern    = regexp.MustCompile(slotPrefix + `\d+X`)
	plainDelimiter = regexp.MustCompile(`^\w+$`)
	hereEscaper    = strings.NewReplacer(`\`, `\\`, "$", `\$`, "`", "\\`")
)

// Slot is the word that stands for value n in the commands given to this package.
func Slot(n int) string { return slotPrefix + strconv.Itoa(n) + "X" }

func slotNumber(slot string) int {
	n, _ := strconv.Atoi(slot[len(slotPrefix) : len(slot)-1]) // slotPattern matched it
	return n
}

func variable(n int) string { return "_tiller_" + strconv.Itoa(n) }

// Assignments returns a script that sets the variables of a bound command.
func Assignments(values []string) string {
	var b strings.Builder
	for n, value := range values {
		b.WriteString(variable(n) + "=" + Quote(value) + "\n")
	}
	return b.String()
}

// Quote returns text as one word of any Bourne shell, which can hold no NUL.
func Quote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "\x00", "").Replace(text) + "'"
}

// UnsafeError says that a slot stands where its value would not stay text.
type UnsafeError struct {
	Slot   int
	Reason string // completes "it stands ..."
}

func (e *UnsafeError) Error() string { return "a value stands " + e.Reason }

// Parse checks a command's syntax. sh is bash on some systems, so its syntax is accepted.
func Parse(command string) (*syntax.File, error) {
	if strings.Count(command, "(")+strings.Count(command, "{") > maxNesting {
		return nil, fmt.Errorf("it has over %d brackets; move it to a script", maxNesting)
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash), syntax.KeepComments(true)).Parse(strings.NewReader(command), "")
	if parse, ok := errors.AsType[syntax.ParseError](err); ok {
		return nil, errors.New(slotPattern.ReplaceAllString(parse.Text, "{{...}}"))
	}
	return file, err
}

type edit struct {
	from, to int
	text     string
}

type binder struct {
	command    string
	stack      []syntax.Node     // from the file down to the node in hand
	references map[string]string // for each slot
	edits      []edit
	unquoted   map[*syntax.Redirect]bool
	err        error
}

// Bind replaces each slot of a command with a reference to its variable.
func Bind(command string) (string, error) {
	if !slotPattern.MatchString(command) {
		return command, nil
	}
	file, err := Parse(command)
	if err != nil {
		return "", err
	}
	b := &binder{command: command, references: map[string]string{}, unquoted: map[*syntax.Redirect]bool{}}
	if syntax.Walk(file, b.visit); b.err != nil {
		return "", b.err
	}
	slices.SortFunc(b.edits, func(x, y edit) int { return cmp.Compare(y.from, x.from) })
	for _, e := range b.edits {
		command = command[:e.from] + e.text + command[e.to:]
	}
	command = slotPattern.ReplaceAllStringFunc(command, func(slot string) string {
		if b.references[slot] == "" {
			b.refuse(slot, "where tiller cannot tell how to quote it; assign it to a variable first")
		}
		return b.references[slot]
	})
	return command, b.err
}

func (b *binder) refuse(slot, reason string) {
	if b.err == nil {
		b.err = &UnsafeError{slotNumber(slot), reason}
	}
}

func (b *binder) visit(node syntax.Node) bool {
	text := ""
	switch n := node.(type) {
	case nil:
		b.stack = b.stack[:len(b.stack)-1]
		return true
	case *syntax.Lit:
		text = n.Value
	case *syntax.SglQuoted:
		text = n.Value
	case *syntax.Comment:
		for _, slot := range slotPattern.FindAllString(n.Text, -1) {
			b.references[slot] = "..."
		}
	}
	b.stack = append(b.stack, node)
	for _, at := range slotPattern.FindAllStringIndex(text, -1) {
		slot, before := text[at[0]:at[1]], text[:at[0]]
		if reason := evaluated(b.stack); reason != "" {
			b.refuse(slot, reason)
		} else {
			b.references[slot] = b.reference(slot, (len(before)-len(strings.TrimRight(before, `\`)))%2 == 1)
		}
	}
	return true
}

// reference quotes a slot's variable for the node on top of the stack.
func (b *binder) reference(slot string, escaped bool) string {
	expansion := "${" + variable(slotNumber(slot)) + "}"
	node, parent, holder := b.stack[len(b.stack)-1], b.stack[len(b.stack)-2], b.stack[len(b.stack)-3]
	single, inSingle := node.(*syntax.SglQuoted)
	here, _ := holder.(*syntax.Redirect)
	inHere := here != nil && here.Hdoc != nil && parent == syntax.Node(here.Hdoc)
	_, inDouble := parent.(*syntax.DblQuoted)
	_, inWord := parent.(*syntax.Word)
	switch {
	case inSingle && !single.Dollar:
		return `'"` + expansion + `"'`
	case inHere && (here.Word.Lit() == "" || strings.Contains(here.Word.Lit(), `\`)):
		b.unquote(slot, here)
		return expansion
	case escaped:
		b.refuse(slot, "after a backslash; remove or double that")
	case inSingle:
		return `'"` + expansion + `"$'`
	case inHere, inDouble:
		return expansion
	case inWord:
		return `"` + expansion + `"`
	}
	return ""
}

// unquote turns <<'END', in which nothing expands, into <<END with its own text escaped.
func (b *binder) unquote(slot string, here *syntax.Redirect) {
	if b.unquoted[here] {
		return
	}
	b.unquoted[here] = true
	span := func(w *syntax.Word) edit {
		from, to := int(w.Pos().Offset()), min(int(w.End().Offset()), len(b.command))
		return edit{from, to, b.command[from:to]}
	}
	delimiter, body := span(here.Word), span(here.Hdoc)
	delimiter.text = strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(delimiter.text)
	body.text = hereEscaper.Replace(body.text)
	inBackquotes := slices.ContainsFunc(b.stack, func(n syntax.Node) bool {
		sub, ok := n.(*syntax.CmdSubst)
		return ok && sub.Backquotes
	})
	if inBackquotes || !plainDelimiter.MatchString(delimiter.text) {
		b.refuse(slot, "in a here-document that tiller cannot rewrite; end it with a plain word such as EOF, outside backquotes")
	}
	b.edits = append(b.edits, delimiter, body)
}
