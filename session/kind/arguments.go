package kind

import (
	"regexp"
	"slices"
	"strings"
)

// words is a set of options or verbs, with spaces between them.
type words string

func (w words) has(word string) bool { return slices.Contains(strings.Fields(string(w)), word) }

// grammar is how an agent reads its command line, as its --help gives it.
type grammar struct {
	verbs    words
	switches words // take no value
	valued   words // take the next word
	optional words // take the next word, unless that is an option
	lists    words // take every word up to the next option
	// spelledOut says that a switch may be followed by true or false.
	spelledOut bool
}

// argument is an option with its values, a verb, or a bare word, which has no name.
type argument struct {
	name  string
	words []string
	// unsure marks an unknown option and the word after it, which may or may not be its value.
	unsure bool
}

// value returns an argument's first, or "".
func (a argument) value() string {
	if len(a.words) > 1 {
		return a.words[1]
	}
	_, value, _ := strings.Cut(a.words[0], "=")
	return value
}

type arguments []argument

func (list arguments) has(names words) bool {
	return slices.ContainsFunc(list, func(a argument) bool { return names.has(a.name) })
}

func (list arguments) without(names words) arguments {
	return slices.DeleteFunc(slices.Clone(list), func(a argument) bool { return names.has(a.name) })
}

func (list arguments) flat() (all []string) {
	for _, a := range list {
		all = append(all, a.words...)
	}
	return all
}

// split reads a command line as the agent does. What follows -- is one bare argument.
func (f *conversations) split(args []string) (list arguments) {
	verb, bare := -1, false
	for len(args) > 0 {
		word := args[0]
		next := argument{words: args[:1]}
		switch {
		case word == "--":
			next.words = args
		case f.isCluster(word):
			args = slices.Concat([]string{word[:2], "-" + word[2:]}, args[1:])
			continue
		case isOption(word) && !strings.ContainsAny(optionName(word), " \t\n"):
			next = f.option(args)
		case verb < 0 && !bare && f.verbs.has(word):
			next.name, verb = word, len(list)
		case verb >= 0 && len(list[verb].words) == 1 && f.isID(word): // options may stand between the two
			list[verb].words, args = []string{list[verb].name, word}, args[1:]
			continue
		default:
			bare = true
		}
		list, args = append(list, next), args[len(next.words):]
	}
	return list
}

// isCluster holds for short options in one word, such as -yi.
func (g grammar) isCluster(word string) bool {
	return len(word) > 2 && word[2] != '=' && word[2] != '-' && g.switches.has(word[:2])
}

// option returns the one with which args begin.
func (g grammar) option(args []string) argument {
	name := optionName(args[0])
	known := g.valued.has(name) || g.switches.has(name)
	if len(name) > 2 && name[1] != '-' && !known { // a short one with its value, such as -mlarge
		name = name[:2]
	}
	following := slices.IndexFunc(args[1:], isOption)
	if following < 0 {
		following = len(args) - 1
	}
	values, unsure := 0, false
	switch {
	case name != args[0] || len(args) == 1:
	case g.valued.has(name):
		values = 1
	case g.lists.has(name):
		values = following
	case g.optional.has(name):
		values = min(1, following)
	case g.spelledOut && (args[1] == "true" || args[1] == "false"):
		values = 1
	case g.switches.has(name) || strings.HasPrefix(name, "--no-"):
	case following > 0 && !g.verbs.has(args[1]):
		values, unsure = 1, true
	}
	return argument{name: name, words: args[:1+values], unsure: unsure}
}

func (f *conversations) isID(word string) bool {
	matches, _ := regexp.MatchString(`^`+f.id+`$`, word) // the pattern is a constant
	return matches
}

// isPrompt reports whether an argument is a part of a first prompt, or may be.
func (f *conversations) isPrompt(a argument) bool {
	return f.prompting.has(a.name) || !f.bareIsDir && (a.name == "" || a.unsure)
}

// chosen returns the id of the conversation that the arguments open or copy, if they name one.
func (f *conversations) chosen(list arguments) string {
	for _, a := range list {
		if f.choosing.has(a.name) && f.isID(a.value()) {
			return a.value()
		}
	}
	return ""
}

// opening returns the arguments with the words that choose a conversation in their right place.
func (f *conversations) opening(choice []string, list arguments) []string {
	if isOption(choice[0]) {
		return slices.Concat(choice, list.flat())
	}
	var before, after arguments
	for _, a := range list {
		if f.isPrompt(a) {
			after = append(after, a)
		} else {
			before = append(before, a)
		}
	}
	return slices.Concat(before.flat(), choice, after.flat())
}
