package tasktext

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/clipperhouse/displaywidth"

	"tiller/config"
)

const (
	// A name has to fit in the sidebar, and to be typed.
	maxWords, maxColumns = 3, 20
	// maxRunes bounds a word of marks, which take no columns.
	maxRunes = 32
	// readBytes is more than the first words of any text take.
	readBytes = 1000
)

// fillers are the English words that tell no task from another.
const fillers = " a an the please can could would will you i we it its is are be to of in on at for from with by and or that this these those so my our me us let lets want need should "

// Name makes a name for an agent and its branch from the first words of a task, such as "fix-login-redirect".
// It has only letters, digits and hyphens. While taken holds, which may be nil, a number is added.
func Name(text string, taken func(name string) bool) string { return Free(stem(text), taken) }

// Free adds a number to a name while taken holds, which may be nil.
func Free(base string, taken func(name string) bool) string {
	name := base
	for n := 2; taken != nil && taken(name); n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}

func stem(text string) string {
	text = strings.TrimSpace(text)
	text = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(text[:min(len(text), readBytes)]))
	var words []string
	for line := range strings.Lines(text) {
		if words = wordsOf(line); len(words) > 0 {
			break
		}
	}
	if telling := slices.DeleteFunc(slices.Clone(words), isFiller); len(telling) > 0 {
		words = telling
	}
	name := ""
	for _, word := range words[:min(len(words), maxWords)] {
		longer := strings.TrimPrefix(name+"-"+word, "-")
		if name != "" && displaywidth.String(longer) > maxColumns {
			break
		}
		name = longer
	}
	runes := []rune(displaywidth.TruncateString(name, maxColumns, ""))
	name = strings.TrimRight(string(runes[:min(len(runes), maxRunes)]), "-")
	// git takes "head" for HEAD where file names ignore case.
	if config.CheckName(name) != nil || name == "head" {
		return "task"
	}
	return name
}

func wordsOf(line string) (words []string) {
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	for _, word := range strings.FieldsFunc(line, apart) {
		if word = strings.TrimLeftFunc(word, unicode.IsMark); word != "" { // as an emoji leaves behind
			words = append(words, word)
		}
	}
	return words
}

func isFiller(word string) bool { return strings.Contains(fillers, " "+word+" ") }
