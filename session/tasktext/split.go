// Package tasktext reads the text of tasks: it parts a list, and makes a name. It does no I/O.
package tasktext

import (
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"tiller/config/plain"
)

// marker matches what starts an item: a bullet or a number, a tick box, or both. Its group is the tick.
var marker = sync.OnceValue(func() *regexp.Regexp {
	const bullet, box = `(?:[-*+•◦▪‣–]|\(?\d{1,4}[.)])(?:[\s\p{Zs}]+|$)`, `\[([ xX\p{Zs}])\](?:[\s\p{Zs}]+|$)`
	return regexp.MustCompile(`^(?:` + bullet + `(?:` + box + `)?|` + box + `|[☐・]\s*)`)
})

var heading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#{1,6} `) })

// Split returns the tasks in a text. A list gives one for each item that is not ticked off, with the
// lines and lists that hang under it; headings between items are left out. Any other text is one task,
// also if it has a list in it, since the words around that list speak of the whole. A blank text has none.
func Split(text string) []string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(ansi.Strip(plain.TrimBOM(text)))
	if strings.TrimSpace(text) == "" {
		return nil
	}
	items, isList := parse(strings.Split(text, "\n"))
	if !isList {
		return []string{strings.TrimSpace(text)}
	}
	var tasks []string
	for _, item := range items {
		if task := strings.TrimSpace(strings.Join(item.lines, "\n")); task != "" && !item.ticked {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

type item struct {
	lines  []string
	hang   int // the column where its text starts
	ticked bool
}

func parse(lines []string) (items []item, isList bool) {
	margin := 0
	fenced, apart := false, true // apart: a blank line or a heading has ended the last item's paragraph
	for _, line := range lines {
		line = strings.TrimRight(line, " \t")
		words := strings.TrimLeft(line, " \t\u00a0")
		indent := columns(line[:len(line)-len(words)])
		if len(items) == 0 {
			margin = indent
		}
		outermost := !fenced && indent <= margin+1 // numbers may be set flush right
		switch found := marker().FindStringSubmatch(words); {
		case outermost && found != nil:
			ticked := strings.EqualFold(found[1]+found[2], "x")
			items = append(items, item{lines: []string{words[len(found[0]):]}, hang: indent + columns(found[0]), ticked: ticked})
		case outermost && heading().MatchString(words), words == "" && len(items) == 0:
			apart = true
			continue
		case len(items) == 0, outermost && apart && words != "":
			return nil, false
		default:
			last := &items[len(items)-1]
			if words != "" && indent > margin {
				last.hang = min(last.hang, indent)
			}
			last.lines = append(last.lines, outdent(line, last.hang))
		}
		apart = words == ""
		if strings.HasPrefix(words, "```") || strings.HasPrefix(words, "~~~") {
			fenced = !fenced
		}
	}
	return items, len(items) > 0
}

const tabWidth = 4

func columns(text string) int { return len([]rune(text)) + (tabWidth-1)*strings.Count(text, "\t") }

// outdent drops up to so many columns of a line's indentation.
func outdent(line string, n int) string {
	for n > 0 && line != "" && (line[0] == ' ' || line[0] == '\t') {
		n, line = n-columns(line[:1]), line[1:]
	}
	return line
}
